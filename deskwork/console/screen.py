"""What the tabs share. They keep nothing between calls, so any worker can answer any click."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import gradio as gr

from deskwork.console.callers import Caller
from deskwork.console.drawing import draw
from deskwork.server import Desk

Updates = dict[Any, Any]
"""New values, by component."""


class Screen:
    """A tab. A subclass lays itself out, and sets `status` and `outputs` before it calls `on`."""

    status: gr.HTML
    outputs: list[Any]

    def __init__(self, desk: Desk, key: gr.Textbox | None = None) -> None:
        self.desk = desk
        self._key = key or carrier()
        self._from_page = carrier()

    def on(
        self,
        events: Sequence[Any],
        handler: Callable[..., Awaitable[Updates]],
        inputs: Sequence[Any] = (),
        last: str = "",
        spends: bool = False,
    ) -> Any:
        """Call `handler(caller, *inputs)`, with the value of `last`, in JavaScript, after them.

        A call that `spends` something ignores a second click while it runs.
        """

        # Async, so that it runs on the loop that owns the sessions.
        async def call(request: gr.Request, event: gr.EventData, *values: Any) -> Updates:
            from_page, key, *given = values
            try:
                assert request.request is not None
                token, *extra = json.loads(from_page)
                caller = Caller.of(self.desk, request.request, token, key or "", event._data)
                return await handler(caller, *given, *extra)
            except Exception as error:
                return self.say(str(self.desk.refusal(error)), "problem")

        return gr.on(
            events,
            call,
            [self._from_page, self._key, *inputs],
            [self.status, *self.outputs],
            js=f"(_, ...given) => [JSON.stringify([deskwork.visitor(), {last}]), ...given]",
            # Gradio's queue lives in one process.
            queue=False,
            api_visibility="private",
            show_progress="hidden",
            trigger_mode="once" if spends else "always_last",
        )

    def say(self, line: str, tone: str = "plain") -> Updates:
        return {self.status: draw("status", line=line, tone=tone)}


def carrier(value: str | None = None) -> gr.Textbox:
    """A value that lives in the page, unseen."""
    return gr.Textbox(value, visible=False)


def picker(label: str, choices: Sequence[Any], **options: Any) -> gr.Dropdown:
    """Gradio checks a choice against what one process remembers, so handlers check it instead.

    Do not listen to `input`: a choice fires it twice, and the late answer undoes the next choice.
    """
    options = {"value": _value_of(choices[0]), "min_width": 160, **options}
    return gr.Dropdown(
        choices,
        label=label,
        allow_custom_value=True,
        elem_classes="picker",
        **options,
    )


def offering(choices: Sequence[Any], current: Any = None) -> Any:
    """An update of a picker's choices. It leaves a `current` value that is among them alone."""
    values = [_value_of(choice) for choice in choices]
    kept = current in values
    return gr.update(choices=choices) if kept else gr.update(choices=choices, value=values[0])


def _value_of(choice: Any) -> Any:
    return choice[1] if isinstance(choice, tuple) else choice
