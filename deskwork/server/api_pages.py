"""Swagger and ReDoc. FastAPI's own pages load them from a CDN, and are blank without one.

Every link is relative, so that the pages also work under a proxy's path prefix.
"""

from fastapi import FastAPI, Request, Response
from fastapi.openapi.docs import (
    get_redoc_html,
    get_swagger_ui_html,
    get_swagger_ui_oauth2_redirect_html,
)
from fastapi.staticfiles import StaticFiles

_ASSETS = "docs/assets"
_SCHEMA = "openapi.json"


def add_to(app: FastAPI) -> None:
    pages = {"/docs": _swagger, "/docs/oauth2-redirect": _oauth_redirect, "/redoc": _redoc}
    for path, page in pages.items():
        app.add_route(path, page, include_in_schema=False)
    app.mount(f"/{_ASSETS}", StaticFiles(packages=[("fastapi_offline", "static")]))


async def _swagger(request: Request) -> Response:
    return get_swagger_ui_html(
        openapi_url=_SCHEMA,
        title=f"{request.app.title} - Swagger UI",
        swagger_js_url=f"{_ASSETS}/swagger-ui-bundle.js",
        swagger_css_url=f"{_ASSETS}/swagger-ui.css",
        swagger_favicon_url=f"{_ASSETS}/favicon.png",
    )


async def _oauth_redirect(request: Request) -> Response:
    return get_swagger_ui_oauth2_redirect_html()


async def _redoc(request: Request) -> Response:
    return get_redoc_html(
        openapi_url=_SCHEMA,
        title=f"{request.app.title} - ReDoc",
        redoc_js_url=f"{_ASSETS}/redoc.standalone.js",
        redoc_favicon_url=f"{_ASSETS}/favicon.png",
        with_google_fonts=False,
    )
