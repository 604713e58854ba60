"""The first pass's work on one record: all that can be learnt without the other cases."""

from collections import Counter
from dataclasses import dataclass, field

from deskwork.core import Record
from deskwork.core.seeds import stable_hash
from deskwork.families.case_law.corpus.case import Case, Heading
from deskwork.families.case_law.corpus.index import pack_text
from deskwork.families.case_law.corpus.opinion import CITATION, Opinion, fitting
from deskwork.families.case_law.corpus.ruling import WE_HOLD, as_holding, find_holding
from deskwork.families.case_law.corpus.shapes import read_case
from deskwork.families.case_law.text.citations import find_cites
from deskwork.families.case_law.text.names import telling_words
from deskwork.families.case_law.text.words import clip, terms, words

_TOPICS = 30
_EXCERPT = 260
_EXCERPT_FROM = 3000


@dataclass(frozen=True)
class Digest:
    source: str
    problem: str = ""
    heading: Heading = field(default_factory=Heading)
    cluster: str = ""
    text: bytes = b""
    """Empty for a cluster whose opinions are records of their own."""
    identities: tuple[str, ...] = ()
    """Two records that share one are the same case."""
    excerpt: str = ""
    holding: str = ""
    topics: tuple[str, ...] = ()
    cited_pages: tuple[str, ...] = ()
    described: tuple[tuple[str, str], ...] = ()
    """The holdings that its parentheticals give to the cases on other pages."""

    @property
    def split(self) -> str:
        """By the case alone, so that it keeps its split when the corpus grows."""
        return {8: "validation", 9: "test"}.get(stable_hash(self.identities[0]) % 10, "train")


def digest(record: Record) -> Digest:
    if record.content is None:
        return Digest(record.where, record.problem or "it cannot be read")
    try:
        case = read_case(record.content)
    except ValueError as error:
        return Digest(record.where, str(error))
    if not case.opinion:
        return Digest(record.where, heading=case.heading, cluster=case.cluster)

    opinion = Opinion(case.opinion)
    counts = Counter(terms(case.opinion))
    topics = tuple(term for term, _ in counts.most_common(_TOPICS))
    holding = find_holding(opinion, case.syllabus)
    cites = [cite for reference in opinion.references for cite in reference.cites]
    cites += (found.cite for found in find_cites(case.rest))
    return Digest(
        record.where,
        heading=case.heading,
        cluster=case.cluster,
        text=pack_text(opinion, case.syllabus if "Held" in case.syllabus else ""),
        identities=_identities(case),
        excerpt=_excerpt(opinion, set(topics), holding),
        holding=holding,
        topics=topics,
        cited_pages=tuple(dict.fromkeys(cite.key for cite in cites)),
        described=tuple(
            (reference.cites[0].key, described)
            for reference in opinion.references
            if reference.holding and (described := as_holding(reference.holding))
        ),
    )


def _identities(case: Case) -> tuple[str, ...]:
    heading = case.heading
    party = min(telling_words(heading.name), default="")
    by_page = [f"{cite.key} {heading.year} {party}" for cite in heading.cites if party]
    by_text = f"{stable_hash(heading.name, heading.date, *words(case.opinion[:2000])):x}"[:32]
    return (*by_page, by_text)


def _excerpt(opinion: Opinion, topics: set[str], holding: str) -> str:
    """The stretch near the opening that says most on the case's topics, short of its holding."""
    opening = fitting(opinion.sentences, _EXCERPT_FROM) or opinion.sentences[:1]
    opening = opening[: max(1, len(opinion.sentences) // 3)]

    def weight(at: int) -> float:
        sentence = opening[at]
        states_holding = WE_HOLD.search(sentence) or (holding and holding[1:40] in sentence)
        if states_holding or opinion.references_in(at):
            return -1
        return len(topics.intersection(terms(sentence[:_EXCERPT]))) / (1 + at / 10)

    best = max(range(len(opening)), key=weight)
    text = "".join(map(opinion.masked, range(best, min(best + 2, len(opening)))))
    return clip(" ".join(text.replace(CITATION, "…").split()), _EXCERPT)
