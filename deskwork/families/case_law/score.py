"""The score. Each kind of question, in `tasks/`, grades its own answers."""

from deskwork.core import Score
from deskwork.families.case_law.world import Brief


def score(world: Brief) -> Score:
    return Score(world.question.layers(world.answer))
