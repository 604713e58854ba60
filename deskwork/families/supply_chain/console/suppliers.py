"""What the replies so far have said of the suppliers. It reads only what a model was shown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_COLUMNS = (
    *("Supplier", "Product", "Status", "Defects", "Fee", "Price", "Usual days", "Days today"),
    *("Capacity", "A rival takes", "Terms"),
)
_HEADING = re.compile(r"(\S+):")
_STATUS = re.compile(
    r"(?:- |Order failed: )?(\S+) (?:is|has) (healthy|delayed by \d+ days?|failed|on strike)"
)
_SHARED = re.compile(r"It can ship (\d+) more")
_PRICE = re.compile(r"- (\S+): (\$[\d,.]+) a unit, usually (\d+) days?(?:, (.+))?")
_SHORT_PRICE = re.compile(r"- (\S+): (\$\d+), (\d+) days?(?:, but (.+))?")
_OFFER = re.compile(r"- (\S+): (\$[\d,.]+) a unit, (\d+) days?(?:, up to (\d+) units)?")
_DEFECTS = re.compile(r"(?:- |Order REJECTED: )(\S+?)(?::| has) ([\d.]+%)")
_FEE = re.compile(r"- (\S+): (\$[\d,.]+)")
_BID = re.compile(r"- (\d+) (\S+) from ([^\s,]+)")


class Table(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


class _Fact(NamedTuple):
    supplier: str
    product: str
    """Empty for a fact that holds for all of them."""
    cells: dict[str, str | None]


def gathered(suppliers: Sequence[str], replies: Iterable[str]) -> Table:
    """A row for each supplier and product, with the newest word on each column."""
    known: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for supplier, product, cells in (fact for reply in replies for fact in _facts(reply)):
        if supplier in suppliers:
            known[supplier][product] |= {name: text for name, text in cells.items() if text}
    rows = [
        {"Supplier": name, "Product": product} | known[name][""] | known[name][product]
        for name in (suppliers if known else ())
        for product in [*filter(None, known[name])] or [""]
    ]
    headers = [column for column in _COLUMNS if any(row.get(column) for row in rows)]
    return Table(headers, [[row.get(header, "") for header in headers] for row in rows])


def _facts(reply: str) -> Iterator[_Fact]:
    subject = ""
    for line in reply.splitlines():
        if found := _HEADING.fullmatch(line):
            subject = found[1]
        elif found := _STATUS.match(line):
            subject, shared = found[1], _SHARED.search(line)
            capacity = f"{shared[1]} in all" if shared else None
            yield _Fact(subject, "", {"Status": found[2], "Capacity": capacity})
        elif found := _PRICE.fullmatch(line):
            cells = {"Price": found[2], "Usual days": found[3], "Terms": found[4]}
            yield _Fact(found[1], subject, cells)
        elif found := _SHORT_PRICE.fullmatch(line):
            yield _Fact(
                found[1], "", {"Price": found[2], "Days today": found[3], "Status": found[4]}
            )
        elif found := _OFFER.fullmatch(line):
            cells = {"Price": found[2], "Days today": found[3], "Capacity": found[4]}
            yield _Fact(subject, found[1], cells)
        elif found := _DEFECTS.match(line):
            yield _Fact(found[1], "", {"Defects": found[2]})
        elif found := _FEE.fullmatch(line):
            yield _Fact(found[1], "", {"Fee": found[2]})
        elif found := _BID.match(line):
            yield _Fact(found[3], found[2], {"A rival takes": found[1]})
