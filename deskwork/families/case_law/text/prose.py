"""Telling English sentences from heaps of words, by where their small words stand.

`the` is never followed by `of`, nor `must` by `the`. Real prose breaks such rules in under one
word of a hundred, and the same words shuffled or reversed in about one of ten.
"""

import re
from itertools import pairwise

_KINDS = {
    "article": "the a an its their our your my every whose",
    "of": "of",
    "preposition": "in on at by for with from into upon under against without between among",
    "to": "to",
    "joiner": "and or but nor",
    "opener": "because although whether if unless when where which who",
    "be": "is are was were has does did",
    "modal": "must may can cannot could should would shall might",
    "subject": "we he she they",
    "not": "not",
    "other": """that this these those it there here so as no only then than be been being have had
        do will his her him them us such any all both each either neither since while after
        before what how why also never too very more most some one about over out up down off
        through""",
}
_KIND_OF = {word: kind for kind, listed in _KINDS.items() for word in listed.split()}
_NEVER_BEFORE = {
    "article": "article of preposition to joiner opener be modal subject not pause stop",
    "of": "of preposition to be modal subject stop",
    "preposition": "of be modal subject",
    "to": "of to be modal subject",
    "joiner": "joiner stop",
    "opener": "joiner stop",
    "be": "be modal",
    "modal": "article of to be modal",
    "subject": "article of preposition to subject not stop",
    "not": "be modal",
    "stop": "not be modal",
}
_FAULTS = {(kind, after) for kind, listed in _NEVER_BEFORE.items() for after in listed.split()}
# In `Is it so?` and `May a tenant leave?` the verb comes first.
_QUESTION = re.compile(
    r"(?i)(?<![^.?!:,\n])\s?(?:(?:and|or|but) )?(?:(?:wh\w{1,3}|how(?: \w++)?) )?"
    rf"(?:{'|'.join(_KINDS['be'].split() + _KINDS['modal'].split())})\b"
    r"(?=[^.?!]{0,600}\?)"
)
# `(a)`, `Exhibit A` and `May 5` hold no article or verb, and an ellipsis no full stop.
_LOOKALIKE = re.compile(r"\(\w\)|(?<=[\w,] )(?:A|May)\b|(?:\. ?){2,}")
_RUNS_ON = re.compile(r" [a-z]{4,}+\. [a-z]")
_TOKEN = re.compile(r"\w+(?:[-'\u2019/.]\w+)*|[,;]|[.?!](?!\S)|\[")
_VERB = re.compile(
    r"\w{2,}(?:ed|[^su]s)|\w+n't|have|had|do|will|held|said|found|made|gave|took|kept|left|lost|won"
    r"|set|let|put|met|saw|went|came|got|knew|stood|told|thought|read|struck|upheld|chose|broke"
)
_WORDS_A_FAULT = 45
_SMALL_WORDS = 0.2, 0.8
_LONGEST_SENTENCE = 130


def is_prose(text: str) -> bool:
    """Whether `text` reads as sentences. What they mean, it cannot tell."""
    has_capitals = not text.islower()
    text = _QUESTION.sub(" X do", _LOOKALIKE.sub("X", text[:20_000].replace("\u2019", "'")))
    tokens = _TOKEN.findall(text.casefold())
    kinds = [_kind(token) for token in tokens]
    small = [token for token in tokens if token in _KIND_OF]
    length = len(tokens) - kinds.count("pause") - kinds.count("stop")
    faults = sum(pair in _FAULTS for pair in pairwise(["stop", *kinds, "stop"]))
    # Where sentences start with capitals, a small letter after a full stop is out of place.
    faults += len(_RUNS_ON.findall(text)) if has_capitals else 0
    fewest, most = (share * length for share in _SMALL_WORDS)
    return (
        faults <= length // _WORDS_A_FAULT
        and max(1, fewest - 1) <= len(small) <= most
        and len(set(small)) >= min(6, length // 10)
        and length <= _LONGEST_SENTENCE * (1 + kinds[:-1].count("stop") + text.count("\n"))
        and ("be" in kinds or "modal" in kinds or any(map(_VERB.fullmatch, tokens[1:])))
    )


def _kind(token: str) -> str:
    if token in ",;":
        return "pause"
    return "stop" if token in ".?!" else _KIND_OF.get(token, "word")
