"""What a reply finally commits to, among a few options. A denial or a hedge picks nothing."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# A long reply gives its choice as it opens or as it ends.
_HEAD, _TAIL = 4000, 12_000
_MOST_ROWS = 200
_CONTEXT = 80
# A reply that puts this many options forward is going through the list.
_A_LIST = 3

_DECORATION = re.compile(r"""[*_`"“”{}\[\]$#]|\\text(?:bf)?|(?<!\w)'|'(?!\w)""")
_BOXED = re.compile(r"\\boxed|<answer>")
_NOUN = r"(?:answer|choice|option|holding|label|letter|relationship|treatment|citation|one)s?"
_FILLER = (
    rf"(?:{_NOUN}|the|my|a|an|it|it's|this|that|is|was|are|be|been|would|should|can|to|i|we|think"
    r"|believe|say|mean|true|case|sure|certain|correct|right|best|final|really|actually|so|at all"
    r"|choose|choosing|pick|picking|select|go with|cites?|cited|court|holds?|held)"
)
_NEGATION = (
    r"(?:\b(?:not|never|neither|nor|cannot|no longer|except|but for|anything but|unlike|false"
    r"|untrue|wrong|incorrect|(?:rather|other) than|instead of|(?<!no )(?<!without )doubt"
    r"|deny|rul(?:e|es|ed|ing) out|(?:eliminat|exclud)(?:e|ed|ing)|reject|no way)|n't)"
)
_DENIES = re.compile(rf"(?i){_NEGATION}(?:[ :]+{_FILLER}\b)*+[ :(]*\Z")
_HEDGES = re.compile(
    r"(?i)\b(?:maybe|perhaps|possibly|either|or|might|may|could|if|whether|alternatively)"
    rf"(?:,? (?:also|{_FILLER})\b)*+[ :,(]*\Z"
)
_DECLARES = re.compile(
    r"(?i)(?:\b(?:answer|label|relationship|treatment|choose|pick|select|go(?:ing)? with"
    r"|(?:choice|holding|option)(?= ?:| is)|(?:my|final|correct|right|best) (?:choice|option|one))"
    rf"(?:[\s:=-]+(?:is|would|must|should|be|here|then|therefore|\w+ly|{_NOUN})\b)*+"
    r"|(?:^|[.,;:!?\n] ?)(?:actually|no|wait|so|therefore|thus|hence|correction|i mean)\b[,:]?"
    r"(?: (?:it is|it's|it must be|make that|option))?(?P<loosely>))[\s:=(-]*$"
)
_IS = r"\)?,? ?(?:is|are|was|seems|looks|would be|must be)(?: \w+ly| also)?"
_DENIED = re.compile(
    rf"(?i)(?:{_IS}|\)? ?[:(?\u2013—-]"
    r"|\)?[.,]? \(?(?:no, |wait, |but )*(?:that|this|which)(?: is|'s))"
    r" ?(?:not\b(?! (?:wrong|incorrect|only))(?! [A-D]\b)(?=\W*$|[.,;]| (?:the|it|right|correct"
    r"|true|what|my|supported)\b)|wrong|incorrect|false|ruled out|no[.,!]|no$)"
    r"|\)? (?:isn't|is not(?! wrong| incorrect| only)|cannot be|can't be|fails|does(?: not|n't) "
    r"(?:fit|match|apply))"
)
_TAKES_BACK = re.compile(
    r"(?i)\b(?:no|wait|actually),? (?:this|that)(?: is|'s) "
    r"(?:wrong|incorrect|not right)\W*\Z"
)
_APPROVED = re.compile(
    rf"(?i)(?:{_IS}|\)? ?[:\u2013—-]) ?(?:the |my )?(?:correct|right|best|answer)\b(?! to| of)"
)
_ENDS_A_CLAUSE = re.compile(r"\)?(?:[.,;:!]|\s*$| ?\n| because| since| [(\u2013—-])|\)")
_JOINS = re.compile(
    r"(?i)(?:[ ,/|&;()\n]|\b(?:n?or|and|maybe|perhaps|possibly|else|option)\b){0,12}"
)


class Mention(NamedTuple):
    option: str
    start: int
    end: int


class Stance(NamedTuple):
    """What a reply says of one option, or of several that it names in a row."""

    options: frozenset[str]
    denied: bool
    hedged: bool
    declared: bool
    leads: bool
    """It opens the reply."""
    alone: bool
    """It is a line of its own."""


def readable(reply: str) -> str:
    """The reply with single spaces and no blank line. A very long one loses its middle."""
    lines = (" ".join(line.split()) for line in reply.splitlines() if line)
    text = "\n".join(filter(None, lines))
    return text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}\n{text[-_TAIL:]}"


def undecorated(text: str) -> str:
    """Without Markdown, LaTeX and quotation marks. A box or an answer tag declares its content."""
    text = _BOXED.sub(" answer: ", text).replace("</answer>", "\n").replace("\u2019", "'")
    return _DECORATION.sub("", text).strip()


def retraction(text: str) -> re.Match[str] | None:
    """The closing words with which `text` withdraws what it has just said."""
    return _TAKES_BACK.search(text[-_CONTEXT:])


def is_denied(text: str, start: int, end: int) -> bool:
    """Whether the words around `text[start:end]` say that it is not the answer."""
    before = text[max(0, start - _CONTEXT) : start]
    return bool(_DENIES.search(before) or _DENIED.match(text, end, end + _CONTEXT))


def stances(text: str, mentions: Iterable[Mention]) -> Iterator[Stance]:
    rows = _rows(text, mentions)
    for row in rows[:1] + rows[1:][-_MOST_ROWS:]:
        start, end = row[0].start, row[-1].end
        before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
        options = frozenset(mention.option for mention in row)
        declares = _DECLARES.search(before)
        # "So A concerns freight" declares nothing, and "So A." does.
        if declares and declares["loosely"] is not None and not _ENDS_A_CLAUSE.match(after):
            declares = None
        opens_a_line = before.rpartition("\n")[2].casefold().strip(" (-") in ("", "option")
        yield Stance(
            options,
            denied=is_denied(text, start, end),
            hedged=bool(_HEDGES.search(before)) or after.lstrip(")").startswith("?"),
            declared=bool(declares or _APPROVED.match(after)),
            leads=opens_a_line and "\n" not in before and bool(_ENDS_A_CLAUSE.match(after)),
            alone=opens_a_line and not after.partition("\n")[0].strip(").! "),
        )


def committed(text: str, mentions: Iterable[Mention]) -> str | None:
    """The last option declared and not taken back; else the one that leads, or is left standing."""
    said = list(stances(text, mentions))
    standing = {option for stance in said if not stance.denied for option in stance.options}
    may_lead = len(standing) < _A_LIST
    picked: frozenset[str] | None = None
    declared: set[str] = set()
    for stance in said:
        if stance.denied:
            standing -= stance.options
            picked = picked and picked - stance.options
        elif stance.hedged:
            picked = frozenset() if picked != stance.options else picked
        elif stance.declared or stance.alone or (stance.leads and may_lead):
            picked = stance.options
            declared |= picked if len(picked) == 1 else set()
    final = standing if picked is None else picked
    return next(iter(final)) if len(final) == 1 and len(declared) < _A_LIST else None


def _rows(text: str, mentions: Iterable[Mention]) -> list[list[Mention]]:
    """`A, B or C` is one row. In `B, A is wrong`, and on a new line, A starts another."""
    rows: list[list[Mention]] = []
    for mention in mentions:
        gap = text[rows[-1][-1].end : mention.start] if rows else "."
        goes_on = _ENDS_A_CLAUSE.match(text, mention.end) or text.startswith(" or ", mention.end)
        is_parted = ("\n" in gap and not goes_on) or (
            gap in (", ", "; ", ", and ") and text.startswith((" is ", " was "), mention.end)
        )
        starts_a_list = "\n" in gap and text.startswith((". ", ") ", ": "), mention.end)
        if _JOINS.fullmatch(gap) and not is_parted and not starts_a_list:
            rows[-1].append(mention)
        else:
            rows.append([mention])
    return rows
