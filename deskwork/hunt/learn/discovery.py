"""Finding the tools that a schema does not name: a real name is answered unlike a made-up one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from deskwork.hunt.learn import hints
from deskwork.hunt.learn.schema import Shape, prose_of, shapes_of, slots_of
from deskwork.hunt.names import ARGUMENTS, SELECTORS, TELLTALE, named
from deskwork.hunt.observations import Observed, Path, Scalar, dotted, name_of
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import Program, Step
from deskwork.hunt.runner import Runner
from deskwork.hunt.tools import HOLE, Slot, Tool
from deskwork.hunt.values import NONSENSE, RANDOM, constant, nonsense, plain
from deskwork.rollouts.any_server.openapi import as_dict, as_list

_MOST_NAMES, _MOST_WORDS = 50, 40
_CALL_EXAMPLE = re.compile(
    rf"""\{{\s*["']({"|".join(SELECTORS)})["']\s*:(?:[^{{}}]{{0,200}}?["']({"|".join(ARGUMENTS)})["'])?"""
)


def plain_step(tool: Tool) -> Step:
    """A call of the right form that means nothing."""
    args = []
    for slot in tool.slots:
        if slot.choices:
            args.append((slot.name, constant(slot.choices[0])))
        elif slot.numeric:
            narrow = slot.high is not None and slot.high <= 100
            args.append((slot.name, RANDOM if narrow or not slot.allows(1) else constant(1)))
        else:
            args.append((slot.name, NONSENSE))
    return Step(tool.name, tuple(args))


class Discovery:
    def __init__(self, runner: Runner, opening: Observed) -> None:
        self._runner = runner
        self._schema = runner.target.schema(runner.keys)
        self.prose = f"{prose_of(self._schema)}\n{opening.text}"
        """The schema's words, the opening and the refusals."""
        self._observations = [opening]
        self._shapes = shapes_of(self._schema)
        self._unnamed: list[Shape] = []
        self._tried: set[str] = set()

    def start(self) -> None:
        for shape in self._shapes:
            shape = self._opened(shape)
            if shape.selector and shape.selector.choices:
                for choice in shape.selector.choices:
                    self._add(shape.named(choice))
            elif shape.selector or (len(self._shapes) == 1 and self._text_slot(shape)):
                self._unnamed.append(shape)
            else:
                self._add(shape.tool)
        self.look(Program(), self._observations[0])
        for tool in self._runner.tools.values():
            self._describe(tool)

    def look(self, prefix: Program, observed: Observed) -> None:
        """Try the names that `observed` shows, where `prefix` has led."""
        for shape in self._unnamed:
            names = hints.tool_names(observed.text, [observed])
            if not prefix.steps or any(name not in self._tried for name in names):
                self._find(shape, prefix, observed)

    def give(self, tool: Tool, name: str, example: Scalar | None = None) -> bool:
        """Add an argument to a tool's open dictionary. False if it is not new."""
        path = (*(tool.open_at or ()), name)
        if tool.open_at is None or tool.slot(dotted(path)) or dotted(path) in tool.fixed:
            return False
        slot = Slot(path, "number" if type(example) in (int, float) else "any")
        if isinstance(example, bool):
            slot.choices = [False, True]
        slot.examples = [] if example is None else [example]
        tool.slots = [*tool.slots, slot]
        return True

    def guess(self, tool: Tool) -> bool:
        """For a tool whose arguments nothing names: the usual ones, and the opening's own keys."""
        guesses: dict[str, Scalar | None] = dict.fromkeys(("answer", "id", "value", "query"))
        for path, value in self._observations[0].leaves.items():
            name = name_of(path)
            if name.endswith("_id") and name != "task_id":
                guesses[name] = None
            elif named(dotted(path), TELLTALE):
                guesses[name] = value
                guesses |= {f"is_{name}": value} if isinstance(value, bool) else {}
        if said := re.search(rf"\b{re.escape(tool.name)}\b([^.\n]*)", self.prose):
            words = [word for word in hints.other_words(said[1]) if word not in self._runner.tools]
            guesses |= dict.fromkeys(words[:3])
        new = [name for name, value in list(guesses.items())[:10] if self.give(tool, name, value)]
        for slot in tool.slots:
            slot.guessed = slot.label in new
        return bool(new)

    def _add(self, tool: Tool) -> None:
        tools = self._runner.tools
        name = tool.name if tool.name not in tools else f"{tool.name}_{len(tools)}"
        tools[name] = replace(tool, name=name)

    def _text_slot(self, shape: Shape) -> Slot | None:
        """The one text in which a whole command may be typed."""
        tool = shape.tool
        main = [slot for slot in tool.slots if len(tool.slots) == 1 or not slot.aside]
        lone = len(main) == 1 and not tool.fixed and not tool.open_at and len(main[0].path) == 1
        return main[0] if lone and main[0].free_text and not main[0].many else None

    def _opened(self, shape: Shape) -> Shape:
        """An action that is any object, or any text, may be a call that the prose shows."""
        text, tool = self._text_slot(shape), shape.tool
        blank = tool.open_at == () and not tool.slots
        if blank:
            refusal = self._probe(Program(), tool).refusal or ""
            self.prose += f"\n{refusal}"
        example = _CALL_EXAMPLE.search(self.prose) if text or blank else None
        asked = hints.wanted_arguments(refusal, "") if blank else []
        key = example[1] if example else next((n for n in SELECTORS if n in asked), None)
        if key is None:
            return shape
        inner = (example and example[2]) or next((n for n in ARGUMENTS if n in asked), None)
        if text:
            self._add(tool)
        selector = Slot((key,), "string", True)
        open_at: Path = (inner,) if inner else ()
        return Shape(Tool("call", {}, [selector], open_at, text.name if text else None), selector)

    def _find(self, shape: Shape, prefix: Program, observed: Observed) -> None:
        runner, first = self._runner, not prefix.steps
        made_up = [self._probe(prefix, self._tool(shape, nonsense(runner.rng))) for _ in range(3)]
        made_up = [outcome for outcome in made_up if outcome.whole] or made_up
        refusal, replies = made_up[0].refusal or "", made_up[0].replies[-1:]
        if first:
            self.prose += "\n" + "\n".join(reply.text for reply in replies)
            self._observations += [*replies, *self._listed_tools(shape)]
        text = f"{refusal}\n{self.prose if first else observed.text}"
        names = hints.tool_names(text, self._observations if first else [observed, *replies])
        names = names[:_MOST_NAMES]
        if first and (refusal or not made_up[0].run.done):
            names += hints.other_words(text)[:_MOST_WORDS]
        if not (shape.selector or refusal):
            # Where any text is heard out, a word of one instance is an answer, and no command.
            names = [name for name in names if all(name.lower() in o for o in self._openings)]
        declared = self._declared(shape, refusal) if first else []
        for name in hints.unique([*declared, *names]):
            untried = first or name not in self._tried or name in refusal
            if not untried or name != plain(name) or name.lower() in map(str.lower, runner.tools):
                continue
            self._tried.add(name)
            tool = (
                shape.named(name) if name in declared else self._real(shape, name, prefix, made_up)
            )
            if tool:
                self._add(tool)
                self._describe(runner.tools[name])
        if first and shape.tool.name not in runner.tools and not (refusal and runner.tools):
            self._add(shape.tool)

    @cached_property
    def _openings(self) -> list[str]:
        texts = (self._runner.opening(seed).text for seed in self._runner.seeds)
        return [f"{prose_of(self._schema)} {text}".lower() for text in texts]

    def _declared(self, shape: Shape, refusal: str) -> list[str]:
        """These are not put to the test, since a wrong argument may be answered as a wrong name."""
        if shape.selector is None:
            return []
        names = hints.declared_tools(shape.selector.label, self.prose, self._observations)
        valid = hints.listed(refusal, cued=True)
        return [name for name in names if name in valid or not valid][:_MOST_NAMES]

    def _real(
        self, shape: Shape, name: str, prefix: Program, made_up: Sequence[Outcome]
    ) -> Tool | None:
        tool = self._tool(shape, name)
        outcome = self._probe(prefix, tool)
        # Where any text is taken as the answer, a word that is judged differently is no tool.
        answers = made_up[0].run.done and outcome.run.done and not made_up[0].refusal
        if (answers and tool.command) or not _differs(outcome, made_up, name, self._runner.seeded):
            return None
        if tool.command == name:
            longer = replace(tool, command=f"{name} {HOLE}", slots=[Slot(("argument",), "string")])
            with_more = self._probe(prefix, longer)
            taken = _differs(with_more, made_up, name, self._runner.seeded)
            if taken and _differs(with_more, [outcome], name, self._runner.seeded):
                return longer
        return tool

    def _tool(self, shape: Shape, name: str) -> Tool:
        if (text := self._text_slot(shape)) is None or shape.tool.open_at is not None:
            return shape.named(name)
        command, names = hints.command_form(name, self.prose) or (name, [])
        slots = [Slot((argument,), "any", True) for argument in names]
        return Tool(name, {}, slots, None, text.name, command)

    def _probe(self, prefix: Program, tool: Tool) -> Outcome:
        with self._runner.trying(tool) as probe:
            return self._runner.play(prefix.then(plain_step(probe)))

    def _listed_tools(self, shape: Shape) -> list[Observed]:
        """OpenEnv's tool servers list their tools in answer to a step."""
        if "call_tool" not in shape.tool.fixed.values():
            return []
        return self._probe(Program(), Tool("list", {"type": "list_tools"})).replies

    def _describe(self, tool: Tool) -> None:
        """Give a tool the arguments that the observations or the prose show for it."""
        if tool.open_at is None or any(slot.path[:-1] == tool.open_at for slot in tool.slots):
            return
        for described in (
            d for s in self._observations for d in _descriptions(s.fields, tool.name)
        ):
            if as_dict(described).get("properties") is not None:
                tool.slots = [*tool.slots, *slots_of(described, tool.open_at)]
                return
            for name in described:
                self.give(tool, str(as_dict(name).get("name", name)))
            return
        shown = hints.arguments(tool.name, self.prose, self._runner.tools)
        if shown is None and not tool.fixed and (braces := re.search(r"\{[^{}]+\}", self.prose)):
            shown = hints.arguments(tool.name, f"{tool.name} {braces[0]}", ())
        for name, example in (shown or {}).items():
            if name not in ARGUMENTS:
                self.give(tool, name, example)


def _descriptions(value: Any, name: str, depth: int = 0) -> Iterator[Any]:
    """Where an observation describes a tool in fields: a schema, or its arguments' names."""
    fields = as_dict(value)
    if name in (fields.get("name"), fields.get("tool")):
        keys = ("input_schema", "inputSchema", "schema", *ARGUMENTS)
        yield from (fields[key] for key in keys if isinstance(fields.get(key), dict | list))
    elif depth and isinstance(own := fields.get(name), dict | list):
        yield from _descriptions({"name": name, "data": own, **as_dict(own)}, name, 4)
    elif depth < 4:
        for item in [*fields.values(), *as_list(value)][:60]:
            yield from _descriptions(item, name, depth + 1)


def _differs(outcome: Outcome, made_up: Sequence[Outcome], name: str, seeded: bool) -> bool:
    if not outcome.whole or not made_up[0].whole:
        return made_up[0].whole != outcome.whole and (outcome.whole or bool(outcome.failure))
    reply, usual = outcome.observations[-1], [other.observations[-1] for other in made_up]
    if all(reply.done != other.done or bool(reply.error) != bool(other.error) for other in usual):
        return True
    fresh = [
        other.observations[-1].words.keys() - other.observations[-2].words for other in made_up
    ]
    if set.intersection(*fresh) - {name.lower()} - reply.words.keys():
        return True
    lists = {tuple(hints.listed(_news(other))) for other in made_up}
    if len(lists) == 1 and name in lists.pop() and name not in hints.listed(_news(outcome)):
        # As in "Waiting for: a, b", where a real name is struck off.
        return True
    if made_up[0].refusal or not seeded:
        return False
    return all(
        not reply.same_as(other, [name, *outcome.invented, *o.invented])
        or reply.reward != other.reward
        for o, other in zip(made_up, usual, strict=True)
    )


def _news(outcome: Outcome) -> str:
    return outcome.observations[-1].news(outcome.observations[-2])
