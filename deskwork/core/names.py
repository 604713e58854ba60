"""Matching the names that people and models type, and explaining the ones that match nothing."""

import reprlib
from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError

from deskwork.core.limits import MAX_NAME

_MOST_SHOWN = 60
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = _MOST_SHOWN
_SHORT.maxlevel = 2
_MOST_NAMES = 12
_MOST_PROBLEMS = 5


def quote(value: object) -> str:
    """A caller's value, short and on one line, for use in a message."""
    return _SHORT.repr(value)


def fold(name: str) -> str:
    """Drop case, spaces and punctuation: `Supplier A` and `supplier_a` are one name."""
    return "".join(filter(str.isalnum, name.casefold()))


def find_name(given: str, names: Iterable[str]) -> str | None:
    """The one of `names` that `given` spells."""
    if len(given) > MAX_NAME:
        return given if given in names else None
    folded = fold(given)
    return next((name for name in names if fold(name) == folded), None)


def unknown_name(kind: str, given: object, names: Iterable[str]) -> str:
    """Say that `given` is no known `kind`, and which names are."""
    valid = list(names)
    message = f"Unknown {kind} {quote(given)}."
    if not valid:
        return f"{message} No {kind} exists here."
    nearest = get_close_matches(str(given)[:100], valid, n=3)
    if nearest and len(valid) > len(nearest):
        message += f" Nearest: {', '.join(nearest)}."
    more = ", ..." if len(valid) > _MOST_NAMES else ""
    return f"{message} Valid: {', '.join(valid[:_MOST_NAMES])}{more}."


def explain(error: ValidationError, fields: Iterable[str], kind: str) -> str:
    """Pydantic's findings as plain sentences. `kind` is what the caller knows a field as."""
    sentences = []
    for problem in error.errors(include_url=False)[:_MOST_PROBLEMS]:
        where = ".".join(str(part)[:_MOST_SHOWN] for part in problem["loc"])
        if problem["type"] == "extra_forbidden":
            sentences.append(unknown_name(kind, where, fields))
        elif problem["type"] == "missing":
            sentences.append(f"The {kind} {where} is missing.")
        elif problem["type"] == "string_too_long":
            most = problem["ctx"]["max_length"]
            sentences.append(f"The {kind} {where} should have at most {most:,} characters.")
        else:
            wanted = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
            sentences.append(f"{where} {wanted}, not {quote(problem['input'])}.".lstrip())
    return " ".join(sentences)
