"""Cutting a text into sentences, and each into what it orders and on what condition."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from deskwork.families.policy.incidents.table import Field
from deskwork.families.policy.language.tokens import Token, normal, tokenize

_VERB = re.compile(
    r"\b(?:(?P<allow>allow|exempt|permit|approve|accept|ignore)"
    r"|flag|suspend|remove|block|ban|reject|escalate|review|hold|hide|report|deny|warn|mark"
    r"|prohibit|forbid|violate|violation|roll ?back|revert|undo)(?P<ending>s|[gnt]?e?d|den)?\b"
)
_DENIED = re.compile(r"\b(?:not|never|no|cannot)\b|n['\u2019]t\b")
_FORBIDDEN = re.compile(r"\b(?:must|may|shall|should|can) ?(?:not|never)\b")
_BLANKET = re.compile(r"flag (?:(everything|everyone|all|every)|nothing|none|nobody)(?: \w+)?")
_FILLER = re.compile(
    r"an?|any|the|it|its|they|their|there|that|which|who|has|have|having|contains?|both"
    r"|(post|message|content|author|seller|account|user|employee|incident|case)(s|'s)?"
)
_CONTINUES = {"AND", "COMMA_AND", "OR", "UNLESS", "COMMA"}
_OPENERS = ("IF", "MEANS", "UNLESS")
_LONGEST_VERDICT = 20
_BULLETS = ("-", "\u2022")

Effect = Literal["flag", "allow", "define", "unsure"]


@dataclass(frozen=True, slots=True)
class Sentence:
    effect: Effect
    head: str
    """The words that state the effect, or the term that is defined."""
    body: list[Token]
    """The condition."""

    @property
    def is_technical(self) -> bool:
        """Whether the condition looks meant for a machine, even if it does not parse."""
        kinds = [token.kind for token in self.body if token.kind not in ("OPEN", "NOT", "IS")]
        return (
            bool(_VERB.fullmatch(self.head))
            or ("COMPARE", "NUMBER") in pairwise(kinds)
            or kinds[:1] == ["FIELD"]
            or any("_" in token.text for token in self.body)
        )


def sentences(text: str, fields: tuple[Field, ...]) -> Iterator[Sentence]:
    for tokens in _cut(text, fields):
        effect, head, body = _split(tokens)
        body = [t for t in body if t.kind != "WORD" or not _FILLER.fullmatch(t.text.lower())]
        # "Spam means any post where x > 2" has lost its noun, and now loses its "where".
        yield Sentence(effect, words(head), body[1:] if body and body[0].kind == "IF" else body)


def words(tokens: Sequence[Token]) -> str:
    return normal(" ".join(t.value if t.kind == "TEXT" else t.text for t in tokens))


def _cut(text: str, fields: tuple[Field, ...]) -> Iterator[list[Token]]:
    sentence: list[Token] = []
    new_line = True
    for token in tokenize(text, fields):
        if token.text in ("\n", ":") or (new_line and token.text in _BULLETS):
            new_line = new_line or token.text == "\n"
            continue
        if sentence and (token.kind == "END" or (new_line and not _runs_on(sentence[-1], token))):
            yield sentence
            sentence = []
        new_line = False
        if token.kind != "END":
            sentence.append(token)
    if sentence:
        yield sentence


def _runs_on(last: Token, following: Token) -> bool:
    unfinished = last.kind in {*_CONTINUES, *_OPENERS, "OPEN", "COMPARE", "IS", "IN"}
    return unfinished or following.kind in {*_CONTINUES, "CLOSE", "THEN"}


def _split(tokens: list[Token]) -> tuple[Effect, list[Token], list[Token]]:
    kinds = [token.kind for token in tokens]
    if blanket := _BLANKET.fullmatch(words(tokens)):
        return "flag", tokens, [_truth(tokens[0], bool(blanket[1]))]
    if kinds[0] == "IF":
        cut = next((at for at in range(1, len(kinds)) if _opens_verdict(tokens[at:])), len(kinds))
        return _effect(tokens[cut:]), tokens[cut:], tokens[1:cut]
    cut = next((at for at, kind in enumerate(kinds) if kind in _OPENERS), len(kinds))
    head, opener, body = tokens[:cut], "".join(kinds[cut : cut + 1]), tokens[cut + 1 :]
    if opener == "MEANS":
        return "unsure" if words(head) in ("this", "that", "it") else "define", head, body
    if not opener or _tests_a_field(head) or (opener == "UNLESS" and "WORD" not in kinds[:cut]):
        # Without its "if", "Flag x > 2" is still an order, and must not pass for commentary.
        if words(tokens[:1]) in ("flag", "suspend") and _tests_a_field(tokens[1:]):
            return "flag", tokens[:1], tokens[1:]
        return "unsure", [], tokens
    effect = _effect(head)
    if opener == "UNLESS" or (effect == "allow" and "only" in words(head).split()):
        if effect == "allow" and opener == "UNLESS":
            return "flag", head, body
        always = [_truth(tokens[cut], True), replace(tokens[cut], kind="UNLESS")]
        return "flag" if effect == "allow" else effect, head, always + body
    return effect, head, body


def _truth(place: Token, truth: bool) -> Token:
    return replace(place, kind="TRUTH", value=str(truth).lower())


def _opens_verdict(rest: Sequence[Token]) -> bool:
    """Whether the "then suspend" of "If x > 2, then suspend" starts here."""
    if rest[0].kind not in ("COMMA", "WORD"):
        return rest[0].kind == "THEN"
    if len(rest) > _LONGEST_VERDICT or any(t.kind in ("FIELD", "NUMBER", "TEXT") for t in rest):
        return False
    return _effect(rest) != "unsure"


def _effect(head: Sequence[Token]) -> Effect:
    said = words(head)
    if verbs := list(_VERB.finditer(said)):
        # In "flag approved posts" the order comes first, and in "approved posts are flagged" last.
        verb = next((verb for verb in verbs if not verb["ending"]), verbs[-1])
        denied = bool(_DENIED.search(said[: verb.start()]))
        return "allow" if bool(verb["allow"]) != denied else "flag"
    if _FORBIDDEN.search(said):
        return "flag"
    return "allow" if _DENIED.search(said) else "unsure"


def _tests_a_field(tokens: Sequence[Token]) -> bool:
    kinds = {token.kind for token in tokens}
    return "FIELD" in kinds and bool(kinds & {"COMPARE", "NUMBER", "TEXT"})
