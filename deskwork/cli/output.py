"""What the commands share: plain output, `--json`, `--family` and `--reset`."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

import typer
from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from deskwork.cli.main import new_app, run
from deskwork.core import Catalog
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.plugins import load_catalog

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
FamilyFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--family",
        metavar="MODULE:OBJECT",
        help="Also load a family of your own. Repeat it for several. Also DESKWORK_FAMILY.",
    ),
]


def catalog_of(context: typer.Context, specs: Sequence[str] | None = None) -> Catalog:
    """A program that embeds the commands may pass its own catalog as the context's object."""
    return context.obj if isinstance(context.obj, Catalog) else load_catalog(specs or ())


def parse_reset(text: str) -> dict[str, Any]:
    try:
        keys = json.loads(text)
    except ValueError:
        keys = None
    if not isinstance(keys, dict):
        raise InvalidRequestError(
            f"""--reset {quote(text)} is no JSON object, such as '{{"task": "easy"}}'."""
        )
    return keys


def run_alone(command: Callable[..., None], **options: Any) -> None:
    """Run one command as a program of its own."""
    app = new_app()
    app.command()(command)
    run(app, **options)


def print_json(value: Any) -> None:
    typer.echo(to_json(value, indent=2).decode())


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for header in headers:
        table.add_column(Text(header), overflow="fold")
    for row in rows:
        # As `Text`, so that brackets in users' names are not read as markup.
        table.add_row(*(cell if isinstance(cell, Text) else Text(str(cell)) for cell in row))
    Console().print(table)
