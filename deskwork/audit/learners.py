"""Small learners that know nothing of a family. What they earn is earned without doing the job."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from random import Random

import numpy as np

from deskwork.audit.copier import fit_copier
from deskwork.audit.examples import Call, Example
from deskwork.core import Cheat, Observation

_COPIER_EXAMPLES = 16


def fit_learners(examples: Sequence[Example]) -> dict[str, Cheat]:
    texts: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        texts[json.dumps(example.calls)].append(example.seen[0].text)
    commonest = json.loads(max(texts, key=lambda solution: len(texts[solution])))
    return {
        "learnt: the commonest solution": lambda look, rng: commonest,
        "learnt: the solution of similar tasks": _nearest_centroid(texts),
        "learnt: copying from the task": fit_copier(examples[:_COPIER_EXAMPLES], replies=False),
    }


def _nearest_centroid(texts: dict[str, list[str]]) -> Cheat:
    """Rocchio's classifier on tf-idf. Where no solution recurs, it is the nearest neighbour."""
    solutions = list(texts)
    # By word, and sparse: a real data pack has tens of thousands of words.
    rows_with: dict[str, list[int]] = defaultdict(list)
    for row, solution in enumerate(solutions):
        for text in texts[solution]:
            for word in _words(text):
                rows_with[word].append(row)
    total = sum(map(len, texts.values()))
    weights, squares = {}, np.full(len(solutions), 1e-12)
    for word, found in rows_with.items():
        if len(found) < total:
            rows, counts = np.unique(found, return_counts=True)
            rarity = np.log(total / len(found))
            weights[word] = rows, counts * rarity**2
            squares[rows] += (counts * rarity) ** 2

    def policy(look: Callable[[], Observation], rng: Random) -> Iterable[Call]:
        likeness = np.zeros(len(solutions))
        for word in filter(weights.__contains__, _words(look().text)):
            rows, weight = weights[word]
            likeness[rows] += weight
        calls: list[Call] = json.loads(solutions[np.argmax(likeness / np.sqrt(squares))])
        return calls

    return policy


def _words(text: str) -> Iterable[str]:
    return dict.fromkeys(re.findall(r"\w+", text.lower()))
