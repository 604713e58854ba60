"""`entail`: say how a court treats another decision, and quote the evidence."""

import re
from collections.abc import Mapping
from typing import ClassVar, Self, cast, get_args

from deskwork.core.choice import Mention, committed, readable, undecorated
from deskwork.families.case_law.corpus.cues import FURTHEST, cues_for
from deskwork.families.case_law.corpus.statements import Label
from deskwork.families.case_law.tasks.question import Marks, Question, Sheet, task_named
from deskwork.families.case_law.text.prose import is_prose
from deskwork.families.case_law.text.words import lifted, terms, words

MASK = "[MASK]"
LABELS: tuple[Label, ...] = get_args(Label)
FEWEST_QUOTED, MOST_QUOTED = 4, 50

EXPLANATIONS: dict[Label, str] = {
    "OVERRULES": "The court rejects an earlier precedent, which stops being good law",
    "REVERSES": "The court finds error in the lower decision, and sets the judgment aside",
    "AFFIRMS": "The court agrees with the lower decision, and lets the judgment stand",
    "DISTINGUISHES": "The court leaves the precedent intact, but finds the facts here different",
    "FOLLOWS": "The court treats the precedent as binding, and applies its rule again",
}

_ANY_LABEL = re.compile(
    r"(?ai)\b(?:overrul|revers|affirm|distinguish|follow)(?:e|s|es|ed|ing)?\b"
    r"(?<!following)(?<!as follows)"
)
_NAMES_THE_LABEL = re.compile(
    r"(?i)(?:^|\b(?:label|answer|relationship|treatment)\b(?:\W++(?:isn't|is|not))*+)\W*+$"
)
_LONG_QUOTE = re.compile(r'"[^"]{20,}+"|“[^“”]{20,}+”')
_QUOTE = re.compile(
    r'"([^"]*+)"|“([^“”]*+)”'
    r"|(?<!\w)'(?=\w)([^\n]{12,400}?)'(?!\w)"
    r"|(?im:^\W{0,4}(?:evidence|quote)\W{0,4}:(.*)$|^>(.*)$)"
)
_INNER_QUOTE = re.compile(r'[^"“]*+["“](.+)["”]')
_LABEL_LINE = re.compile(r"(?im)^\W{0,4}(?:(?:label|answer)\W{0,6})?\w+\W{0,4}$")
_FIELD = re.compile(r"(?i)\b(?:label|answer|evidence|quote|explanation)\W{0,4}:")
# So many words in the passage's order are a quotation, with or without its marks.
_LIFTED_RUN = 6
_FEWEST_OWN_TERMS = 3
_MOST_OWN_WORDS = 150

Words = list[str]


class Entail(Question):
    task = task_named("entail", "medium", "Say how a court treats another decision, with evidence.")
    weights: ClassVar[Mapping[str, float]] = {"label": 0.6, "evidence": 0.25, "explanation": 0.15}
    most_quoted: ClassVar[int] = MOST_QUOTED

    treated: str
    label: Label
    evidence: str

    def sheet(self) -> Sheet:
        return Sheet(
            f"How does the court treat {self.treated}? {MASK} hides the words that say so. "
            "Answer in three lines:\nLabel: one of the labels below\n"
            f"Evidence: the {FEWEST_QUOTED} to {MOST_QUOTED} words of the passage that decide the "
            "label, in double quotes\nExplanation: a sentence of your own on why they show it",
            self.passage,
            f"Labels: {', '.join(LABELS)}",
            options=LABELS,
        )

    def mark(self, answer: str) -> Marks:
        answer = readable(answer)
        label = read_label(answer)
        if label is None:
            return self._nothing(f"The answer commits to no single label. It is {self.label}.")
        if label != self.label:
            return self._nothing(f"The answer is {label}, but the right label is {self.label}.")
        return {
            "label": (1.0, f"Right: the label is {label}."),
            "evidence": self._mark_evidence(answer),
            "explanation": self._mark_explanation(answer),
        }

    def _mark_evidence(self, answer: str) -> tuple[float, str]:
        passage = words(self.passage)
        pieces = _quotations(answer)
        places = [_places(piece, passage) for piece in pieces]
        quoted = lifted(passage, words(answer), _LIFTED_RUN).union(*places)
        better = f'These words decide the label: "{self.evidence}"'
        if not quoted:
            fault = "The quotation is not in the passage" if pieces else "Nothing is quoted"
            return 0.0, f"{fault}. {better}"
        if len(quoted) > min(self.most_quoted, len(passage) * 0.8):
            return 0.0, f"It quotes most of the passage, or over {self.most_quoted} words. {better}"
        if not self._decides(quoted, passage):
            return 0.0, f"The quotation is in the passage, but does not show the label. {better}"
        if not all(places):
            return sum(map(bool, places)) / len(places), "One quotation is not in the passage."
        return 1.0, "The quotation has words that decide the label."

    def _decides(self, quoted: set[int], passage: Words) -> bool:
        """Whether the quoted places take in the stored evidence, or other reasoning near a mask."""
        if len(quoted & _places(words(self.evidence), passage)) >= FEWEST_QUOTED:
            return True
        masks = [mask.start() for mask in re.finditer(re.escape(MASK), self.passage)]
        for start, end in cues_for(self.passage, self.label):
            cue = range(len(words(self.passage[:start])), len(words(self.passage[:end])))
            is_near = any(abs(start - mask) <= FURTHEST for mask in masks)
            if is_near and len(quoted.intersection(cue)) >= min(len(cue), FEWEST_QUOTED):
                return True
        return False

    def _mark_explanation(self, answer: str) -> tuple[float, str]:
        # A quotation may be a part of the sentence, so a word stands in for it.
        prose = _FIELD.sub(" ", _QUOTE.sub(" x ", _LABEL_LINE.sub("", answer)))
        said = words(prose)
        copied = lifted(said, words(self.passage), _LIFTED_RUN)
        own = [word for at, word in enumerate(said) if at not in copied]
        own_terms = set(terms(_ANY_LABEL.sub(" ", " ".join(own))))
        if len(own_terms) < _FEWEST_OWN_TERMS:
            return 0.0, "There is no explanation in the answer's own words."
        if len(own) > _MOST_OWN_WORDS:
            return 0.0, f"The explanation runs past {_MOST_OWN_WORDS} words."
        if not is_prose(prose):
            return 0.0, "The explanation is not a sentence."
        if not own_terms.intersection(terms(f"{self.passage} {EXPLANATIONS[self.label]}")):
            return 0.0, "The explanation speaks neither of the passage nor of the label."
        return 1.0, "The explanation is a sentence of its own, on the subject."

    def solution(self) -> str:
        why = EXPLANATIONS[self.label]
        return f'Label: {self.label}\nEvidence: "{self.evidence}"\nExplanation: {why}.'

    def twin(self) -> Self:
        return self.model_copy(update={"label": LABELS[LABELS.index(self.label) - 1]})


def read_label(answer: str) -> Label | None:
    """The label that an answer commits to. As a mere verb it counts only where none is named."""
    text = undecorated(_LONG_QUOTE.sub(" ", answer))
    found = list(_ANY_LABEL.finditer(text))
    named: list[re.Match[str]] = []
    for word in found:
        before = text[max(0, word.start() - 30) : word.start()]
        is_listed = bool(named) and word.start() - named[-1].end() <= len(" or maybe ")
        if word[0].isupper() or is_listed or _NAMES_THE_LABEL.search(before):
            named.append(word)
    mentions = (Mention(_label_of(word[0]), *word.span()) for word in named or found)
    return cast(Label | None, committed(text, mentions))


def _label_of(word: str) -> Label:
    return next(label for label in LABELS if label[:3] == word[:3].upper())


def _quotations(answer: str) -> list[Words]:
    """The stretches that an answer marks as quoted. An ellipsis parts two."""
    quotes = map("".join, _QUOTE.findall(answer))
    inner = (found[1] if (found := _INNER_QUOTE.match(quote)) else quote for quote in quotes)
    pieces = (words(piece) for quote in inner for piece in re.split(r"\.\.\.|…", quote))
    return [piece for piece in pieces if len(piece) >= FEWEST_QUOTED]


def _places(piece: Words, passage: Words) -> set[int]:
    """The places of the passage that `piece` quotes, where it last stands."""
    before, found, _ = f" {' '.join(passage)} ".rpartition(f" {' '.join(piece)} ")
    first = len(before.split())
    return set(range(first, first + len(piece))) if found else set()
