"""From a user's bytes to text, and from text to CSV cells."""

import csv
import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from deskwork.core.errors import InvalidRequestError

LONGEST = 20_000_000
"""Characters in one cell or record. Parsing takes several times its size in memory."""

# A long cell takes the sniffer quadratic time, and a NUL or an undecoded byte makes it raise.
_UNTELLING = re.compile(r'[^\t;,|"\\\r\n]{40,}|[\0\ud800-\udfff]')
# The sniffer may also take a cell's own backslashes for escapes, which would drop them.
_ESCAPED_QUOTE = re.compile(r'\\"[^"\t;,|\r\n]')
_LINE_END = re.compile(r"\r\n?")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InvalidRequestError(f"{path} cannot be read ({error.strerror}).") from None


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    from charset_normalizer import from_bytes

    if encoding is None:
        # Left to choose among all encodings, the library reads "£" as "Ł". Its ranking takes
        # Chinese UTF-8 for cp1252 and refuses German cp1252, so its first fit in our order is used.
        usual = [json.detect_encoding(content).removesuffix("-sig").replace("-", "_"), "cp1252"]
        fits = from_bytes(
            content, cp_isolation=usual, threshold=math.inf, preemptive_behaviour=False
        )
        fit = min(fits, key=lambda fit: fit.encoding == "cp1252", default=None)
        if fit is None or "\0" in str(fit) or (fit.encoding == "cp1252" and _is_garbled(content)):
            raise InvalidRequestError(
                f"{name} is not clean text in UTF-8, UTF-16 or Windows-1252: it has another "
                "encoding or stray bytes, or is no text. Save it as UTF-8, or name its --encoding. "
                "With --encoding utf-8, the first stray byte is shown."
            )
        encoding = fit.encoding.replace("_", "-")
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InvalidRequestError(
            f"{name}, line {line}: the byte {content[error.start]:#x} is not {encoding} text. "
            "Mend it, or name another --encoding."
        ) from None


def _is_garbled(content: bytes) -> bool:
    """Whether most of the bytes past ASCII are UTF-8, which cp1252 would show as `cafÃ©`."""
    in_utf_8, in_ascii = (len(content.decode(e, "ignore").encode()) for e in ("utf-8", "ascii"))
    return in_utf_8 - in_ascii > len(content) - in_utf_8


def csv_reader(lines: Iterable[str], start: str, **options: Any) -> Any:
    """A `csv.reader` in the dialect that the file's `start` shows, unless `options` differ."""
    from clevercsv import Sniffer

    # The first lines show the delimiter, and the first that has a quote shows the quoting.
    quoted = start.rfind("\n", 0, max(0, start.find('"'))) + 1
    sample = _sample(start[:quoted]) + _sample(start[quoted:])
    found = Sniffer().sniff(sample, delimiters="\t;,|")
    dialect: dict[str, Any] = {"delimiter": (found and found.delimiter) or ","}
    if found and found.escapechar == "\\" and _ESCAPED_QUOTE.search(sample):
        dialect["escapechar"] = "\\"
    if found and found.delimiter == "\t" and '"' in sample and not found.quotechar:
        dialect["quoting"] = csv.QUOTE_NONE
    csv.field_size_limit(LONGEST)
    return csv.reader(lines, strict=True, **dialect | options)


def _sample(text: str) -> str:
    sample = _UNTELLING.sub("text", _LINE_END.sub("\n", text[:200_000]))[:4000]
    return sample[: sample.rfind("\n") + 1] or sample
