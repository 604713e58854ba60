"""Days, numbered from the start of 1975. `datetime` holds the clock, which no family may import."""

from bisect import bisect_right
from calendar import monthrange
from itertools import accumulate, product

from deskwork.families.case_law.corpus.layout import MONTHS

_MONTHS = list(product(range(1965, 2025), range(1, 13)))
_STARTS = list(accumulate((monthrange(*month)[1] for month in _MONTHS), initial=0))
_ZERO = _STARTS[_MONTHS.index((1975, 1))]


def _date(day: int) -> tuple[int, int, int]:
    at = bisect_right(_STARTS, _ZERO + day) - 1
    return *_MONTHS[at], _ZERO + day - _STARTS[at] + 1


def year_of(day: int) -> int:
    return _date(day)[0]


def in_words(day: int) -> str:
    year, month, of_month = _date(day)
    return f"{MONTHS[month - 1]} {of_month}, {year}"
