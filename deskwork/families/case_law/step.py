"""What each action does."""

from dataclasses import replace

from deskwork.core import Invalid, Transition
from deskwork.families.case_law.actions import Answer, CaseLawAction
from deskwork.families.case_law.tasks.retrieval import Retrieval
from deskwork.families.case_law.world import Brief


def step(world: Brief, action: CaseLawAction | Invalid) -> Transition[Brief]:
    if isinstance(action, Invalid):
        return Transition(world, action.reason)
    if isinstance(action, Answer):
        return Transition(replace(world, answer=action.answer), "", done=True)
    if not isinstance(world.question, Retrieval):
        refusal = "Only the retrieval task has search_cases. Answer from the text you were given."
        return Transition(world, refusal, error=refusal)
    results = world.library.search(action.query, without=world.question.subject)
    listed = "\n".join(["Search results", *map(str, results)])
    return Transition(replace(world, results=results), listed if results else "No case matches.")
