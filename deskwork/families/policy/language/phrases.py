"""Turning everyday phrases into the grammar's tests: "two or more links" is `link_count >= 2`.

Each token is given a letter, and each kind of phrase is a pattern of those letters. What fits no
pattern is left for the grammar to refuse, and what has two meanings is refused here.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from deskwork.families.policy.incidents.table import Field
from deskwork.families.policy.language.tokens import Token, at, spell
from deskwork.families.policy.language.vocabulary import (
    DAYS_IN,
    FILLER,
    LINK,
    is_count,
    normal,
    unit_of,
)

# A field is the initial of its type: n, b or c.
_LETTERS = {
    **{"NUMBER": "N", "VALUE": "V", "TEXT": "Q", "TRUTH": "T", "EMPTY": "E", "TERM": "D"},
    **{"COMPARE": "C", "BOUND": "B", "BETWEEN": "W", "IS": "I", "IS_NOT": "X", "NOT": "X"},
    **{"AND": "A", "OR": "O", "IN": "i", "OPEN": "(", "CLOSE": ")", "COMMA": ","},
}
_AMOUNT = "(?:CN|NB|WNAN)"
_OTHER_UNITS = ("time", "dollar", "usd", "star")
_JOINERS = ("AND", "OR", "COMMA_AND", "COMMA_OR", "COMMA", "UNLESS")

Phrase = list[Token]


def as_tests(tokens: Sequence[Token], fields: Sequence[Field]) -> Phrase:
    phrase = _without_fillers(tokens)
    for pattern, rewrite in (
        ("(?<![nbcIX])[IX]*i|[nb][IX]*i(?![(NTQ])", _without_in),
        # "Is never" is one denial.
        ("IX", lambda found: found[1:]),
        (f"n(?:[IX]?(?:{_AMOUNT}|N)|I)?n|bb|Vc", _named_once),
        ("(?:CN|NB)n[AO]n(?![IXCBWNi])", _shared_amount),
        # "The activity was not disclosed" is no test of the activity.
        (f"c(?=[IX]?[XT]?(?:{_AMOUNT}|N)?[nb])", lambda found: []),
        (
            f"NCn|n[IX]?{_AMOUNT}(?:,?[AO][IX]?{_AMOUNT}(?!n))*|n[IX]N|{_AMOUNT}n?|NnB|I?Nn",
            lambda found: _comparison(found, fields),
        ),
        ("(?:c[IX]?i?\\(?(?:[QNT][,O]+)*)?V(?:(?:,?[OA]|,)V)*", _choice),
        ("b[IX]E", _absent),
        ("[XT][nb](?:(?:,[nb])*,?[AO][nb](?![IXCBWNi]))+", _none_of),
        ("(?<![TC])n(?![CBWNi]|[IX](?![bc]))", _some),
        # The "is" of "it is targeted" compares nothing.
        ("(?<![nbc])I|I(?=T?[nbc])", lambda found: [] if _is_prose(found[0]) else found),
    ):
        phrase = _rewritten(phrase, pattern, rewrite)
    return list(_with_ands(list(_bracketed(phrase))))


def is_filler(token: Token) -> bool:
    return token.kind == "WORD" and bool(FILLER.fullmatch(token.text.lower()))


def is_link(token: Token) -> bool:
    return token.kind == "IF" or (token.kind == "WORD" and bool(LINK.fullmatch(token.text.lower())))


def _shape(tokens: Sequence[Token]) -> str:
    return "".join(
        t.value.type[0] if t.kind == "FIELD" else _LETTERS.get(t.kind, "?") for t in tokens
    )


def _rewritten(tokens: Phrase, pattern: str, rewrite: Callable[[Phrase], Phrase]) -> Phrase:
    result, end = [], 0
    for found in re.finditer(pattern, _shape(tokens)):
        result += tokens[end : found.start()]
        old, end = tokens[found.start() : found.end()], found.end()
        if new := rewrite(old):
            result += [replace(new[0], linked=old[0].linked), *new[1:]]
        elif end < len(tokens):
            tokens[end] = replace(tokens[end], linked=True)
    return result + tokens[end:]


def _made(place: Token, kind: str, value: Any = "") -> Token:
    """A token that was meant but not written. Feedback points at `place`."""
    return Token(kind, value, place.text, place.start)


def _is_prose(token: Token) -> bool:
    return token.text[:1].isalnum() and "_" not in token.text and "equal" not in token.text.lower()


def _without_fillers(tokens: Sequence[Token]) -> Phrase:
    kept: Phrase = []
    linked, adjacent = False, True
    for token in tokens:
        unit = token.text.lower().removesuffix("s")
        back = 2 if kept[1:] and kept[-1].kind == "BOUND" else 1
        if (unit in DAYS_IN or unit in _OTHER_UNITS) and kept and kept[-back].kind == "NUMBER":
            kept[-back] = replace(kept[-back], unit=unit)
            if token.kind == "WORD":
                continue
        if token.kind == "NOR":
            kept += [_made(token, "AND"), _made(token, "NOT")]
        elif is_link(token) or is_filler(token):
            linked, adjacent = linked or is_link(token), False
        else:
            kept.append(token if adjacent else replace(token, linked=linked, adjacent=False))
            linked, adjacent = False, True
    return kept


def _without_in(found: Phrase) -> Phrase:
    """The "in" of "sent in a DM", which lists no values."""
    return found[:-1] if found[-1].text.lower() == "in" else found


def _named_once(found: Phrase) -> Phrase:
    """In "tags at least 3 people" and "the sales department", one field is named twice."""
    first, last = found[0], found[-1]
    field = first.value[0] if first.kind == "VALUE" else first.value
    is_unit = found[-2].unit == last.text.lower().removesuffix("s")
    return found[:-1] if field == last.value or is_unit else found


def _shared_amount(found: Phrase) -> Phrase:
    """The number in "at least 2 links or mentions" may be of the first, of each or of both."""
    number = next(token for token in found if token.kind == "NUMBER")
    sign = next(token for token in found if token.kind in ("COMPARE", "BOUND"))
    if found[-1].adjacent and (sign.value, number.value) not in ((">=", 1), (">", 0)):
        raise at(found[-1], "give this field a number of its own.")
    return found


def _comparison(found: Phrase, fields: Sequence[Field]) -> Phrase:
    """The field first, then the sign, then the number in the field's own unit."""
    shape = _shape(found)
    if shape == "NCn":
        return [_in_unit(found[0], found[2].value), *found[1:]]
    name = found[shape.index("n")] if "n" in shape else _implied_field(found, fields)
    if name is None:
        return found
    for joiner in re.finditer("(?<!WN)[AO]", shape):
        # "Over 2 and under 5" goes on about one field, and "over 2 and the account is ..." not.
        first, then = found[: joiner.start()], found[joiner.end() :]
        is_denied = shape[1] == "X" and shape[joiner.end()] != "X"
        is_other = (implied := _implied_field(then, fields)) and implied.value != name.value
        if is_denied or not then[0].adjacent or is_other:
            comma = [first.pop()] if first[-1].kind == "COMMA" else []
            others = _rewritten(then, _AMOUNT, lambda amount: _comparison(amount, fields))
            return [*_comparison(first, fields), *comma, found[joiner.start()], *others]
    rest = [_in_unit(t, name.value) for t in found if t is not name]
    if shape.endswith("Nn") and shape.count("N") == 1 and shape[0] != "C":
        if rest[-1].value and "exactly" not in found[0].text.lower():
            raise at(rest[-1], f"say 'at least {rest[-1].text}' or 'exactly {rest[-1].text}'.")
        return [name, _made(name, "IS"), rest[-1]]
    rest = _rewritten(rest, "NB", lambda bound: [replace(bound[1], kind="COMPARE"), bound[0]])
    # "Over 2 and under 5" is one range, whatever stands around it.
    tests = _rewritten(rest, "(?<!WN)[AO]", lambda joiner: [*joiner, name])
    if len(tests) == len(rest):
        return [name, *rest]
    return [_made(name, "OPEN"), name, *tests, _made(name, "CLOSE")]


def _implied_field(found: Phrase, fields: Sequence[Field]) -> Token | None:
    """The one field that "$400 or more" or "younger than 30 days" can be about."""
    said = " ".join(f"{token.text} {token.unit}" for token in found).lower()
    for cue, word in ((r"\$|dollar|usd", "usd"), ("younger|older|newer", "age")):
        fitting = [f for f in fields if f.type == "number" and word in normal(f.name).split()]
        if len(fitting) == 1 and re.search(cue, said):
            return _made(found[0], "FIELD", fitting[0])
    return None


def _in_unit(token: Token, field: Field) -> Token:
    if token.unit not in DAYS_IN or (unit := unit_of(field)) in (None, token.unit):
        return token
    if (token.unit, unit) == ("year", "month"):
        return replace(token, value=token.value * 12)
    if unit != "day":
        raise at(token, f"give {spell(field.name)} in {unit}s.")
    return replace(token, value=token.value * DAYS_IN[token.unit])


def _choice(found: Phrase) -> Phrase:
    """Values, after their field or standing for it. "DMs and replies" is either of them."""
    field = found[0].value if found[0].kind == "FIELD" else None
    result: Phrase = []
    for token in found:
        if token.kind != "VALUE":
            result.append(token)
            continue
        owner, value = token.value
        is_first = bool(result) and result[-1].kind not in _JOINERS
        if is_first:
            result += [_made(token, "IS")] if result[-1].kind == "FIELD" else []
        elif owner != field and (field is None or value not in field.values):
            field = owner
            result += [_made(token, "FIELD", owner), _made(token, "IS")]
        elif result[-1].kind == "AND":
            result[-1] = replace(result[-1], kind="OR")
        result.append(replace(token, kind="TEXT", value=value))
    return _rewritten(result, ",O(?=Q)", lambda pair: pair[:1])


def _absent(found: Phrase) -> Phrase:
    """To say "tracking is missing" is to say that there is none, not that a cell is empty."""
    name, verb, word = found
    if word.text.lower() == "missing" and normal(name.text) != normal(name.value.name):
        return [name, verb, _made(word, "TRUTH", "false")]
    return found


def _none_of(found: Phrase) -> Phrase:
    """In English, "no links or insults" denies both. Between field names, `not` binds tightest."""
    denial, is_plain = found[0], found[0].text.lower() == "not"
    joiners = {token.kind for token in found[2:]} & {"AND", "OR"}
    stands_alone = (
        t.linked or not _is_prose(t) or t.text.lower().startswith(("is ", "has "))
        for t in found[2:]
        if t.kind == "FIELD"
    )
    if denial.value in ("true", "prefix") or not _is_prose(denial) or any(stands_alone):
        return found
    if is_plain and normal(found[-1].text) == normal(found[-1].value.name):
        return found
    if "AND" in joiners and (is_plain or not found[-1].adjacent):
        return found
    if is_plain or "AND" in joiners:
        raise at(found[2], "write 'neither ... nor ...', or put brackets round what is denied.")
    return [_made(denial, "NOT"), _made(denial, "OPEN"), *found[1:], _made(denial, "CLOSE")]


def _some(found: Phrase) -> Phrase:
    """To "contain links" is to have more than none."""
    [name] = found
    if not _is_prose(name) or name.text.lower().endswith("count") or not is_count(name.value):
        return found
    return [name, _made(name, "COMPARE", ">"), Token("NUMBER", 0.0, "", name.start)]


def _bracketed(tokens: Phrase) -> Iterator[Token]:
    """Brackets for "either a or b", and for the items of "all of the following"."""
    # What opened each bracket: "(", a list's joiner, "either" before its "or", or "or" after it.
    opened = ["("]
    shape = _shape(tokens)
    for place, token in enumerate(tokens):
        before, after = shape[max(0, place - 2) : place], shape[place + 1 : place + 2]
        is_and = (token.kind == "AND" and before != "WN") or shape[place : place + 2] == ",A"
        while (opened[-1] != "(" and token.kind in ("CLOSE", "UNLESS")) or (
            opened[-1] == "or" and (is_and or token.kind == "ITEM")
        ):
            opened.pop()
            yield _made(token, "CLOSE")
        is_either = token.text.lower() == "either" and after in tuple("nbcXT(D") and before != "cI"
        if is_either or token.kind in ("LIST", "OPEN"):
            opened.append("either" if is_either else token.value or "(")
            token = replace(token, kind="OPEN")
        elif token.kind == "CLOSE" and opened[1:]:
            opened.pop()
        elif token.kind in ("ITEM", "COMMA") and opened[-1] in ("AND", "OR"):
            token = token if after in "AOQN" else replace(token, kind=f"COMMA_{opened[-1]}")
        elif opened[-1] == "either" and (is_and or token.kind == "OR"):
            # "Either a and b or c and d" runs to the end.
            opened[-1] = "pairs" if is_and else "or"
        yield token
    yield from (_made(tokens[-1], "CLOSE") for opener in opened if opener != "(")


def _with_ands(tokens: Phrase) -> Iterator[Token]:
    """The unsaid "and" of "undisclosed gig work" and of "two or more links in a DM"."""
    shape = _shape(tokens)
    starts = re.finditer(r"(?<=[NQEDb)])(?=[XT]*[nbcD(])|(?<=[IX]T)(?=X*[nbcD(])", shape)
    unsaid = {found.start() for found in starts}
    # For each open bracket: whether an "or" was met, and the first "and" that a link stood for.
    levels: list[dict[str, Token]] = [{}]
    for place, token in enumerate(tokens):
        if place in unsaid and (token.linked or _is_adjective(tokens, shape, place)):
            if token.linked:
                levels[-1].setdefault("and", token)
            yield _made(token, "AND")
        if token.kind == "OPEN":
            levels.append({})
        elif token.kind == "CLOSE" and levels[1:]:
            levels.pop()
        elif token.kind in ("UNLESS", "COMMA_AND", "COMMA_OR") or shape[place : place + 2] == ",A":
            levels[-1] = {}
        elif token.kind == "OR" and shape[place + 1 : place + 2] not in "QN":
            levels[-1]["or"] = token
        if len(levels[-1]) == 2:
            raise at(levels[-1]["or"], "put brackets round the tests that this 'or' joins.")
        yield token


def _is_adjective(tokens: Phrase, shape: str, place: int) -> bool:
    """Whether two tests with nothing between them are plainly both wanted."""
    token = tokens[place]
    is_bare_count = shape[place] == "n" and any(not t.text for t in tokens[place + 2 : place + 3])
    # "Not a targeted DM" denies the pair, and "an untargeted DM" only the first.
    is_denied = shape[max(0, place - 2) : place] == "Xb" and not tokens[place - 2].value
    is_value = shape[place : place + 3] == "cIQ" and token.start == tokens[place + 2].start
    return (is_value or _is_prose(token)) and not is_bare_count and not is_denied
