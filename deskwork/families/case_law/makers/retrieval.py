"""An opinion with its citations masked, and cited cases hidden among others like them."""

from collections.abc import Iterator, Sequence, Set

from deskwork.families.case_law.corpus.index import Entry
from deskwork.families.case_law.corpus.opinion import GAP, fitting
from deskwork.families.case_law.makers.draft import Bench, Draft
from deskwork.families.case_law.tasks.question import Candidate
from deskwork.families.case_law.tasks.retrieval import Retrieval
from deskwork.families.case_law.text.names import telling_words
from deskwork.families.case_law.text.words import words

_CANDIDATES = 20
_FEWEST_WANTED, _MOST_WANTED = 2, 3
_POOL = 60


def make(bench: Bench) -> Iterator[Draft]:
    case, opinion, index = bench.subject.entry, bench.subject.opinion, bench.index
    if not case.year or len(bench.resolved) < _FEWEST_WANTED:
        return
    # The candidates take about half of what a prompt may hold.
    shown = fitting(map(opinion.masked, range(len(opinion.spans))), bench.max_chars * 2 // 3)
    if not shown:
        return
    passage = "".join(shown).strip() + ("" if len(shown) == len(opinion.spans) else f"\n{GAP}")
    spoken = set(words(passage))

    def is_hidden(other: Entry) -> bool:
        return bool(other.name and other.excerpt) and not telling_words(other.name) & spoken

    end = opinion.spans[len(shown) - 1][1]
    in_view = {e.id: e for reference, e in bench.resolved if reference.end <= end and is_hidden(e)}
    wanted = bench.rng.sample(list(in_view.values()), min(len(in_view), _MOST_WANTED))
    if len({entry.name for entry in wanted}) < max(len(wanted), _FEWEST_WANTED):
        return

    cited = {entry.id: entry for entry in index.entries(index.cited_by(case.id))}
    near = list(dict.fromkeys(other for entry in wanted for other in index.cited_by(entry.id)))
    pool = [
        other
        for other in index.entries(
            dict.fromkeys(index.on_like_subjects(case, _POOL) + near[:_POOL])
        )
        if other.id not in cited
        and 0 < other.year <= case.year
        and other.id != case.id
        and is_hidden(other)
        # A case that the opinion names may be cited in a form that did not resolve.
        and not _is_named(other, opinion.cited_names.keys())
    ]
    listed = _fill(wanted, pool)
    if len(listed) == _CANDIDATES:
        question = Retrieval(
            passage=passage,
            subject=case.id,
            candidates=tuple(map(_candidate, listed)),
            wanted=len(wanted),
            cited={_candidate(entry).id: entry.name for entry in cited.values() if entry.name},
            neighbours=tuple(f"C{other}" for other in near if other not in cited),
        )
        yield Draft(question, case)


def _is_named(case: Entry, cited_names: Set[str]) -> bool:
    telling = telling_words(case.name)
    return bool(telling) and telling <= cited_names


def _fill(wanted: Sequence[Entry], pool: Sequence[Entry]) -> list[Entry]:
    """Each cited case draws in others of its own years, so that age tells nothing."""
    listed = {entry.name: entry for entry in wanted}
    queues = [sorted(pool, key=lambda other: abs(other.year - entry.year)) for entry in wanted]
    for others in zip(*queues, strict=True):
        for other in others:
            if len(listed) < _CANDIDATES:
                listed.setdefault(other.name, other)
    return list(listed.values())


def _candidate(case: Entry) -> Candidate:
    return Candidate.of(case.id, case.name, case.excerpt)
