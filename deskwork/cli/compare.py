"""`deskwork compare`."""

from pathlib import Path
from typing import Annotated

import typer

from deskwork import evaluation
from deskwork.cli.model_flags import launcher_of
from deskwork.cli.output import FamilyFlag, JsonFlag, print_json, print_table
from deskwork.evaluation.compare import Comparison, Difference
from deskwork.evaluation.report import score_text

_MOST_WORSE = 20


def compare(
    context: typer.Context,
    run_a: Annotated[Path, typer.Argument(help="The folder of the run to start from.")],
    run_b: Annotated[Path, typer.Argument(help="The folder of the run to measure against it.")],
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Say how much better run B is than run A, on the instances that both played."""
    a, b = evaluation.read_episodes(run_a), evaluation.read_episodes(run_b)
    comparison = evaluation.compare_runs(a, b, launcher_of(context, family))
    if as_json:
        print_json(comparison)
    else:
        _print(comparison)


def _print(comparison: Comparison) -> None:
    overall, worse = comparison.overall, comparison.worse
    shown = comparison.tasks | ({"all": overall} if len(comparison.tasks) > 1 else {})
    rows = [
        (name, d.instances, score_text(d.a), score_text(d.b), f"{d.difference:+.3f}", _span(d))
        for name, d in shown.items()
    ]
    print_table(("Task", "Instances", "A", "B", "B less A", "95%"), rows)
    typer.echo(f"\n{_verdict(overall)}")
    if comparison.only_a or comparison.only_b:
        typer.echo(
            f"Left out: {comparison.only_a} instances that only A scored, "
            f"and {comparison.only_b} that only B did."
        )
    if worse:
        more = f" The {_MOST_WORSE} largest falls (--json has all):" if worse[_MOST_WORSE:] else ""
        typer.echo(f"\n{len(worse)} of {overall.instances} instances got worse.{more}")
        print_table(
            ("Task", "Seed", "A", "B", "In B"),
            [
                (w.task, w.seed, score_text(w.a), score_text(w.b), w.cause)
                for w in worse[:_MOST_WORSE]
            ],
        )


def _span(difference: Difference) -> str:
    return "-" if difference.low is None else f"{difference.low:+.3f}..{difference.high:+.3f}"


def _verdict(overall: Difference) -> str:
    if overall.low is not None and overall.low > 0:
        return "B is better."
    if overall.high is not None and overall.high < 0:
        return "B is worse."
    return "There is no clear difference."
