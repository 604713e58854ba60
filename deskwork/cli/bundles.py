"""`deskwork data bundle` and `unbundle`: moving packs and exported sets between machines."""

from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from deskwork.cli.output import JsonFlag, print_json, print_table
from deskwork.core.errors import InvalidRequestError
from deskwork.launcher import home_packs
from deskwork.packs import bundles
from deskwork.packs.bundles import Item, Mode

Replace = Annotated[bool, typer.Option("--replace", help="Overwrite what is already there.")]
CheckOnly = Annotated[bool, typer.Option("--check-only", help="Check the sums; write nothing.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be done; write nothing.")]


def bundle(
    items: Annotated[list[str], typer.Argument(help="Packs by name, and files or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")] = Path(
        "bundle.tar.gz"
    ),
    replace: Replace = False,
    check_only: CheckOnly = False,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Put packs and exported sets into one compressed file, with SHA-256 sums."""
    mode = _mode(check_only, dry_run)
    found = bundles.bundle(home_packs(), items, output, replace, mode)
    verdicts = {
        "write": f"Wrote {output}.",
        "dry-run": f"Would write {output}.",
        "check-only": "All of it is fit to bundle.",
    }
    _report(output, mode, found, verdicts[mode], as_json)


def unbundle(
    file: Annotated[Path, typer.Argument(help="A file from `deskwork data bundle`.")],
    to: Annotated[Path, typer.Option(help="The folder for what is not a pack.")] = Path(),
    replace: Replace = False,
    check_only: CheckOnly = False,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Check a bundle, then install its packs and unpack its other files."""
    mode, packs = _mode(check_only, dry_run), home_packs()
    found = bundles.unbundle(packs, file, to, replace, mode)
    places = {"pack": f"packs in {packs.folder}", "files": f"files in {to.absolute()}"}
    where = " and ".join(dict.fromkeys(places[item.kind] for item in found)) or "nothing"
    verdicts = {
        "write": f"Put {where}.",
        "dry-run": f"Would put {where}.",
        "check-only": f"{file} is sound.",
    }
    _report(file, mode, found, verdicts[mode], as_json)


def _mode(check_only: bool, dry_run: bool) -> Mode:
    if check_only and dry_run:
        raise InvalidRequestError("Choose --check-only or --dry-run, not both.")
    return "check-only" if check_only else "dry-run" if dry_run else "write"


def _report(file: Path, mode: Mode, items: list[Item], verdict: str, as_json: bool) -> None:
    if as_json:
        print_json({"bundle": file, "mode": mode, "items": items})
        return
    rows = [(item.name, item.kind, item.files, decimal(item.size)) for item in items]
    print_table(("Name", "Kind", "Files", "Size"), rows)
    typer.echo(verdict)
