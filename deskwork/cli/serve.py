"""`deskwork serve`, which is also `server`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from deskwork.cli.output import catalog_of, run_alone
from deskwork.settings import Settings


def _flag(name: str, text: str) -> Any:
    default = Settings.model_fields[name].default
    return typer.Option(help=text, show_default=default is not None and str(default))


def serve(
    context: typer.Context,
    host: Annotated[str | None, _flag("host", "The address to bind.")] = None,
    port: Annotated[int | None, _flag("port", "The port. Also PORT.")] = None,
    home: Annotated[Path | None, _flag("home", "Holds the journal and data packs.")] = None,
    store: Annotated[str | None, _flag("store", "Another journal: sqlite:///PATH.")] = None,
    reward_mode: Annotated[str | None, _flag("reward_mode", "progress or delta.")] = None,
    address_sessions: Annotated[
        bool | None, _flag("address_sessions", "Match a call that names no session by its address.")
    ] = None,
    hints: Annotated[
        bool | None, _flag("hints", "Offer the reference's moves in the console and the demo.")
    ] = None,
    max_message_bytes: Annotated[int | None, _flag("max_message_bytes", "Largest message.")] = None,
    max_json_depth: Annotated[int | None, _flag("max_json_depth", "Deepest JSON.")] = None,
    max_batch: Annotated[int | None, _flag("max_batch", "Most items in a batch.")] = None,
    max_sessions: Annotated[int | None, _flag("max_sessions", "Most live sessions.")] = None,
    idle_seconds: Annotated[float | None, _flag("idle_seconds", "When a session expires.")] = None,
) -> None:
    """Run the server, with the console at /web. Each flag is also a DESKWORK_* variable."""
    settings = Settings.load(**context.params)
    # Gradio takes seconds to import, which the other commands should not pay.
    import uvicorn

    from deskwork.app import create_app
    from deskwork.server import uvicorn_config

    server = uvicorn.Server(uvicorn_config(create_app(settings, catalog_of(context)), settings))
    server.run()


def main() -> None:
    run_alone(serve)
