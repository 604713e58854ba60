"""Numbers as people write them: `1,234.5`, `1.234,5`, `1 234`, `12%`, `$5`, `(5)`."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

Number = int | float

_CURRENCY = "$€£¥₹"
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?)(?:[{_CURRENCY}] ?)?(?P<late_sign>-?)(?P<digits>[.,]?[0-9][0-9.,' ]*?)"
    rf"(?P<exponent>[eE][-+]?[0-9]{{1,3}})? ?(?:(?P<percent>%)|[{_CURRENCY}])?"
)
# Most cells. Three decimals are left out, since 1.234 may be thousands.
_PLAIN = re.compile(r"-?[0-9]{1,15}(\.(?![0-9]{3}$)[0-9]{1,20})?")
_LOOKALIKES = str.maketrans("\u2212\u2019\u00a0\u202f\u2009", "-'   ")
_LONGEST = 60


def _digits(mark: str, separators: str) -> re.Pattern[str]:
    # Groups of two before the last are India's: 12,34,567.
    grouped = rf"[1-9][0-9]{{0,2}}([{separators}])(?:(?:[0-9]{{3}}\1)*|(?:[0-9]{{2}},)*)[0-9]{{3}}"
    return re.compile(rf"(?:[0-9]*|{grouped})(?:[{mark}][0-9]*)?")


_DIGITS = {".": _digits(".", ",' "), ",": _digits(",", ".' ")}


class Readings(NamedTuple):
    """What a text is worth if the decimal mark is a point, and if it is a comma."""

    point: Number | None
    comma: Number | None


def read_number(text: str) -> Readings | None:
    if plain := _PLAIN.fullmatch(text):
        return Readings(settle(float(text)), None) if plain[1] else Readings(int(text), int(text))
    text = text.translate(_LOOKALIKES)
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    if len(text) > _LONGEST or not (parts := _DRESSED.fullmatch(text)):
        return None
    readings = Readings(_value(parts, "."), _value(parts, ","))
    return None if readings == (None, None) else readings


def settle(number: float) -> Number:
    """One spelling for each value: 5.0 is 5."""
    return int(number) if number.is_integer() else number


def _value(parts: re.Match[str], mark: str) -> Number | None:
    if not _DIGITS[mark].fullmatch(parts["digits"]):
        return None
    digits = re.sub(f"[^0-9{mark}]", "", parts["digits"]).replace(mark, ".")
    sign = parts["late_sign"] or parts["sign"]
    # As a decimal, so that 7% is exactly the float that 0.07 is.
    number = Decimal(f"{sign}{digits}{parts['exponent'] or ''}")
    if math.isinf(number):
        return None
    if parts["percent"]:
        return settle(float(number / 100))
    # Through a float, a long id would lose its last digits.
    return int(number) if digits.isdigit() and not parts["exponent"] else settle(float(number))
