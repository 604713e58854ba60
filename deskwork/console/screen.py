"""What the tabs share. They keep nothing between calls, so any worker can answer any click.

A tab is one Gradio component. `assets/tab.js` sends each `data-action`, and applies its `Update`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, dataclass, field
from math import ceil
from typing import Any, ClassVar, Literal, Self

import gradio as gr
from pydantic import ValidationError

from deskwork.console.callers import Call, Caller
from deskwork.console.drawing import draw, panel
from deskwork.console.family_files import guide_for
from deskwork.core import Observation
from deskwork.core.errors import InvalidRequestError, UnauthorizedError
from deskwork.core.names import unknown_name
from deskwork.server import Desk

_WRONG_KEY = "That is not this server's admin key. Correct it, or clear it."
PAGE_SIZE = 10


@dataclass
class Update:
    parts: dict[str, str] = field(default_factory=dict)
    """New HTML, by the id of the element that holds it."""
    status: str = ""
    tone: Literal["plain", "good", "problem"] = "plain"
    reveal: str = ""
    """A selector. Its first match is brought into view."""
    keep: dict[str, str] = field(default_factory=dict)
    """Comes back in `Caller.given` from now on, even after a reload."""
    fresh: bool = False
    """Whether the forms in `parts` take the place of what was typed into them."""
    file: tuple[str, str] | None = None
    """A name and a text for the browser to save, so that no copy is left on the server."""
    follow: dict[str, str] | None = None
    """The action and data of a call that follows at once."""


Handler = Callable[[Caller], Awaitable[Update]]


@dataclass(frozen=True)
class Page:
    """One page of a list. The first is 0."""

    number: int
    total: int

    @classmethod
    def of(cls, number: int, total: int) -> Self:
        return cls(max(0, min(number, ceil(total / PAGE_SIZE) - 1)), total)

    @property
    def start(self) -> int:
        return self.number * PAGE_SIZE

    @property
    def end(self) -> int:
        return min(self.total, self.start + PAGE_SIZE)


class Screen:
    name: ClassVar[str]
    title: ClassVar[str]

    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    def handlers(self) -> Mapping[str, Handler]:
        """By action. `show` runs whenever the tab comes up, and when the admin key changes."""
        raise NotImplementedError

    def lay_out(self) -> None:
        # Async, so that it runs on the loop that owns the sessions.
        async def answer(sent: Any, request: gr.Request) -> dict[str, Any]:
            try:
                return asdict(await self._answer(sent, request))
            except Exception as error:
                return asdict(Update(status=str(self.desk.refusal(error)), tone="problem"))

        with gr.Tab(self.title, elem_id=f"{self.name}-tab") as tab:
            layout = draw("tab", name=self.name, desk=self.desk)
            script = f"deskwork.attach('{self.name}', element, server.answer)"
            panel(self.name, layout, js_on_load=script, server_functions=[answer])
        tab.select(None, js=f"() => deskwork.opened('{self.name}')")

    def closed(self, what: str) -> UnauthorizedError:
        """For a caller who may not see the whole journal."""
        if self.desk.settings.admin_key is None:
            return UnauthorizedError(
                f"{what} is open only on the server's own machine. DESKWORK_ADMIN_KEY is unset."
            )
        return UnauthorizedError(
            f"{what} needs the admin key. Type it at the foot of the page, and press Enter."
        )

    async def _answer(self, sent: Any, request: Any) -> Update:
        try:
            call, handlers = Call.model_validate(sent), self.handlers()
        except ValidationError:
            raise InvalidRequestError("The page sent what the server cannot read.") from None
        if call.action not in handlers:
            raise InvalidRequestError(unknown_name("action", call.action, handlers))
        caller = Caller.of(self.desk, request, call)
        update = await handlers[call.action](caller)
        if caller.has_wrong_key and call.action == "show":
            update.status, update.tone = _WRONG_KEY, "problem"
        return update


async def searched(seen: Observation, caller: Caller) -> Update:
    """The answer to the search box of a family's screen."""
    found = caller.text("q") and await asyncio.to_thread(guide_for(seen).search, caller.text("q"))
    return Update({"found": draw("play/found", found=found) if found else ""})
