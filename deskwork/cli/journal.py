"""`deskwork journal`: keeping the journal small."""

import re
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ByteSize, TypeAdapter, ValidationError
from rich.filesize import decimal

from deskwork.cli.main import new_app
from deskwork.cli.output import JsonFlag, print_json
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.settings import StoreSettings
from deskwork.store import Journal
from deskwork.store.journal import SQLITE

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
# Measuring or compacting a large journal is one long statement.
_WAIT_SECONDS = 3600

app = new_app(help="Look after the journal.", no_args_is_help=True)


@app.command()
def prune(
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Last played before this: 90m, 12h, 30d.")
    ] = None,
    max_size: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Then the oldest, down to this: 500MB, 2GiB.")
    ] = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Reviewed episodes too.")] = False,
    compact: Annotated[
        bool, typer.Option("--compact", help="Give the space back to the disk. Steps wait or fail.")
    ] = False,
    home: Annotated[Path | None, typer.Option(help="The folder of the journal.")] = None,
    store: Annotated[str | None, typer.Option(help="Another journal, as for serve.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Delete old episodes. A server may be running, and its live sessions are kept."""
    if older_than is None and max_size is None and not compact:
        raise InvalidRequestError("Say what to delete, with --older-than or --max-size.")
    seconds = None if older_than is None else _seconds(older_than)
    max_bytes = None if max_size is None else _bytes(max_size)
    url = StoreSettings.load(home=home, store=store).store_url
    if url.startswith(SQLITE) and not Path(url.removeprefix(SQLITE)).expanduser().exists():
        raise InvalidRequestError(f"There is no journal at {url.removeprefix(SQLITE)}.")
    with closing(Journal(url, _WAIT_SECONDS)) as journal:
        pruned = journal.prune(seconds, max_bytes, reviewed=reviewed, compact=compact)
    if as_json:
        print_json(pruned)
    else:
        typer.echo(
            f"Episodes deleted: {pruned.deleted:,}. Kept: {pruned.kept:,}. "
            f"In use: {decimal(pruned.bytes_after)}, down from {decimal(pruned.bytes_before)}."
        )
    if max_bytes is not None and pruned.bytes_after > max_bytes and pruned.kept:
        raise InvalidRequestError(
            f"The journal is still over {max_size}: the episodes left are live or reviewed."
        )


def _seconds(age: str) -> float:
    if match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", age.strip()):
        return float(match[1]) * _SECONDS[match[2]]
    raise InvalidRequestError(f"--older-than should be like 90m, 12h or 30d, not {quote(age)}.")


def _bytes(size: str) -> int:
    try:
        return TypeAdapter(ByteSize).validate_python(size)
    except ValidationError:
        raise InvalidRequestError(
            f"--max-size should be like 500MB or 2GiB, not {quote(size)}."
        ) from None
