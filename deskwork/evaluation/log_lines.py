"""The three kinds of line that `inference.py` prints."""

import json
from collections.abc import Sequence

from deskwork.core import StepResult
from deskwork.core.score import FLOOR

_LONGEST_REPLY = 200


def start_line(task: str, env: str, model: str) -> str:
    return f"[START] task={_one_line(task)} env={_one_line(env)} model={_one_line(model)}"


def step_line(reply: str, result: StepResult) -> str:
    """The action as it was understood, or else the reply's first 200 characters as `text`."""
    seen = result.observation
    action = json.dumps(seen.last_action or {"text": reply[:_LONGEST_REPLY]}, separators=(",", ":"))
    return (
        f"[STEP] step={seen.step_count} action={action} reward={result.reward:.2f} "
        f"done={json.dumps(result.done)} error={_one_line(seen.error or 'null')}"
    )


def end_line(results: Sequence[StepResult]) -> str:
    """An episode that did not reach its end reports the floor, whatever it had earned."""
    last = results[-1].observation if results and results[-1].done else None
    success, score = (last.success, last.score) if last else (False, FLOOR)
    rewards = ",".join(f"{result.reward:.2f}" for result in results)
    return (
        f"[END] success={json.dumps(success)} steps={len(results)} score={score:.3f} "
        f"rewards={rewards}"
    )


def _one_line(text: str) -> str:
    """ASCII only, so that no console's encoding can fail on a model's words."""
    return " ".join(text.split()).encode("ascii", "backslashreplace").decode()
