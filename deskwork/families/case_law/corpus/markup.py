"""CourtListener's HTML and Harvard's XML, as plain text."""

import re
from collections.abc import Mapping
from typing import Any, cast
from unicodedata import normalize

_PROLOGUE = re.compile(r"^\s*<\?xml[^>]*\?>")
_BLOCKS = ("p", "div", "center", "blockquote", "h1", "h2", "h3", "pre", "author", "opinion", "li")
_PAGE_MARKS = {
    *("page-number", "footnotemark", "sup", "script", "style", "a.footnote", "a.page-label"),
    *("span.star-pagination", "span.num"),
}
_FOOTNOTES = {"footnote", "footnote_body", "div.footnotes", "aside"}
# A character that no opinion holds, and that is not white space.
_BREAK = "\ue000"
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\ud800-\udfff\ufffe\uffff]")


def tidy(text: str) -> str:
    """One paragraph a line, single spaces, and nothing that cannot be stored or shown."""
    clean = normalize("NFC", _CONTROLS.sub("", text))
    lines = (" ".join(line.split()) for line in clean.split("\n"))
    return "\n".join(filter(None, lines))


def unwrap(text: str) -> str:
    """Join the lines of text that was wrapped to a page's width."""
    lines = text.split("\n")
    if max(map(len, lines)) > 200:
        return tidy(text)
    unnumbered = re.sub(r"(?m)^ ?\d{1,2}(?: {2,}|$)", "", text)
    return tidy(re.sub(r"(?<=\S) *\r?\n(?= {0,3}\S)", " ", unnumbered))


def read_markup(markup: str) -> tuple[str, str]:
    """The running text, and the footnotes."""
    from lxml import etree

    found = _Collector()
    parser = etree.HTMLParser(target=cast(Any, found), huge_tree=True)
    parser.feed(f"<div>{_CONTROLS.sub('', _PROLOGUE.sub('', markup))}</div>")
    parser.close()
    text, footnotes = "".join(found.text), "".join(found.footnotes)
    if found.preformatted > len(text) / 2:
        return unwrap(text.replace(_BREAK, "\n")), ""
    return _paragraphs(text), _paragraphs(footnotes)


class _Collector:
    """An lxml parser target, which sorts each piece of text by the elements around it."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self.footnotes: list[str] = []
        self.preformatted = 0
        self._open: list[tuple[list[str] | None, bool]] = [(self.text, False)]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        into, is_preformatted = self._open[-1]
        kinds = {tag, f"{tag}.{attributes.get('class')}"}
        if into is None or kinds & _PAGE_MARKS:
            into = None
        elif kinds & _FOOTNOTES:
            into = self.footnotes
        self._open.append((into, is_preformatted or tag == "pre"))
        self.data(_BREAK if tag in _BLOCKS else " " if tag == "br" else "")

    def end(self, tag: str) -> None:
        self.data(_BREAK if tag in _BLOCKS else "")
        self._open.pop()

    def data(self, piece: str) -> None:
        into, is_preformatted = self._open[-1]
        if into is not None:
            into.append(piece)
            self.preformatted += len(piece) * is_preformatted

    def close(self) -> None:
        """lxml requires it."""


def _paragraphs(text: str) -> str:
    return tidy(text.replace("\n", " ").replace(_BREAK, "\n")).replace(" ,", ",")
