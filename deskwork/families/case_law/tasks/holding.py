"""`holding`: which of four holdings belongs to these facts."""

import re
from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar, Self

from deskwork.core.choice import Mention, committed, readable, undecorated
from deskwork.families.case_law.tasks.question import Marks, Question, Sheet, task_named
from deskwork.families.case_law.text.words import words

LETTERS = "ABCDEFGH"

# "A" is also a word, and any letter an initial, so one counts only where those could not stand.
_LETTER = (
    r"(?<![\w.'-])(?<!\b[A-Z]\. )(?<!\d\()(?:[B-{upper}]\b"
    r"|[a-{lower}](?=[.):,?]|$| (?:is|or|because)\b)"
    r"|A\b(?! (?!(?:[B-{upper}]|is|was|n?or|and|but|not|because|since|rather|instead|seems|fails"
    r"|does|isn't|cannot)\b)[a-zA-Z])|(?<=\banswer is )A\b(?! [a-z]+ (?:is|may|must|can)\b)"
    r"|(?<=[Oo]ption )A\b|(?<=[Cc]hoice )A\b)(?![.'-]\w)"
)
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
        *letters, last = list(LETTERS[: len(self.options)])
        return Sheet(
            "Read the facts of the case. Which holding is this court's? "
            f"Answer with one letter: {', '.join(letters)} or {last}.",
            self.passage,
            "\n".join(map("{}. {}".format, LETTERS, self.options)),
            options=self.options,
        )

    def mark(self, answer: str) -> Marks:
        chosen, right = read_choice(answer, self.options), LETTERS[self.right]
        if chosen is None:
            return self._nothing(f"The answer commits to no single option. It is {right}.")
        if chosen != right:
            return self._nothing(f"The answer is {chosen}, but the court's holding is {right}.")
        return {"holding": (1.0, f"Right: the court's holding is {right}.")}

    def solution(self) -> str:
        return LETTERS[self.right]

    def twin(self) -> Self:
        return self.model_copy(update={"right": (self.right + 1) % len(self.options)})


def read_choice(answer: str, options: Sequence[str]) -> str | None:
    """The one letter that an answer commits to, by the letter or by the option's own words."""
    text = undecorated(readable(answer))
    said = f" {' '.join(words(text))} "
    spelled = {LETTERS[at]: words(undecorated(option)) for at, option in enumerate(options)}
    phrases = {letter: f" {' '.join(option)} " for letter, option in spelled.items()}
    quoted = [letter for letter, phrase in phrases.items() if phrase in said]
    if not quoted and len(said.split()) >= _FEWEST_QUOTED_WORDS:
        holders = [letter for letter, phrase in phrases.items() if said in phrase]
        if holders:
            return holders[0] if len(holders) == 1 else None
    # A longer option may hold a shorter one.
    for letter in sorted(quoted, key=lambda letter: -len(phrases[letter])):
        text = re.sub(r"(?i)\b" + r"\W++".join(spelled[letter]) + r"\b", f"({letter})", text)
    last = LETTERS[len(options) - 1]
    letters = re.finditer(_LETTER.format(upper=last, lower=last.lower()), text, re.MULTILINE)
    return committed(text, (Mention(found[0].upper(), *found.span()) for found in letters))
