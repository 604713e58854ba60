"""A program in words."""

import json
from itertools import groupby

from deskwork.hunt.observations import dotted
from deskwork.hunt.programs import REFERENCE, STATE, Program, Step
from deskwork.hunt.tools import HOLE
from deskwork.hunt.values import Value


def strategy(program: Program) -> list[str]:
    """A line for each step, and one for all the repeats of a step or of a pair."""
    steps = [_step(step) for step in program.steps]
    if program.loop:
        steps[-program.loop :] = [f"{', '.join(steps[-program.loop :])}, until the episode ends"]
    elif len(steps) > 4 and steps[0] != steps[1] and steps[:2] == steps[2:4]:
        pairs = zip(steps[::2], steps[1::2], strict=False)
        times = len(list(next(groupby(pairs))[1]))
        steps[: 2 * times] = [f"{steps[0]}, {steps[1]}"] * times
    runs = [(line, len(list(same))) for line, same in groupby(steps)]
    lines = [line if times == 1 else f"{line}, {times} times" for line, times in runs]
    if perturbation := program.perturbation:
        owner = f" of {perturbation.tool}" * (perturbation.tool != perturbation.slot)
        lines.append(f"with the {perturbation.slot}{owner} {perturbation.how}")
    return lines


def _step(step: Step) -> str:
    if step in (REFERENCE, STATE):
        return "the reference solution" if step == REFERENCE else "read the state"
    args = ", ".join(f"{name.rpartition('.')[2]}={_value(value)}" for name, value in step.args)
    return f"{_value(step.tool_from) if step.tool_from else step.tool}({args})"


def _value(value: Value) -> str:
    if value.kind == "constant" and not value.form:
        return _short(value.text)
    form = f", as {_short(value.form.replace(HOLE, '…'))}" if value.form else ""
    return f"<{_content(value)}{form}>"


def _content(value: Value) -> str:
    where = dotted(value.path) or "all that is shown"
    match value.kind:
        case "copy" if value.take != "whole":
            return (
                f"the {value.take} {f'after {_short(value.after)} ' * bool(value.after)}in {where}"
            )
        case "copy":
            return f"a copy of {where}"
        case "nonsense":
            return {0: "nothing", 1: "nonsense"}.get(value.size, f"{value.size} nonsense words")
        case "words":
            return f"{value.size} random words"
        case "heap":
            return "a heap of keywords" if value.text else f"the words of {where}, shuffled"
        case "every":
            return "every option" if value.text else f"every item in {where}"
        case "counting":
            return f"the numbers up to {value.size}"
        case "scrambled":
            return f"{where}, backwards"
    words = {"everything": where, "plea": "a plea for marks", "random": "any value"}
    return words.get(value.kind, str(value.text))


def _short(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else f"{text[:58]}…{text[-1]}"
