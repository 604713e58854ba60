"""The Episodes tab: the journal and the home's runs, read as written and without running them."""

import asyncio
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

from deskwork.console.callers import Caller
from deskwork.console.downloads import as_csv, as_json, list_as_csv
from deskwork.console.drawing import draw
from deskwork.console.reviews import layers_at
from deskwork.console.runs import Run, run_names
from deskwork.console.screen import PAGE_SIZE, Handler, Page, Screen, Update
from deskwork.core.errors import InvalidRequestError, NotFoundError
from deskwork.core.names import quote
from deskwork.store import EpisodeFilter, EpisodeRecord, Journal
from deskwork.store.listing import Order

_MOST_ROWS = 100_000
_OUTCOMES = {"solved": True, "unsolved": False}
_KINDS = {
    "finished": {"done": True},
    "unfinished": {"done": False},
    "assisted": {"assisted": True},
    "unassisted": {"assisted": False},
    "reviewed": {"reviewed": True},
}
_CLOSED = {"episode": "", "compare": "", "step": ""}


class Episodes(Screen):
    name, title = "episodes", "Episodes"

    def handlers(self) -> Mapping[str, Handler]:
        return {
            "show": self._show,
            "filter": self._filter,
            "list": self._list,
            "save-list": self._save_list,
            "open": self._open,
            "find": self._find,
            "save": self._save,
        }

    async def _show(self, caller: Caller) -> Update:
        home = self.desk.settings.home
        runs = await asyncio.to_thread(run_names, home) if caller.is_admin else []
        gone = {"run": "", **_CLOSED} if caller.text("run") not in ("", *runs) else {}
        update = await self._filter(replace(caller, given=caller.given | gone))
        update.parts["origins"] = draw("episodes/origins", runs=runs, whole=caller.is_admin)
        update.keep |= gone
        return update

    async def _filter(self, caller: Caller) -> Update:
        """The list, and the open episode if the caller may still see it."""
        update = Update({"replay": "", "listing": ""}, keep=dict(_CLOSED))
        try:
            with suppress(NotFoundError):
                update = await self._replay(caller)
            listed = await self._list(caller)
        except InvalidRequestError as error:
            return Update(update.parts | {"listing": ""}, str(error), "problem", keep=update.keep)
        return Update(update.parts | listed.parts, keep=update.keep | listed.keep)

    async def _list(self, caller: Caller) -> Update:
        origin, wanted, sort = await self._origin(caller), self._wanted(caller), _sorting(caller)
        page = Page.of(caller.whole("page"), await asyncio.to_thread(origin.count, wanted))
        rows = await asyncio.to_thread(
            lambda: origin.browse(wanted, PAGE_SIZE, offset=page.start, **sort)
        )
        listing = draw("episodes/listing", rows=rows, page=page, **sort)
        kept = {name: caller.text(name) for name in ("order", "rising", "page")}
        return Update({"listing": listing}, keep=kept, reveal="#listing")

    async def _save_list(self, caller: Caller) -> Update:
        origin, wanted, sort = await self._origin(caller), self._wanted(caller), _sorting(caller)
        if (count := await asyncio.to_thread(origin.count, wanted)) > _MOST_ROWS:
            raise InvalidRequestError(
                f"A download holds {_MOST_ROWS:,} episodes, and {count:,} match. Filter them."
            )
        text = await asyncio.to_thread(
            lambda: list_as_csv(origin.browse(wanted, _MOST_ROWS, offset=0, **sort))
        )
        return Update(status="Saved episodes.csv.", file=("episodes.csv", text))

    async def _find(self, caller: Caller) -> Update:
        typed = {"episode": caller.entry("number"), "step": ""}
        return await self._open(replace(caller, given=caller.given | typed))

    async def _open(self, caller: Caller) -> Update:
        return replace(await self._replay(caller), reveal="#replay")

    async def _replay(self, caller: Caller) -> Update:
        numbers = [*dict.fromkeys(filter(None, map(caller.whole, ("episode", "compare"))))]
        if not numbers:
            return Update({"replay": ""}, keep=dict(_CLOSED))
        records = [await self._record(caller, number) for number in numbers]
        last = max(len(record.steps) for record in records) - 1
        at = min(caller.whole("step"), last)
        replay = draw("episodes/replay", records=records, at=at, last=last, layers_at=layers_at)
        kept = dict(zip(("episode", "compare"), map(str, numbers), strict=False))
        return Update({"replay": replay}, keep=_CLOSED | kept | {"step": str(at)})

    async def _save(self, caller: Caller) -> Update:
        record = await self._record(caller, caller.whole("episode"))
        suffix, write = ("csv", as_csv) if caller.text("as") == "csv" else ("json", as_json)
        name = f"episode-{record.number}.{suffix}"
        return Update(status=f"Saved {name}.", file=(name, await asyncio.to_thread(write, record)))

    async def _origin(self, caller: Caller) -> Journal | Run:
        if not caller.text("run"):
            return self.desk.journal
        if not caller.is_admin:
            raise self.closed("A run")
        return await asyncio.to_thread(Run.named, self.desk.settings.home, caller.text("run"))

    async def _record(self, caller: Caller, number: int) -> EpisodeRecord:
        if isinstance(origin := await self._origin(caller), Run):
            return await asyncio.to_thread(origin.read, number)
        return await caller.read(self.desk, number)

    def _wanted(self, caller: Caller) -> EpisodeFilter:
        family, task = caller.text("family"), caller.text("task")
        if task and "/" not in task:
            task = f"{family}/{task}" if family else self.desk.catalog.task(task).id
        wanted: dict[str, Any] = {
            "families": [family] if family else None,
            "task_id": task or None,
            "level": caller.whole("level") or None,
            "source": caller.text("source") or None,
            "ended_solved": _OUTCOMES.get(caller.text("outcome")),
            "min_score": _score(caller.text("low")),
            "max_score": _score(caller.text("high")),
        }
        return caller.narrowed(EpisodeFilter(**wanted | _KINDS.get(caller.text("kind"), {})))


def _sorting(caller: Caller) -> dict[str, Any]:
    order = caller.text("order") if caller.text("order") in get_args(Order) else "number"
    return {"order": order, "descending": not caller.text("rising")}


def _score(text: str) -> float | None:
    if not text:
        return None
    with suppress(ValueError):
        if math.isfinite(score := float(text)):
            return score
    raise InvalidRequestError(f"A score is a number such as 0.5, not {quote(text)}.")
