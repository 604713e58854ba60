"""The FastAPI app, without the console."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException
from starlette.routing import Match

from deskwork.core.errors import DeskworkError
from deskwork.server import (
    api_pages,
    episode_routes,
    grading_routes,
    info_routes,
    mcp,
    socket,
    task_routes,
)
from deskwork.server.desk import Desk
from deskwork.server.guard import install_guards
from deskwork.server.http import refuse, respond

# OpenEnv's validator reads this as the version of its HTTP standard.
_API_VERSION = "1.0.0"


def create_api(desk: Desk) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with desk.running():
            yield

    app = FastAPI(
        title="Deskwork",
        version=_API_VERSION,
        description=info_routes.PACKAGE["Summary"],
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.desk = desk
    install_guards(app, desk)
    api_pages.add_to(app)
    # The task API comes last, since its paths begin with any family's name.
    for routes in (episode_routes, grading_routes, info_routes, mcp, socket, task_routes):
        app.include_router(routes.router)

    @app.exception_handler(DeskworkError)
    @app.exception_handler(Exception)
    async def refused(request: Request, error: Exception) -> Response:
        return refuse(desk.refusal(error))

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        if error.status_code == HTTPStatus.NOT_FOUND and (meant := _without_slash(request)):
            return RedirectResponse(meant)
        code = HTTPStatus(error.status_code).name.lower()
        message = f"{error.detail}: {request.method} {request.url.path}. /docs lists the routes."
        body = {"error": {"code": code, "message": message}}
        return respond(body, error.status_code, error.headers)

    return app


def _without_slash(request: Request) -> str | None:
    """Where a path with a slash too many leads.

    It is relative, since a proxy may hide both its scheme and its path prefix from us.
    """
    given = request.scope["path"]
    path = given.removesuffix("/")
    scope = {**request.scope, "path": path}
    if path == given or all(each.matches(scope)[0] is Match.NONE for each in request.app.routes):
        return None
    query = f"?{request.url.query}" if request.url.query else ""
    return f"../{quote(path.rpartition('/')[2])}{query}"
