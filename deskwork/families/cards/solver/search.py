"""Finding cards by the words of their terms."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from math import log

from deskwork.core.names import quote

_MOST_CARDS = 5
_MOST_LINES = 3
_WORD = re.compile(r"\w+(?:\.\d+)?")
_ENDING = re.compile(r"(?<=\w\w\w)(ies|y|s)$")


def search(texts: Sequence[str], query: str) -> str:
    """Rank by the query's terms, the rare ones first, and quote the lines that match best."""
    wanted = _terms(query)
    matched = cache(lambda text: sorted(_terms(text) & wanted))
    hits = list(filter(matched, texts))
    if not hits:
        return f"No card on offer matches {quote(query)}."
    counts = Counter(term for text in hits for term in matched(text))

    def weight(text: str) -> float:
        return sum(log(1 + len(texts) / counts[term]) for term in matched(text))

    def summary(text: str) -> str:
        heading, *lines = text.splitlines()
        best = sorted(filter(weight, lines), key=weight, reverse=True)[:_MOST_LINES]
        return "\n".join([heading, *best])

    shown = sorted(hits, key=weight, reverse=True)[:_MOST_CARDS]
    opening = f"Matches for {quote(query)}: {len(shown)} of {len(hits)}, the closest first."
    return "\n\n".join([opening, *map(summary, shown)])


def _terms(text: str) -> set[str]:
    """Stems let `grocery` find `groceries`. Pairs tell `no foreign fee` from `a foreign fee`."""
    stems = [_ENDING.sub("", word) for word in _WORD.findall(text.casefold())]
    return {*stems, *map(" ".join, pairwise(stems))}
