"""The command line of `validate.py`."""

from pathlib import Path
from typing import Annotated

import typer

from deskwork.cli.output import JsonFlag, print_json, run_alone
from deskwork.validation.run import validate as run_checks


def validate(
    context: typer.Context,
    url: Annotated[str | None, typer.Option(help="A running server. Default: start one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check this environment before you submit it. It needs no key."""
    outcomes = []
    for outcome in run_checks(context.obj, url):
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
        ran = sum(outcome.status != "SKIPPED" for outcome in outcomes)
        status = "NOT READY" if failures else "READY TO SUBMIT"
        typer.echo(f"Result: {ran - len(failures)}/{ran} checks passed — STATUS: {status}")
    raise typer.Exit(1 if failures else 0)


def main(root: Path) -> None:
    run_alone(validate, obj=root)
