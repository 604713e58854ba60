"""The five tasks: what each shows, how it reads an answer, and how it scores."""

from deskwork.families.case_law.tasks.bluebook import Bluebook
from deskwork.families.case_law.tasks.entail import Entail
from deskwork.families.case_law.tasks.holding import Holding
from deskwork.families.case_law.tasks.question import Question
from deskwork.families.case_law.tasks.retrieval import Retrieval
from deskwork.families.case_law.tasks.summarise import Summarise

_KINDS: tuple[type[Question], ...] = (Holding, Bluebook, Summarise, Retrieval, Entail)
QUESTIONS = {kind.task.name: kind for kind in _KINDS}
