"""The grammar of a condition, and the feedback for one that does not parse."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from itertools import takewhile
from typing import Any

import lark

from deskwork.core.names import unknown_name
from deskwork.families.policy.incidents.table import Field
from deskwork.families.policy.language.conditions import (
    Compare,
    Condition,
    Empty,
    Group,
    OneOf,
    all_of,
    any_of,
)
from deskwork.families.policy.language.phrases import as_tests
from deskwork.families.policy.language.tokens import RuleError, Token, at, spell
from deskwork.families.policy.language.vocabulary import normal

# A comma loosens the word after it: "a or b, and c" is "(a or b) and c".
_GRAMMAR = """
?start: loose_or | start UNLESS loose_or -> unless
?loose_or: loose_and | loose_or COMMA_OR loose_and -> either
?loose_and: any | loose_and COMMA_AND any -> both
?any: all | any OR all -> either
?all: term | all AND term -> both
?term: test | (NOT | IS_NOT) term -> negation | OPEN start CLOSE -> inner

test: IS? FIELD -> holds
    | IS? TERM -> defined
    | TRUTH -> constant
    | TRUTH FIELD -> has_none
    | FIELD [verb] COMPARE NUMBER -> compare
    | COMPARE NUMBER FIELD -> compare_first
    | NUMBER COMPARE FIELD -> compare_backwards
    | FIELD [verb] BETWEEN NUMBER AND NUMBER -> between
    | FIELD verb EMPTY -> empty
    | FIELD verb choice -> one_of
    | FIELD [verb] IN choice -> one_of
verb: IS | IS_NOT | NOT
?choice: values | OPEN values CLOSE -> inner
values: value (COMMA value)*
?value: NUMBER | TEXT | TRUTH | WORD

%declare FIELD TERM NUMBER TEXT TRUTH WORD COMPARE BETWEEN EMPTY IN IS IS_NOT NOT
%declare AND OR COMMA_AND COMMA_OR UNLESS OPEN CLOSE COMMA
"""
MOST_TESTS = 100
TOO_MANY = f"a text may hold up to {MOST_TESTS} tests, and as many negations."

_VALUES = {"TEXT", "NUMBER"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_EXPECTED = {
    "FIELD": "a field",
    "COMPARE": "a comparison (>=, 'is under')",
    "NUMBER": "a number",
    "TEXT": "a value",
    "AND": "'and'",
    "OR": "'or'",
    "UNLESS": "'unless'",
    "CLOSE": "')'",
    "$END": "a full stop",
}


def parse_condition(tokens: Sequence[Token], fields: Sequence[Field]) -> Condition:
    parser = _parser().parse_interactive("")
    tokens = _settle_commas(as_tests(tokens, fields))
    # A phrase may imply its field, and tests nested without limit would overflow the stack.
    if extra := [token for token in tokens if token.kind == "FIELD"][MOST_TESTS:]:
        raise at(extra[0], TOO_MANY)
    place = 0
    try:
        for place in range(len(tokens)):
            fed = lark.Token(tokens[place].kind, tokens[place].text)
            fed.value = tokens[place]
            parser.feed_token(fed)
        place = len(tokens)
        condition: Condition = parser.feed_token(lark.Token("$END", ""))
    except lark.UnexpectedToken as error:
        expected = set(error.expected) - {"CLOSE", "$END"}
        # Lark has by now reduced what it could, and forgotten some ways to go on.
        if "UNLESS" in expected:
            depth = sum((t.kind == "OPEN") - (t.kind == "CLOSE") for t in tokens[:place])
            expected |= {"AND", "OR", "CLOSE" if depth else "$END"}
        raise RuleError(_unexpected(tokens[place:], expected, fields)) from None
    return condition


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Compile())


def _settle_commas(tokens: Sequence[Token]) -> list[Token]:
    """A comma or an "or" may part two values or two tests, and only what follows tells which."""
    settled: list[Token] = []
    joiner = None
    for token in reversed(tokens):
        after = settled[-1].kind if settled else "END"
        is_value = after in _VALUES and not (settled[1:] and settled[-2].kind == "COMPARE")
        if token.kind == "OR" and is_value:
            token = replace(token, kind="COMMA")
        elif token.kind in ("AND", "OR"):
            joiner = token.kind
        elif token.kind == "COMMA" and after in ("AND", "OR"):
            token = replace(settled.pop(), kind=f"COMMA_{after}")
        elif token.kind == "COMMA" and after in ("COMMA", "UNLESS", "END"):
            continue
        elif token.kind == "COMMA" and joiner and after in ("FIELD", "NOT", "IS_NOT", "OPEN"):
            token = replace(token, kind=f"COMMA_{joiner}")
        settled.append(token)
    return settled[::-1]


def _unexpected(rest: Sequence[Token], expected: set[str], fields: Sequence[Field]) -> str:
    *some, last = [name for kind, name in _EXPECTED.items() if kind in expected] or ["a comma"]
    wanted = "a field" if "FIELD" in expected else f"{', '.join(some)} or {last}" if some else last
    if not rest:
        return f"At the end of the rule: expected {wanted}."
    problem = f"expected {wanted}."
    if "FIELD" in expected and rest[0].kind in ("WORD", "TEXT"):
        words = [rest[0], *takewhile(lambda token: token.kind == "WORD", rest[1:4])]
        names = {normal(field.name): field.name for field in fields}
        written = normal(" ".join(word.value for word in words))[:100]
        for nearest in get_close_matches(written, names, n=1, cutoff=0):
            problem += f" The nearest is {spell(names[nearest])}."
    return str(at(rest[0], problem))


def _number_field(token: lark.Token) -> Field:
    field: Field = token.value.value
    if field.type != "number":
        example = f'is "{field.values[0]}"' if field.values else "is true"
        problem = f"a {field.type} cannot be more or less than a number."
        raise at(token.value, f"{problem} Write {spell(field.name)} {example}.")
    return field


def _stored(field: Field, token: Token) -> float:
    if field.type == "category":
        written = normal(token.value if token.kind == "TEXT" else token.text)
        for position, value in enumerate(field.values):
            if normal(value) == written:
                return position
        raise at(token, unknown_name(f"value of {field.name}", written, field.values))
    if field.type == "number":
        if token.kind != "NUMBER":
            raise at(token, f"expected a number, as in {spell(field.name)} >= 2.")
        return float(token.value)
    truth = {"true": 1, "yes": 1, "1.0": 1, "false": 0, "no": 0, "0.0": 0}
    if (written := str(token.value).lower()) not in truth:
        raise at(token, f"expected true or false for {spell(field.name)}.")
    return truth[written]


def _as_said(condition: Condition, denied: bool | None) -> Condition:
    return ~condition if denied else condition


@lark.v_args(inline=True)
class _Compile(lark.Transformer[lark.Token, Condition]):
    """Each Lark token carries ours as its value."""

    def unless(self, rule: Condition, _: Any, exception: Condition) -> Condition:
        return all_of([rule, ~exception])

    def either(self, left: Condition, _: Any, right: Condition) -> Condition:
        return any_of([left, right])

    def both(self, left: Condition, _: Any, right: Condition) -> Condition:
        return all_of([left, right])

    def negation(self, _: Any, condition: Condition) -> Condition:
        return ~condition

    def inner(self, _open: Any, inside: Any, _close: Any) -> Any:
        return inside

    def verb(self, token: lark.Token) -> bool:
        return token.type != "IS"

    def values(self, *tokens: lark.Token) -> list[Token]:
        return [token.value for token in tokens[::2]]

    def holds(self, *tokens: lark.Token) -> Condition:
        field = tokens[-1].value.value
        if field.type != "boolean":
            example = f'is "{field.values[0]}"' if field.values else ">= 2"
            raise at(tokens[-1].value, f"expected a test of this {field.type}, such as {example}.")
        return OneOf(field, (1,))

    def defined(self, *tokens: lark.Token) -> Any:
        return tokens[-1].value.value

    def constant(self, truth: lark.Token) -> Condition:
        return Group(truth.value.value == "true", ())

    def has_none(self, no: lark.Token, field: lark.Token) -> Condition:
        if no.value.text.lower() != "no" or field.value.value.type == "category":
            raise at(no.value, "expected a field.")
        return OneOf(field.value.value, (0,))

    def compare(self, field: Any, denied: bool | None, sign: Any, number: Any) -> Condition:
        return _as_said(Compare(_number_field(field), sign.value.value, number.value.value), denied)

    def compare_first(self, sign: Any, number: Any, field: Any) -> Condition:
        return self.compare(field, False, sign, number)

    def compare_backwards(self, number: Any, sign: Any, field: Any) -> Condition:
        return Compare(_number_field(field), _MIRRORED[sign.value.value], number.value.value)

    def between(self, field: Any, denied: bool | None, *rest: Any) -> Condition:
        low, high = sorted(end.value.value for end in rest[1::2])
        column = _number_field(field)
        return _as_said(all_of([Compare(column, ">=", low), Compare(column, "<=", high)]), denied)

    def empty(self, field: Any, denied: bool, _: Any) -> Condition:
        return Empty(field.value.value, not denied)

    def one_of(self, field: Any, denied: bool | None, *rest: Any) -> Condition:
        column = field.value.value
        return OneOf(column, tuple(sorted({_stored(column, v) for v in rest[-1]})), not denied)
