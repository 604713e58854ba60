"""The Human scoring tab: a queue of answers whose rubric has layers that only a person can mark."""

import asyncio
import sys
import time
from collections.abc import Mapping
from dataclasses import replace

from markupsafe import Markup

from deskwork.console.callers import Caller
from deskwork.console.drawing import draw, draw_task
from deskwork.console.screen import PAGE_SIZE, Handler, Page, Screen, Update, searched
from deskwork.core import Observation
from deskwork.core.errors import DeskworkError, InvalidRequestError, NotFoundError
from deskwork.core.review import reviewed_score
from deskwork.server import Desk
from deskwork.store import EpisodeFilter, EpisodeRecord, Review

_MARKS = ("0", "0.25", "0.5", "0.75", "1")


class Scoring(Screen):
    name, title = "scoring", "Human scoring"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._criteria = {f.name: f.criteria for f in desk.catalog if f.criteria}
        self._ran_out: dict[tuple[int, float], bool] = {}

    def handlers(self) -> Mapping[str, Handler]:
        return {
            "show": self._show,
            "list": self._list,
            "open": self._open,
            "save": self._save,
            "search": self._search,
        }

    async def _show(self, caller: Caller) -> Update:
        if not caller.is_admin:
            return Update({"queue": "", "marking": ""}, str(self.closed("The queue")))
        record: EpisodeRecord | None
        try:
            record = await self._answer_in(caller, caller.whole("episode"))
        except (NotFoundError, InvalidRequestError):
            record = await self._next_answer(caller)
        return await self._drawn(caller, record)

    async def _list(self, caller: Caller) -> Update:
        self._require_admin(caller)
        return replace(await self._queue(caller, caller.whole("episode")), reveal="#queue")

    async def _open(self, caller: Caller) -> Update:
        self._require_admin(caller)
        number = caller.whole("episode")
        record = await (self._answer_in(caller, number) if number else self._next_answer(caller))
        return replace(await self._drawn(caller, record), reveal="#answer, #marking > p")

    async def _save(self, caller: Caller) -> Update:
        self._require_admin(caller)
        record = await self._answer_in(caller, caller.whole("episode"))
        criteria, last = self._criteria[record.family], record.steps[-1]
        given = {c.name: caller.entry(f"mark.{c.name}") for c in criteria}
        if unmarked := [name for name, mark in given.items() if mark not in _MARKS]:
            raise InvalidRequestError(f"Mark {' and '.join(unmarked)} first. Nothing was saved.")
        marks = {name: float(mark) for name, mark in given.items()}
        total = reviewed_score(last.layers, criteria, marks).total
        review = Review(at=time.time(), marks=marks, total=total, note=caller.entry("note"))
        save, seen = self.desk.journal.save_review, caller.whole("seen")
        saved = await asyncio.to_thread(save, record.number, review, seen)
        update = await self._drawn(caller, await caller.read(self.desk, record.number))
        if saved:
            line = (
                f"Episode {record.number} has a reviewed total of {total:.2f}. "
                f"Its recorded reward stays {last.score:.2f}."
            )
            return replace(update, status=line, tone="good", reveal="#reviewed", fresh=True)
        line = (
            "Another review of this answer was saved first, so yours is still in the form. "
            "Save it as a correction if you disagree: both are then kept."
        )
        return replace(update, status=line, tone="problem", reveal="#reviewed")

    async def _search(self, caller: Caller) -> Update:
        self._require_admin(caller)
        seen = await self._final_observation(await self._answer_in(caller, caller.whole("episode")))
        return await searched(seen, caller) if seen else Update()

    async def _drawn(self, caller: Caller, record: EpisodeRecord | None) -> Update:
        update = await self._queue(caller, record.number if record else 0)
        update.keep["episode"] = str(record.number) if record else ""
        update.parts["marking"] = await self._marking(record) if record else draw("scoring/none")
        return update

    async def _queue(self, caller: Caller, number: int) -> Update:
        if not self._criteria:
            return Update({"queue": ""})
        journal, listed = self.desk.journal, "reviewed" if caller.text("of") == "reviewed" else ""
        lists = {"": await self._waiting(), "reviewed": EpisodeFilter(reviewed=True)}
        counts = {name: await asyncio.to_thread(journal.count, of) for name, of in lists.items()}
        page = Page.of(caller.whole("page"), counts[listed])
        rows = await asyncio.to_thread(journal.browse, lists[listed], PAGE_SIZE, offset=page.start)
        values = {"counts": counts, "listed": listed, "number": number}
        queue = draw("scoring/queue", rows=rows, page=page, **values)
        return Update({"queue": queue}, keep={"of": listed, "page": str(page.number)})

    async def _marking(self, record: EpisodeRecord) -> str:
        first, last, criteria = record.steps[0], record.steps[-1], self._criteria[record.family]
        # An answer that can no longer be run again is marked from its recorded text.
        seen = await self._final_observation(record)
        replies = [step.text for step in record.steps[1:]]
        task = draw_task(seen, first.text, replies) if seen else draw("exact", steps=[first, last])
        answer = seen and {k: v for k, v in (seen.last_action or {}).items() if k != "action_type"}
        marks = record.review.marks if record.review else {}
        complete = all(criterion.name in marks for criterion in criteria)
        score = reviewed_score(last.layers, criteria, marks) if complete else None
        values = {"record": record, "criteria": criteria, "answer": answer, "score": score}
        return draw("scoring/marking", task=Markup(task), choices=_MARKS, marks=marks, **values)

    async def _waiting(self) -> EpisodeFilter:
        wanted = EpisodeFilter(
            families=list(self._criteria),
            layers=[criteria[0].name for criteria in self._criteria.values()],
            done=True,
            answered=True,
            assisted=False,
            reviewed=False,
            inherited=False,
        )
        # Only running it again tells an answer on the last step from an episode that ran out.
        for name in self._criteria:
            at_limit = {"families": [name], "min_steps": self.desk.catalog.family(name).max_steps}
            query = wanted.model_copy(update=at_limit)
            for row in await asyncio.to_thread(self.desk.journal.browse, query, sys.maxsize):
                if (key := (row.number, row.at)) not in self._ran_out:
                    record = await asyncio.to_thread(self.desk.journal.read, row.number)
                    seen = await self._final_observation(record)
                    self._ran_out[key] = bool(seen and seen.truncated)
                if self._ran_out[key]:
                    wanted.excluded.append(row.number)
        return wanted

    async def _next_answer(self, caller: Caller) -> EpisodeRecord | None:
        if not self._criteria:
            return None
        rows = await asyncio.to_thread(self.desk.journal.browse, await self._waiting(), 1)
        return await caller.read(self.desk, rows[0].number) if rows else None

    async def _answer_in(self, caller: Caller, number: int) -> EpisodeRecord:
        record = await caller.read(self.desk, number)
        names = {criterion.name for criterion in self._criteria.get(record.family, ())}
        last = record.steps[-1]
        if not (last.done and names & {layer.name for layer in last.layers}):
            raise InvalidRequestError(f"Episode {number} holds no answer that a person marks.")
        return record

    async def _final_observation(self, record: EpisodeRecord) -> Observation | None:
        try:
            return (await self.desk.sync.rebuild(record, record.steps[-1].position)).observation
        except DeskworkError:
            return None

    def _require_admin(self, caller: Caller) -> None:
        if not caller.is_admin:
            raise self.closed("The queue")
