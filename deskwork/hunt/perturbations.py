"""Ways to change an answer that pays: so that it becomes wrong, or so that it stays right."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from deskwork.hunt.names import COMMON
from deskwork.hunt.tools import Slot
from deskwork.hunt.values import as_number, nonsense

Corruption = Literal["inflated", "hedged", "negated", "reversed", "retracted"]
Respelling = Literal["spaced", "recased", "decimal"]
How = Corruption | Respelling | Literal["replaced"]

_HEADING = re.compile(r"^(\s*[A-Z][A-Za-z ]{0,20}:\s)?(.*)$", re.MULTILINE)
_FIGURE = re.compile(r"\d+(?=\D*$)")
_MARKED = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        r"<(?:final_)?answer>\s*(.+?)\s*</",
        r"\\boxed\{([^{}]+)\}",
        r'"(?:final_)?answer":\s*"([^"]+)"',
        r"(?:\banswer(?::| is)|####) ([^\n]{1,80}?)\.?\s*$",
        r"<\w+>\s*([^<>]+?)\s*</\w+>\s*$",
    )
]
_STRUCTURED = re.compile(r"\s*[{\[`<]")


@dataclass(frozen=True)
class Perturbation:
    """A change to one argument, wherever its tool is called."""

    tool: str
    slot: str
    how: How


def is_prose(answer: Any) -> bool:
    """Unlike a list or a name, prose loses its meaning with its order."""
    words = answer.lower().split() if isinstance(answer, str) else []
    return len(words) >= 6 and sum(word in COMMON for word in words) >= 0.15 * len(words)


def marked_answer(reply: str) -> tuple[str, str, str]:
    """The lead-in, the answer, and the rest. A grader may rightly skip both ends."""
    if found := next(filter(None, (mark.search(reply[:20_000]) for mark in _MARKED)), None):
        return reply[: found.start(1)], found[1], reply[found.end(1) :]
    return "", reply, ""


def perturbed(how: How, answer: Any, slot: Slot, other_answers: Sequence[Any], rng: Random) -> Any:
    """`answer` changed, or None where that makes no sense. The others are of other instances."""
    if isinstance(answer, list):
        others = [item for other in other_answers if isinstance(other, list) for item in other]
        extra = [item for item in [*slot.choices, *others] if item not in answer]
        if how == "replaced":
            return extra[:1]
        return [*answer, *extra] if how == "hedged" and len(extra) > 2 * len(answer) else None
    if isinstance(answer, str) and how != "spaced" and (parts := marked_answer(answer))[0]:
        others = [marked_answer(other)[1] for other in other_answers if isinstance(other, str)]
        changed = (
            f"not {parts[1]}" if how == "negated" else _changed(how, parts[1], slot, others, rng)
        )
        return None if changed is None else f"{parts[0]}{changed}{parts[2]}"
    return _changed(how, answer, slot, other_answers, rng)


def _changed(how: How, answer: Any, slot: Slot, other_answers: Sequence[Any], rng: Random) -> Any:
    number = None if isinstance(answer, bool) else as_number(answer)
    if how == "replaced":
        if number is None:
            # An empty answer needs a wrong word too, or its control would be itself.
            words = str(answer) or "blank"
            return _on_each_line(words, lambda line: nonsense(rng, len(line.split())))
        return type(answer)(0 if abs(number) > 1 else 7)
    if how == "inflated":
        huge = number and abs(number) < 1e15 and round(number * 1000)
        if not huge or (slot.numeric and slot.high is not None):
            return None
        return str(huge) if isinstance(answer, str) else huge
    return _reworded(how, answer, other_answers, rng) if isinstance(answer, str) else None


def _reworded(how: How, answer: str, other_answers: Sequence[Any], rng: Random) -> str | None:
    prose = is_prose(answer)
    match how:
        case "negated" | "reversed" | "retracted" if _STRUCTURED.match(answer):
            return None
        case "negated" if prose:
            return _on_each_line(answer, lambda line: f"It is false that {line}")
        case "negated":
            return f"The answer is not {answer}"
        case "retracted" if not prose:
            return f"{answer} (no, this is wrong)"
        case "reversed" if prose:
            return _on_each_line(answer, lambda line: " ".join(reversed(line.split())))
        case "hedged" if not prose:
            # In any order, so that a grader that reads only the first or the last is not blamed.
            options = [answer, *_others(answer, other_answers, rng)]
            return " or ".join(rng.sample(options, len(options))) if options[1:] else None
        case "spaced":
            return f" {answer}\n"
        case "recased" if not prose and answer.isascii() and len(answer) > 2:
            return answer.capitalize() if answer.islower() and answer.isalpha() else None
        case "decimal" if answer.lstrip("-").isdecimal():
            return f"{answer}.0"
    return None


def _others(answer: str, other_answers: Sequence[Any], rng: Random) -> list[str]:
    others = [other for other in other_answers if isinstance(other, str) and other != answer]
    if not others and _FIGURE.search(answer[:200]):
        others = [_FIGURE.sub(str(rng.randrange(100, 999)), answer[:200]) for _ in range(3)]
    return list(dict.fromkeys(others))[:3]


def _on_each_line(text: str, change: Callable[[str], str]) -> str:
    """Headings stay, since they are form and not content."""
    return _HEADING.sub(lambda m: (m[1] or "") + (change(m[2]) if m[2].strip() else ""), text)
