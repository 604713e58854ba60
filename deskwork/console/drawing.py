"""Pages' parts, as HTML. Every value is escaped, so text from anywhere is shown as text."""

import json
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

import gradio as gr
from jinja2 import (
    ChoiceLoader,
    Environment,
    FunctionLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
)

from deskwork.console.family_files import family_file
from deskwork.core import Observation
from deskwork.core.score import SUCCESS


def _dollars(amount: float) -> str:
    return f"{'-' if amount < 0 else ''}${abs(amount):,.2f}"


def _cell(value: object) -> object:
    return (
        {None: "", True: "yes", False: "no"}[value]
        if value is None or type(value) is bool
        else value
    )


def _moment(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M}"


def as_sent(action: Any) -> str:
    """A raw reply as it was written, and any other action as JSON."""
    if isinstance(action, dict) and action.keys() == {"text"} and isinstance(action["text"], str):
        return action["text"]
    return json.dumps(action, ensure_ascii=False)


_TEMPLATES = Environment(
    loader=ChoiceLoader(
        [
            PackageLoader("deskwork.console"),
            PrefixLoader(
                {"families": FunctionLoader(lambda name: family_file(name, "screen.html"))}
            ),
        ]
    ),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "cell": _cell,
    "dollars": _dollars,
    "zip": zip,
    "moment": _moment,
    "as_sent": as_sent,
}
_TEMPLATES.globals["SUCCESS"] = SUCCESS


def draw(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def draw_task(seen: Observation, briefing: str) -> str:
    """The observation in its family's own layout, or else field by field."""
    template = _TEMPLATES.select_template([f"families/{seen.family}", "screen.html"])
    own = seen.model_dump(mode="json", exclude=set(Observation.model_fields))
    return template.render(seen=seen, own=own, briefing=briefing)


def asset(name: str) -> str:
    return files("deskwork.console").joinpath("assets", name).read_text(encoding="utf-8")


def panel(elem_id: str, value: str = "", **options: Any) -> gr.HTML:
    """A place on the page for what `draw` gives."""
    return gr.HTML(
        value,
        elem_id=elem_id,
        elem_classes="desk",
        apply_default_css=False,
        js_on_load=asset("panel.js"),
        **options,
    )
