"""Policies that do the easy part of a task: `python benchmarks/case_law_shortcuts.py [PACK]`.

Each gets part of the job right, so the audit leaves them out. A trained model must beat them.
"""

import sys
from collections.abc import Callable
from statistics import fmean
from typing import Any

from deskwork import make
from deskwork.families.case_law.tasks.entail import EXPLANATIONS
from deskwork.families.case_law.text.names import shorten
from deskwork.families.case_law.text.words import share_in, term_set, terms, words

EPISODES = 200


def fill_in_a_template(seen: Any) -> str:
    record = seen.record
    return f"{shorten(record.caption)}, {record.volume} U.S. {record.page} ({record.date[-4:]})"


def match_words(seen: Any) -> str:
    known = set(terms(seen.passage))
    ranked = sorted(seen.candidates, key=lambda case: -share_in(term_set(case.excerpt), known))
    return ", ".join(case.id for case in ranked[:3])


def tell_an_appeal_from_a_precedent(seen: Any) -> str:
    is_appeal = "the decision below" in seen.instruction
    label, why = list(EXPLANATIONS.items())[1 if is_appeal else 0]
    return f'{label} "{" ".join(words(seen.passage)[:8])}" {why}'


SHORTCUTS: dict[str, Callable[[Any], str]] = {
    "bluebook": fill_in_a_template,
    "retrieval": match_words,
    "entail": tell_an_appeal_from_a_precedent,
}


def main(data: str | None = None) -> None:
    for task, policy in SHORTCUTS.items():
        episodes = (make(f"case_law/{task}", seed=seed, data=data) for seed in range(EPISODES))
        mean = fmean(episode.step(policy(episode.observation)).reward for episode in episodes)
        print(f"{task}, {policy.__name__.replace('_', ' ')}: {mean:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
