"""What the knowledge base and the task files have in common."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from deskwork.core.names import fold, quote, unknown_name


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]
# Any constraint also makes Pydantic refuse half an emoji, which could never be sent to a model.
Text = Annotated[str, StringConstraints(max_length=100_000)]
Amount = Annotated[float, Field(ge=0, le=10**9), BeforeValidator(_no_boolean)]
Count = Annotated[int, Field(ge=0, le=1000), BeforeValidator(_no_boolean)]


class Entry(BaseModel):
    """A part of a file. An unknown key is refused, since a misspelt cap would change prices."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )


def require_known(key: str, kind: str, given: Iterable[str | None], known: Collection[str]) -> None:
    for name in given:
        if name is not None and name not in known:
            raise ValueError(f"{key}: {unknown_name(kind, name, known)}")


def require_distinct(key: str, spellings: Iterable[Iterable[str]]) -> None:
    """Each item has one or more spellings. Answers ignore case and punctuation, so this does."""
    counts = Counter(name for item in spellings for name in set(map(fold, item)))
    if "" in counts:
        raise ValueError(f"{key}: every name needs a letter or a digit.")
    for name, count in counts.items():
        if count > 1:
            raise ValueError(f"{key}: {quote(name)} stands twice, ignoring case and punctuation.")
