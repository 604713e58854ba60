"""`deskwork data fetch`: downloading a corpus."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import httpx
import typer

from deskwork.cli.output import JsonFlag, print_json, print_table
from deskwork.core.errors import ConnectionLostError, DeskworkError, InvalidRequestError
from deskwork.launcher import home_packs
from deskwork.packs.download import Downloader
from deskwork.packs.fetch import CaseLawSite, Wanted, is_url, wanted_at
from deskwork.packs.progress import printable


def fetch(
    sources: Annotated[
        list[str] | None, typer.Argument(help="Reporters, such as us or F.2d, or URLs.")
    ] = None,
    volumes: Annotated[str | None, typer.Option(help="Such as 1-5,9. Default: all.")] = None,
    to: Annotated[Path | None, typer.Option(help="Default: downloads/ in the home.")] = None,
    sha256: Annotated[str | None, typer.Option(help="The sum that the one file must have.")] = None,
    base_url: Annotated[
        str, typer.Option(envvar="DESKWORK_CASE_LAW_URL", help="The site, or a mirror of it.")
    ] = "https://static.case.law",
    retries: Annotated[int, typer.Option(min=0, help="Failures in a row to bear.")] = 5,
    list_reporters: Annotated[bool, typer.Option("--list", help="List the reporters.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only name the files.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Download case-law volumes, or any URL. Run again, it goes on where it stopped."""
    folder = to or home_packs().home / "downloads"
    with httpx.Client(follow_redirects=True, timeout=60) as client:
        downloader = Downloader(client, retries)
        site = CaseLawSite(downloader, base_url)
        if list_reporters:
            _print_reporters(site, as_json)
            return
        files = _plan(site, sources or [], volumes, sha256)
        outcomes = []
        for outcome in _fetch_all(None if dry_run else downloader, files, folder, sha256):
            outcomes.append(outcome)
            if not as_json:
                typer.echo(printable(f"{outcome['status']}: {outcome['path']}"))
    if as_json:
        print_json(outcomes)
    if errors := [printable(outcome["error"]) for outcome in outcomes if "error" in outcome]:
        raise DeskworkError("\n".join(errors))
    if not (as_json or dry_run or any(map(is_url, sources or []))):
        folders = dict.fromkeys(str((folder / file.name).parent) for file in files)
        typer.echo(f"Next: deskwork data import case_law {shlex.join(folders)} --name NAME")


def _print_reporters(site: CaseLawSite, as_json: bool) -> None:
    if as_json:
        print_json(site.reporters)
        return
    rows = [(r.slug, printable(r.short_name), printable(r.full_name)) for r in site.reporters]
    print_table(("Reporter", "Abbreviation", "Name"), rows)


def _plan(
    site: CaseLawSite, sources: list[str], volumes: str | None, sha256: str | None
) -> list[Wanted]:
    if not sources:
        raise InvalidRequestError("Name a reporter or a URL. --list shows the reporters.")
    if volumes is not None and all(map(is_url, sources)):
        raise InvalidRequestError("--volumes goes with a reporter, not with a URL.")
    files: dict[str, Wanted] = {}
    for source in sources:
        for file in [wanted_at(source)] if is_url(source) else site.wanted(source, volumes):
            if files.setdefault(file.name, file) != file:
                raise InvalidRequestError(
                    f"Two URLs would be saved as {file.name}. Fetch each --to a folder of its own."
                )
    if sha256 is not None and not (len(files) == 1 and re.fullmatch("[0-9a-fA-F]{64}", sha256)):
        raise InvalidRequestError("--sha256 takes 64 hex digits, and goes with exactly one file.")
    return list(files.values())


def _fetch_all(
    downloader: Downloader | None, files: list[Wanted], folder: Path, sha256: str | None
) -> Iterator[dict[str, str]]:
    """One bad file does not hold up the rest, but a server that is gone does."""
    for file in files:
        path = folder / file.name
        outcome = {"url": file.url, "path": str(path)}
        if downloader is None:
            yield outcome | {"status": "present" if path.exists() else "to fetch"}
            continue
        try:
            fetched = downloader.file(file.url, path, sha256)
        except DeskworkError as error:
            yield outcome | {"status": "failed", "error": str(error)}
            if isinstance(error, ConnectionLostError):
                return
        else:
            yield outcome | {"status": "fetched" if fetched else "present"}
