"""The Episodes tab: the journal, read as it was written and without running anything."""

import asyncio
import json
from collections.abc import Callable
from functools import partial
from typing import Any

import gradio as gr

from deskwork.console.callers import Caller
from deskwork.console.downloads import as_csv, as_json
from deskwork.console.drawing import draw, panel
from deskwork.console.screen import Screen, Updates, carrier, picker
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote, unknown_name
from deskwork.server import Desk
from deskwork.store import EpisodeFilter, EpisodeRecord

_PAGE = 10
_ANY = "any"
_OUTCOMES: dict[str, dict[str, bool]] = {
    _ANY: {},
    "solved": {"solved": True},
    "unsolved": {"done": True, "solved": False},
    "unfinished": {"done": False},
    "assisted": {"assisted": True},
    "reviewed": {"reviewed": True},
}
_SOURCES = (_ANY, "console", "http", "websocket", "mcp", "grader", "evaluate")


class Episodes(Screen):
    def __init__(self, desk: Desk, key: gr.Textbox, tab: gr.Tab) -> None:
        super().__init__(desk, key)
        with gr.Row():
            filters = [
                picker("Of family", [_ANY, *(family.name for family in desk.catalog)]),
                picker("Of task", [_ANY, *(task.id for task in desk.catalog.tasks())]),
                picker("Outcome", list(_OUTCOMES)),
                picker("Played through", _SOURCES),
            ]
        self.listing = panel("listing")
        self.status = panel("episodes-status")
        with gr.Row(equal_height=True):
            self.first = gr.Textbox(label="Episode", min_width=100)
            self.second = gr.Textbox(label="Compare with", min_width=130)
            self.position = gr.Textbox("0", label="Step", min_width=100)
        with gr.Row():
            back, forward, to_json, to_csv = (
                gr.Button(name, min_width=140)
                for name in ("Previous step", "Next step", "Download JSON", "Download CSV")
            )
        self.replay, self.file = panel("replay"), carrier()
        shown = [self.first, self.second, self.position]
        self.outputs = [self.listing, self.replay, self.file, *shown]

        changes = [tab.select, key.submit, *(f.change for f in filters)]
        self.on([*changes, self.listing.submit], self._list, filters)
        self.on([self.listing.select, *(box.submit for box in shown)], self._show, shown)
        self.on([back.click], partial(self._show, move=-1), shown)
        self.on([forward.click], partial(self._show, move=1), shown)
        self.on([to_json.click], partial(self._download, "json", as_json), [self.first])
        self.on([to_csv.click], partial(self._download, "csv", as_csv), [self.first])
        self.file.change(None, self.file, self.file, js="(file) => deskwork.save(file)")

    async def _list(
        self, caller: Caller, family: str, task: str, outcome: str, source: str
    ) -> Updates:
        if outcome not in _OUTCOMES:
            raise InvalidRequestError(unknown_name("outcome", outcome, _OUTCOMES))
        wanted: dict[str, Any] = {"families": [family], "task_id": task, "source": source}
        wanted = {name: value for name, value in wanted.items() if value not in (_ANY, [_ANY], "")}
        # A page is named by the last numbers of the pages before it.
        trail = [_whole(number, "page") for number in caller.clicked.get("trail", "").split()]
        rows = await asyncio.to_thread(
            self.desk.journal.browse,
            caller.narrowed(EpisodeFilter(**wanted, **_OUTCOMES[outcome])),
            _PAGE + 1,
            trail[-1] if trail else None,
        )
        listing = draw("listing", rows=rows[:_PAGE], more=len(rows) > _PAGE, trail=trail)
        whose = "The whole journal" if caller.is_admin else "Your own episodes"
        return {self.listing: listing} | self.say(f"{whose}, newest first.")

    async def _show(
        self, caller: Caller, first: str, second: str, position: str, move: int = 0
    ) -> Updates:
        first, second = caller.clicked.get("open", first), caller.clicked.get("compare", second)
        records = [await self._record(caller, first)]
        if (second or "").strip():
            records.append(await self._record(caller, second))
        last = max(len(record.steps) for record in records) - 1
        wanted = 0 if "open" in caller.clicked else _whole(position or "0", "step") + move
        at = min(max(wanted, 0), last)
        return {
            self.replay: draw("replay", records=records, position=at),
            self.first: first,
            self.second: second,
            self.position: str(at),
            **self.say(f"Step {at} of {last}." if at else f"The opening. Steps to follow: {last}."),
        }

    async def _download(
        self, suffix: str, write: Callable[[EpisodeRecord], str], caller: Caller, number: str
    ) -> Updates:
        record = await self._record(caller, number)
        name = f"episode-{record.number}.{suffix}"
        file = json.dumps({"name": name, "content": write(record)})
        return {self.file: file} | self.say(f"Saved {name}.")

    async def _record(self, caller: Caller, number: str) -> EpisodeRecord:
        if not (number or "").strip():
            raise InvalidRequestError("Press Open beside an episode first.")
        return await caller.read(self.desk, _whole(number, "episode"))


def _whole(text: str, what: str) -> int:
    if not (text := text.strip()).isdecimal() or len(text) > 18:
        raise InvalidRequestError(f"The {what} should be a whole number, not {quote(text)}.")
    return int(text)
