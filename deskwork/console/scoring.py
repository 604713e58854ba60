"""The Human scoring tab: a queue of answers whose rubric has layers that only a person can mark."""

import asyncio
import time
from typing import Any

import gradio as gr
from markupsafe import Markup

from deskwork.console.callers import Caller
from deskwork.console.drawing import draw, draw_task, panel
from deskwork.console.forms import Sent, read_entries
from deskwork.console.screen import Screen, Updates
from deskwork.core import Observation
from deskwork.core.errors import DeskworkError, InvalidRequestError, UnauthorizedError
from deskwork.core.review import reviewed_score
from deskwork.server import Desk
from deskwork.store import EpisodeFilter, EpisodeRecord, Review

_MARKS = ("0", "0.25", "0.5", "0.75", "1")
_SHOWN = 8


class Scoring(Screen):
    def __init__(self, desk: Desk, key: gr.Textbox, tab: gr.Tab) -> None:
        super().__init__(desk, key)
        self._criteria = {f.name: f.criteria for f in desk.catalog if f.criteria}
        self.queue, self.answer = panel("queue"), panel("marking")
        save = gr.Button("Save Scores", variant="primary")
        self.status, self.total = panel("scoring-status"), panel("reviewed")
        self.outputs = [self.queue, self.answer, self.total]
        self.on([tab.select, key.submit, self.queue.select], self._open)
        self.on([save.click], self._save, last="deskwork.entries('marking')", spends=True)

    async def _open(self, caller: Caller) -> Updates:
        if not caller.is_admin:
            return dict.fromkeys(self.outputs, "") | self.say(self._closed())
        waiting = await self._waiting()
        chosen = caller.clicked.get("open") or (waiting[0].number if waiting else None)
        updates = {self.queue: draw("queue", rows=waiting), self.answer: "", self.total: ""}
        if chosen is None:
            return updates | self.say("No answer is waiting. Play a cards task, and come back.")
        record = await self._record(caller, str(chosen))
        criteria = self._criteria[record.family]
        marking = draw(
            "marking", record=record, criteria=criteria, marks=_MARKS, **await self._case(record)
        )
        return updates | {self.answer: marking} | self.say("Mark each layer, then save.")

    async def _save(self, caller: Caller, sent: Sent) -> Updates:
        if not caller.is_admin:
            raise UnauthorizedError(self._closed())
        entries = {name: values[0] for name, values in read_entries(sent).items()}
        record = await self._record(caller, entries.get("episode", ""))
        criteria = self._criteria[record.family]
        given = {c.name: entries.get(f"mark.{c.name}") for c in criteria}
        if unmarked := [name for name, mark in given.items() if mark not in _MARKS]:
            raise InvalidRequestError(f"Mark {' and '.join(unmarked)} first. Nothing was saved.")
        marks = {name: float(mark or 0) for name, mark in given.items()}
        score = reviewed_score(record.steps[-1].layers, criteria, marks)
        review = Review(
            at=time.time(), marks=marks, total=score.total, note=entries.get("note", "")
        )
        await asyncio.to_thread(self.desk.journal.save_review, record.number, review)
        line = (
            f"Episode {record.number} has a reviewed total of {score.total:.2f}. "
            f"Its recorded reward stays {record.steps[-1].score:.2f}."
        )
        total = {self.total: draw("reviewed", number=record.number, score=score)}
        return await self._open(caller) | total | self.say(line, "good")

    async def _case(self, record: EpisodeRecord) -> dict[str, Any]:
        """The task and the answer: in the family's layout, or as text if they cannot be re-run."""
        first, last = record.steps[0], record.steps[-1]
        if (seen := await self._final_observation(record)) is None:
            return {"task": Markup(draw("exact", steps=[first, last])), "answer": last.input}
        answer = {k: v for k, v in (seen.last_action or {}).items() if k != "action_type"}
        return {"task": Markup(draw_task(seen, first.text)), "answer": answer}

    async def _final_observation(self, record: EpisodeRecord) -> Observation | None:
        try:
            return (await self.desk.sync.rebuild(record, record.steps[-1].position)).observation
        except DeskworkError:
            return None

    async def _waiting(self) -> list[EpisodeRecord]:
        """The newest answers that nobody has marked."""
        if not self._criteria:
            return []
        wanted = EpisodeFilter(
            families=list(self._criteria), done=True, assisted=False, reviewed=False
        )
        found: list[EpisodeRecord] = []
        journal, before = self.desk.journal, None
        while page := await asyncio.to_thread(journal.browse, wanted, _SHOWN, before):
            for row in page:
                record = await asyncio.to_thread(journal.read, row.number)
                if await self._can_be_marked(record):
                    found.append(record)
                if len(found) == _SHOWN:
                    return found
            before = page[-1].number
        return found

    async def _record(self, caller: Caller, number: str) -> EpisodeRecord:
        record = await caller.read(self.desk, int(number)) if number.isdecimal() else None
        if record is None or not await self._can_be_marked(record):
            raise InvalidRequestError("Open an answer from the queue first.")
        return record

    async def _can_be_marked(self, record: EpisodeRecord) -> bool:
        pending = {criterion.name for criterion in self._criteria.get(record.family, ())}
        last = record.steps[-1]
        if not (last.done and pending and pending <= {layer.name for layer in last.layers}):
            return False
        # An episode that ran out of steps holds no answer.
        on_last_step = last.position >= self.desk.catalog.family(record.family).max_steps
        seen = await self._final_observation(record) if on_last_step else None
        return not (seen and seen.truncated)

    def _closed(self) -> str:
        if self.desk.settings.admin_key is None:
            return (
                "The queue is open only on the server's own machine. DESKWORK_ADMIN_KEY is unset."
            )
        return "The queue needs the admin key. Type it at the foot of the page, and press Enter."
