"""What each action does."""

from dataclasses import replace

from deskwork.core import Invalid, Transition
from deskwork.families.case_law.actions import Answer, CaseLawAction
from deskwork.families.case_law.world import Brief


def step(world: Brief, action: CaseLawAction | Invalid) -> Transition[Brief]:
    if isinstance(action, Invalid):
        return Transition(world, action.reason)
    if isinstance(action, Answer):
        return Transition(replace(world, answer=action.answer), "", done=True)
    if world.search is None:
        refusal = "This task has no search_cases at this level. Answer from the text given."
        return Transition(world, refusal, error=refusal)
    results = world.search(action.query)
    listed = "\n".join(["Search results", *map(str, results)])
    lookups = tuple(query for query in world.lookups if not {*world.search(query)} <= {*results})
    found = tuple(dict.fromkeys(world.found + results)) if world.guidance else ()
    searched = replace(world, results=results, found=found, lookups=lookups)
    return Transition(searched, listed if results else "No case matches.")
