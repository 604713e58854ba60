"""How much one action or reset may hold. Each limit is far above what models really send."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field

MAX_CALLS = 64
"""Calls in one action. They must all be the same call."""
MAX_KEYS = 64
"""Arguments of one call, or keys of one reset."""
MAX_NAME = 200
"""Characters in a name."""
MAX_QUERY = 2_000
"""Characters in a search."""
MAX_TEXT = 100_000
"""Characters in all the arguments of one call."""
MAX_VALUES = 10_000
"""Strings, numbers, lists and objects in one action."""
MAX_DEPTH = 64

Name = Annotated[str, Field(max_length=MAX_NAME)]
"""An argument that names something. A longer one is refused before the family sees it."""
Query = Annotated[str, Field(max_length=MAX_QUERY)]

_SURROGATE = re.compile(r"[\ud800-\udfff]")


def excess(values: Iterable[Any], max_text: int) -> str | None:
    """What some decoded JSON holds that cannot be kept, in words, if anything."""
    characters = 0
    queue = list(values)
    for value in queue:
        if isinstance(value, str):
            characters += len(value)
            if not value.isascii() and _SURROGATE.search(value):
                return "half of a surrogate pair, which is no character"
        elif isinstance(value, (list, tuple, dict)):
            if len(queue) + len(value) > MAX_VALUES:
                return f"more than {MAX_VALUES:,} values"
            queue.extend(value)
            if isinstance(value, dict):
                queue.extend(value.values())
    return f"more than {max_text:,} characters" if characters > max_text else None
