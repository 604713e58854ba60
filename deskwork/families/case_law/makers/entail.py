"""A passage in which a court treats another decision, with the word for it masked."""

import re
from collections.abc import Iterator

from deskwork.families.case_law.corpus.cues import deciding_cue
from deskwork.families.case_law.corpus.opinion import Opinion, fitting
from deskwork.families.case_law.corpus.statements import read_statement
from deskwork.families.case_law.corpus.treatment import Treatment, find_treatments
from deskwork.families.case_law.makers.draft import Bench, Draft
from deskwork.families.case_law.tasks.entail import MASK, Entail
from deskwork.families.case_law.text.sentences import sentence_spans

_GIVE_AWAY = re.compile(
    r"(?i)\b(?=[adfior])(?:overrul\w+|disapprov\w+|abrogat\w+|revers(?:e|es|ed|al|ing)|(?:re)?affirm(?:s|ed|ance|ing)?"
    r"|(?:in)?distinguish\w*|inapposite|(?<=we )follow|(?<=is )followed|adhere[ds]? to)\b"
)
_BEFORE, _AFTER = 800, 700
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
    lead = fitting(reversed(sentences[:at]), _BEFORE)
    before = _GIVE_AWAY.sub(MASK, "".join(reversed(lead)))
    after = "".join(fitting(sentences[at + 1 :], _AFTER))
    sentence = sentences[at]
    if treatment.treated and (said := read_statement(sentence)):
        sentence = sentence[: said.start] + MASK + sentence[said.end :]
    passage = before + _GIVE_AWAY.sub(MASK, sentence + after).rstrip()
    cue = deciding_cue(passage, treatment.label, passage.find(MASK, len(before)))
    if cue is None or len(passage) < _SHORTEST_PASSAGE or treatment.named_in < at - len(lead):
        return None
    question = Entail(
        passage=passage,
        treated=treatment.treated.name if treatment.treated else "the decision below",
        label=treatment.label,
        evidence=_around(passage, cue),
    )
    return question if question.is_solvable() else None


def _around(passage: str, position: int) -> str:
    """The words of a sentence about `position`, fit to stand inside quotation marks."""
    start, end = next(span for span in sentence_spans(passage) if span[1] > position)
    ahead = passage[start:position].split(" ")[-_EVIDENCE_WORDS // 3 :]
    quoted = (" ".join(ahead) + passage[position:end]).split()[:_EVIDENCE_WORDS]
    return re.sub('["“”]', "", " ".join(quoted))
