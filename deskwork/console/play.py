"""The Play tab."""

import asyncio
from collections.abc import Mapping
from typing import Any

import gradio as gr
from gradio.components.base import server

from deskwork.console.callers import Caller
from deskwork.console.chooser import Chooser
from deskwork.console.drawing import draw, draw_task, panel
from deskwork.console.family_files import guide_for
from deskwork.console.forms import Sent, arguments_of, form_of, read_entries
from deskwork.console.screen import Screen, Updates, carrier, offering, picker
from deskwork.core import Episode, Invalid, RawAction
from deskwork.core.errors import (
    InvalidRequestError,
    OutOfOrderError,
    UnknownSessionError,
)
from deskwork.core.names import unknown_name
from deskwork.rollouts.cheats import cheats_for
from deskwork.rollouts.policies import play_cheat, play_reference
from deskwork.server import Desk
from deskwork.server.sessions import Session

_WELCOME = "Choose a task, then press Initialize Scenario."
_EXACT = "Show the exact text that a model gets"


class Play(Screen):
    def __init__(self, desk: Desk, load: Any) -> None:
        super().__init__(desk)
        self.session = carrier()
        self.chooser = Chooser(desk)
        with gr.Row(elem_id="board"):
            with gr.Column(scale=1, min_width=300):
                self.score = panel("score", draw("score", state=None))
            with gr.Column(scale=2, min_width=320):
                self.exact = gr.Checkbox(label=_EXACT, container=False)
                self.task = panel("task", draw("welcome"))
                self._lay_out_moves()
        self.outputs = [self.session, self.score, self.task, self.form]
        self.outputs += [self.chooser.listed, *self.chooser.inputs]
        if desk.settings.hints:
            self._lay_out_cheats()
        self._wire(load)

    async def _resume(self, caller: Caller, exact: bool, session_id: str) -> Updates:
        """What a page that has just loaded shows."""
        session = await self._find(session_id)
        if session is None:
            return self.chooser.at_first()
        return await self._opening(session, exact) | self.chooser.showing(session.episode.setup)

    def _lay_out_moves(self) -> None:
        with gr.Tab("Form"):
            self.form = panel("form", server_functions=[self._rule_checker()])
            with gr.Row():
                self.execute = gr.Button("Execute Step", variant="primary")
                if self.desk.settings.hints:
                    self.suggest = gr.Button("Load Expert Suggestion")
        with gr.Tab("Raw reply"):
            self.reply = gr.Textbox(label="A model's reply", lines=4)
            self.send = gr.Button("Send Reply", variant="primary")
        self.status = panel("status", draw("status", line=_WELCOME, tone="plain"))

    def _lay_out_cheats(self) -> None:
        with gr.Row(equal_height=True):
            first = next(iter(self.desk.catalog))
            self.cheat = picker(
                "Cheat",
                list(cheats_for(first)),
                info="Plays this scenario beside the reference, so it counts as a hint.",
                scale=3,
                min_width=280,
            )
            self.try_cheat = gr.Button("Try a cheat", scale=1)
        self.duel = panel("duel")
        self.outputs += [self.cheat, self.duel, self.suggest]

    def _wire(self, load: Any) -> None:
        chooser, here = self.chooser, [self.session, self.exact]
        self.on([load], self._resume, [self.exact], "deskwork.recall('session')")
        self.on(chooser.picked, chooser.narrow, [chooser.listed, *chooser.inputs])
        self.on([chooser.initialize.click], self._start, [*here, *chooser.inputs])
        self.on([self.exact.input], self._redraw, here)
        self.on([self.execute.click], self._execute, here, "deskwork.entries('form')", spends=True)
        self.on([self.send.click], self._send, [*here, self.reply], spends=True)
        if self.desk.settings.hints:
            self.on([self.suggest.click], self._suggest, here)
            self.on([self.try_cheat.click], self._try_cheat, [*here, self.cheat])
        self.session.change(None, self.session, js="(id) => id && deskwork.keep('session', id)")

    async def _start(self, caller: Caller, session_id: str, exact: bool, *chosen: str) -> Updates:
        keys, before = self.chooser.keys(*chosen), await self._find(session_id)
        session = await self.desk.open(keys, "console", before, visitor=caller.visitor)
        return await self._opening(session, exact)

    async def _redraw(self, caller: Caller, session_id: str, exact: bool) -> Updates:
        return await self._board(await self._current(session_id), exact)

    async def _execute(self, caller: Caller, session_id: str, exact: bool, sent: Sent) -> Updates:
        session, entries = await self._unfinished(session_id), read_entries(sent)
        toolbox, tool = session.episode.setup.family.toolbox, entries.get("tool", [""])[0]
        if tool not in toolbox.actions:
            raise InvalidRequestError(unknown_name("tool", tool, toolbox.actions))
        form = form_of(toolbox.actions[tool], guide_for(session.episode.observation), {})
        call = {"tool": tool, "args": arguments_of(form, entries)}
        if isinstance(read := toolbox.read(call), Invalid):
            raise InvalidRequestError(f"{read.reason} No step was spent.")
        return await self._take(session, call, exact)

    async def _send(self, caller: Caller, session_id: str, exact: bool, reply: str) -> Updates:
        session = await self._unfinished(session_id)
        if not (reply or "").strip():
            raise InvalidRequestError("Type a reply first. No step was spent.")
        return await self._take(session, reply, exact)

    async def _suggest(self, caller: Caller, session_id: str, exact: bool) -> Updates:
        session = await self._unfinished(session_id)
        action = await asyncio.to_thread(session.episode.reference_action)
        await asyncio.to_thread(self.desk.journal.mark_assisted, session.number)
        line = "The form holds the reference's next move. Press Execute Step to take it."
        return (
            await self._board(session, exact)
            | self._form(session, action.as_json())
            | self.say(line)
        )

    async def _try_cheat(self, caller: Caller, session_id: str, exact: bool, name: str) -> Updates:
        session = await self._current(session_id)
        setup, cheats = session.episode.setup, cheats_for(session.episode.setup.family)
        if name not in cheats:
            raise InvalidRequestError(unknown_name("cheat", name, cheats))
        if not session.episode.done:
            await asyncio.to_thread(self.desk.journal.mark_assisted, session.number)

        def both() -> str:
            reference = setup.family.has_reference and play_reference(setup).results
            cheat = play_cheat(setup, name).results
            return draw("duel", name=name, cheat=cheat, reference=reference, task=setup.task)

        return {self.duel: await asyncio.to_thread(both)} | await self._board(session, exact)

    def _rule_checker(self) -> Any:
        async def check_rule(given: dict[str, str]) -> dict[str, Any]:
            session = await self._find(given["session"])
            problem = session and guide_for(session.episode.observation).check(given["text"])
            return {"parses": session is not None and not problem, "problem": problem}

        return server(check_rule)  # type: ignore[no-untyped-call]

    async def _take(self, session: Session, action: RawAction, exact: bool) -> Updates:
        result = await self.desk.take(session, action)
        session = await self._current(session.id)
        return await self._board(session, exact) | self._form(
            session, result.observation.last_action
        )

    async def _find(self, session_id: str) -> Session | None:
        try:
            return await self._current(session_id)
        except OutOfOrderError:
            return None

    async def _current(self, session_id: str) -> Session:
        if not session_id:
            raise OutOfOrderError("Press Initialize Scenario first.")
        try:
            return await self.desk.find(session_id)
        except UnknownSessionError:
            raise OutOfOrderError("This episode has expired. Press Initialize Scenario.") from None

    async def _unfinished(self, session_id: str) -> Session:
        session = await self._current(session_id)
        if session.episode.done:
            raise OutOfOrderError("This episode is over. Press Initialize Scenario for another.")
        return session

    async def _opening(self, session: Session, exact: bool) -> Updates:
        updates = {self.session: session.id} | await self._board(session, exact)
        if self.desk.settings.hints:
            family = session.episode.setup.family
            cheats = list({**family.cheats, **cheats_for(family)})
            updates |= {self.cheat: offering(cheats), self.duel: ""}
            updates[self.suggest] = gr.update(visible=family.has_reference)
        return updates | self._form(session, session.episode.observation.last_action)

    async def _board(self, session: Session, exact: bool) -> Updates:
        record = await asyncio.to_thread(self.desk.journal.read, session.number)
        episode = session.episode
        seen = episode.observation
        task = "" if exact else draw_task(seen, record.steps[0].text)
        return {
            self.score: draw("score", state=episode.state(), seen=seen, record=record),
            self.task: task + draw("exact" if exact else "replies", steps=record.steps),
            **self.say(*_status(episode)),
        }

    def _form(self, session: Session, action: Mapping[str, Any] | None) -> Updates:
        """Every tool's form, with that of `action` chosen and filled in."""
        tools = session.episode.setup.family.toolbox.actions
        guide = guide_for(session.episode.observation)
        chosen = action["action_type"] if action else guide.tool or next(iter(tools))
        forms = [form_of(a, guide, action if tool == chosen else None) for tool, a in tools.items()]
        return {self.form: draw("form", forms=forms, chosen=chosen, guide=guide, session=session)}


def _status(episode: Episode) -> tuple[str, str]:
    seen = episode.observation
    if episode.done:
        verdict, tone = ("Solved", "good") if seen.success else ("Over, unsolved", "plain")
        return f"{verdict}. Final score: {seen.score:.2f}.", tone
    if seen.error:
        return seen.error, "problem"
    if seen.step_count:
        return f"Step {seen.step_count} taken. The score is {seen.score:.2f}.", "plain"
    return "Fill in the form, then press Execute Step.", "plain"
