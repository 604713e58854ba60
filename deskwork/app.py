"""The server and the console, as one app."""

from fastapi import FastAPI, Response

from deskwork.core import Catalog
from deskwork.core.errors import NotFoundError
from deskwork.plugins import load_catalog
from deskwork.server import Desk, create_api
from deskwork.settings import Settings


def create_app(settings: Settings | None = None, catalog: Catalog | None = None) -> FastAPI:
    settings = settings or Settings.load()
    desk = Desk(settings, load_catalog(settings.family) if catalog is None else catalog)
    app = create_api(desk)
    if not settings.console:
        for path in ("/", "/dashboard", "/web", "/web/"):
            app.add_api_route(path, _no_console, include_in_schema=False)
        return app
    # Gradio takes seconds to import, which a server without it should not pay.
    from deskwork.console import mount_console

    return mount_console(app, desk)


async def _no_console() -> Response:
    raise NotFoundError("This server has no console, since it runs with --no-console.")
