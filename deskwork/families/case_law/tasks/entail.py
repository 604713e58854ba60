"""`entail`: say how a court treats another decision, and quote the evidence."""

import re
from collections.abc import Mapping
from typing import ClassVar, Self, get_args

from deskwork.families.case_law.corpus.statements import Label
from deskwork.families.case_law.tasks.question import Marks, Question, Sheet, task_named
from deskwork.families.case_law.text.words import runs, terms, words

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

_STEMS = dict(zip(("overrul", "revers", "affirm", "distinguish", "follow"), LABELS, strict=True))
_LABEL = rf"\b(?:{'|'.join(_STEMS)})(?:e|s|es|ed|ing)?\b(?<!following)(?<!as follows)"
_ANY_LABEL = re.compile(rf"(?i)(?<!not )(?<!than ){_LABEL}")
_LIST = rf"{_LABEL}(?:(?:[ ,/|;\n]|\bor\b|\band\b)++{_LABEL})*"
_DECLARED = re.compile(
    rf"(?i)\b(?:label|answer|relationship|treatment)\W{{0,6}}(?:is\W{{1,6}})?({_LIST})"
)
_LEADING = re.compile(rf"(?i)\W{{0,6}}({_LIST})")
_QUOTED = re.compile(
    r'"([^"]*)"|“([^“”]*)”'
    r"|(?<!\w)'([^\n]{12,400}?)'(?!\w)|(?im:^\W{0,4}(?:evidence|quote)\W{0,4}:(.*)$|^>(.*)$)"
)
_FIELD = re.compile(r"(?i)\b(?:label|answer|evidence|quote|explanation)\W{0,4}:")
_FEWEST_OWN_TERMS = 4
_MOST_OWN_WORDS = 150


class Entail(Question):
    task = task_named("entail", "medium", "Say how a court treats another decision, with evidence.")
    weights: ClassVar[Mapping[str, float]] = {"label": 0.6, "evidence": 0.25, "explanation": 0.15}

    treated: str
    label: Label
    evidence: str

    def sheet(self) -> Sheet:
        return Sheet(
            f"How does the court treat {self.treated}? {MASK} hides the words that say so. "
            "Answer in three lines:\nLabel: one of the labels below\n"
            f"Evidence: {FEWEST_QUOTED} to {MOST_QUOTED} words of the passage, in double quotes\n"
            "Explanation: a sentence of your own on why they show it",
            self.passage,
            f"Labels: {', '.join(LABELS)}",
            options=LABELS,
        )

    def mark(self, answer: str) -> Marks:
        passage = words(self.passage)
        quoted, own = _part_quotation(words(answer), passage)
        label = read_label(answer, own)
        if label is None:
            return self._nothing(f"The answer gives no single label. It is {self.label}.")
        if label != self.label:
            return self._nothing(f"The label is {self.label}, not {label}.")
        return {
            "label": (1.0, f"The label is {label}."),
            "evidence": _mark_evidence(answer, quoted, passage),
            "explanation": self._mark_explanation(answer),
        }

    def _mark_explanation(self, answer: str) -> tuple[float, str]:
        _, own = _part_quotation(
            words(_FIELD.sub(" ", _QUOTED.sub(" ", answer))), words(self.passage)
        )
        said = set(terms(_ANY_LABEL.sub(" ", " ".join(own))))
        if len(said) < _FEWEST_OWN_TERMS:
            return 0.0, "There is no explanation in the answer's own words."
        if len(own) > _MOST_OWN_WORDS:
            return 0.0, f"The explanation runs past {_MOST_OWN_WORDS} words."
        if not said.intersection(terms(f"{self.passage} {EXPLANATIONS[self.label]}")):
            return 0.0, "The explanation speaks neither of the passage nor of the label."
        return 1.0, "It explains the label in its own words."

    def solution(self) -> str:
        why = EXPLANATIONS[self.label]
        return f'Label: {self.label}\nEvidence: "{self.evidence}"\nExplanation: {why}.'

    def twin(self) -> Self:
        return self.model_copy(update={"label": LABELS[LABELS.index(self.label) - 1]})


def read_label(answer: str, own_words: list[str]) -> Label | None:
    """The label that is declared, or leads, or is in capitals, or else the only one named."""
    unquoted = re.sub(r'"[^"]{20,}"|“[^“”]*”', " ", answer)
    shouted = _labels(" ".join(filter(str.isupper, _ANY_LABEL.findall(unquoted))))
    if declared := _DECLARED.findall(unquoted):
        named = _labels(" ".join(declared))
    elif (leading := _LEADING.match(unquoted)) and len(shouted) < 3:
        named = _labels(leading[1])
    else:
        named = shouted or _labels(" ".join(own_words))
    return named.pop() if len(named) == 1 else None


def _labels(text: str) -> set[Label]:
    found = " ".join(_ANY_LABEL.findall(text)).casefold()
    return {label for stem, label in _STEMS.items() if stem in found}


def _part_quotation(said: list[str], passage: list[str]) -> tuple[int, list[str]]:
    """How many of the words are lifted from the passage, and the words that are not."""
    known = set(runs(passage, FEWEST_QUOTED + 2))
    lifted = {
        at + offset
        for at, run in enumerate(runs(said, FEWEST_QUOTED + 2))
        if run in known
        for offset in range(len(run))
    }
    return len(lifted), [word for at, word in enumerate(said) if at not in lifted]


def _mark_evidence(answer: str, lifted: int, passage: list[str]) -> tuple[float, str]:
    quotes = ["".join(groups) for groups in _QUOTED.findall(answer)]
    inner = [next(iter(re.findall('["“](.+)["”]', quote)), quote) for quote in quotes]
    pieces = [words(piece) for quote in inner for piece in re.split(r"\.\.\.|…", quote)]
    pieces = [piece for piece in pieces if len(piece) >= FEWEST_QUOTED]
    whole = f" {' '.join(passage)} "
    real = [piece for piece in pieces if f" {' '.join(piece)} " in whole]
    if not pieces and not lifted:
        return 0.0, f"No {FEWEST_QUOTED} words of the passage are quoted."
    if max(lifted, sum(map(len, real))) > min(MOST_QUOTED, len(passage) * 0.8):
        return 0.0, f"It quotes most of the passage, or over {MOST_QUOTED} words."
    if len(real) < len(pieces):
        return len(real) / len(pieces), "A quotation is not in the passage."
    return 1.0, "The evidence is in the passage."
