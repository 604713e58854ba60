"""What a court held, and what it did with the judgment below."""

import re
from typing import Literal

from deskwork.families.case_law.corpus.opinion import Opinion
from deskwork.families.case_law.text.citations import find_references
from deskwork.families.case_law.text.sentences import sentences
from deskwork.families.case_law.text.words import terms

Disposition = Literal["affirmed", "reversed", "vacated", "dismissed"]

WE_HOLD = re.compile(
    r"\b[Ww]e(?:,? (?:therefore|accordingly|now|thus|also|must|then|today),?)* "
    r"(?P<verb>hold|conclude|decide|are(?:,? therefore,?)? of (?:the )?opinion)"
    r"(?:,? (?:therefore|accordingly|then|today|only|now),?)* that,? "
    r"|\b(?:Our conclusion is|It follows|The result is|We think it (?:clear|plain)) that,? "
)
_HELD = re.compile(r"\bHeld[:,] ?(?:that )?(?:1\. )?")
_PLURALITY = re.compile(r"^(?:THE CHIEF )?JUSTICE\b.{0,200}?\bconclud(?:ed|ing)\b.{0,40}?\bthat,? ")
_PAGES = re.compile(r" Pp?\. ?\d| \(a\) [A-Z]| 2\. [A-Z]|\n")
_SYLLABUS_HEAD = re.compile(r"(?s)^.*Decided \w+\.? \d+, \d{4}[.*†\s]*")
_OUTCOME_TAIL = re.compile(
    r"[,;] (?:and )?(?:that )?(?:we|the (?:judgment|decree|order)|its judgment)\b[^,;]{0,90}"
    r"\b(?:affirm|revers|vacat).*| and (?:therefore |accordingly )?(?:affirm|reverse|vacate)\b.*"
    r"|[,;] (?:and )?we .*"
)
# A holding that points at the text around it, or only tells who wins, cannot stand alone.
_LEANS_ON_CONTEXT = re.compile(
    r"(?i)^(?:so|it|they|he|she|this|these|that|those|such|both|neither|there was no error)\b"
    r"|\b(?:affirm|revers|vacat|remand)"
    r"|\b(?:thereby|foregoing|above|former|latter|below|reasons? stated"
    r"|well taken|merit|(?-i:JUSTICE)|that case|last named)\b|\b(?:be|is|are|etc)$"
    r"|\b(?:this|these|that) (?:contention|argument|objection|point|ground|view|conclusion)s?\b"
)
_DISPOSITIONS: dict[Disposition, str] = {
    "affirmed": "affirm",
    "reversed": "revers",
    "vacated": "vacat",
    "dismissed": "dismiss",
}
_DECREE = re.compile(
    r"(?i)\b(?:(?:is|are|be|hereby)(?:,? \w+,?)? |we(?:,? \w+,?)? "
    r"|^(?:(?:judgments?|decrees?|order) )?)"
    r"(?:affirm|reverse|vacate|dismiss)(?:ed|d)?\b"
)
_CLOSING_SENTENCES = 4
_FEWEST_TERMS = 7
_MOST_WORDS = 70


def syllabus_parts(syllabus: str) -> tuple[str, str]:
    """What a syllabus says before and after `Held:`. Both are empty if it has no such word."""
    held = _HELD.search(syllabus)
    if held is None:
        return "", ""
    return _SYLLABUS_HEAD.sub("", syllabus[: held.start()], count=1), syllabus[held.end() :]


def find_holding(opinion: Opinion, syllabus: str) -> str:
    """The syllabus's `Held:`, or else the court's own sentence, if either stands alone."""
    held = _PAGES.split(syllabus_parts(syllabus)[1], maxsplit=1)[0]
    stated = (sentence for sentence in sentences(held) if not dispositions_in(sentence[:80]))
    if holding := as_holding(_PLURALITY.sub("", next(stated, ""))):
        return holding
    found = []
    for at, sentence in enumerate(opinion.sentences):
        said = WE_HOLD.search(sentence)
        if said and _in_own_voice(sentence[: said.start()]):
            position = at / len(opinion.sentences)
            is_final = said["verb"] == "hold" or not (
                0.1 < position < 0.5 if said["verb"] else position < 0.8
            )
            if is_final and (holding := as_holding(sentence[said.end() :])):
                found.append((said["verb"] == "hold", bool(said["verb"]), at, holding))
    return max(found)[-1] if found else ""


def _in_own_voice(lead_in: str) -> bool:
    return not re.search(
        r"""(?i)["“\u2018]|\b(?:if|unless|should|can|could|were|nor|do|that)\b""", lead_in
    )


def as_holding(clause: str) -> str:
    """A clause as a sentence that states a holding, or nothing if it is unfit to."""
    text = _OUTCOME_TAIL.sub("", clause.strip()).rstrip(" .,;")
    for reference in reversed(find_references(text)):
        text = text[: reference.start] + reference.name + text[reference.end :]
    if len(text.split()) > _MOST_WORDS or len(set(terms(text))) < _FEWEST_TERMS:
        return ""
    is_cut_short = text.count("“") != text.count("”") or text.count('"') % 2 or text.endswith(":")
    if is_cut_short or _LEANS_ON_CONTEXT.search(text):
        return ""
    return text[0].upper() + text[1:] + ("" if text.endswith((".”", '."')) else ".")


def dispositions_in(text: str) -> set[Disposition]:
    lowered = text.casefold()
    return {name for name, stem in _DISPOSITIONS.items() if stem in lowered}


def find_disposition(opinion: Opinion) -> tuple[Disposition, int] | None:
    """The outcome and the first closing sentence that orders it, unless the outcome is mixed."""
    closing = list(enumerate(opinion.sentences))[-_CLOSING_SENTENCES:]
    decrees = [(at, sentence) for at, sentence in closing if _DECREE.search(sentence)]
    ordered = " ".join(sentence for _, sentence in decrees)
    found = dispositions_in(ordered)
    if len(found) > 1:
        found.discard("dismissed")
    if len(found) != 1 or re.search(r"(?i)\bin part\b|\bmodified\b|\bNos?\. \d", ordered):
        return None
    return found.pop(), decrees[0][0]
