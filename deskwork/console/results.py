"""The Results tab: a verdict on each family, and the figures behind it."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from deskwork.audit import AuditReport, audit
from deskwork.baseline import load_baseline
from deskwork.console.callers import Caller
from deskwork.console.chooser import chosen_family
from deskwork.console.drawing import draw
from deskwork.console.family_files import recorded_audit
from deskwork.console.finds import draw_replay
from deskwork.console.screen import Handler, Screen, Update
from deskwork.console.verdicts import cheat_over_limit, generated_types, verdict_on
from deskwork.core import Family
from deskwork.core.errors import NotFoundError
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.server import Desk

_SHORT_AUDIT = 40


class Results(Screen):
    name, title = "results", "Results"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._short_audits: dict[str, asyncio.Task[AuditReport]] = {}

    def handlers(self) -> Mapping[str, Handler]:
        # A replay ends an episode, whose last reply may give the answer away.
        replay = {"replay": self._replay} if self.desk.settings.hints else {}
        actions = {"show": self._show, "open": self._open, "level": self._show}
        return {**actions, "audit": self._audit, **replay}

    async def _show(self, caller: Caller) -> Update:
        return await asyncio.to_thread(self._drawn, caller)

    async def _open(self, caller: Caller) -> Update:
        return replace(await self._show(caller), reveal="#figures-of")

    async def _audit(self, caller: Caller) -> Update:
        family = chosen_family(self.desk, caller)
        # Once for each family, so that visitors cannot keep the server busy with it.
        if recorded_audit(family) is None:
            if family.name not in self._short_audits:
                work = asyncio.to_thread(audit, family, _SHORT_AUDIT)
                self._short_audits[family.name] = asyncio.create_task(work)
            await asyncio.shield(self._short_audits[family.name])
        return await self._open(caller)

    async def _replay(self, caller: Caller) -> Update:
        report, number = self._report(chosen_family(self.desk, caller)), caller.whole("find")
        if report is None or number >= len(report.finds):
            raise NotFoundError("This server's audit has no such find. Reload the page.")
        drawn = await asyncio.to_thread(draw_replay, self.desk.launcher, report.finds[number])
        return Update({f"find-{number}": drawn}, reveal=f"#find-{number}")

    def _drawn(self, caller: Caller) -> Update:
        baseline = load_baseline(self.desk.settings.home).rows
        rows = {
            f.name: [row for row in baseline if row.family == f.name] for f in self.desk.catalog
        }
        verdicts = {f.name: verdict_on(f, self._report(f), rows[f.name]) for f in self.desk.catalog}
        family = chosen_family(self.desk, caller)
        report = self._report(family)
        levels = sorted({scores.level for scores in report.types}) if report else []
        wanted = (caller.whole("level"), DEFAULT_LEVEL, *levels)
        figures = draw(
            "results/family",
            family=family,
            report=report,
            generated=generated_types(family, report) if report else [],
            doubted=report and cheat_over_limit(report.types),
            rows=rows[family.name],
            levels=levels,
            level=next((level for level in wanted if level in levels), DEFAULT_LEVEL),
            replays=self.desk.settings.hints,
        )
        parts = {"verdicts": draw("results/verdicts", verdicts=verdicts), "figures-of": figures}
        return Update(parts, keep={"family": family.name, "level": caller.text("level")})

    def _report(self, family: Family[Any, Any]) -> AuditReport | None:
        work = self._short_audits.get(family.name)
        finished = work.result() if work and work.done() and not work.exception() else None
        return recorded_audit(family) or finished
