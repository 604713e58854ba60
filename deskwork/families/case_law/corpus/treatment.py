"""The relationship extractor: where a court says how it treats another decision."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from deskwork.families.case_law.corpus.opinion import Opinion
from deskwork.families.case_law.corpus.ruling import find_disposition
from deskwork.families.case_law.text.citations import Reference

Label = Literal["OVERRULES", "REVERSES", "AFFIRMS", "DISTINGUISHES", "FOLLOWS"]

DECISION_BELOW = "the decision below"

_ADVERBS = r"(?:,? (?:\w+ly|now|hereby|therefore|thus|also|today|must|should|so|to that extent),?)*"
_IS = rf"\b(?:is|are|be|being|stands?){_ADVERBS}(?: (?:considered|regarded|deemed)(?: as)?)? "
_WE = rf"\b(?:we|and|to){_ADVERBS} "
_SAYS: dict[Label, re.Pattern[str]] = {
    "OVERRULES": re.compile(
        rf"{_IS}(?:overruled|disapproved|abrogated)\b"
        rf"|{_WE}(?:overrule|disapprove|abrogate|disavow|recede from)\b"
        r"|no longer (?:good law|be followed|controlling|authoritative)"
    ),
    "DISTINGUISHES": re.compile(
        rf"{_IS}(?:distinguish(?:able|ed)|inapposite|not (?:in point|controlling|apposite))\b"
        rf"|\bwe{_ADVERBS} distinguish\b"
        r"|\b(?:has|have) no (?:application|bearing) (?:here|to th)"
        r"|\breliance\b.{0,200}\bis misplaced|\bdo(?:es)? not (?:control|govern) (?:here|th)"
        r"|\b(?:case|this) (?:is (?:\w+ly )?unlike|differs (?:\w+ly )?from)"
    ),
    "FOLLOWS": re.compile(
        rf"\bwe{_ADVERBS} (?:follow|adhere to|reaffirm)\b"
        rf"|{_IS}(?:followed|reaffirmed|adhered to)[.,]"
        rf"|{_IS}(?:controlled|governed|ruled) by\b|\b(?:up)?on the authority of\b"
        rf"|{_IS}(?:controlling|decisive)(?: here| of th|\.)"
        r"|\b(?:controls|governs) (?:here|this case)"
    ),
}
_REPORTED = re.compile(r"\b(?:overrul(?:ed|ing)|disapprov(?:ed|ing)|abrogat(?:ed|ing))\b")
_HINT = re.compile(
    r"overrul|disap|abrogat|disavow|recede|no longer|distinguish|apposite|in point|control|govern"
    r"|no application|no bearing|misplaced|unlike|differs|follow|adhere|reaffirm|ruled by"
    r"|authority of|decisive"
)
_DOUBTED = re.compile(
    r"\b(?:not|never|no|nor|cannot|whether|if|unless|until|would|might|without|need|declin\w+|refus\w+"
    r"|ask\w*|urg\w+|invit\w+|argu\w+|contend\w*|contention|suggest\w*|insist\w*|request\w*|said|seek\w*"
    r"|sought|attempt\w*|thought|held|concluded|dissent\w*|reluctan\w+|claim\w*|says?)\b"
)
# "To the extent that it suggests otherwise, ..." sets a scope, and casts no doubt.
_SCOPE = re.compile(r"(?:to the extent|(?:in ?)?so ?far as|because|since|although)\b.*,")
_RULING_ON_A_REQUEST = (
    r"(?:motions?|objections?|demurrers?|exceptions?|pleas?|assignments?|points?|issues?|petitions?"
    r"|contentions?|challenges?|applications?|claims?|complaints?|grounds? of error|arguments?)"
)
_NOT_A_CASE = re.compile(
    rf"\b{_RULING_ON_A_REQUEST}\b(?:(?!\bv\. |decision|case|holding|opinion).){{0,80}}$"
)
_NOT_A_CASE_AFTER = re.compile(
    rf"^(?: (?!in\b|of\b|to\b|on\b)[\w'\u2019]+){{0,5}} {_RULING_ON_A_REQUEST}\b"
)
_PRECEDENT = re.compile(r"\bv\. |\b(?:supra|cases?|decisions?|opinions?|holdings?|precedents?)\b")
_CLAUSE = 70
_REACH = 220


class Statement(NamedTuple):
    label: Label
    start: int
    end: int


class Treatment(NamedTuple):
    label: Label
    sentence: int
    treated: Reference | None
    """None stands for the decision under review."""


def read_statement(sentence: str, reported: bool = False) -> Statement | None:
    """The treatment that a sentence announces, in any capitals.

    With `reported`, an overruling that another court made counts too.
    """
    text = sentence.lower()
    if not _HINT.search(text):
        return None
    patterns = list(_SAYS.items())
    if reported and _PRECEDENT.search(text):
        patterns.append(("OVERRULES", _REPORTED))
    for label, pattern in patterns:
        for said in pattern.finditer(text):
            before, after = text[: said.start()], text[said.end() :]
            if _DOUBTED.search(_governing_clause(before)):
                continue
            is_active = not said[0].endswith("ed") or pattern is _REPORTED
            if is_active and _NOT_A_CASE_AFTER.match(after):
                continue
            if said[0].endswith("ed") and _NOT_A_CASE.search(before):
                continue
            return Statement(label, *said.span())
    return None


def _governing_clause(before: str) -> str:
    return _SCOPE.sub("", before)[-_CLAUSE:].rpartition(";")[2]


def find_treatments(opinion: Opinion) -> Iterator[Treatment]:
    """What this court does, in its own voice, to cases that it names and to the decision below."""
    for at, sentence in enumerate(opinion.sentences):
        statement = read_statement(sentence)
        if statement and not _is_quoted(sentence[: statement.start]):
            for reference in _treated(opinion, at, statement):
                yield Treatment(statement.label, at, reference)
    match find_disposition(opinion):
        case ("affirmed", at):
            yield Treatment("AFFIRMS", at, None)
        case ("reversed", at):
            yield Treatment("REVERSES", at, None)


def _is_quoted(before: str) -> bool:
    return before.count("“") > before.count("”") or before.count('"') % 2 == 1


def _treated(opinion: Opinion, at: int, statement: Statement) -> list[Reference]:
    """The cases on the side of the verb where its object stands, the nearest first."""
    sentence, offset = opinion.sentences[at], opinion.spans[at][0]
    cited = opinion.references_in(at)
    places = [(ref.start - offset, ref.end - offset, ref) for ref in cited if ref.name]
    for word in re.finditer(r"[A-Z][A-Za-z]+", sentence):
        inside = any(start <= word.start() < end for start, end, _ in places)
        if not inside and (reference := opinion.cited_names.get(word[0].casefold())):
            places.append((*word.span(), reference))

    said = sentence[statement.start : statement.end].lower()
    within = [place for place in places if statement.start <= place[0] < statement.end]
    if within:
        return [within[0][2]]
    if re.search(r"(?:\b(?:by|of|from|unlike)|^(?:we|and|to)\b.*)$", said):
        after = sorted(place for place in places if 0 <= place[0] - statement.end <= _REACH)
        if after and after[0][0] - statement.end < _CLAUSE:
            return _distinct([place[2] for place in _until_contrast(sentence, after)])
        if not re.match(r" (?:it|them|that)\b|\.", sentence[statement.end :]):
            return []
    before = sorted(place for place in places if 0 <= statement.start - place[1] <= _REACH)
    return _distinct([place[2] for place in _until_contrast(sentence, before)])


def _until_contrast(
    sentence: str, places: list[tuple[int, int, Reference]]
) -> list[tuple[int, int, Reference]]:
    """The first list of cases. In `X conflicts with Y, and is overruled`, Y is not treated."""
    kept = places[:1]
    for place in places[1:]:
        if not re.fullmatch(
            r"[,; ]*(?:supra[,; ]*)?(?:and|v\.)? ?", sentence[kept[-1][1] : place[0]]
        ):
            break
        kept.append(place)
    return kept


def _distinct(references: list[Reference]) -> list[Reference]:
    return list(dict.fromkeys(references))
