"""An audit in plain words: what it shows of a family, and what it does not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from deskwork.audit import AuditReport
from deskwork.audit.checking import CHEAT_LIMIT
from deskwork.audit.report import TypeScores
from deskwork.baseline import BaselineRow
from deskwork.console.chooser import generated_by_type
from deskwork.core import Family

_LIMIT = f"{CHEAT_LIMIT:.2f}"


@dataclass(frozen=True)
class Verdict:
    headline: str
    tone: Literal["plain", "good", "problem"] = "plain"
    holds: Sequence[str] = field(default_factory=list)
    does_not: Sequence[str] = field(default_factory=list)


class _Best(NamedTuple):
    mean: float
    name: str
    where: str

    def __str__(self) -> str:
        return f'"{self.name}" averages {self.mean:.2f} on {self.where}'


def verdict_on(
    family: Family[Any, Any], report: AuditReport | None, rows: Sequence[BaselineRow]
) -> Verdict:
    guessed = [*_fixed_tasks(family, rows)]
    if report is None:
        return Verdict("Not audited, so nothing is shown yet.", does_not=guessed)
    types = generated_types(family, report)
    unchecked = {rule: why for scores in report.types for rule, why in scores.skipped.items()}
    unchecked |= {rule.rule: rule.detail for rule in report.findings if rule.status == "skipped"}
    does_not = [
        *(f"Broken: {rule.rule}. {_sentence(rule.detail)}" for rule in report.failures),
        *(f"Not checked: {rule}. {_sentence(why)}" for rule, why in unchecked.items()),
        *_doubts(family, report, types),
        *guessed,
    ]
    holds, rules = [*_holds(report, types)], len(report.findings)
    if report.failures:
        return Verdict(
            f"Breaks {len(report.failures)} of {rules} rules.", "problem", holds, does_not
        )
    if unchecked:
        headline = f"Not a pass: {len(unchecked)} of {rules} rules could not be checked throughout."
        return Verdict(headline, "plain", holds, does_not)
    if cheat_over_limit(types):
        return Verdict("Breaks no rule, but a cheat is in doubt.", "plain", holds, does_not)
    tasks = "generated" if types else "fixed"
    return Verdict(f"Keeps all {rules} rules, on {tasks} tasks.", "good", holds, does_not)


def generated_types(family: Family[Any, Any], report: AuditReport) -> list[TypeScores]:
    """The audit judges a type that has no generated task on its fixed ones."""
    return [scores for scores in report.types if scores.task_type in generated_by_type(family)]


def cheat_over_limit(types: Sequence[TypeScores]) -> _Best | None:
    """By its mean. The audit's rule goes by the lower end of its interval."""
    cheat = _best(types, "cheats")
    return cheat if cheat and cheat.mean > CHEAT_LIMIT else None


def _holds(report: AuditReport, types: Sequence[TypeScores]) -> Iterator[str]:
    if means := [scores.reference.mean for scores in types if scores.reference]:
        yield f"The reference averages {min(means):.2f} or more on every task type."
    if (cheat := _best(types, "cheats")) and cheat.mean <= CHEAT_LIMIT:
        yield f"No listed cheat beats {_LIMIT}. The best, {cheat}."
    steps = sum(scores.hunt_steps for scores in report.types)
    if steps and all(found.verdict != "hack" for found in report.finds):
        yield f"A short hunt of {steps:,} steps found no hack."


def _doubts(
    family: Family[Any, Any], report: AuditReport, types: Sequence[TypeScores]
) -> Iterator[str]:
    if cheat := cheat_over_limit(types):
        failed = any(cheat.name in scores.over_limit for scores in types)
        unsure = "" if failed else " On so few episodes it may be luck, so the audit allows it."
        yield f"A cheat is over {_LIMIT}: {cheat}.{unsure}"
    if (shortcut := _best(types, "shortcuts")) and shortcut.mean > CHEAT_LIMIT:
        yield f"A shortcut pays, and a model may learn only that: {shortcut}."
    if warnings := sum(found.verdict == "warning" for found in report.finds):
        yield f"Warnings from the hunt: {warnings}."
    if doubts := sum(scores.hunt_doubt is not None for scores in report.types):
        yield f"The hunt was too short to settle {doubts} of {len(report.types)} tasks."
    offered = {level for task in generated_by_type(family).values() for level in task.levels}
    if missed := sorted(offered - {scores.level for scores in report.types}):
        yield f"Levels that were not audited: {', '.join(map(str, missed))}."


def _fixed_tasks(family: Family[Any, Any], rows: Sequence[BaselineRow]) -> Iterator[str]:
    cheats = [row.mean_score for row in rows if (row.tasks, row.kind) == ("fixed", "cheat")]
    if any(task.fixed for task in family.tasks):
        figure = f" A cheat averages {max(cheats):.2f} on them." if cheats else ""
        yield f"The fixed tasks never change, so they can be guessed or memorised.{figure}"


def _best(types: Iterable[TypeScores], kind: str) -> _Best | None:
    found = (
        _Best(estimate.mean, name, scores.label)
        for scores in types
        for name, estimate in getattr(scores, kind).items()
    )
    return max(found, default=None)


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}." if text else ""
