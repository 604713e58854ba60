"""The command line of `validate.py`."""

from pathlib import Path
from typing import Annotated

import typer

from deskwork.cli.output import JsonFlag, print_json, run_alone
from deskwork.families import BUILT_IN
from deskwork.plugins import OneFamily
from deskwork.validation.run import validate as run_checks

_PUSH = (
    "Push with `openenv push --exclude .gitignore`. Without that flag it also publishes your runs "
    "and data sets."
)


def validate(
    context: typer.Context,
    url: Annotated[str | None, typer.Option(help="A running server. Default: start one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check this environment before you submit it. It needs no key."""
    root, family = context.obj
    outcomes = []
    for outcome in run_checks(root, url, OneFamily(family) if family else BUILT_IN):
        outcomes.append(outcome)
        if not as_json:
            typer.echo(f"{outcome.status:8}{outcome.name}: {outcome.detail}")
    failures = [outcome for outcome in outcomes if outcome.status == "FAIL"]
    if as_json:
        print_json({"passed": not failures, "checks": outcomes})
    else:
        typer.echo()
        for failure in failures:
            typer.echo(f'Fix for "{failure.name}": {failure.fix}')
        if not failures:
            typer.echo(_PUSH)
        ran = sum(outcome.status != "SKIPPED" for outcome in outcomes)
        status = "NOT READY" if failures else "READY TO SUBMIT"
        typer.echo(f"Result: {ran - len(failures)}/{ran} checks passed — STATUS: {status}")
    raise typer.Exit(1 if failures else 0)


def main(root: Path, family: str | None = None) -> None:
    """With `family`, as `module:object`, the project in `root` serves that family alone."""
    run_alone(validate, obj=(root, family))
