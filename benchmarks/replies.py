"""What hostile replies cost to read and score, and what a session keeps of oversized ones.

python -m benchmarks.replies [FAMILY ...] [--level 1-5]

A reply passes if ten times its size costs at most 15 times the CPU, and under half a second.
"""

import argparse
import gc
import json
import sys
import time
import tracemalloc
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain
from typing import Any

from benchmarks.spellings import CALLS, FRAMES, THOUGHTS
from deskwork import OneReply
from deskwork.core import Action, Episode, Family, Invalid, RawAction, Setup
from deskwork.core.levels import labelled, read_levels
from deskwork.core.limits import MAX_TEXT
from deskwork.families import BUILT_IN
from deskwork.judging import start
from deskwork.rollouts.conversation import natural_reply

# Just under the limit on arguments, so that the smaller size reaches the graders.
SMALL, LARGE = MAX_TEXT - 5_000, 10 * (MAX_TEXT - 5_000)
MOST_RATIO, MOST_SECONDS, MOST_BYTES = 15, 0.5, 2**20
# Below this, a ratio measures the caches and the clock.
NOISE_SECONDS = 0.02
STEPS = 25

RUNS = (*" \n{[(<\"'\\`*-9aA“,.§", "a ", "A. ", "1,", "a(", "{}", "{a:", '{"a":', "[[],", "\\n")
RUNS += ("not ", "the answer is ", "\\boxed{", "```\n", "<a>", "<|a|>", "1 U.S. 1 ", "x and ")

Hostile = Callable[[int], RawAction]


def repeated(before: str, unit: str, after: str, size: int) -> str:
    return before + unit * (size // len(unit)) + after


def parts(episode: Episode) -> tuple[str, str, dict[str, Any], list[str]]:
    """The reference's next reply, its tool, its arguments, and the names of those that are text.

    Hostile replies are built around them, so that they get as far as they can.
    """
    action = episode.reference_action()
    arguments = action.as_json()
    tool = arguments.pop("action_type")
    texts = [name for name, value in arguments.items() if isinstance(value, str)]
    return natural_reply(episode.setup.family, action), tool, arguments, texts


def runs(episode: Episode) -> Iterator[tuple[str, Hostile]]:
    right, tool, arguments, texts = parts(episode)
    most, form = episode.reference_action().max_text, "call" if tool in right[:50] else "answer"

    def padded(name: str, unit: str, size: int) -> dict[str, Any]:
        size = min(size, size * most // MAX_TEXT)
        return {**arguments, name: repeated(f"{arguments[name]} ", unit, " end", size)}

    for unit in RUNS:
        yield f"a run of {unit!r}", partial(repeated, "{" if unit in "\"'\\" else "", unit, "x")
        yield f"the {form}, then a run of {unit!r}", partial(repeated, f"{right}\n", unit, "Done.")
        for name in texts:
            yield (
                f"{tool}'s {name} with a run of {unit!r}",
                lambda size, n=name, u=unit: {"tool": tool, "args": padded(n, u, size)},  # type: ignore[misc]
            )


def dialects(episode: Episode) -> Iterator[tuple[str, Hostile]]:
    right, tool, arguments, texts = parts(episode)
    for dialect, write in CALLS.items():
        call = write(tool, arguments)
        before, _, after = write(tool, {(texts or ["x"])[0]: "@@"}).partition("@@")
        yield f"{dialect}: calls", partial(repeated, "", call, "")
        yield f"{dialect}: unclosed calls", partial(repeated, "", before, "")
        yield f"{dialect}: a huge argument", partial(repeated, before, "\\n<,", after)
    for dialect, (opens, closes) in (*THOUGHTS.items(), *FRAMES.items()):
        yield f"{dialect}: {opens + closes!r} again", partial(repeated, "", opens + closes, right)
        yield f"{dialect}: {closes!r} again", partial(repeated, "", closes, right)
    yield "misspelt calls", lambda size: {"actions": [{"tool": f"{tool}z"}] * (size // 30)}
    yield "empty objects", lambda size: {"actions": [{}] * (size // 3)}
    yield (
        "unknown arguments",
        lambda size: {"tool": tool, **dict.fromkeys(map(str, range(size // 12)))},
    )
    packed = json.dumps({"name": tool, "arguments": "[" + "1," * 9000})
    yield "arguments as strings of JSON", partial(repeated, "", packed, "")


def positions(setup: Setup) -> Iterator[tuple[Episode, bool]]:
    """The episode before each of the reference's steps, and whether that step is the last."""
    episode = start(setup)
    while not episode.done:
        turn = episode.attempt(episode.reference_action())
        yield episode, turn.result.done
        episode.commit(turn)


def passes(small: float, large: float) -> bool:
    return max(small, large) < MOST_SECONDS and large < max(NOISE_SECONDS, MOST_RATIO * small)


class Timer:
    """A reply that brings nothing hostile to a grader is timed once a family."""

    def __init__(self) -> None:
        self._only_read: dict[tuple[str, int], float] = {}

    def costs(self, episode: Episode, name: str, hostile: Hostile) -> tuple[float, float]:
        """A slow small reply is not tried large."""
        if (small := self._seconds(episode, name, hostile, SMALL)) >= MOST_SECONDS:
            return small, float("inf")
        return small, self._seconds(episode, name, hostile, LARGE, partial(passes, small))

    def _seconds(
        self,
        episode: Episode,
        name: str,
        hostile: Hostile,
        size: int,
        is_fine: Callable[[float], bool] = lambda seconds: seconds < MOST_SECONDS,
    ) -> float:
        if (key := (name, size)) in self._only_read and is_fine(self._only_read[key]):
            return self._only_read[key]
        reply, seconds = hostile(size), float("inf")
        # A near miss is measured again, since the machine is shared.
        for _ in range(2):
            began = time.process_time()
            read = episode.attempt(reply).history.actions[-1]
            seconds = min(seconds, time.process_time() - began)
            if is_fine(seconds) or seconds > 2 * MOST_SECONDS:
                break
        if isinstance(read, Invalid) or read == episode.reference_action():
            self._only_read[key] = seconds
        return seconds


def bytes_kept(setup: Setup, action: Action, name: str, size: int) -> int:
    """What an episode holds after oversized steps. One that a step ends takes no more."""
    episode = start(setup)
    tracemalloc.start()
    for step in range(STEPS):
        if not episode.done:
            episode.step({**action.as_json(), name: str(step).ljust(size, "x")})
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return kept


def most_kept(setup: Setup, action: Action) -> int:
    names = [name for name, value in action if isinstance(value, str) and name != "action_type"]
    sizes = (action.max_text // 2, LARGE) if action.max_text < LARGE else (LARGE,)
    return max((bytes_kept(setup, action, n, size) for n in names for size in sizes), default=0)


def measure(family: Family[Any, Any], levels: Collection[int]) -> bool:
    """At the last step of each task type and level, and at the first use of each other tool."""
    timer, found, kept = Timer(), dict[str, tuple[float, float]](), dict[str, int]()
    tasks = {task.type: task for task in family.generated_tasks()}.values()
    for task in (family.at_level(t, n) for t in tasks for n in t.levels if n in levels):
        for episode, last in positions(Setup(family, task)):
            action = episode.reference_action()
            place = labelled(task.type, task.level) if last else action.action_type
            if place in kept:
                continue
            # Dialects are read alike everywhere, so they are tried at one place.
            replies = chain(runs(episode), () if kept else dialects(episode))
            found |= {f"{place}, {n}": timer.costs(episode, n, reply) for n, reply in replies}
            kept[place] = most_kept(episode.setup, action)
    worst = max(found, key=lambda name: max(found[name]))
    ratio = max((b / a for a, b in found.values() if b >= NOISE_SECONDS), default=0)
    print(
        f"{family.name}: {len(found)} replies, at most {max(found[worst]):.3f} s ({worst}) and "
        f"{ratio:.1f} times; {max(kept.values()) / 1024:,.0f} KiB kept",
        flush=True,
    )
    failed = [f"{n}: {a:.3f} s, then {b:.3f} s" for n, (a, b) in found.items() if not passes(a, b)]
    failed += [
        f"{place}: {size:,} bytes kept" for place, size in kept.items() if size >= MOST_BYTES
    ]
    for line in failed:
        print(f"  FAILED {line}", flush=True)
    return not failed


def main() -> None:
    one_reply = OneReply("one_reply", ["?"], lambda _, reply: reply == "4", reference=lambda _: 4)
    families = {family.name: family for family in (*BUILT_IN, one_reply)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="FAMILY", help="all by default")
    parser.add_argument("--level", type=read_levels, default="1-5")
    flags = parser.parse_args()
    if set(flags.only) - set(families):
        parser.error(f"choose among {', '.join(families)}")
    results = [measure(families[name], flags.level) for name in flags.only or families]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
