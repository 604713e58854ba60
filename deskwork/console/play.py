"""The Play tab."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from deskwork.console.callers import Caller
from deskwork.console.chooser import Choice
from deskwork.console.drawing import draw, draw_task
from deskwork.console.family_files import guide_for
from deskwork.console.forms import arguments_of, can_be_filled, form_of
from deskwork.console.hints import carry_hints, note_hint
from deskwork.console.reviews import layers_at
from deskwork.console.screen import Handler, Screen, Update, searched
from deskwork.core import Episode, Invalid, RawAction
from deskwork.core.errors import InvalidRequestError, OutOfOrderError, UnknownSessionError
from deskwork.core.names import unknown_name
from deskwork.rollouts.cheats import cheats_for
from deskwork.rollouts.policies import play_cheat, play_reference
from deskwork.server.sessions import Session

_NEWEST = "#task [data-outcome], #latest"


class Play(Screen):
    name, title = "play", "Play"

    def handlers(self) -> Mapping[str, Handler]:
        hints = {"suggest": self._suggest, "cheat": self._try_cheat}
        return {
            "show": self._show,
            "choose": self._choose,
            "start": self._start,
            "redraw": self._redraw,
            "execute": self._execute,
            "send": self._send,
            "check": self._check,
            "search": self._search,
            **(hints if self.desk.settings.hints else {}),
        }

    async def _show(self, caller: Caller) -> Update:
        session = await self._find(replace(caller, given=caller.given | {"copied": ""}))
        if session and caller.text("copied"):
            can_fork = self.desk.settings.grader and not session.episode.done
            session = await self.desk.fork(session, source="console") if can_fork else None
        update = await self._board(caller, session) if session else Update(keep=_own(""))
        update.parts |= (await self._choose(caller)).parts
        return update

    async def _choose(self, caller: Caller) -> Update:
        choice = await asyncio.to_thread(Choice.of, self.desk, caller)
        values = {"choice": choice, "typed": bool(caller.text("typed"))}
        parts = ("tasks", "levels", "packs")
        return Update({part: draw("play/choices", part=part, **values) for part in parts})

    async def _start(self, caller: Caller) -> Update:
        choice = await asyncio.to_thread(Choice.of, self.desk, caller)
        before, visitor = await self._find(caller), caller.visitor
        session = await self.desk.open(choice.keys, "console", before, visitor=visitor)
        setup = session.episode.setup
        await asyncio.to_thread(carry_hints, self.desk.journal, visitor, setup, session.number)
        update = await self._board(caller, session)
        update.parts["duel"] = ""
        return replace(update, reveal="#task", fresh=True)

    async def _redraw(self, caller: Caller) -> Update:
        session = await self._find(caller)
        return await self._board(caller, session) if session else Update()

    async def _execute(self, caller: Caller) -> Update:
        session = await self._current(caller)
        if overtaken := await self._overtaken(caller, session):
            return overtaken
        toolbox, tool = session.episode.setup.family.toolbox, caller.entry("tool")
        if tool not in toolbox.actions:
            raise InvalidRequestError(unknown_name("tool", tool, toolbox.actions))
        guide = guide_for(session.episode.observation)
        form = form_of(toolbox.actions[tool], guide, {})
        arguments = await asyncio.to_thread(arguments_of, form, caller.entries, guide)
        call = {"tool": tool, "args": arguments}
        if isinstance(read := toolbox.read(call), Invalid):
            raise InvalidRequestError(f"{read.reason} No step was spent.")
        return await self._take(caller, session, call)

    async def _send(self, caller: Caller) -> Update:
        session = await self._current(caller)
        if overtaken := await self._overtaken(caller, session):
            return overtaken
        if not caller.entry("reply").strip():
            raise InvalidRequestError("Type a reply first. No step was spent.")
        return await self._take(caller, session, caller.entry("reply"))

    async def _suggest(self, caller: Caller) -> Update:
        session = await self._current(caller)
        if overtaken := await self._overtaken(caller, session):
            return overtaken
        action = await asyncio.to_thread(session.episode.reference_action)
        await self._note_hint(caller, session)
        update = await self._board(caller, session, action.as_json())
        line = "The form holds the reference's next move. Press Execute Step to take it."
        return replace(update, status=line, tone="plain", reveal="#form", fresh=True)

    async def _try_cheat(self, caller: Caller) -> Update:
        session, name = await self._current(caller), caller.entry("cheat")
        setup, cheats = session.episode.setup, cheats_for(session.episode.setup.family)
        if name not in cheats:
            raise InvalidRequestError(unknown_name("cheat", name, cheats))
        await self._note_hint(caller, session)

        cheat, reference = await asyncio.to_thread(play_cheat, setup, name), None
        line = f"The cheat scores {cheat.score:.2f}."
        if setup.family.has_reference:
            reference = await asyncio.to_thread(play_reference, setup)
            line += f" The reference scores {reference.score:.2f}."
        duel = draw("play/duel", name=name, cheat=cheat, reference=reference, task=setup.task)
        parts = (await self._board(caller, session)).parts
        return Update(parts | {"duel": duel}, line, reveal="#duel")

    async def _check(self, caller: Caller) -> Update:
        guide, text = guide_for((await self._current(caller)).episode.observation), caller.text("q")
        problem = await asyncio.to_thread(guide.check, text) if text else None
        return Update({"found": draw("play/checked", problem=problem) if text else ""})

    async def _search(self, caller: Caller) -> Update:
        return await searched((await self._current(caller)).episode.observation, caller)

    async def _take(self, caller: Caller, session: Session, action: RawAction) -> Update:
        # Of two calls that race from one form, the second then takes no step.
        await self.desk.take(session, action, f"console {caller.text('place')}")
        update = await self._board(caller, await self._current(caller))
        return replace(update, reveal=_NEWEST)

    async def _overtaken(self, caller: Caller, session: Session) -> Update | None:
        """A form is good for one step: that for which it was drawn."""
        if caller.text("place") == _place(session) and not session.episode.done:
            return None
        update = await self._board(caller, session)
        line = f"The episode had already moved on, so no step was spent. {update.status}"
        return replace(update, status=line, tone="problem", reveal=_NEWEST)

    async def _note_hint(self, caller: Caller, session: Session) -> None:
        setup, number = session.episode.setup, session.number
        await asyncio.to_thread(note_hint, self.desk.journal, caller.visitor, setup, number)

    async def _find(self, caller: Caller) -> Session | None:
        try:
            return await self._current(caller)
        except OutOfOrderError:
            return None

    async def _current(self, caller: Caller) -> Session:
        # A duplicated browser tab comes with the first one's session, which `show` forks.
        if not caller.text("session") or caller.text("copied"):
            raise OutOfOrderError("Press Initialize Scenario first.")
        try:
            return await self.desk.find(caller.text("session"))
        except UnknownSessionError:
            raise OutOfOrderError("This episode has expired. Press Initialize Scenario.") from None

    async def _board(
        self, caller: Caller, session: Session, suggested: Mapping[str, Any] | None = None
    ) -> Update:
        record = await asyncio.to_thread(self.desk.journal.read, session.number)
        episode, steps = session.episode, record.steps
        seen, family = episode.observation, episode.setup.family
        guide = guide_for(seen)
        refusal = seen.error or guide.refusal
        if caller.text("exact"):
            task = draw("exact", steps=steps)
        else:
            task = draw_task(seen, steps[0].text, [step.text for step in steps[1:]])

        # An action that went through is cleared, or one more press would repeat it.
        last = seen.last_action or {}
        action = suggested or (seen.last_action if refusal or guide.revised else None)
        offered = {*family.tools_for(episode.setup.task), (suggested or {}).get("action_type")}
        chosen = (suggested or last).get("action_type", guide.tool)
        forms = [
            form_of(each, guide, action if tool == chosen else None)
            for tool, each in family.toolbox.actions.items()
            if tool in offered and can_be_filled(each, guide)
        ]
        hints = self.desk.settings.hints
        moves = {"forms": forms, "chosen": chosen, "guide": guide, "place": _place(session)}
        layers = layers_at(record, steps[-1])
        parts = {
            "figures": draw("play/figures", state=episode.state(), record=record),
            "score": draw("play/score", layers=layers, record=record),
            "task": task,
            "replies": draw("play/replies", steps=steps, refusal=refusal),
            "moves": draw(
                "play/moves", done=episode.done, suggests=hints and family.has_reference, **moves
            ),
            "cheats": draw("play/cheats", names={**family.cheats, **cheats_for(family)})
            if hints
            else "",
        }
        update = Update(parts, _status(episode, refusal), keep=_own(session.id))
        update.tone = "good" if episode.done and seen.success else "problem" if refusal else "plain"
        return update


def _own(session_id: str) -> dict[str, str]:
    return {"session": session_id, "copied": ""}


def _place(session: Session) -> str:
    return "{}.{}".format(*session.place)


def _status(episode: Episode, refusal: str | None) -> str:
    seen = episode.observation
    if episode.done:
        verdict = "Solved" if seen.success else "Over, unsolved"
        return f"{verdict}. Final score: {seen.score:.2f}. {refusal or ''}".strip()
    if refusal:
        return f"Step {seen.step_count}: {refusal}"
    if seen.step_count:
        return f"Step {seen.step_count} taken. The score is {seen.score:.2f}."
    return "Fill in the form, then press Execute Step."
