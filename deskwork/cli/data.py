"""`deskwork data`: importing and listing data packs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo
from rich.filesize import decimal

from deskwork.cli.bundles import bundle, unbundle
from deskwork.cli.fetch import fetch
from deskwork.cli.main import new_app
from deskwork.cli.model_flags import RayFlag
from deskwork.cli.output import (
    JsonFlag,
    catalog_of,
    print_json,
    print_table,
)
from deskwork.core import Family
from deskwork.core.errors import InvalidRequestError
from deskwork.launcher import home_packs
from deskwork.packs import Pack
from deskwork.packs.progress import printable
from deskwork.packs.ray_workers import RayWorkers

_LINE = 80

app = new_app(help="Download, import, list and move data packs.", no_args_is_help=True)
for command in (fetch, bundle, unbundle):
    app.command()(command)


@app.command("list")
def list_packs(as_json: JsonFlag = False) -> None:
    """List the imported packs. A damaged one is named, and the exit status is then 1."""
    packs = home_packs()
    found, problems = [], []
    for name in packs.names():
        try:
            found.append(packs.open(name))
        except InvalidRequestError as error:
            problems.append(str(error))
    if as_json:
        print_json([_describe(pack) for pack in found])
    elif found:
        rows = [
            (
                p.name,
                p.manifest.family,
                p.version,
                decimal(p.manifest.size),
                p.manifest.created.date(),
            )
            for p in found
        ]
        print_table(("Name", "Family", "Version", "Size", "Imported"), rows)
    elif not problems:
        typer.echo(f"No data packs in {packs.folder}.")
    if problems:
        raise InvalidRequestError("\n".join(problems))


def _show_import_help(context: typer.Context, asked: bool) -> None:
    if not asked:
        return
    typer.echo(context.get_help())
    for family in catalog_of(context):
        if family.import_options and (fields := family.import_options.model_fields):
            rows = [_describe_option(key, field) for key, field in fields.items()]
            print_table((f"Options of {family.name}", "Default", "Meaning"), rows)
            typer.echo()
    raise typer.Exit


def _describe_option(key: str, field: FieldInfo) -> tuple[str, object, str]:
    flag = f"--{key.replace('_', '-')}{'' if field.annotation is bool else ' VALUE'}"
    default = "required" if field.is_required() else field.get_default(call_default_factory=True)
    return flag, "" if default is None or default is False else default, field.description or ""


@app.command("import", context_settings={"ignore_unknown_options": True}, add_help_option=False)
def import_pack(
    context: typer.Context,
    family: Annotated[str, typer.Argument(help="The family that will read the pack.")],
    paths: Annotated[list[str], typer.Argument(help="Files or folders, and the family's options.")],
    name: Annotated[str, typer.Option(help="What `data=` will call the pack.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace a pack of that name.")
    ] = False,
    encoding: Annotated[
        str | None,
        typer.Option(help="Of the text files, such as cp1251. Default: UTF-8, UTF-16 or cp1252."),
    ] = None,
    as_json: JsonFlag = False,
    ray: RayFlag = None,
    _help: Annotated[
        bool,
        typer.Option(
            "--help", help="Show this message.", callback=_show_import_help, is_eager=True
        ),
    ] = False,
) -> None:
    """Build a data pack from your own files."""
    chosen = catalog_of(context).family(family)
    sources, options = _split_options(chosen, paths)
    workers = None if ray is None else RayWorkers(ray)
    pack = home_packs().build(chosen, sources, name, options, replace, workers, encoding)
    if as_json:
        print_json(_describe(pack))
        return
    typer.echo(f"Imported {name}. Reset with data={name} to use it.")
    for line in _outline(pack.manifest.summary):
        typer.echo(printable(f"  {line}"))


def _outline(summary: dict[str, Any]) -> Iterator[str]:
    """A value goes on its key's line if it is short, and below it otherwise."""
    for key, value in summary.items():
        line = f"{key}: {_inline(value)}"
        if not isinstance(value, dict | list) or (_is_flat(value) and len(line) <= _LINE):
            yield line
            continue
        yield f"{key}:"
        if isinstance(value, dict):
            yield from (f"  {line}" for line in _outline(value))
        else:
            yield from (f"  - {_inline(item)}" for item in value)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_inline(item)}" for key, item in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(map(_inline, value)) or "none"
    return "none" if value is None else str(value)


def _is_flat(value: dict[str, Any] | list[Any]) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return not any(isinstance(item, dict | list) or " " in str(item) for item in items)


def _describe(pack: Pack) -> dict[str, Any]:
    return {"name": pack.name, "version": pack.version, **pack.manifest.model_dump(mode="json")}


def _split_options(family: Family[Any, Any], words: list[str]) -> tuple[list[Path], dict[str, Any]]:
    """Each family has its own options, so they arrive among the paths."""
    fields = family.import_options.model_fields if family.import_options else {}
    sources: list[Path] = []
    options: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        if not word.startswith("--"):
            sources.append(Path(word))
            continue
        flag, equals, value = word[2:].partition("=")
        key = flag.replace("-", "_")
        if equals:
            options[key] = value
        elif key not in fields or fields[key].annotation is bool:
            options[key] = True
        elif (following := next(rest, None)) is not None:
            options[key] = following
        else:
            raise InvalidRequestError(f"The option {word} needs a value.")
    return sources, options
