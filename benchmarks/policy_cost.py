"""What a degenerate argument costs in policy, cards and the warehouse, as CPU time.

Run `python -m benchmarks.policy_cost`. It prints the dearest input at each size, and the worst
growth for ten times the size.
"""

import time
from collections.abc import Callable
from itertools import count
from typing import Any

from deskwork import make

RUNS = (
    *"\n (\"'`\u201c1$-!,*x",
    *("1,", "un", "not ", "a. ", "x.", "links ", "dm or ", "flag ", "is ", "either ", "if a,"),
    *("if x_.", "flag if z.", "link_count>1 ", "recall ", "INC-1 ", "maybe ", "drops by ", "\n- "),
)
SIZES = (400, 4_000, 9_900, 99_000, 1_000_000)
_fresh = count()


def _rule(text: str) -> str:
    """Each is different, so that no cache helps."""
    return f"Try {next(_fresh)}. If {text}"


def _rules(text: str) -> dict[str, Any]:
    """Cut to fit the limit on one text."""
    parts = [_rule(text[at : at + 3980]) for at in range(0, len(text), 3980)]
    return {"rollback_conditions": parts, "policy_modifications": [_change("Flag nothing.")]}


def _change(text: str) -> dict[str, str]:
    return {"change_type": "add", "new_text": text}


def _evolve(**arguments: Any) -> dict[str, Any]:
    usual = {"policy_modifications": [_change("Flag if is_repeat.")], "justification": ""}
    return {"action_type": "evolve_policy", **usual, **arguments}


def _submit(**arguments: Any) -> dict[str, Any]:
    return {"action_type": "submit_recommendation", "cards": [], "expected_value": 1, **arguments}


ARGUMENTS: dict[str, tuple[str, Callable[[str], dict[str, Any]]]] = {
    "rule": ("task_easy", lambda t: _evolve(policy_modifications=[_change(_rule(t[20:]))])),
    "rollback conditions": ("task_easy", lambda t: _evolve(**_rules(t))),
    "justification": ("task_easy", lambda t: _evolve(justification=t)),
    "forecast": ("task_easy", lambda t: _evolve(expected_outcomes={"recall": t})),
    "search": ("cards/hard", lambda t: {"action_type": "search_cards", "query": t}),
    "card names": (
        "cards/hard",
        lambda t: _submit(cards=[f"{at}{t[at : at + 150]}" for at in range(0, len(t), 160)]),
    ),
    "claimed value": ("cards/hard", lambda t: _submit(expected_value=t)),
    "supplier": ("50", lambda t: {"action_type": "check_supplier_status", "supplier_name": t}),
}


def cost(task: str, build: Callable[[str], dict[str, Any]], text: str) -> float:
    """The least of three, since a collection of garbage can double one."""
    costs = []
    for _ in range(3):
        episode, action = make(task, seed=0), build(text)
        start = time.process_time()
        episode.step(action)
        costs.append(time.process_time() - start)
    return min(costs)


def main() -> None:
    print("argument", *(f"{size:,}" for size in SIZES), "worst growth", sep=" | ")
    for name, (task, build) in ARGUMENTS.items():
        costs = {run: [cost(task, build, (run * n)[:n]) for n in SIZES] for run in RUNS}
        dearest = (f"{max(column) * 1000:.0f} ms" for column in zip(*costs.values(), strict=True))
        # Under a millisecond, a ratio is noise.
        growth, run = max(
            (row[at + 1] / max(row[at], 0.001), run)
            for run, row in costs.items()
            for at in (0, 2, 3)
        )
        print(name, *dearest, f"{growth:.1f} times, for {run!r}", sep=" | ")


if __name__ == "__main__":
    main()
