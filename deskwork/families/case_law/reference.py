"""The searches that a solver needs, and then the answer that earns full marks."""

from deskwork.families.case_law.actions import Answer, CaseLawAction, SearchCases
from deskwork.families.case_law.world import Brief


def reference(world: Brief) -> CaseLawAction:
    if world.lookups:
        return SearchCases(query=world.lookups[0])
    return Answer(answer=world.question.solution())
