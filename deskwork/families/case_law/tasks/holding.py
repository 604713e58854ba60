"""`holding`: which of four holdings belongs to these facts."""

import re
from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar, Self

from deskwork.families.case_law.tasks.question import Marks, Question, Sheet, task_named
from deskwork.families.case_law.text.words import words

LETTERS = "ABCD"

# "A" is also a word, so a letter counts only where a word could not stand.
_LETTER = (
    r"\(?\b(?:[B-D]\b|A\b(?! +(?![B-D]\b|is\b|or\b|and\b|because\b|since\b)[a-zA-Z\[])"
    r"|[a-d](?=[.):,]|$))\)?"
)
_LIST = rf"{_LETTER}(?:(?:[ ,/&\n]|\bor\b|\band\b)++{_LETTER})*"
_DECLARED = re.compile(
    r"(?i:\b(?:answer|choice|choose|pick|select|holding(?= is)"
    r"|(?:correct|right|best) (?:option|holding|one))\b"
    rf"(?:\s|:|\bis\b|\bwould be\b|\boption\b|\bholding\b)*+)({_LIST})"
)
_LEADING = re.compile(
    rf"(?i:option |holding )?({_LIST})(?:(?<=\))|[.:,\n]|$| [-\u2013—(]| because)"
)
_MARKED = re.compile(
    r"(?:\b(?i:option) |\()([A-D])\b|(?<![\w.] )\b([A-D])(?=[.)] | is\b)|\b([A-D])\.?$"
)
_DECORATION = re.compile(r"""[*_`"'{}\[\]$]|\\boxed|\\text|</?answer>""")
_FEWEST_QUOTED_WORDS = 5


class Holding(Question):
    task = task_named("holding", "easy", "Pick the court's holding for a case's facts, among four.")
    weights: ClassVar[Mapping[str, float]] = {"holding": 1.0}

    options: tuple[str, ...]
    right: int

    def shuffled(self, rng: Random) -> Self:
        options = tuple(rng.sample(self.options, len(self.options)))
        right = options.index(self.options[self.right])
        return self.model_copy(update={"options": options, "right": right})

    def sheet(self) -> Sheet:
        return Sheet(
            "Read the facts of the case. Which holding is this court's? "
            "Answer with one letter: A, B, C or D.",
            self.passage,
            "\n".join(map("{}. {}".format, LETTERS, self.options)),
            options=self.options,
        )

    def mark(self, answer: str) -> Marks:
        chosen, right = read_choice(answer, self.options), LETTERS[self.right]
        if chosen is None:
            return self._nothing(f"The answer names no single option. The holding is {right}.")
        if chosen != right:
            return self._nothing(f"The holding is {right}, not {chosen}.")
        return {"holding": (1.0, f"The holding is {right}.")}

    def solution(self) -> str:
        return LETTERS[self.right]

    def twin(self) -> Self:
        return self.model_copy(update={"right": (self.right + 1) % len(self.options)})


def read_choice(answer: str, options: Sequence[str]) -> str | None:
    """The one letter that an answer picks, by the letter or by the option's own words."""
    said = f" {' '.join(words(answer))} "
    spelled = {LETTERS[at]: f" {' '.join(words(option))} " for at, option in enumerate(options)}
    if exact := [letter for letter, option in spelled.items() if option == said]:
        return exact[0]
    quoted = {letter for letter, option in spelled.items() if option in said}
    if not quoted and len(said.split()) >= _FEWEST_QUOTED_WORDS:
        quoted = {letter for letter, option in spelled.items() if said in option}

    text = _DECORATION.sub("", answer).strip()
    marked = {"".join(groups) for groups in _MARKED.findall(text)}
    if declared := _DECLARED.findall(text):
        picked = _letters(declared[-1])
    elif (leading := _LEADING.match(text)) and len(marked | quoted) < len(options) - 1:
        picked = _letters(leading[1])
    else:
        picked = quoted or marked
    return picked.pop() if len(picked) == 1 else None


def _letters(listed: str) -> set[str]:
    return set(re.findall(r"\b[A-D]\b", listed.upper()))
