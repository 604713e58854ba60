"""The FastAPI app, without the console."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from deskwork.core.errors import DeskworkError
from deskwork.server import episode_routes, grading_routes, info_routes, mcp, socket, task_routes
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
    )
    app.state.desk = desk
    install_guards(app, desk)
    # The task API comes last, since its paths begin with any family's name.
    for routes in (episode_routes, grading_routes, info_routes, mcp, socket, task_routes):
        app.include_router(routes.router)

    @app.exception_handler(DeskworkError)
    @app.exception_handler(Exception)
    async def refused(request: Request, error: Exception) -> Response:
        return refuse(desk.refusal(error))

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        message = f"{error.detail}: {request.method} {request.url.path}. /docs lists the routes."
        body = {"error": {"code": code, "message": message}}
        return respond(body, error.status_code, error.headers)

    return app
