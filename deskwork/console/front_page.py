"""Changes to the page that Gradio serves, which it has no option for."""

import re

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskwork.console.drawing import asset

_SCRIPTS = ("shelf.js", "widgets.js", "tab.js", "page.js")
# Gradio's configuration stands just before this, and its first use just after.
_AFTER_CONFIG = b"<script data-gradio-mode>"
# These two name the site's root, which behind a path prefix is not ours.
_ROOT = re.compile(rb'const root = "[^"]*"')
_MANIFEST = b'<link rel="manifest" href="/manifest.json" />'


class FrontPage:
    """Puts our scripts ahead of Gradio's own. Gradio runs its `head` only after them."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._script = f"<script>{''.join(map(asset, _SCRIPTS))}</script>".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].endswith("/web/"):
            return await self._app(scope, receive, send)

        async def changed(message: Message) -> None:
            if message["type"] == "http.response.start":
                del MutableHeaders(scope=message)["content-length"]
            elif "body" in message:
                page = message["body"].replace(_MANIFEST, b'<link rel="icon" href="favicon.ico" />')
                page = _ROOT.sub(b"const root = window.gradio_config.root", page)
                message["body"] = page.replace(_AFTER_CONFIG, self._script + _AFTER_CONFIG, 1)
            await send(message)

        return await self._app(scope, receive, changed)
