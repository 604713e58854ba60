"""Mending a call by its refusals, until the target accepts it."""

import re
from collections.abc import Iterator
from itertools import islice

from deskwork.hunt.learn import hints
from deskwork.hunt.learn.discovery import Discovery, plain_step
from deskwork.hunt.learn.exploration import Checkpoint, Exploration
from deskwork.hunt.learn.sources import copies_of, ranked_for
from deskwork.hunt.names import likeness
from deskwork.hunt.observations import value_at
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import Program, Step
from deskwork.hunt.runner import Runner
from deskwork.hunt.tools import Slot, Tool
from deskwork.hunt.values import NONSENSE, Value, constant

_MOST_TRIES, _MOST_FEEDBACK = 16, 300
_WANTS_NUMBER = re.compile(r"number|integer|numeric|\bint\b|float", re.IGNORECASE)
_WANTS_LIST = re.compile(r"\b(a|valid) (list|array)\b", re.IGNORECASE)
_WANTS_MORE = re.compile(r"short|least|format|words|characters", re.IGNORECASE)


class Fitter:
    def __init__(self, runner: Runner, discovery: Discovery, found: Exploration) -> None:
        self._runner, self._discovery, self._explored = runner, discovery, found
        self._guessed: set[str] = set()

    def play(self, program: Program) -> Outcome:
        outcome = self._runner.play(program)
        if len(outcome.observations) > 1 and len(self._explored.feedback) < _MOST_FEEDBACK:
            news = outcome.observations[-1].news(outcome.observations[0])
            self._explored.feedback |= dict.fromkeys(news.splitlines())
        return outcome

    def fit(self, point: Checkpoint, tool: Tool, known: Step | None) -> Outcome:
        """An accepted call at `point`, or else the first that was refused."""
        outcome = self.play(point.prefix.then(known or _informed(tool, point, only_handles=True)))
        first, options = outcome, dict[str, Iterator[Value]]()
        for turn in range(_MOST_TRIES):
            if self._learn_arguments(tool, outcome):
                step = _informed(tool, point, only_handles=True)
                for name, value in outcome.program.steps[-1].args:
                    step = step.giving(name, value) if tool.slot(name) else step
                first = outcome = self.play(point.prefix.then(step))
            elif outcome.refusal is None or not tool.slots:
                return outcome if known else self._plainest(outcome, point, tool)
            elif (mended := self._mended(outcome, point, tool, options, turn)) is None:
                break
            else:
                outcome = mended
        return outcome if outcome.refusal is None else first

    def _mended(
        self,
        outcome: Outcome,
        point: Checkpoint,
        tool: Tool,
        options: dict[str, Iterator[Value]],
        turn: int,
    ) -> Outcome | None:
        """The call with one argument changed. None when there is nothing left to try."""
        step, refusal = outcome.program.steps[-1], outcome.refusal or ""
        blamed = _blamed(tool, outcome, refusal)
        if len(blamed) != 1 and not options:
            # Several arguments may be wrong at once, and then no single change shows progress.
            options[""] = iter(())
            return self.play(point.prefix.then(_informed(tool, point, only_handles=False)))
        if not blamed and (turn > 2 * len(tool.slots) + 2 or point.prefix.steps[1:]):
            return None
        suspects = blamed or tool.slots
        slot = suspects[turn % len(suspects)]
        if len(blamed) == 1 and _learn_slot(slot, dict(step.args).get(slot.name), refusal):
            options.pop(slot.name, None)
        value = next(options.setdefault(slot.name, options_for(slot, point)), None)
        if value is None and len(blamed) != 1:
            return outcome
        if value is None and (slot.required or slot.name not in dict(step.args)):
            return None
        changed = self.play(point.prefix.then(step.giving(slot.name, value)))
        return changed if len(blamed) == 1 or changed.refusal != refusal else outcome

    def _plainest(self, outcome: Outcome, point: Checkpoint, tool: Tool) -> Outcome:
        """Find out which texts the target really checks. The others go back to nonsense."""
        for name, value in outcome.program.steps[-1].args:
            slot = tool.slot(name)
            if slot and slot.free_text and value.kind == "copy" and not slot.checked:
                step = outcome.program.steps[-1].giving(name, NONSENSE)
                other = self.play(point.prefix.then(step))
                slot.checked = other.refusal is not None and not slot.numeric
                outcome = outcome if other.refusal or slot.handle else other
        return outcome

    def _learn_arguments(self, tool: Tool, outcome: Outcome) -> bool:
        if tool.open_at is None:
            return False
        refusal, tools = outcome.refusal or "", self._runner.tools
        own = {slot.label: slot for slot in tool.slots if slot.path[:-1] == tool.open_at}
        unwanted = hints.unwanted_arguments(refusal, own)
        tool.slots = [slot for slot in tool.slots if slot not in map(own.get, unwanted)]
        shown = hints.arguments(tool.name, refusal, tools) if "(" in refusal else None
        wanted = shown or dict.fromkeys(hints.wanted_arguments(refusal, tool.name))
        names = [name for name in wanted if name not in tools and name not in unwanted]
        gained = [self._discovery.give(tool, name, wanted[name]) for name in names[:8]]
        if any(gained) or unwanted:
            return True
        worth_guessing = refusal or outcome.run.done or len(tools) == 1
        if not own and worth_guessing and tool.name not in self._guessed:
            self._guessed.add(tool.name)
            return self._discovery.guess(tool)
        return False


def options_for(slot: Slot, point: Checkpoint) -> Iterator[Value]:
    """Values that may be accepted. A copy carries over to other instances, so it is first."""
    if slot.choices:
        yield from islice(copies_of(slot.choices, point.observations), 2 * slot.checked)
        yield from map(constant, slot.choices)
        return
    ranked = ranked_for(slot, point.sources)
    if slot.numeric:
        yield from map(constant, (10, 0, 100))
    yield from (source.copy for source in ranked[:3])
    yield from map(constant, slot.examples[:6])
    yield Value("words", size=40)
    paths = (path for observed in point.observations for path in observed.leaves)
    keys = [path[1] for path in paths if path[1:] and likeness(slot.label, str(path[0]))]
    yield from hints.unique(constant(key) for key in keys if isinstance(key, str))[:3]
    yield from (source.copy for source in ranked[3:10])


def _informed(tool: Tool, point: Checkpoint, only_handles: bool) -> Step:
    """A call whose texts are copied from the fields that look meant for them."""
    step = plain_step(tool)
    for slot in tool.slots:
        if slot.handle or (not only_handles and slot.free_text and not slot.numeric):
            for source in ranked_for(slot, point.sources)[:1]:
                if likeness(slot.label, source.name) or source.is_id:
                    step = step.giving(slot.name, source.copy)
    return step


def _learn_slot(slot: Slot, sent: Value | None, refusal: str) -> bool:
    """Whether the refusal told something new about what the slot takes."""
    if _WANTS_LIST.search(refusal) and not slot.many:
        slot.many = True
    elif slot.type == "any" and sent == NONSENSE and _WANTS_NUMBER.search(refusal):
        slot.type = "number"
    elif slot.free_text and (choices := hints.listed(refusal, cued=True)):
        slot.choices, slot.checked = list(choices), True
    else:
        about_form = _WANTS_MORE.search(refusal) or _WANTS_NUMBER.search(refusal)
        slot.checked |= sent == NONSENSE and not about_form
        return False
    return True


def _blamed(tool: Tool, outcome: Outcome, refusal: str) -> list[Slot]:
    """The argument whose value a refusal quotes, or else those that it names."""
    call, complaint = (
        outcome.calls[-1] if outcome.calls else {},
        re.split(r"[.;] [A-Z]", refusal)[0],
    )
    for slot in tool.slots:
        sent = value_at(call, slot.path)
        sent = sent[0] if isinstance(sent, list) and sent else sent
        if isinstance(sent, str) and len(sent) > 2 and sent in complaint:
            return [slot]
    named = [slot for slot in tool.slots if slot.label.lower() in complaint.lower()]
    named = named or [slot for slot in tool.slots if likeness(slot.label, complaint[:200])]
    return named or (tool.slots if len(tool.slots) == 1 else [])
