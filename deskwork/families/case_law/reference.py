"""The answer that earns full marks."""

from deskwork.families.case_law.actions import Answer
from deskwork.families.case_law.world import Brief


def reference(world: Brief) -> Answer:
    return Answer(answer=world.question.solution())
