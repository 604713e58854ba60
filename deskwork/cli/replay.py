"""`deskwork replay`."""

from itertools import chain
from typing import Annotated

import typer

from deskwork.cli.model_flags import launcher_of
from deskwork.cli.output import FamilyFlag, JsonFlag, print_json
from deskwork.core.errors import InvalidRequestError
from deskwork.packs.progress import printable, progress_bar

_MOST_DIFFERENCES = 20


def replay(
    context: typer.Context,
    sources: Annotated[
        list[str] | None,
        typer.Argument(help="Runs' folders, or journals' files or URLs. Default: the journal."),
    ] = None,
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Score stored episodes again, with no model and no judge, and report any difference."""
    from deskwork.evaluation.replay import replay_all
    from deskwork.evaluation.stored import JOURNAL, read_stored

    episodes = chain.from_iterable(map(read_stored, sources or [JOURNAL]))
    with progress_bar() as bar:
        report = replay_all(
            bar.track(episodes, description="Episodes"), launcher_of(context, family)
        )
    if not report.episodes:
        raise InvalidRequestError("There is no scored episode to replay.")
    if as_json:
        print_json(report)
    else:
        for found in report.differences[:_MOST_DIFFERENCES]:
            now = "" if found.score is None else f", now {found.score}"
            line = f"{found.kind}: {found.episode}: was {found.stored_score}{now}. {found.detail}"
            typer.echo(printable(line))
        if report.differences[_MOST_DIFFERENCES:]:
            typer.echo(f"... --json lists all {len(report.differences)}.")
        typer.echo(f"{report.same} of {report.episodes} episodes replay exactly.")
    raise typer.Exit(0 if all(found.is_declared for found in report.differences) else 1)
