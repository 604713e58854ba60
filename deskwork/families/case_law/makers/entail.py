"""A passage in which a court treats another decision, with the word for it masked."""

import re
from collections.abc import Iterator

from deskwork.families.case_law.corpus.opinion import Opinion, fitting
from deskwork.families.case_law.corpus.treatment import (
    DECISION_BELOW,
    Treatment,
    find_treatments,
    read_statement,
)
from deskwork.families.case_law.makers.cues import deciding_cue
from deskwork.families.case_law.makers.draft import Bench, Draft
from deskwork.families.case_law.tasks.entail import MASK, Entail
from deskwork.families.case_law.text.sentences import sentence_spans

_GIVE_AWAY = re.compile(
    r"(?i)\b(?:overrul\w+|disapprov\w+|abrogat\w+|revers(?:e|es|ed|al|ing)|(?:re)?affirm(?:s|ed|ance|ing)?"
    r"|(?:in)?distinguish\w*|inapposite|(?<=we )follow|(?<=is )followed|adhere[ds]? to)\b"
)
_HELPERS = re.compile(r"(?i)(?:(?:is|are|be|being|stands?|we|and|to|has|have|do|does) )?")
_BEFORE, _AFTER = 500, 600
_BEFORE_A_DECREE = 700
_SHORTEST_PASSAGE = 150
_EVIDENCE_WORDS = 24


def make(bench: Bench) -> Iterator[Draft]:
    opinion, used = bench.subject.opinion, set()
    for treatment in find_treatments(opinion):
        if (treatment.sentence, treatment.label) in used:
            continue
        question = _question(opinion, treatment)
        if question and len(question.passage) <= bench.max_chars:
            used.add((treatment.sentence, treatment.label))
            yield Draft(question, bench.subject.entry, treatment.label, part=len(used))


def _question(opinion: Opinion, treatment: Treatment) -> Entail | None:
    at, sentences = treatment.sentence, opinion.sentences
    sentence = sentences[at]
    reach = _BEFORE if treatment.treated else _BEFORE_A_DECREE
    before = "".join(reversed(fitting(reversed(sentences[:at]), reach)))
    after = "".join(fitting(sentences[at + 1 :], _AFTER))
    if treatment.treated:
        sentence = _mask_statement(sentence)
    passage = _GIVE_AWAY.sub(MASK, before + sentence + after).strip()
    cue = deciding_cue(passage, treatment.label, len(before))
    if cue is None or len(passage) < _SHORTEST_PASSAGE:
        return None
    question = Entail(
        passage=passage,
        treated=treatment.treated.name if treatment.treated else DECISION_BELOW,
        label=treatment.label,
        evidence=_around(passage, cue[0]),
    )
    return question if question.is_solvable() else None


def _mask_statement(sentence: str) -> str:
    statement = read_statement(sentence)
    if statement is None:
        return sentence
    said = sentence[statement.start : statement.end].rstrip(".,")
    if said.lower().startswith("reliance"):
        kept = said.removesuffix("misplaced")
    else:
        kept = said[: helpers.end()] if (helpers := _HELPERS.match(said)) else ""
    return sentence[: statement.start] + kept + MASK + sentence[statement.start + len(said) :]


def _around(passage: str, position: int) -> str:
    """The words of a sentence about `position`, fit to stand inside quotation marks."""
    start, end = next(span for span in sentence_spans(passage) if span[1] > position)
    ahead = passage[start:position].split(" ")[-_EVIDENCE_WORDS // 3 :]
    quoted = (" ".join(ahead) + passage[position:end]).split()[:_EVIDENCE_WORDS]
    return re.sub('["“”]', "", " ".join(quoted))
