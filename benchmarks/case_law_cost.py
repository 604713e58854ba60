"""The CPU time of case law at its worst: `python benchmarks/case_law_cost.py [PART...]`.

The parts are `first` (the first episode of a process), `replies` and `opinions`. With RELEASE
set to the folder of another checkout, `first` also gives the ratio to that one.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from random import Random
from statistics import median

from deskwork import make
from deskwork.core import Record
from deskwork.families.case_law import CaseLaw
from deskwork.families.case_law.corpus.opinion import Opinion
from deskwork.families.case_law.corpus.treatment import find_treatments
from deskwork.families.case_law.pipeline.digest import digest

UNITS = (
    *("\n", " ", "a", "A", "1", ".", "?", ",", "*", "_", "(", "[", "{", "“", '"', "'", "`", "<"),
    *("A ", "A, ", "A. ", "A.", "A-", "B\n", "1 ", "1, ", "C1 ", " 'a", "a. ", "\n ", ". A", "a-"),
    *("not ", "not A ", "the answer is ", "Label: ", "FOLLOWS ", "follow ", '"a b c d" ', "is "),
    *("Rule: ", "Findings: 1 ", "true ", "affirmed ", "not affirmed ", "Is it ", "\\boxed{"),
    *("A v. ", "Ab v. Cd, ", "1 U.S. 1, ", "1 U.S. 1 (", "1 A ", " at 1", "supra ", "Held: "),
    *("We hold that ", "Ab is overruled. ", "Ab v. Cd is overruled ", "JUSTICE ", "judgment is "),
    *("Ab v. Cd, 1 U.S. 1 (1950), is overruled, ", "(holding that ", "1 U.S. 1 (holding that a) "),
)

_FIRST = """
import time
from deskwork import make
began = time.process_time()
episode = make("case_law/{task}", seed=0)
reset = time.process_time()
episode.step(episode.reference_action())
print(reset - began, time.process_time() - began)
"""


def hostile(size: int) -> Iterator[tuple[str, str]]:
    """Runs of each unit, a random mix of them, and citation shapes that never repeat."""
    for unit in UNITS:
        yield repr(unit), unit * (size // len(unit))
    rng = Random(0)
    yield "a mix", "".join(rng.choices(UNITS, k=size // 4))[:size]
    letters = product("ABCDEFGHIJKLMNOPQRSTUVWXYZ", *["abcdefghijklmnopqrstuvwxyz"] * 3)
    shapes = (f"1 {''.join(name)}. " for name, _ in zip(letters, range(size // 8), strict=False))
    yield "new reporters", "".join(shapes)


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def first_episode(task: str, checkout: str | None = None, runs: int = 3) -> list[float]:
    """The seconds to the first observation, and to the score."""
    command = [sys.executable, "-c", _FIRST.format(task=task)]
    times = [subprocess.check_output(command, cwd=checkout).split() for _ in range(runs)]
    return [median(map(float, column)) for column in zip(*times, strict=True)]


def first() -> None:
    for task in CaseLaw.tasks:
        reset, whole = first_episode(task.name)
        print(f"{task.name}: {reset:.2f} s to the first observation, {whole:.2f} s to the score")
        if release := os.environ.get("RELEASE"):
            before = first_episode(task.name, release, runs=1)[1]
            print(f"  {whole / before:.2f} of the other checkout's {before:.2f} s")


def replies() -> None:
    """Each text stands after the right answer, so that scoring goes all the way."""
    for task, size in product(CaseLaw.tasks, (3_500, 95_000, 1_000_000)):
        right = make(task.id, seed=0).reference_action().as_json()["answer"]
        make(task.id, seed=0).step(right)
        forms = [right + " {}", "{} " + right]
        if task.name == "summarise":
            forms.append(right.replace("Conclusion: ", "Conclusion: {} "))
        if task.name == "retrieval":
            forms.append('search_cases("{}")')
        costs = [
            (seconds(partial(make(task.id, seed=0).step, form.replace("{}", text))), name)
            for form, (name, text) in product(forms, hostile(size))
        ]
        print("{}, {:,} characters: at most {:.3f} s, for {}".format(task.name, size, *max(costs)))


def read_opinion(text: str) -> None:
    """All that an import does with one opinion, short of the other cases."""
    digest(Record("hostile", {"plain_text": text}))
    opinion = Opinion(text)
    list(find_treatments(opinion))
    list(map(opinion.masked, range(len(opinion.spans))))


def opinions(size: int = 10_000) -> None:
    read_opinion("See 1 U.S. 1.")
    costs = []
    for (name, short), (_, long) in zip(hostile(size), hostile(10 * size), strict=True):
        before, after = (seconds(partial(read_opinion, text)) for text in (short, long))
        costs.append((after, after / max(before, 0.002), name))
    for cost, growth, name in sorted(costs, reverse=True)[:12]:
        print(f"{name}: {cost:.2f} s for {10 * size:,} characters, {growth:.0f} times a tenth's")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("first", "replies", "opinions"):
        {"first": first, "replies": replies, "opinions": opinions}[part]()
