"""What `deskwork train` prints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import typer

from deskwork.cli.model_flags import tell_failures
from deskwork.cli.output import print_json, print_table
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.evaluation import Figures, Summary
from deskwork.evaluation.report import score_text, span_text
from deskwork.training.config import DataSource
from deskwork.training.curriculum.plan import Curriculum, Unit
from deskwork.training.curriculum.state import CurriculumState
from deskwork.training.run import Result

_SCORE_HEADERS = ("Task", "Scored", "Mean", "95%", "Cheat", "Ref.")
_MOST_TASKS = 12


def show_result(result: Result, out: Path, as_json: bool) -> None:
    """Ends the command with status 1 if a test episode failed."""
    tests = {name: outcome.test for name, outcome in result.outcomes.items() if outcome.test}
    if as_json:
        print_json(result)
    else:
        if tests:
            rows = [(name, *row) for name, test in tests.items() for row in _score_rows(test)]
            print_table(("Model", *_SCORE_HEADERS), rows)
            typer.echo()
        for line in _findings(result):
            typer.echo(line)
        typer.echo(f"The run is in {out}")
    failures = sum((Counter(test.failures) for test in tests.values()), Counter[str]())
    tell_failures(failures, [f"{name}: {line}" for name, t in tests.items() for line in t.notes])


def show_plan(plan: Curriculum, units: Sequence[Unit], as_json: bool) -> None:
    methods = {u.name: [each.method for each in plan.phases(u, 0, DataSource())] for u in units}
    if as_json:
        listed = [
            {
                "name": u.name,
                "tasks": u.tasks,
                "level": u.stage.level,
                "gate": u.stage.gate,
                "methods": methods[u.name],
            }
            for u in units
        ]
        print_json({**plan.model_dump(exclude={"stages"}), "units": listed})
        return
    rows = [
        (
            f"{unit.number} {unit.stage.name}",
            "\n".join(unit.tasks),
            unit.stage.level or DEFAULT_LEVEL,
            "\n".join(f"{each.name} on {each.max_samples}" for each in methods[unit.name]),
            unit.stage.gate,
        )
        for unit in units
    ]
    print_table(("Stage", "Tasks", "Level", "Training", "Gate"), rows)
    typer.echo(
        f"\nA gate plays {plan.gate_episodes} validation instances of each task, and is tried up "
        f"to {plan.retry.times + 1} times. A stage may take {plan.stage_hours:g} hours."
    )


def show_state(state: CurriculumState, out: Path, as_json: bool) -> None:
    if as_json:
        print_json(state)
        return
    print_table(
        ("Gate", "Validation mean of each attempt"),
        [
            (name, ", ".join(score_text(attempt.mean) for attempt in attempts))
            for name, attempts in state.attempts.items()
        ],
    )
    if state.test:
        typer.echo("\nOn the test split:")
        print_table(_SCORE_HEADERS, _score_rows(state.test))
    typer.echo(f"\nThe run is in {out}")
    if state.merged:
        typer.echo(f"The merged model is {out / state.merged}")


def _findings(result: Result) -> Iterator[str]:
    for before, name in pairwise(result.outcomes):
        outcome = result.outcomes[name]
        if gain := outcome.gain:
            verdict = "" if gain.low > 0 or gain.high < 0 else ", which is no clear change"
            yield (
                f"{name} against {before} on the same instances: {gain.mean:+.3f} "
                f"({gain.low:+.3f}..{gain.high:+.3f}){verdict}."
            )
        metric = "reward" if "eval_reward" in outcome.held_out else "loss"
        if (value := outcome.held_out.get(f"eval_{metric}")) is not None:
            yield f"{name} on --eval-dataset: {metric} {value:.3f}."
    if result.merged:
        yield f"The merged model is {result.merged}"


def _score_rows(summary: Summary) -> list[tuple[str, ...]]:
    def cells(name: str, figures: Figures) -> tuple[str, ...]:
        scale = (figures.best_cheat, figures.reference)
        return (
            name,
            f"{figures.episodes}/{figures.episodes + figures.failed}",
            score_text(figures.mean),
            span_text(figures),
            *(score_text(each.mean if each else None) for each in scale),
        )

    shown = summary.tasks if len(summary.tasks) <= _MOST_TASKS else summary.families
    rows = [cells(name, figures) for name, figures in shown.items()]
    return [*rows, cells("all", summary.overall)] if len(rows) > 1 else rows
