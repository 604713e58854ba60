"""The relationship extractor: which decisions a court treats, and how."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deskwork.families.case_law.corpus.opinion import Opinion
from deskwork.families.case_law.corpus.ruling import find_disposition
from deskwork.families.case_law.corpus.statements import Label, Statement, read_statement
from deskwork.families.case_law.text.citations import Reference
from deskwork.families.case_law.text.names import telling_words

_TAKES_AN_OBJECT = re.compile(
    r"(?i)(?:\b(?:by|of|from|like|unlike|rule|principle|doctrine|adher\w+ to|overrule|disturb)"
    r"|^(?:overrule|disapprove|abrogate|disavow|distinguish|follow|reaffirm|following))$"
)
# What may stand between a verb and the case that is its object.
_LEADS_TO_A_CASE = re.compile(
    r"(?: (?:the|our|this|that|those|what|we|was|said|court\S*|prior|earlier|recent|own"
    r"|decisions?|holdings?|rulings?|rules?|principles?|doctrine|reasoning|opinions?|cases?|views?"
    r"|of|in|announced|stated|applied|laid|down|established|decided|expressed|both|part))* ",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"(?i)\b(?:that|those|these|both|the(?: former| latter)?)(?: \w+)? "
    r"(?:cases?|decisions?|holdings?|authorities|precedents?)\b"
    r"(?! at bar| before us| below)[^,;]{0,40}$"
)
_PRONOUN = re.compile(r"(?i)\b(?:it|they)\b[\w, ]{0,40}$")
# Its citation stands in a footnote.
_UNCITED = re.compile(r"(?<![.&] )\b[A-Z][a-z]+ v\. [A-Z][a-z]+(?=,| [a-z])")
_SCOPE = re.compile(r"(?i)\bto the extent that|\bin ?so ?far as")
_IN_A_LIST = re.compile(r"[,; ]*(?:supra[,; ]*)?(?:and|v\.)? ?")
_ENDS_THE_SUBJECT = re.compile(r"\b(?:(?<!extent )that|but|while|which we)\b|;")
_SUBJECT_TO_VERB = re.compile(
    r"(?: [A-Z][\w.]*| v\.)*(?: (?:cases?|decisions?|holding|ruling|opinion))?"
    r"(?:,[^;]{0,160},|[, ]*(?:relied|(?:up)?on which|cited)[^;]{0,100}?)?,?"
    r"(?: (?:is|are|has|have|do|does|must|should|be|\w+ly|thus|therefore|also|however|quite),?)* "
)
_WHICH_WE = ("which we ", "which we now ", "which we hereby ")
_REACH = 220
_SENTENCES_BACK = 3
# Each name in a sentence is compared with every other.
_LONGEST_SENTENCE = 5000


class Treatment(NamedTuple):
    label: Label
    sentence: int
    treated: Reference | None
    """None stands for the decision under review."""
    named_in: int
    """The sentence that names it, which is an earlier one after `That case is overruled`."""


class _Mention(NamedTuple):
    start: int
    end: int
    case: Reference


def find_treatments(opinion: Opinion) -> Iterator[Treatment]:
    """What this court does, in its own voice, to cases that it names and to the decision below."""
    for at, sentence in enumerate(opinion.sentences):
        if len(sentence) > _LONGEST_SENTENCE or not _speaks_of_a_case(opinion, at):
            continue
        statement = read_statement(sentence)
        if statement and not _is_quoted(sentence[: statement.start]):
            named_in, mentions = _treated(opinion, at, statement)
            for case in dict.fromkeys(mention.case for mention in mentions):
                yield Treatment(statement.label, at, case, named_in)
    match find_disposition(opinion):
        case ("affirmed", at):
            yield Treatment("AFFIRMS", at, None, at)
        case ("reversed", at):
            yield Treatment("REVERSES", at, None, at)


def _speaks_of_a_case(opinion: Opinion, at: int) -> bool:
    sentence = opinion.sentences[at]
    if "overrul" in sentence or re.search(r"case|decision|holding|authorit|precedent", sentence):
        return True
    return bool(_mentions(opinion, at))


def _is_quoted(before: str) -> bool:
    """Quotations and parentheticals report what another court did."""
    is_open = (before.count(left) > before.count(right) for left, right in ("“”", "()"))
    return any(is_open) or before.count('"') % 2 == 1


def _mentions(opinion: Opinion, at: int) -> list[_Mention]:
    sentence, offset = opinion.sentences[at], opinion.spans[at][0]
    if len(sentence) > _LONGEST_SENTENCE:
        return []
    cited = [ref for ref in opinion.references_in(at) if ref.name]
    full = [_Mention(ref.start - offset, ref.end - offset, ref) for ref in cited]
    full += [
        _Mention(*name.span(), Reference(0, 0, name[0], (), ""))
        for name in _UNCITED.finditer(sentence)
        if not any(start < name.end() and name.start() < end for start, end, _ in full)
        and not telling_words(name[0]) & opinion.cited_names.keys()
    ]
    short = [
        _Mention(*word.span(), case)
        for word in re.finditer(r"[A-Z][A-Za-z]+", sentence)
        if (case := opinion.cited_names.get(word[0].casefold()))
        and not any(start <= word.start() < end for start, end, _ in full)
    ]
    return sorted(full + short)


def _treated(opinion: Opinion, at: int, statement: Statement) -> tuple[int, list[_Mention]]:
    """The cases on the side of the verb where what it speaks of stands."""
    sentence, mentions = opinion.sentences[at], _mentions(opinion, at)
    before, after = sentence[: statement.start], sentence[statement.end :]
    if _TAKES_AN_OBJECT.search(sentence[statement.start : statement.end]):
        later = [mention for mention in mentions if mention.start >= statement.end]
        if later and _LEADS_TO_A_CASE.fullmatch(sentence, statement.end, later[0].start):
            return at, _first_list(sentence, later)
        pointing = re.match(r" (?:it|them|(?:that|those|these) (?:cases?|decisions?))\b", after)
        if not pointing:
            return at, mentions[-1:] if before.endswith(_WHICH_WE) and not later else []
    else:
        pronoun = _PRONOUN.search(before) if statement.label == "OVERRULES" else None
        pointing = _POINTS_BACK.search(before) or pronoun

    earlier = [m for m in mentions if 0 <= statement.start - m.end <= _REACH]
    if scope := _SCOPE.search(before):
        earlier = [m for m in earlier if m.start >= scope.end()] or earlier
    if not pointing:
        earlier = [m for m in earlier if not _ENDS_THE_SUBJECT.search(before, m.end)]
        is_subject = bool(earlier) and _is_subject(before, earlier[-1])
        if not is_subject and statement.label != "OVERRULES":
            return at, []
        if is_subject and before.startswith(" is ", earlier[-1].end):
            return at, earlier[-1:]
        if is_subject and earlier[-1] not in _first_list(sentence, earlier):
            return at, []
    if earlier or not pointing:
        return at, _first_list(sentence, earlier)
    for back in reversed(range(max(0, at - _SENTENCES_BACK), at)):
        if mentions := _mentions(opinion, back):
            is_clear = len({mention.case for mention in mentions}) == 1
            is_plural = re.search(r"(?i)th[eo]se|both|they|them", pointing[0])
            return back, mentions[:1] if is_clear or is_plural else []
    return at, []


def _is_subject(before: str, mention: _Mention) -> bool:
    """`X is inapplicable` treats X, but `under X, the statute is inapplicable` does not."""
    return _SUBJECT_TO_VERB.fullmatch(before, mention.end) is not None


def _first_list(sentence: str, mentions: list[_Mention]) -> list[_Mention]:
    """In `X conflicts with Y, and is overruled`, Y is not treated."""
    kept = mentions[:1]
    for mention in mentions[1:]:
        if not _IN_A_LIST.fullmatch(sentence, kept[-1].end, mention.start):
            break
        kept.append(mention)
    return kept
