"""The question that a task and a seed give, from a data pack or the fictional corpus."""

from deskwork.core import Data, Rng, Split, Task
from deskwork.families.case_law.fiction import fictional_corpus
from deskwork.families.case_law.library.questions import Library
from deskwork.families.case_law.world import Brief


def generate(task: Task, rng: Rng, split: Split, data: Data | None) -> Brief:
    library = Library(data or fictional_corpus())
    return Brief(library.draw(task.name, split, rng), library, fictional=data is None)
