"""Finding the rules among a text's sentences. What is no rule is commentary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from deskwork.core.names import quote
from deskwork.families.policy.incidents.table import Field
from deskwork.families.policy.language.conditions import Condition, Group, all_of, any_of
from deskwork.families.policy.language.grammar import MOST_TESTS, TOO_MANY, parse_condition
from deskwork.families.policy.language.sentences import Effect, denial_in, sentences, words
from deskwork.families.policy.language.tokens import RuleError, Token, at, tokenize

LONGEST_TEXT = 4000
NO_RULE = 'No sentence is a rule. Write "Flag if <condition>." or "<Term> means <condition>."'

_LONGEST_TERM = 4


@dataclass(frozen=True, slots=True)
class Rules:
    """An incident is flagged if one of `flag` holds, unless one of `allow` does."""

    flag: tuple[Condition, ...] = ()
    allow: tuple[Condition, ...] = ()

    def __str__(self) -> str:
        sentences = [f"Flag if {condition}." for condition in self.flag]
        return " ".join(sentences + [f"Allow if {condition}." for condition in self.allow])

    @property
    def condition(self) -> Condition:
        return all_of([any_of(self.flag), ~any_of(self.allow)])


def check_rule(text: str, fields: Sequence[Any]) -> str | None:
    """None if `text` holds a rule over an observation's `fields`, or else the feedback."""
    given = (field if isinstance(field, Mapping) else dict(field) for field in fields)
    known = tuple(Field(f["name"], f["type"], values=tuple(f.get("values", ()))) for f in given)
    try:
        read_rules(text, known)
    except RuleError as error:
        return str(error)
    return None


# A search may hold 100 tests, and forks and audits replay it.
@lru_cache(maxsize=128)
def read_condition(text: str, fields: tuple[Field, ...]) -> Condition:
    """A condition alone, with nothing around it. Raises `RuleError` if it does not parse."""
    _check_length(text)
    tokens = [
        token for token in tokenize(text.strip().removesuffix("."), fields) if token.text != "\n"
    ]
    if tokens and tokens[0].kind == "IF":
        del tokens[0]
    return parse_condition(_Terms().mark(tokens), fields)


def read_rules(text: str, fields: tuple[Field, ...]) -> Rules:
    """Raises `RuleError` if there is no rule, or if a sentence meant as one does not parse."""
    _check_length(text)
    if isinstance(found := _rules_or_feedback(text, fields), str):
        raise RuleError(found)
    return found


def _check_length(text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise RuleError(f"The text has {len(text):,} characters. The limit is {LONGEST_TEXT:,}.")


@lru_cache(maxsize=1024)
def _rules_or_feedback(text: str, fields: tuple[Field, ...]) -> Rules | str:
    try:
        return _read(text, fields)
    except RuleError as error:
        return str(error)


def _read(text: str, fields: tuple[Field, ...]) -> Rules:
    if denial := denial_in(text):
        raise RuleError(f"{quote(denial)} denies what the text says. State only the rule you mean.")
    found: dict[Effect, list[Condition]] = {"flag": [], "allow": [], "unsure": []}
    terms = _Terms()
    doubts = []
    for sentence in sentences(text, fields):
        effect = sentence.effect
        parts = [terms.mark(part) for part in (sentence.subject, sentence.body)]
        try:
            condition = all_of(parse_condition(part, fields) for part in parts[not parts[0] :])
        except RuleError as error:
            if effect != "unsure" and sentence.is_firm and sentence.is_technical:
                raise
            if effect != "unsure" or sentence.is_technical:
                doubts.append(error)
            continue
        if effect == "define":
            terms.meanings[sentence.head] = condition
        else:
            found[effect].append(condition)
    # "This matters when x > 2" reads like a rule, so it counts only where nothing else does.
    flag = [*found["flag"], *terms.unused()] or found["unsure"]
    if not flag and not found["allow"]:
        raise doubts[0] if doubts else RuleError(NO_RULE)
    return Rules(tuple(flag), tuple(found["allow"]))


class _Terms:
    """A text's definitions. One that no later sentence uses is a rule in itself."""

    def __init__(self) -> None:
        self.meanings: dict[str, Condition] = {}
        self._used: set[str] = set()
        self._tests = self._negations = 0

    def unused(self) -> list[Condition]:
        return [meaning for term, meaning in self.meanings.items() if term not in self._used]

    def mark(self, tokens: Sequence[Token]) -> list[Token]:
        """The tokens with each defined term as one, counted against the limit on tests."""
        marked: list[Token] = []
        place = 0
        while rest := tokens[place : place + _LONGEST_TERM]:
            runs = (rest[:length] for length in range(_LONGEST_TERM, 0, -1) if self.meanings)
            run = next((run for run in runs if self._is_term(run)), None)
            token = rest[0]
            if run:
                self._used.add(words(run))
                token = replace(token, kind="TERM", value=self.meanings[words(run)])
            place += len(run or [token])
            marked.append(token)
            self._tests += _size(token.value) if run else _is_test(token, marked)
            self._negations += token.kind in ("NOT", "IS_NOT")
            if max(self._tests, self._negations) > MOST_TESTS:
                raise at(token, TOO_MANY)
        return marked

    def _is_term(self, run: Sequence[Token]) -> bool:
        return words(run) in self.meanings and any(t.kind in ("WORD", "VALUE") for t in run)


def _is_test(token: Token, so_far: Sequence[Token]) -> bool:
    """A bare `true` is a test, and the `true` of "x is true" is not a second one."""
    is_value = len(so_far) > 2 and (so_far[-3].kind, so_far[-2].kind) == ("FIELD", "IS")
    return token.kind == "FIELD" or (token.kind == "TRUTH" and not is_value)


def _size(condition: Condition) -> int:
    return 1 + sum(map(_size, condition.parts)) if isinstance(condition, Group) else 1
