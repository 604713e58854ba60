"""The Hunt tab. Each call hunts one task type, and the page asks for the next."""

import asyncio
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from deskwork.audit.checking import CHEAT_LIMIT
from deskwork.console.callers import Caller
from deskwork.console.drawing import draw
from deskwork.console.finds import draw_replay
from deskwork.console.screen import Handler, Screen, Update
from deskwork.core import Family, Task
from deskwork.core.errors import InvalidRequestError
from deskwork.hunt import hunt_family
from deskwork.hunt.targets import one_of_each_type
from deskwork.server import Desk

_BUDGETS = (600, 2500)
_TALLIES = ("hack", "warning", "note", "doubt", "steps")


class Hunting(Screen):
    name, title = "hunt", "Hunt"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._one_at_a_time = asyncio.Lock()

    def handlers(self) -> Mapping[str, Handler]:
        return {"show": self._show, "start": self._start, "next": self._next, "stop": self._stop}

    async def _show(self, caller: Caller) -> Update:
        if caller.is_admin:
            return Update({"hunt-form": draw("hunt/form", desk=self.desk, budgets=_BUDGETS)})
        emptied = dict.fromkeys(("hunt-form", "hunt-progress", "hunted"), "")
        return Update(emptied, str(self.closed("The hunt")))

    async def _start(self, caller: Caller) -> Update:
        asked = {name: caller.entry(name) for name in ("family", "level", "budget")}
        _, tasks = self._plan(caller, asked)
        tally = dict.fromkeys(_TALLIES, 0)
        update = _progress(asked, tasks, 0, tally)
        update.parts["hunted"] = draw("hunt/places", tasks=tasks)
        update.reveal, update.fresh = "#hunt-progress", True
        return update

    async def _next(self, caller: Caller) -> Update:
        asked = {name: caller.text(name) for name in ("family", "level", "budget")}
        family, tasks = self._plan(caller, asked)
        done, budget = caller.whole("done"), caller.whole("budget")
        if budget not in _BUDGETS or done >= len(tasks):
            raise InvalidRequestError("Press Start the hunt.")

        def hunt() -> tuple[str, dict[str, int]]:
            report = hunt_family(family, [tasks[done]], budget=budget, limit=CHEAT_LIMIT)
            (covered,), finds = report.coverage.tasks, report.findings
            replays = [Markup(draw_replay(self.desk.launcher, found)) for found in finds]
            tally = {name: sum(found.verdict == name for found in finds) for name in _TALLIES}
            tally |= {"doubt": bool(covered.inconclusive), "steps": report.steps}
            values = {"task": tasks[done], "covered": covered, "finds": finds, "replays": replays}
            return draw("hunt/task", **values), tally

        async with self._one_at_a_time:
            drawn, tally = await asyncio.to_thread(hunt)
        update = _progress(asked, tasks, done + 1, {n: caller.whole(n) + tally[n] for n in tally})
        update.parts[f"hunted-{done}"] = drawn
        return update

    async def _stop(self, caller: Caller) -> Update:
        return Update(
            {"hunt-progress": ""}, "Stopped. The task types without a box were not hunted."
        )

    def _plan(self, caller: Caller, asked: dict[str, str]) -> tuple[Family[Any, Any], list[Task]]:
        if not caller.is_admin:
            raise self.closed("The hunt")
        # A name in the catalog, and so never a URL or a module.
        family = self.desk.catalog.family(asked["family"])
        tasks = [
            self.desk.catalog.at_level(task, level)
            for task in one_of_each_type(family, None)
            for level in task.levels
            if str(level) == asked["level"]
        ]
        if not tasks:
            raise InvalidRequestError(f"No task of {family.name} has level {asked['level']}.")
        return family, tasks


def _progress(asked: dict[str, str], tasks: list[Task], done: int, tally: dict[str, int]) -> Update:
    update = Update({"hunt-progress": draw("hunt/progress", tasks=tasks, done=done, tally=tally)})
    if done < len(tasks):
        carried = {name: str(count) for name, count in {**tally, "done": done}.items()}
        update.follow = {"action": "next", **asked, **carried}
    return update
