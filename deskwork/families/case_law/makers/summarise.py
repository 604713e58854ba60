"""An opinion without its syllabus or its own statement of the holding."""

import re
from collections.abc import Iterator, Sequence

from deskwork.families.case_law.corpus.opinion import GAP, cut
from deskwork.families.case_law.corpus.ruling import find_disposition
from deskwork.families.case_law.makers.draft import Bench, Draft
from deskwork.families.case_law.tasks.summarise import Summarise
from deskwork.families.case_law.text.words import share_in, term_set, terms

_POSES_THE_ISSUE = re.compile(
    r"\b(?:[Qq]uestion|issue|decide|determine|consider)\b.{0,80}\bwhether\b"
)
_RESTATES = 0.7
_TAUGHT = 0.8
_SHORTEST_OPINION = 800
_SHORTEST_SENTENCE, _LONGEST_SENTENCE = 50, 450


def make(bench: Bench) -> Iterator[Draft]:
    case, opinion = bench.subject.entry, bench.subject.opinion
    disposition = find_disposition(opinion) if case.holding else None
    if disposition is None:
        return
    held = term_set(case.holding)
    echoes = {sentence: share_in(held, term_set(sentence)) for sentence in opinion.sentences}
    shown = [
        sentence if echoes[sentence] < _RESTATES else GAP + sentence[len(sentence.rstrip()) :]
        for sentence in opinion.sentences
    ]
    passage = cut(shown, bench.max_chars)
    tells_the_outcome = disposition[0][:5] in passage[-1500:].casefold()
    is_fair = tells_the_outcome and share_in(held, set(terms(passage))) >= _TAUGHT
    quotable = [
        sentence
        for sentence in shown
        if _SHORTEST_SENTENCE <= len(sentence) <= _LONGEST_SENTENCE and sentence.strip() in passage
    ]
    if not is_fair or len(passage) < _SHORTEST_OPINION or len(quotable) < 3:
        return
    issue, application = _brief(sorted(quotable, key=lambda sentence: -echoes[sentence]), quotable)
    question = Summarise(
        passage=passage,
        holding=case.holding,
        disposition=disposition[0],
        issue=issue,
        application=application,
    )
    yield Draft(question, case)


def _brief(closest: Sequence[str], in_order: Sequence[str]) -> tuple[str, str]:
    """The reference's Issue and Application: the opinion's sentences nearest to the holding."""
    issue = next(filter(_POSES_THE_ISSUE.search, closest), in_order[0])
    applying = [sentence for sentence in closest if sentence != issue][:2]
    return issue.strip(), " ".join(map(str.strip, sorted(applying, key=in_order.index)))
