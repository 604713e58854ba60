"""Making each task's questions from one case and the index."""

from deskwork.families.case_law.makers import bluebook, entail, holding, retrieval, summarise
from deskwork.families.case_law.makers.draft import Maker

MAKERS: dict[str, Maker] = {
    "holding": holding.make,
    "bluebook": bluebook.make,
    "summarise": summarise.make,
    "retrieval": retrieval.make,
    "entail": entail.make,
}

NEEDS = {
    "holding": "four cases of one split on like subjects, each with a holding that stands alone "
    '(a "Held:" syllabus, a "we hold" sentence or a "(holding that ...)" parenthetical)',
    "bluebook": "an opinion that cites, by name, another case of the corpus whose record has a "
    "caption, a court and a date",
    "summarise": "an opinion with a holding that stands alone, one clear disposition, and a few "
    "sentences that can be turned into their opposites",
    "retrieval": "a dated opinion that cites two other cases of the corpus, and enough earlier "
    "cases on like subjects that it does not cite",
    "entail": "a passage that treats another decision, and still decides the label once the "
    "give-away word is masked",
}
"""Why a corpus may give a task no instance."""
