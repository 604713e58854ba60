"""CourtListener's HTML and Harvard's XML, as plain text."""

import re

_PROLOGUE = re.compile(r"^\s*<\?xml[^>]*\?>")
_BLOCKS = ("p", "div", "center", "blockquote", "h1", "h2", "h3", "pre", "author", "opinion", "li")
_PAGE_MARKS = (
    "//page-number | //footnotemark | //sup | //script | //style | //a[@class='footnote']"
    " | //span[@class='star-pagination' or @class='num']"
)
_FOOTNOTES = "//footnote | //footnote_body | //div[@class='footnotes'] | //aside"
# A character that no opinion holds, and that is not white space.
_BREAK = "\ue000"
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\ud800-\udfff\ufffe\uffff]")


def tidy(text: str) -> str:
    """One paragraph a line, single spaces, and nothing that cannot be stored or shown."""
    lines = (" ".join(line.split()) for line in _CONTROLS.sub("", text).split("\n"))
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
    from lxml import html

    root = html.document_fromstring(f"<div>{_CONTROLS.sub('', _PROLOGUE.sub('', markup))}</div>")
    for mark in root.xpath(_PAGE_MARKS):
        mark.drop_tree()
    for element in root.iter("br"):
        element.tail = " " + (element.tail or "")
    for element in root.iter("pre"):
        if len(element.text_content()) > len(markup) / 3:
            return unwrap(root.text_content()), ""
    for element in root.iter(*_BLOCKS):
        element.text = _BREAK + (element.text or "")
        element.tail = _BREAK + (element.tail or "")
    notes = root.xpath(_FOOTNOTES)
    footnotes = _BREAK.join(note.text_content() for note in notes)
    for note in notes:
        note.drop_tree()
    return _paragraphs(root.text_content()), _paragraphs(footnotes)


def _paragraphs(text: str) -> str:
    return tidy(text.replace("\n", " ").replace(_BREAK, "\n")).replace(" ,", ",")
