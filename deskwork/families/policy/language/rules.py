"""Finding the rules among a text's sentences. What is no rule is commentary."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal

from deskwork.families.policy.incidents import Field
from deskwork.families.policy.language.conditions import Condition, Group, all_of, any_of
from deskwork.families.policy.language.grammar import RuleError, at, parse_condition
from deskwork.families.policy.language.tokens import Token, normal, tokenize

LONGEST_TEXT = 4000
MOST_TESTS = 100
NO_RULE = 'No sentence is a rule. Write "Flag if <condition>." or "<Term> means <condition>."'

_VERB = re.compile(
    r"\b(?:(?P<allow>allow|exempt|permit|approve|accept|ignore)"
    r"|flag|suspend|remove|block|ban(?=s?\b|ned)|reject|escalate|review|hold|hide|report|deny"
    r"|warn|mark|prohibit|forbid|violat|roll ?back|revert|undo)"
)
_DENIED = re.compile(r"\b(?:not|never|no|cannot)\b|n['\u2019]t\b")
_FORBIDDEN = re.compile(r"\b(?:must|may|shall|should|can) ?(?:not|never)\b")
_EVERYTHING = re.compile(r"\w+ (?:(everything|everyone|all|every)|nothing|none|no one)(?: \w+)?")
_CONTINUES = {"AND", "OR", "UNLESS", "COMMA"}
_OPENERS = ("IF", "MEANS", "UNLESS")
_LONGEST_TERM = 4

Effect = Literal["flag", "allow", "define", "unsure"]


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


@lru_cache(maxsize=256)
def read_rules(text: str, fields: tuple[Field, ...]) -> Rules:
    """Raises `RuleError` if there is no rule, or if a sentence meant as one does not parse."""
    if len(text) > LONGEST_TEXT:
        raise RuleError(f"The text has {len(text):,} characters. The limit is {LONGEST_TEXT:,}.")
    found: dict[Effect, list[Condition]] = {"flag": [], "allow": [], "unsure": []}
    terms = _Terms()
    doubts = []
    for sentence in _sentences(text, fields):
        effect, head, body = _split(sentence)
        try:
            condition = _blanket(head, body) or parse_condition(terms.mark(body), fields)
        except RuleError as error:
            if effect != "unsure" and _is_technical(body):
                raise
            if effect != "unsure" or _is_technical(body):
                doubts.append(error)
            continue
        if effect == "define":
            terms.meanings[_words(head)] = condition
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
        self._tests = 0

    def unused(self) -> list[Condition]:
        return [meaning for term, meaning in self.meanings.items() if term not in self._used]

    def mark(self, tokens: Sequence[Token]) -> list[Token]:
        """The tokens with each defined term as one, counted against the limit on tests."""
        marked: list[Token] = []
        rest = list(tokens)
        while rest:
            runs = (rest[:length] for length in range(_LONGEST_TERM, 0, -1) if self.meanings)
            run = next((run for run in runs if self._is_term(run)), None)
            token = rest[0]
            if run:
                self._used.add(_words(run))
                token = replace(token, kind="TERM", value=self.meanings[_words(run)])
            del rest[: len(run or [token])]
            marked.append(token)
            self._tests += _size(token.value) if run else token.kind in ("FIELD", "TRUTH")
            if self._tests > MOST_TESTS:
                raise at(token, f"a text may hold up to {MOST_TESTS} tests.")
        return marked

    def _is_term(self, run: Sequence[Token]) -> bool:
        return _words(run) in self.meanings and any(token.kind == "WORD" for token in run)


def _size(condition: Condition) -> int:
    return 1 + sum(map(_size, condition.parts)) if isinstance(condition, Group) else 1


def _words(tokens: Sequence[Token]) -> str:
    return normal(" ".join(t.value if t.kind == "TEXT" else t.text for t in tokens))


def _sentences(text: str, fields: tuple[Field, ...]) -> Iterator[list[Token]]:
    sentence: list[Token] = []
    line_ended = False
    for token in tokenize(text, fields):
        if token.text == "\n":
            line_ended = True
            continue
        if token.text in (":", "-", "\u2022"):
            continue
        if line_ended and sentence and not _runs_on(sentence[-1], token):
            yield sentence
            sentence = []
        line_ended = False
        if token.kind != "END":
            sentence.append(token)
        elif sentence:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def _runs_on(last: Token, following: Token) -> bool:
    unfinished = last.kind in {*_CONTINUES, *_OPENERS, "OPEN", "COMPARE", "IS", "IN"}
    return unfinished or following.kind in {*_CONTINUES, "CLOSE", "THEN"}


def _split(sentence: list[Token]) -> tuple[Effect, list[Token], list[Token]]:
    """A sentence's effect, the words that state it, and its condition."""
    kinds = [token.kind for token in sentence]
    if kinds[0] == "IF":
        cut = next((place for place in range(1, len(kinds)) if _opens_verdict(sentence[place:])), 0)
        head, body = (sentence[cut:], sentence[1:cut]) if cut else ([], sentence[1:])
        return _effect(head), head, body
    cut = next((place for place, kind in enumerate(kinds) if kind in _OPENERS), len(kinds))
    head, body = sentence[:cut], sentence[cut + 1 :]
    if cut == len(kinds) and _EVERYTHING.fullmatch(_words(head)):
        return _effect(head), head, []
    if cut == len(kinds) or _is_test(head):
        # Without its "if", "Flag x > 2" is still meant as a rule, and must not pass for commentary.
        meant = kinds[0] == "WORD" and _VERB.match(_words(head)) and _is_technical(sentence)
        return (_effect(head[:1]), head[:1], sentence[1:]) if meant else ("unsure", [], sentence)
    if kinds[cut] == "MEANS":
        return "unsure" if _words(head) in ("this", "that", "it") else "define", head, body
    effect = _effect(head)
    if kinds[cut] == "UNLESS" or (effect == "allow" and _words(head).endswith(" only")):
        if effect != "allow":
            return (
                effect,
                head,
                [replace(sentence[cut], kind="TRUTH", value="true"), *sentence[cut:]],
            )
        raise at(sentence[cut], 'say what to flag instead: "Flag if <condition>."')
    return effect, head, body


def _opens_verdict(rest: Sequence[Token]) -> bool:
    """Whether the "then suspend" of "If x > 2, then suspend" starts here."""
    if rest[0].kind == "THEN":
        return True
    is_prose = not any(token.kind in ("FIELD", "NUMBER", "TEXT") for token in rest)
    return is_prose and rest[0].kind in ("COMMA", "WORD") and _effect(rest) != "unsure"


def _effect(head: Sequence[Token]) -> Effect:
    words = _words(head)
    denied = bool(_DENIED.search(words))
    if verb := _VERB.search(words):
        return "allow" if bool(verb["allow"]) != denied else "flag"
    if _FORBIDDEN.search(words):
        return "flag"
    return "allow" if denied else "unsure"


def _blanket(head: Sequence[Token], body: Sequence[Token]) -> Condition | None:
    """The condition of "Flag everything" or "Flag nothing"."""
    found = None if body else _EVERYTHING.fullmatch(_words(head))
    return Group(bool(found[1]), ()) if found and _VERB.match(found[0]) else None


def _is_test(head: Sequence[Token]) -> bool:
    """Whether the words before an "if" or "unless" already test a field."""
    kinds = [token.kind for token in head]
    compares = "FIELD" in kinds and bool({"COMPARE", "NUMBER", "TEXT"} & set(kinds))
    return compares or "WORD" not in kinds


def _is_technical(body: Sequence[Token]) -> bool:
    """Whether words that do not parse were meant to: they open on a field, or compare."""
    kinds = [token.kind for token in body if token.kind not in ("OPEN", "NOT", "IS")]
    compares = any(pair == ("COMPARE", "NUMBER") for pair in pairwise(kinds))
    return compares or kinds[:1] in (["FIELD"], ["TRUTH"]) or any("_" in t.text for t in body)
