"""The Results tab: recorded scores, and the audit's reference against its cheats."""

import asyncio

import gradio as gr

from deskwork.audit import AuditReport, audit
from deskwork.audit.checking import CHEAT_LIMIT
from deskwork.baseline import load_baseline
from deskwork.console.callers import Caller
from deskwork.console.drawing import draw, panel
from deskwork.console.family_files import recorded_audit
from deskwork.console.screen import Screen, Updates, picker
from deskwork.server import Desk

_SHORT_AUDIT = 40


class Results(Screen):
    def __init__(self, desk: Desk, tab: gr.Tab) -> None:
        super().__init__(desk)
        self._short_audits: dict[str, asyncio.Task[AuditReport]] = {}
        family = picker("Results of", [each.name for each in desk.catalog])
        self.baseline, self.chart = panel("baseline"), panel("audit")
        self.status = panel("results-status")
        self.run = gr.Button("Run a short audit", visible=False)
        self.outputs = [self.baseline, self.chart, self.run]
        self.on([tab.select, family.change], self._show, [family])
        self.on([self.run.click], self._audit, [family])

    async def _show(self, caller: Caller, name: str) -> Updates:
        family = self.desk.catalog.family(name)
        rows = [row for row in load_baseline(self.desk.settings.home).rows if row.family == name]
        report = recorded_audit(family) or self._finished_audit(name)
        unaudited = self.say("No audit of this family is recorded.")
        return {
            self.baseline: draw("baseline", rows=rows),
            self.chart: _chart(report) if report else "",
            self.run: gr.update(visible=report is None),
            **({self.status: ""} if report else unaudited),
        }

    async def _audit(self, caller: Caller, name: str) -> Updates:
        family = self.desk.catalog.family(name)
        report = recorded_audit(family)
        # Once for each family, so that visitors cannot keep the server busy with it.
        if report is None and name not in self._short_audits:
            work = asyncio.to_thread(audit, family, _SHORT_AUDIT)
            self._short_audits[name] = asyncio.create_task(work)
        chart = _chart(report or await asyncio.shield(self._short_audits[name]))
        return {self.chart: chart, self.status: "", self.run: gr.update(visible=False)}

    def _finished_audit(self, name: str) -> AuditReport | None:
        work = self._short_audits.get(name)
        return work.result() if work and work.done() and not work.exception() else None


def _chart(report: AuditReport) -> str:
    return draw("audit", report=report, limit=CHEAT_LIMIT)
