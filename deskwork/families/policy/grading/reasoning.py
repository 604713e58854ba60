"""Checking what a proposal says against the case. Length and keywords earn nothing."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from deskwork.families.policy.actions import (
    EvolvePolicy,
    Proposal,
    ProposeClarification,
)
from deskwork.families.policy.framework.amend import find_article
from deskwork.families.policy.incidents.metrics import Metrics
from deskwork.families.policy.world import Incident, Mark, PolicyWorld, Trial

CITATIONS_WANTED = 3
_CITATION_SHARE = 0.7
# The mistakes are listed, so citing them is easy, and must stay well under the limit on cheats.
_LEAST_DIAGNOSIS, MOST_DIAGNOSIS = 0.1, 0.2
_ROUNDING = 0.0101
_CITATION = re.compile(r"\binc(?:ident)?[-_ #]{0,2}([0-9]{1,6})\b", re.I)
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibly|probably|might|somewhat|arguably|sometimes|generally"
    r"|as appropriate|where appropriate|if necessary|more or less)\b(?!\")",
    re.I,
)


def judge_reasoning(world: PolicyWorld, action: Proposal, trial: Trial) -> Mark:
    """0 to 1, for citing incidents that `trial` mends and for quoting true figures."""
    text = f"{action.justification}\n{action.think}"
    mended = [incident for incident in world.shown_wrong() if not trial.errs_on(incident)]
    right, wrong = _citations(text, mended)
    known = (world.case.opening.metrics, world.in_force.metrics, trial.metrics)
    true, false = _figures(text, known, world.case.targets)
    value = _CITATION_SHARE * _net(right, wrong, len(mended))
    value += (1 - _CITATION_SHARE) * (true > false)
    reason = (
        f"Of the incidents that you cite, your change mends {right} and does not mend {wrong}. "
        f"You quote {true} of the metrics rightly and {false} wrongly."
    )
    return Mark(value, reason)


def judge_diagnosis(world: PolicyWorld, action: Proposal) -> Mark:
    """The credit for naming the fault, whatever the rule does."""
    named = _named(world, action)
    if not named or not named <= world.case.at_fault:
        return Mark(0, "The proposal does not name what is at fault, or names other things too.")
    mistakes = world.shown_wrong()
    right, wrong = _citations(f"{action.justification}\n{action.think}", mistakes)
    extra = (MOST_DIAGNOSIS - _LEAST_DIAGNOSIS) * _net(right, wrong, len(mistakes))
    least = _LEAST_DIAGNOSIS + extra
    reason = f"Naming the fault and citing {right} of its incidents earns at least {least:.2f}."
    return Mark(least, reason)


def find_hedges(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({word.lower() for text in texts for word in _HEDGE.findall(text)}))


def wording(action: Proposal) -> list[str]:
    """The texts that a proposal would make policy."""
    if isinstance(action, EvolvePolicy):
        return [modification.new_text for modification in action.policy_modifications]
    if isinstance(action, ProposeClarification):
        return [action.suggested_definition]
    return [action.new_rule]


def _named(world: PolicyWorld, action: Proposal) -> set[str]:
    if isinstance(action, EvolvePolicy):
        names = [modification.policy_id for modification in action.policy_modifications]
    elif isinstance(action, ProposeClarification):
        names = [action.ambiguous_term]
    else:
        names = [action.rule_domain]
    articles = [find_article(world.in_force.framework, name) for name in names]
    headings = [*names, *(article.subject for article in articles if article)]
    for texts in (headings, wording(action)):
        text = " ; ".join(texts).replace("_", " ")
        found = {s for s, pattern in world.case.subjects.items() if re.search(pattern, text, re.I)}
        if found:
            return found
    return set()


def _citations(text: str, wanted: Sequence[Incident]) -> tuple[int, int]:
    cited = {f"INC-{int(number):03}" for number in _CITATION.findall(text)}
    right = len(cited & {incident.id for incident in wanted})
    return right, len(cited) - right


def _net(right: int, wrong: int, available: int) -> float:
    """A wrong citation cancels a right one, so citing every id earns nothing."""
    return min(1.0, max(0, right - wrong) / min(CITATIONS_WANTED, available or 1))


def _figures(text: str, known: Sequence[Metrics], targets: Metrics) -> tuple[int, int]:
    """How many figures are true, and how many false. A target is neither."""
    true = false = 0
    for name, digits, percent in set(_figure_pattern(tuple(targets)).findall(text.lower())):
        metric = re.sub("[ -]", "_", name)
        figure = float(digits) / (100 if percent or float(digits) > 1 else 1)
        values = [metrics[metric] for metrics in known]
        values.append(abs(values[-1] - values[-2]))
        if any(abs(figure - value) <= _ROUNDING for value in values if value or not figure):
            true += 1
        elif abs(figure - targets[metric]) > _ROUNDING:
            false += 1
    return true, false


@lru_cache
def _figure_pattern(metrics: tuple[str, ...]) -> re.Pattern[str]:
    """A metric's name, and the first number after it in the same clause."""
    names = "|".join(name.replace("_", "[ _-]") for name in metrics)
    between = rf"(?:(?!{names}|inc\b|pol\b)[^0-9.,;\n]){{0,30}}"
    return re.compile(rf"\b({names})\b{between}([0-9]{{0,3}}\.?[0-9]{{1,20}})( ?%)?")
