"""Case law with a judge: an entailment model reads the prose of `summarise` for its meaning."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeGuard

from deskwork.core import Data, History, Invalid, Rng, Split, Task, Transition
from deskwork.core.choice import readable
from deskwork.families.case_law.actions import Answer, CaseLawAction
from deskwork.families.case_law.family import CaseLaw
from deskwork.families.case_law.tasks.question import Question
from deskwork.families.case_law.tasks.summarise import Ruling, Summarise, prose_of
from deskwork.families.case_law.text.briefs import read_sections
from deskwork.families.case_law.world import Brief

Support = Callable[[str, str], float]
"""How far a premise bears a claim out: from -1 if it contradicts it, to 1 if it entails it."""

# No number of true side points makes up for plainly denying the holding.
_DENIED = -0.9


class JudgedCaseLaw(CaseLaw):
    # The first verdict waits for the model to load, and perhaps to download.
    judge_seconds = 300.0

    def __init__(self, support: Support) -> None:
        self._support = support

    def generate(self, task: Task, rng: Rng, split: Split, data: Data | None) -> Brief:
        return _with(super().generate(task, rng, split, data), is_judged=True)

    def judge(self, world: Brief, action: CaseLawAction) -> Any:
        if not (_has_prose(world.question) and isinstance(action, Answer)):
            return None
        ruling = rule_on(world.question, action.answer, self._support)
        return ruling and ruling.model_dump()

    def step(
        self, world: Brief, action: CaseLawAction | Invalid, history: History
    ) -> Transition[Brief]:
        ruling = history.verdict and Ruling.model_validate(history.verdict)
        return super().step(_with(world, ruling=ruling), action, history)


def rule_on(question: Summarise, answer: str, support: Support) -> Ruling | None:
    """None where the prose has failed already: such models accept heaps of words."""
    sections = read_sections(readable(answer))
    if question.fault_in(prose_of(sections)):
        return None
    said = prose_of(sections, ("Rule", "Application"))
    claims = dict.fromkeys([question.holding, *(each.truth for each in question.statements)])
    holding, *others = (support(said, claim) for claim in claims)
    if holding > _DENIED and holding + sum(others) > 0:
        return Ruling(agrees=True, reason="The judge finds that the prose agrees with the court.")
    return Ruling(agrees=False, reason="The judge finds that the prose contradicts the court.")


def _has_prose(question: Question) -> TypeGuard[Summarise]:
    return isinstance(question, Summarise) and "structure" in question.weights


def _with(world: Brief, **fields: object) -> Brief:
    if not _has_prose(world.question):
        return world
    return replace(world, question=world.question.model_copy(update=fields))
