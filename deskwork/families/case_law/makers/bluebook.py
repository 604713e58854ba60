"""A passage with one citation blanked, and the record of the case that it cites."""

import re
from collections.abc import Iterator

from deskwork.core.names import fold
from deskwork.families.case_law.corpus.case import Heading
from deskwork.families.case_law.corpus.layout import MONTHS
from deskwork.families.case_law.corpus.opinion import Opinion
from deskwork.families.case_law.makers.draft import Bench, Draft
from deskwork.families.case_law.tasks.bluebook import BLANK, Bluebook
from deskwork.families.case_law.tasks.question import CaseRecord
from deskwork.families.case_law.text import tables
from deskwork.families.case_law.text.citations import Cite, Reference
from deskwork.families.case_law.text.names import abbreviate, sides, telling_words

_MOST_A_CASE = 2
_MOST_TRIES = 8
_SHORTEST_PASSAGE, _LONGEST_PASSAGE = 120, 1200
_LONGEST_CAPTION = 300


def make(bench: Bench) -> Iterator[Draft]:
    made = 0
    for reference, cited in bench.rng.sample(bench.resolved, min(len(bench.resolved), _MOST_TRIES)):
        question = _question(bench.subject.opinion, reference, cited.heading)
        if question and len(question.passage) <= bench.max_chars:
            yield Draft(question, cited)
            made += 1
        if made == _MOST_A_CASE:
            return


def _question(opinion: Opinion, reference: Reference, heading: Heading) -> Bluebook | None:
    cite = heading.cites[0]
    reporter = tables.reporter_names().get(cite.reporter)
    court = _court_to_name(heading, cite)
    if not (reporter and heading.year and court is not None and _agree(reference, heading)):
        return None
    passage = _blanked(opinion, reference)
    repeats_it = re.search(rf"\b{cite.volume} {re.escape(cite.reporter[0])}", passage)
    before, _, after = passage.partition(BLANK)
    is_ragged = re.match(r" ?\(?\d", after) or any(
        word in before[-30:].casefold() for word in telling_words(heading.name)
    )
    if repeats_it or is_ragged or not _SHORTEST_PASSAGE <= len(passage) <= _LONGEST_PASSAGE:
        return None
    record = CaseRecord(
        caption=heading.caption,
        reporter=reporter,
        volume=cite.volume,
        page=cite.page,
        court=heading.court,
        date=_in_words(heading.date),
    )
    question = Bluebook(
        passage=passage,
        record=record,
        name=heading.name,
        reporter=cite.reporter,
        court=court,
        year=heading.year,
    )
    return question if question.is_solvable() else None


def _agree(reference: Reference, heading: Heading) -> bool:
    """Whether the blank takes the whole name, and the caption holds the name that is expected."""
    parties = sides(heading.name)
    in_caption = fold(abbreviate(heading.caption.title()) + heading.caption)
    return (
        len(heading.caption) <= _LONGEST_CAPTION
        and heading.caption.count(" v. ") <= 1
        and len(sides(reference.name)) == len(parties)
        and bool(reference.name)
        and all(fold(word) in in_caption for party in parties for word in party.split())
    )


def _court_to_name(heading: Heading, cite: Cite) -> str | None:
    """Empty where the reporter tells the court, and None where the record does not."""
    if heading.court == tables.SUPREME_COURT:
        return ""
    if not heading.court or not heading.court_abbreviation:
        return None
    reporter = re.sub(r"\d\w+$", "", cite.reporter)
    is_its_own = fold(heading.court_abbreviation.replace("Ct.", "")) == fold(reporter)
    return "" if is_its_own else heading.court_abbreviation


def _blanked(opinion: Opinion, reference: Reference) -> str:
    at = next(at for at, (_, end) in enumerate(opinion.spans) if end > reference.start)
    start, end = opinion.spans[max(0, at - 1)][0], opinion.spans[at][1]
    return (
        f"{opinion.text[start : reference.start]}{BLANK}{opinion.text[reference.end : end]}".strip()
    )


def _in_words(date: str) -> str:
    match [int(part) for part in date.split("-")]:
        case [year, month, day]:
            return f"{MONTHS[month - 1]} {day}, {year}"
        case [year, month]:
            return f"{MONTHS[month - 1]} {year}"
    return date
