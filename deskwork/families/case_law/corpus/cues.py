"""The reasoning that tells one treatment from another, once the word for it is masked."""

import re

from deskwork.families.case_law.corpus.statements import Label

_REJECTS = (
    r"(?:wrongly|incorrectly|erroneously) decided|(?<!not )inconsistent|in conflict|conflicts? with"
    r"|cannot (?:be )?(?:reconcile|square|sustain|support)|irreconcilable|no longer|unworkable"
    r"|incompatible|superseded"
    r"|unsound|erroneous|to the extent|so ?far as|(?<!not to the )contrary|cannot (?:stand|survive)"
    r"|undermine|erode|(?:was|is) wrong|a departure|not correct|mistake|out of harmony|anomal"
    r"|discredit|derelict|dubious|outmoded|aberration|re-?examin|reconsider|different view"
    r"|stare decisis|whatever (?:may )?remain|abandon|we (?:now )?reject|at odds|ill-founded"
)
_FAULTS = (
    r"\berred\b|\berroneous(?:ly)?\b|\b(?:was|is|committed|reversible) error\b|\bincorrect"
    r"|\b(?:was|were|is) in error"
    r"|\b(?:should|ought to) (?:not )?have (?:been )?\w+|cannot (?:stand|be sustained)|\bwas wrong"
    r"|\bwe disagree|\bmis(?:read|applied|construed)|\bimproperly|abused its discretion"
)
_APPROVES = (
    r"\b(?:correctly|rightly)\b|\bproperly (?:so|held|found|denied|dismissed|sustained|refused)"
    r"|\b(?:was|were|is|are) (?:\w+ly )?(?:right|correct)\b|\bnot (?:abuse|error|erroneous)"
    r"|\bwe (?:\w+ )?agree with the (?:court|district|circuit)|\bno (?:\w+ )?error\b|\bdid not err"
    r"|\bwithout merit|\bno (?:reason|ground|basis|occasion) (?:to|for) (?:disturb|interfer)"
)
_CONTRASTS = (
    r"\bunlike\b|\b(?:by|in) contrast|\bwhereas\b|\bno such\b|\bnot involved|\bwe have here no"
    r"|\b(?:quite|very|wholly|entirely|essentially|materially|is|are|was|were) different"
    r"|\b(?:involved|concerned|dealt with|related) (?:only|solely)|\bdid not (?:involve|deal)"
    r"|\bnothing of (?:the|that) (?:kind|sort)|\bnot (?:present|the case) here|\bhere,? however"
)
# These open a contrast when nothing speaks against one, but a court that follows may use them too.
_SETS_APART = (
    r"\breli(?:ed|es|ance)\b.{0,160}\[mask\]|\[mask\].{0,40}\b(?:since|because|for)\b"
    r"|\[mask\].{0,200}\. (?:there|in that case|in (?:each of )?those cases|that case)\b"
    r"|\b(?:there|that case|those cases)\b.{10,400}\b(?:here|this case|present case)\b"
)
_LIKENS = (
    r"\bthe same\b(?! time| (?:is|be|are)\b)|\bidentical|\bno (?:\w+ )?(?:difference|distinction)"
    r"|\bin all (?:\w+ )?respects|\bequally\b|\bequal force|\banalogous"
    r"|\bsimilar (?:\w+ )?(?:case|question|facts|context|statute|provision|contention|to)\b"
    r"|\b(?:as|like) (?:in )?th(?:at|is) (?:case|one)"
    r"|\bno (?:\w+ )?reason to (?:depart|reconsider|revisit)|\bsettled\b|\bstare decisis"
    r"|\b(?:rightly|correctly) decided|\bsound\b"
    r"|\b(?:t?here|that case),? as\b|\bso here\b"
    r"|\bas here\b|\blikewise\b|\bfor the reasons (?:there|stated in)"
)
_FOR: dict[Label, str] = {
    "OVERRULES": _REJECTS,
    "REVERSES": _FAULTS,
    "AFFIRMS": _APPROVES,
    "DISTINGUISHES": f"{_CONTRASTS}|{_SETS_APART}",
    "FOLLOWS": _LIKENS,
}
_AGAINST: dict[Label, str] = {
    "OVERRULES": r"\[mask\] (?:in|by) ",
    "REVERSES": _APPROVES,
    "AFFIRMS": rf"(?<!no )(?<!not )(?:{_FAULTS})|\bremand",
    "DISTINGUISHES": r"\bno (?:\w+ )?(?:difference|distinction)|\bidentical",
    "FOLLOWS": _CONTRASTS,
}
FURTHEST = 600
"""How many characters may part the reasoning from the words that it leads to."""


def cues_for(passage: str, label: Label) -> list[tuple[int, int]]:
    """Where the passage gives reasoning that points to `label`."""
    return [cue.span() for cue in re.finditer(_FOR[label], _plain(passage))]


def deciding_cue(passage: str, label: Label, near: int) -> int | None:
    """Where the nearest reasoning for `label` starts, unless some reasoning speaks against it."""
    starts = (start for start, _ in cues_for(passage, label))
    nearest = min(starts, key=lambda start: abs(start - near), default=None)
    if nearest is None or abs(nearest - near) > FURTHEST:
        return None
    return None if re.search(_AGAINST[label], _plain(passage)) else nearest


def _plain(passage: str) -> str:
    return passage.lower().replace("\n", " ")
