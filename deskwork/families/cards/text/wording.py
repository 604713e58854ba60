"""How amounts and lists are written."""

from collections.abc import Iterable


def number(value: float) -> str:
    """Every digit that pricing uses, and no more."""
    return f"{value:,.6f}".rstrip("0").rstrip(".")


def money(dollars: float) -> str:
    cents = f"{abs(dollars):,.2f}".removesuffix(".00")
    return f"-${cents}" if round(dollars, 2) < 0 else f"${cents}"


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], conjunction: str = "and") -> str:
    items = list(names)
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
