"""`deskwork serve`, which is also `server`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from deskwork.cli.output import FamilyFlag, catalog_of, run_alone
from deskwork.settings import Settings


def _flag(name: str, text: str, *spellings: str) -> Any:
    default = Settings.model_fields[name].default
    return typer.Option(*spellings, help=text, show_default=bool(default) and str(default))


def serve(
    context: typer.Context,
    host: Annotated[str | None, _flag("host", "The address to bind.")] = None,
    port: Annotated[int | None, _flag("port", "The port. Also PORT.")] = None,
    home: Annotated[Path | None, _flag("home", "Holds the journal and data packs.")] = None,
    store: Annotated[
        str | None, _flag("store", "Another journal: sqlite:///PATH or postgresql://...")
    ] = None,
    reward_mode: Annotated[str | None, _flag("reward_mode", "progress or delta.")] = None,
    address_sessions: Annotated[
        bool | None, _flag("address_sessions", "Match a call that names no session by its address.")
    ] = None,
    max_message_bytes: Annotated[int | None, _flag("max_message_bytes", "Largest message.")] = None,
    max_json_depth: Annotated[
        int | None, _flag("max_json_depth", "Deepest JSON, up to 200.")
    ] = None,
    max_batch: Annotated[
        int | None, _flag("max_batch", "Most items in a batch, or actions in an item.")
    ] = None,
    max_sessions: Annotated[int | None, _flag("max_sessions", "Most sessions a worker.")] = None,
    idle_seconds: Annotated[
        float | None, _flag("idle_seconds", "When an unused session or a silent socket ends.")
    ] = None,
    hints: Annotated[
        bool | None, _flag("hints", "Offer the reference's moves in the console and the demo.")
    ] = None,
    drain_seconds: Annotated[
        int | None, _flag("drain_seconds", "How long calls may take to finish on SIGTERM.")
    ] = None,
    workers: Annotated[int | None, _flag("workers", "Processes that share the port.")] = None,
    console: Annotated[
        bool | None, _flag("console", "Serve the console at /web, at a slower start.")
    ] = None,
    grader: Annotated[
        bool | None, _flag("grader", "Offer /grader, evaluate, /fork and hints.")
    ] = None,
    allowed_hosts: Annotated[
        list[str] | None, _flag("allowed_hosts", "A name of this server.", "--allowed-host")
    ] = None,
    allowed_origins: Annotated[
        list[str] | None, _flag("allowed_origins", "A site that may call it.", "--allowed-origin")
    ] = None,
    family: FamilyFlag = None,
) -> None:
    """Run the server, with the console at /web. Each flag is also a DESKWORK_* variable.

    Set DESKWORK_API_KEY to require a key.
    """
    flags = {name: value for name, value in context.params.items() if value not in ((), [])}
    settings = Settings.load(**flags)
    catalog = catalog_of(context, settings.family)
    # The server's imports take a second, which the other commands should not pay.
    from deskwork.app import create_app
    from deskwork.server import run_server

    # Each worker loads plug-ins for itself, so only an embedding program's catalog travels.
    run_server(partial(create_app, settings, catalog if catalog is context.obj else None), settings)


def main() -> None:
    run_alone(serve)
