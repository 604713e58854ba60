"""What a family tells the console about its forms. It is made from the observation alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Guide:
    """What a family's observation adds to its forms. Unless said, mappings go by argument name."""

    tool: str | None = None
    """The tool to offer first."""
    options: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The names in play, each with its label. For a mapping, they are its keys."""
    shapes: Mapping[str, Any] = field(default_factory=dict)
    """A schema in place of a text argument's own, where the family takes its parts too."""
    suggestions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    examples: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By tool, the arguments that its form starts with."""
    rules: frozenset[str] = frozenset()
    """The arguments that are checked as they are typed."""
    check: Callable[[str], str | None] = field(default=lambda text: None)
    """What is wrong with the text of such an argument."""
    glossary: Mapping[str, str] = field(default_factory=dict)
    """The words that those arguments may use, each with its meaning."""
    revised: bool = False
    """Whether each action is a revision of the last, which the form then keeps."""
    refusal: str | None = None
    """Why the last action was turned down, where the observation's `error` does not say."""
    search: Callable[[str], str] = field(default=lambda query: "")
    """What the screen's search box finds. It spends no step."""
    notes: Callable[[Sequence[str]], Any] = field(default=lambda replies: None)
    """What the screen gathers from the replies so far."""


def as_options(names: Iterable[str]) -> dict[str, str]:
    """Names that are their own labels."""
    return {name: name for name in names}
