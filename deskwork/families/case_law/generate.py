"""The question that a task and a seed give: from a corpus at level 3, and else written afresh."""

from functools import partial

from deskwork.core import Data, Rng, Split, Task
from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.case_law.fiction import fictional_corpus
from deskwork.families.case_law.fresh import quotations, research, short
from deskwork.families.case_law.fresh.stock import Stock
from deskwork.families.case_law.library.questions import Library
from deskwork.families.case_law.tasks.retrieval import Retrieval
from deskwork.families.case_law.world import Brief

_WRITERS = {
    "holding": (short.holding, research.holding),
    "bluebook": (short.bluebook, quotations.bluebook),
    "summarise": (short.summarise, research.summarise),
    "retrieval": (short.retrieval, research.retrieval),
    "entail": (short.entail, research.entail),
}


def generate(task: Task, rng: Rng, split: Split, data: Data | None) -> Brief:
    if task.level == DEFAULT_LEVEL:
        library = Library(data or fictional_corpus())
        question = library.draw(task.name, split, rng)
        if isinstance(question, Retrieval):
            return Brief(question, data is None, partial(library.search, without=question.subject))
        return Brief(question, data is None)
    if data is not None:
        raise InvalidRequestError(
            f"The data pack {data.name} has no level {task.level}. It has {DEFAULT_LEVEL}."
        )
    write_short, write_long = _WRITERS[task.name]
    if task.level < DEFAULT_LEVEL:
        return Brief(write_short(Stock(rng, split), task.level), fictional=True)
    return write_long(Stock(rng, split), task.level)
