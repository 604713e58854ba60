"""The row in which a visitor chooses what to play."""

from contextlib import suppress
from typing import Any

import gradio as gr

from deskwork.console.callers import Caller
from deskwork.console.screen import Updates, carrier, offering, picker
from deskwork.core import Setup
from deskwork.core.errors import InvalidRequestError
from deskwork.server import Desk

_BUILT_IN = "(built in)"


class Chooser:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        families = [family.name for family in desk.catalog]
        with gr.Row(equal_height=True):
            self.family = picker("Family", families, scale=2)
            self.task = picker("Task", self._tasks(families[0], _BUILT_IN), scale=4, min_width=260)
            self.seed = gr.Textbox(label="Seed", placeholder="any", min_width=90, scale=1)
            self.data = picker("Data pack", [_BUILT_IN], scale=2)
            self.initialize = gr.Button("Initialize Scenario", variant="primary", scale=2)
        self.inputs = [self.family, self.task, self.seed, self.data]
        self.listed = carrier(_source(families[0], _BUILT_IN))
        # `change` would also fire when a resumed episode is shown, before its task is.
        self.picked = [self.family.blur, self.data.blur]

    async def narrow(
        self, caller: Caller, listed: str, family: str, task: str, seed: str, data: str
    ) -> Updates:
        """Offer the packs of the chosen family, and the tasks of the chosen pack."""
        if listed == _source(family, data):
            return {self.listed: gr.skip()}
        packs = self._packs(family)
        pack = data if data in packs else _BUILT_IN
        return {
            self.listed: _source(family, pack),
            self.data: offering(packs, data),
            self.task: offering(self._tasks(family, pack), task),
        }

    def at_first(self) -> Updates:
        """The first family's packs. It sets no value, since the visitor may have chosen by now."""
        packs = self._packs(next(iter(self._desk.catalog)).name)
        return {self.data: gr.update(choices=packs) if packs[1:] else gr.skip()}

    def showing(self, setup: Setup) -> Updates:
        family, data = setup.family.name, setup.data.name if setup.data else _BUILT_IN
        return {
            self.listed: _source(family, data),
            self.family: family,
            self.task: gr.update(choices=self._tasks(family, data), value=setup.task.id),
            self.data: gr.update(choices=self._packs(family), value=data),
        }

    @staticmethod
    def keys(family: str, task: str, seed: str, data: str) -> dict[str, Any]:
        task = str(task or "").strip()
        if not task:
            raise InvalidRequestError("Choose a task first.")
        return {
            "task_id": task if "/" in task else f"{family}/{task}",
            "seed": (seed or "").strip() or None,
            "data": None if data in (_BUILT_IN, "") else data,
            # The chart and its success line are about the score so far.
            "reward_mode": "progress",
        }

    def _packs(self, family: str) -> list[str]:
        packs, names = self._desk.launcher.packs, [_BUILT_IN]
        for name in packs.names():
            with suppress(InvalidRequestError):
                names.append(packs.open(name, self._desk.catalog.family(family)).name)
        return names

    def _tasks(self, family: str, data: str) -> list[tuple[str, str]]:
        tasks = self._desk.catalog.family(family).tasks
        if data != _BUILT_IN:
            tasks = self._desk.launcher.tasks(data) or tasks
        return [(f"{task.name}: {task.description}", task.id) for task in tasks]


def _source(family: str, data: str) -> str:
    """Whose tasks the list holds."""
    return f"{family}/{data}"
