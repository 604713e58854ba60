"""Putting the console on the server's app."""

import gradio as gr
from fastapi import FastAPI, Request
from fastapi.middleware import Middleware
from fastapi.responses import RedirectResponse

from deskwork.console.drawing import asset
from deskwork.console.front_page import FrontPage
from deskwork.console.page import build_page
from deskwork.core.errors import NotFoundError
from deskwork.server import Desk


def mount_console(app: FastAPI, desk: Desk) -> FastAPI:
    # Redirects are relative, since a proxy may hide both its scheme and its path prefix from us.
    @app.get("/", include_in_schema=False)
    @app.get("/dashboard", include_in_schema=False)
    async def to_console(request: Request) -> RedirectResponse:
        if "x-forwarded-for" in request.headers:
            return RedirectResponse("web/")
        return RedirectResponse(f"{request.scope.get('root_path', '')}/web")

    @app.get("/web", include_in_schema=False)
    async def into_console(request: Request) -> RedirectResponse:
        query = f"?{request.url.query}" if request.url.query else ""
        return RedirectResponse(f"web/{query}")

    # Gradio would store any caller's files, although no screen asks for one.
    @app.post("/web/gradio_api/upload", include_in_schema=False)
    async def no_uploads() -> None:
        raise NotFoundError("The console takes no files. Use `deskwork data import`.")

    theme = gr.themes.Default(
        primary_hue="teal",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    ).set(block_info_text_color="*neutral_600", block_title_text_color="*neutral_600")
    mounted: FastAPI = gr.mount_gradio_app(
        app,
        build_page(desk),
        path="/web",
        theme=theme,
        css=asset("console.css"),
        app_kwargs={"middleware": [Middleware(FrontPage)]},
        footer_links=[],
        run_history=False,
        ssr_mode=False,
        show_error=False,
        enable_monitoring=False,
    )
    return mounted
