"""What hostile replies cost to read and score, and what a session keeps of oversized ones.

python -m benchmarks.replies [FAMILY ...]

A reply passes if ten times its size costs at most 15 times the CPU, and under half a second.
"""

import argparse
import gc
import json
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks.spellings import CALLS, FRAMES, THOUGHTS
from deskwork import OneReply
from deskwork.core import Action, Catalog, Episode, Invalid, RawAction, Setup, Task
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


def hostile_replies(episode: Episode) -> Iterator[tuple[str, Hostile]]:
    """Each is built around the reference's last action, so that it gets as far as it can."""
    action = episode.reference_action()
    right, arguments = natural_reply(episode.setup.family, action), action.as_json()
    tool = arguments.pop("action_type")
    texts = [name for name, value in arguments.items() if isinstance(value, str)]

    def padded(name: str, unit: str, size: int) -> dict[str, Any]:
        size = min(size, size * action.max_text // MAX_TEXT)
        return {**arguments, name: repeated(f"{arguments[name]} ", unit, " end", size)}

    for unit in RUNS:
        yield f"a run of {unit!r}", partial(repeated, "{" if unit in "\"'\\" else "", unit, "x")
        yield f"the answer, then a run of {unit!r}", partial(repeated, f"{right}\n", unit, "Done.")
        for name in texts:
            yield (
                f"{name} with a run of {unit!r}",
                lambda size, n=name, u=unit: {"tool": tool, "args": padded(n, u, size)},  # type: ignore[misc]
            )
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


def before_the_last_step(catalog: Catalog, task: Task) -> Episode:
    episode = start(Setup(catalog.family(task.family), task))
    while not (turn := episode.attempt(episode.reference_action())).result.done:
        episode.commit(turn)
    return episode


def seconds(episode: Episode, reply: RawAction) -> float:
    began = time.process_time()
    episode.attempt(reply)
    return time.process_time() - began


def passes(small: float, large: float) -> bool:
    return max(small, large) < MOST_SECONDS and large < max(NOISE_SECONDS, MOST_RATIO * small)


def costs(episode: Episode, hostile: Hostile) -> tuple[float, float]:
    """A slow small reply is not tried large. A failure is measured again: the machine is shared."""
    if (small := seconds(episode, hostile(SMALL))) >= MOST_SECONDS:
        return small, float("inf")
    large = seconds(episode, hostile(LARGE))
    if not passes(small, large) and large < 2 * MOST_SECONDS:
        large = min(large, seconds(episode, hostile(LARGE)))
    return small, large


def bytes_kept(catalog: Catalog, task: Task, action: Action, name: str, size: int) -> int:
    """What an episode holds after oversized steps. One that a step ends takes no more."""
    episode = start(Setup(catalog.family(task.family), task))
    tracemalloc.start()
    for step in range(STEPS):
        if not episode.done:
            episode.step({**action.as_json(), name: str(step).ljust(size, "x")})
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return kept


def measure(catalog: Catalog, task: Task, refused: dict[Any, tuple[float, float]]) -> bool:
    """A reply that never reaches a grader is timed once a family, and kept in `refused`."""
    episode = before_the_last_step(catalog, task)
    action, read = episode.reference_action(), episode.setup.family.toolbox.read
    found = {}
    for name, hostile in hostile_replies(episode):
        key = (task.family, action.action_type, name)
        found[name] = refused.get(key) or costs(episode, hostile)
        if key not in refused and isinstance(read(hostile(SMALL)), Invalid):
            refused[key] = found[name]
    names = [name for name, value in action if isinstance(value, str) and name != "action_type"]
    sizes = (action.max_text // 2, LARGE) if action.max_text < LARGE else (LARGE,)
    kept = max(bytes_kept(catalog, task, action, n, size) for n in names for size in sizes)
    worst = max(found, key=lambda name: max(found[name]))
    ratio = max((b / a for a, b in found.values() if b >= NOISE_SECONDS), default=0)
    print(
        f"{task.family}/{task.type}: {len(found)} replies, at most {max(found[worst]):.3f} s "
        f"({worst}) and {ratio:.1f} times; {kept / 1024:,.0f} KiB kept",
        flush=True,
    )
    failed = {name: cost for name, cost in found.items() if not passes(*cost)}
    for name, (small, large) in failed.items():
        print(f"  FAILED {name}: {small:.3f} s, then {large:.3f} s", flush=True)
    if kept >= MOST_BYTES:
        print("  FAILED the memory of a session")
    return not failed and kept < MOST_BYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="families, or FAMILY/TYPE; all by default")
    only = set(parser.parse_args().only)
    one_reply = OneReply("one_reply", ["?"], lambda _, reply: reply == "4", reference=lambda _: 4)
    catalog = Catalog([*BUILT_IN, one_reply])
    tasks = {f"{task.family}/{task.type}": task for task in catalog.tasks()}
    chosen = [task for kind, task in tasks.items() if not only or only & {kind, task.family}]
    if not chosen:
        parser.error(f"choose among {', '.join(tasks)}")
    refused: dict[Any, tuple[float, float]] = {}
    results = [measure(catalog, task, refused) for task in chosen]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
