"""Cutting a text into sentences, and each into what it orders and on what condition."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from deskwork.core.choice import retraction
from deskwork.families.policy.incidents.table import Field
from deskwork.families.policy.language.phrases import is_filler, is_link
from deskwork.families.policy.language.tokens import Token, tokenize
from deskwork.families.policy.language.vocabulary import normal

_VERB = re.compile(
    r"\b(?:(?P<allow>allow|exempt|permit|approve|accept|ignore|tolerate|excuse|exclude|spare|skip"
    r"|unflag|unban|reinstate|whitelist|authori[sz]e|acceptable|permissible|compliant|legitimate"
    r"|(?<=is )fine|(?<=are )fine|ok|okay|harmless"
    r"|(?:remove|lift|clear) (?:the|a|any) (?:flag|ban|suspension))"
    r"|flag|suspend|remove|block|ban|reject|escalate|review|hold|hide|report|deny|warn|mark|delete"
    r"|disallow|unacceptable|prohibit|forbid|violate|violation|roll ?back|revert|undo)"
    r"(?P<ending>s|[gnt]?e?d|den)?\b"
)
_DENIED = re.compile(
    r"\b(?:not|never|no|cannot)\b|n['\u2019]t\b|\b(?:stop|avoid|refrain from)(?= \w+ing\b)"
)
_FORBIDDEN = re.compile(r"\b(?:must|may|shall|should|can) ?(?:not|never)\b")
_UNTRUE = r"(?:false|untrue|wrong|incorrect|a mistake|a lie|not (?:true|right|correct|so|the case))"
_DISOWNED = re.compile(
    rf"\bit(?: is|['\u2019]s| would be) {_UNTRUE} (?:that|to say)\b"
    r"|\bit isn['\u2019]t (?:true|the case)|\b(?:answer is not|(?:never|no longer) means)\b"
    rf"|\b(?:following|above|below|next)(?: rule| definition)? is {_UNTRUE}"
    r"|\b(?:ignore|disregard|(?:do not|don't|never) (?:apply|use|follow)) "
    r"(?:this (?:rule|definition)|the (?:following|above) (?:rule|definition))"
    rf"|^(?:false|wrong|incorrect|not true) ?:|\. (?:this|that) is {_UNTRUE}\W?$"
)
_BLANKET = re.compile(r"flag (?:(everything|everyone|all|every)|nothing|none|nobody)(?: \w+)?")
_CONTINUES = {"AND", "OR", "UNLESS", "COMMA"}
_OPENERS = ("IF", "MEANS", "UNLESS")
_LONGEST_VERDICT = 20
_BULLET = re.compile(r"[ \t]*+(?:[-\u2022]|\*(?= )|[0-9]{1,2}[.)](?= ))(?![0-9])")
_DUTY = re.compile(r"\b(?:must|shall|should|requir|need|mandatory|ha(?:s|ve) to)")
_MODALS = ("must", "shall", "should", "will", "may", "can", "cannot", "get", "gets")
_WEAK_OPENERS = ("with", "whose")

Effect = Literal["flag", "allow", "define", "unsure"]


@dataclass(frozen=True, slots=True)
class Sentence:
    effect: Effect
    head: str
    """The words that state the effect, or the term that is defined."""
    body: list[Token]
    """The condition."""
    subject: Sequence[Token] = ()
    """The tests outside it, such as the "unverified sellers" of "Suspend unverified sellers if"."""
    is_firm: bool = True
    """False for a form that commentary takes too, so that failing to parse refuses nothing."""

    @property
    def is_technical(self) -> bool:
        """Whether the condition looks meant for a machine, even if it does not parse."""
        said = [t for t in self.body if t.kind not in ("OPEN", "NOT", "IS") and not is_filler(t)]
        said = [token for token in said if not is_link(token)]
        return (
            bool(_VERB.fullmatch(self.head))
            or bool(
                {("COMPARE", "NUMBER"), ("NUMBER", "BOUND")} & {*pairwise(t.kind for t in said)}
            )
            or any(t.kind == "FIELD" and normal(t.text) == normal(t.value.name) for t in said[:1])
            or any("_" in token.text for token in said)
        )

    @property
    def is_heading(self) -> bool:
        """Whether it only names a topic, as "Gig work." and "Take care with links." do."""
        return self.effect == "unsure" and not any(
            token.kind in ("NUMBER", "TRUTH", "TEXT", "EMPTY")
            or (token.kind == "FIELD" and token.value.type != "number")
            or (token.kind == "WORD" and not is_filler(token) and not is_link(token))
            for token in self.body
        )


def sentences(text: str, fields: tuple[Field, ...]) -> Iterator[Sentence]:
    return (each for each in map(_split, _cut(text, fields)) if not each.is_heading)


def denial_in(text: str) -> str | None:
    """Words that take a rule back. How much they cover is unclear, so they are never commentary."""
    said = normal(text.replace("*", ""))
    found = _DISOWNED.search(said) or retraction(said)
    return found[0].strip(".) ") if found else None


def words(tokens: Sequence[Token]) -> str:
    return normal(" ".join(t.value if t.kind == "TEXT" else t.text for t in tokens))


def _cut(text: str, fields: tuple[Field, ...]) -> Iterator[list[Token]]:
    sentence: list[Token] = []
    new_line, listing, bullet = True, False, _BULLET.match(text)
    for token in tokenize(text, fields):
        if token.text == "\n":
            new_line, bullet = True, _BULLET.match(text, token.start + 1)
        if token.text in ("\n", ":") or (bullet and token.start < bullet.end()):
            continue
        if listing and token.text == ";":
            token = replace(token, kind="COMMA")
        if sentence and new_line and bullet and sentence[-1].kind in _OPENERS:
            listing = True
        if sentence and (token.kind == "END" or (new_line and not _runs_on(sentence[-1], token))):
            if listing and bullet and token.kind != "END":
                sentence.append(replace(token, kind="ITEM"))
            elif listing and bullet and _BULLET.match(text, token.start + 2):
                continue
            else:
                yield sentence
                sentence, listing = [], False
        new_line, listing = False, listing or token.kind == "LIST"
        if token.kind != "END":
            sentence.append(token)
    if sentence:
        yield sentence


def _runs_on(last: Token, following: Token) -> bool:
    unfinished = last.kind in {*_CONTINUES, *_OPENERS, "OPEN", "COMPARE", "IS", "IN", "LIST"}
    return unfinished or following.kind in {*_CONTINUES, "CLOSE", "THEN"}


def _split(tokens: list[Token]) -> Sentence:
    if blanket := _BLANKET.fullmatch(words(tokens)):
        return Sentence("flag", words(tokens), [_truth(tokens[0], bool(blanket[1]))])
    if tokens[0].kind == "IF":
        ends = range(max(1, len(tokens) - _LONGEST_VERDICT), len(tokens))
        cut = next((at for at, token in enumerate(tokens) if token.kind == "THEN"), len(tokens))
        cut = next((at for at in ends if at < cut and _is_verdict(tokens[at:])), cut)
        return Sentence(_effect(tokens[cut:]), words(tokens[cut:]), tokens[1:cut])
    cut = _opener(tokens)
    if cut < len(tokens) and tokens[cut].kind == "MEANS":
        term = words(tokens[:cut])
        effect: Effect = "unsure" if term in ("this", "that", "it") else "define"
        return Sentence(effect, term, tokens[cut + 1 :])
    strong = _opener(tokens, weak=False)
    if (passive := _predicate(tokens[:strong])) > cut and _is_verdict(tokens[passive:strong]):
        # "Posts with two or more links are removed."
        return replace(_order(tokens, strong), is_firm=False)
    if strong == len(tokens) and (meaning := _meaning(tokens)):
        return Sentence("unsure", "", meaning)
    verb = next((at for at in range(cut) if _VERB.fullmatch(words([tokens[at]]))), cut)
    # In "Flag posts that are not from an account with warnings", the "with" opens nothing.
    is_denied = any(
        tokens[at].kind in ("NOT", "IS_NOT") and not _fields_in(tokens[at:cut])
        for at in range(max(verb, cut - _LONGEST_VERDICT), cut)
    )
    return _order(tokens, strong if is_denied else cut)


def _opener(tokens: Sequence[Token], weak: bool = True) -> int:
    places = (at for at, token in enumerate(tokens) if token.kind in _OPENERS)
    return next(
        (at for at in places if weak or words([tokens[at]]) not in _WEAK_OPENERS), len(tokens)
    )


def _meaning(tokens: list[Token]) -> list[Token]:
    """The condition of "Spam is any post that ..."."""
    for at, (verb, article) in enumerate(pairwise(tokens[:6])):
        if at and words([verb, article]) in ("is a", "is an", "is any"):
            is_term = all(token.kind == "WORD" for token in tokens[:at])
            return tokens[at + 1 :] if is_term and _effect(tokens[:at]) == "unsure" else []
    return []


def _order(tokens: list[Token], cut: int) -> Sentence:
    """A verdict, with what it is about, and any condition after the opener at `cut`."""
    head, body = tokens[:cut], tokens[cut + 1 :]
    verdict, subject = _verdict_and_subject(head)
    effect, said = _effect(verdict), words(verdict)
    if effect == "unsure" and (_tests_a_field(head) or not body):
        return Sentence("unsure", "", tokens)
    if not body:
        if not any(token.kind == "FIELD" for token in subject):
            return Sentence("unsure", "", tokens)
        # Without its "if", "Flag x > 2" is still an order, and must not pass for commentary.
        is_firm = said in ("flag", "suspend") and _tests_a_field(subject)
        return Sentence(effect, said, subject, is_firm=is_firm)
    if not _tests_a_field(subject) and _fields_in(subject) <= _fields_in(body):
        subject = []
    is_exception = tokens[cut].kind == "UNLESS"
    if effect == "allow" and is_exception:
        return Sentence("flag", said, body, subject)
    if is_exception and effect == "unsure" and all(token.kind != "WORD" for token in head):
        return Sentence("unsure", "", tokens)
    if is_exception or (effect == "allow" and "only" in words(head).split()):
        body = [_truth(tokens[cut], True), replace(tokens[cut], kind="UNLESS"), *body]
        effect = "flag" if effect == "allow" else effect
    return Sentence(effect, said, body, subject)


def _verdict_and_subject(head: list[Token]) -> tuple[list[Token], list[Token]]:
    """Parts "do not suspend" from "verified sellers", on whichever side of them it stands."""
    if not _fields_in(head):
        return head, []
    first = next(at for at, token in enumerate(head) if _fields_in([token]))
    end = 0
    for at in range(first):
        verb = _VERB.fullmatch(words([head[at]]))
        is_ban = _FORBIDDEN.fullmatch(words(head[max(0, at - 1) : at + 1]))
        if is_ban or (verb and not verb["ending"]):
            end = at + 1
    if end and not _VERB.search(words(head[end:first])):
        return head[:end], _without_purpose(head[end:])
    start = _predicate(head)
    if _DUTY.search(words(head)) and not _is_verdict(head[start:]):
        # "Gig work must be disclosed" names what is wanted, not what to flag. It will not parse.
        return [], head
    denial = int(words(head[:1]) == "no")
    return head[:denial] + head[start:], head[denial:start]


def _predicate(head: Sequence[Token]) -> int:
    """Where the closing "are removed" or "must not be flagged" starts."""
    for at in reversed(range(max(0, len(head) - _LONGEST_VERDICT), len(head))):
        if head[at].kind in ("IS", "IS_NOT") or head[at].text.lower() in _MODALS:
            is_past = head[at].text.lower().startswith(("was", "were"))
            if not is_past and not _tests_a_field(head[at:]):
                return at
    return len(head) - bool(head and _VERB.fullmatch(words(head[-1:])))


def _without_purpose(subject: list[Token]) -> list[Token]:
    """Drops the "for review" of "flag DMs for review", and the "to support" of "escalate to"."""
    for at, token in enumerate(subject):
        word, rest = token.text.lower(), subject[at : at + _LONGEST_VERDICT]
        if word == "to" and at == 0:
            return []
        if word == "for" and not any(t.kind in ("NUMBER", "VALUE", "NOT") for t in rest):
            return subject[:at]
    return [token for token in subject if token.text.lower() != "only"]


def _fields_in(tokens: Sequence[Token]) -> set[Field]:
    """A word that may be the verdict itself, as in "report it" or "a warning", does not count."""
    return {
        token.value[0] if token.kind == "VALUE" else token.value
        for token in tokens
        if token.kind in ("FIELD", "VALUE") and token.text.lower() not in ("report", "warning")
    }


def _truth(place: Token, truth: bool) -> Token:
    return replace(place, kind="TRUTH", value=str(truth).lower())


def _is_verdict(rest: Sequence[Token]) -> bool:
    """Whether this is the ", suspend it" of "If x > 2, suspend it", or a closing "are removed"."""
    if not rest or rest[0].kind not in ("COMMA", "WORD", "IS", "IS_NOT"):
        return False
    if _fields_in(rest) or any(token.kind in ("NUMBER", "TEXT", "TRUTH") for token in rest):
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
