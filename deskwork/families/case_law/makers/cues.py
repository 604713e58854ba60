"""The reasoning that tells one treatment from another, once the word for it is masked."""

import re

from deskwork.families.case_law.corpus.treatment import Label

_REJECTS = (
    r"wrongly decided|(?:incorrectly|erroneously) decided|inconsistent|in conflict|conflicts? with"
    r"|cannot be (?:reconciled|squared|sustained|supported)|irreconcilable|no longer|unworkable"
    r"|unsound|erroneous|to the extent|in ?so ?far as|to the contrary|cannot (?:stand|survive)"
    r"|undermined|eroded|was wrong|a departure|not correct|mistaken|out of harmony"
)
_FAULTS = (
    r"\berred\b|\berroneous(?:ly)?\b|\b(?:was|is|in|committed|reversible) error\b|\bincorrect"
    r"|\b(?:should|ought to) (?:not )?have (?:been )?\w+|cannot (?:stand|be sustained)|\bwas wrong"
    r"|\bwe disagree|\bmis(?:read|applied|construed|taken)|\bimproperly|abused its discretion"
    r"|\bnew trial|\bremand"
)
_APPROVES = (
    r"\bcorrectly\b|\brightly\b|\bproperly\b|\b(?:was|were|is|are) (?:\w+ly )?(?:right|correct)\b"
    r"|\bwe (?:\w+ )?agree with the (?:court|district|circuit)|\bno (?:\w+ )?error\b|\bdid not err"
    r"|\bwithout merit|\bno (?:reason|ground|basis|occasion) (?:to|for) (?:disturb|interfer)"
    r"|\b(?:was|were) (?:\w+ly )?justified|\bnot (?:abuse|error|erroneous)"
)
_CONTRASTS = (
    r"\bunlike\b|\b(?:by|in) contrast|\bwhereas\b|(?<!no )(?<!not )\bdiffer(?:s|ent|ed)?\b"
    r"|\b(?:there|that case|those cases)\b.{10,400}\b(?:here|this case|present case)\b"
    r"|\bno such\b|\bnot involved|\b(?:involved|concerned|dealt with) only"
    r"|\bdid not (?:involve|deal)"
    r"|\bnothing of (?:the|that) (?:kind|sort)|\bnot (?:present|the case) here"
)
_LIKENS = (
    r"\bthe same (?:\w+ )?(?:question|rule|principle|reason|result|conclusion|facts|ground|is true)"
    r"|\bidentical|\bno (?:\w+ )?(?:difference|distinction)|\bin all (?:\w+ )?respects|\bequally\b"
    r"|\b(?:substantially|essentially|precisely) (?:the same|similar|like)"
    r"|\b(?:as|like) (?:in )?th(?:at|is) (?:case|one)"
    r"|\bno (?:\w+ )?reason to (?:depart|reconsider|revisit)|\bstare decisis|\bsettled\b"
    r"|\b(?:rightly|correctly) decided|\bsound\b|\bhere,? as\b|\bso here\b|\bcannot be told apart"
)
_FOR: dict[Label, re.Pattern[str]] = {
    "OVERRULES": re.compile(_REJECTS, re.IGNORECASE),
    "REVERSES": re.compile(_FAULTS, re.IGNORECASE),
    "AFFIRMS": re.compile(_APPROVES, re.IGNORECASE),
    "DISTINGUISHES": re.compile(_CONTRASTS, re.IGNORECASE),
    "FOLLOWS": re.compile(_LIKENS, re.IGNORECASE),
}
_RIVALS: dict[Label, tuple[Label, ...]] = {
    "OVERRULES": (),
    "REVERSES": ("AFFIRMS",),
    "AFFIRMS": ("REVERSES",),
    "DISTINGUISHES": ("FOLLOWS",),
    "FOLLOWS": ("DISTINGUISHES", "OVERRULES"),
}


def deciding_cue(passage: str, label: Label, near: int) -> tuple[int, int] | None:
    """The reasoning for `label` that stands nearest, unless some points to a rival label."""
    cues = [cue.span() for cue in _FOR[label].finditer(passage)]
    rest = _FOR[label].sub(" ", passage) if label in ("AFFIRMS", "FOLLOWS") else passage
    if not cues or any(_FOR[rival].search(rest) for rival in _RIVALS[label]):
        return None
    return min(cues, key=lambda cue: abs(cue[0] - near))
