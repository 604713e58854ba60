"""Pages' parts, as HTML. Every value is escaped, so text from anywhere is shown as text."""

import json
import re
from collections.abc import Sequence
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
from markupsafe import Markup, escape

from deskwork.audit.checking import CHEAT_LIMIT
from deskwork.console.family_files import family_file, guide_for
from deskwork.core import Observation
from deskwork.core.levels import DEFAULT_LEVEL, LEVELS, labelled
from deskwork.core.score import SUCCESS
from deskwork.store.records import EpisodeSummary

_HEADING = re.compile(r"^#{1,6} (.+)$", re.MULTILINE)


def _dollars(amount: float) -> str:
    return f"{'-' if amount < 0 else ''}${abs(amount):,.2f}"


def _cell(value: object) -> object:
    return (
        {None: "", True: "yes", False: "no"}[value]
        if value is None or type(value) is bool
        else value
    )


def _headed(text: str) -> Markup:
    """Markdown's headings in bold, and all else as it was written."""
    return Markup(_HEADING.sub(r"<b>\1</b>", str(escape(text))))


def _breakable(name: str) -> Markup:
    return Markup("_<wbr>").join(name.split("_"))


def outcome(row: EpisodeSummary) -> str:
    """A run says for itself what succeeded, since another server's scale need not be ours."""
    solved = getattr(row, "success", row.done and row.score >= SUCCESS)
    return "failed" if solved is None else "solved" if solved else "unsolved"


def moment(at: float) -> str:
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
    "moment": moment,
    "headed": _headed,
    "breakable": _breakable,
    "outcome": outcome,
    "labelled": labelled,
    "score": "{:.2f}".format,
    "as_sent": as_sent,
}
_TEMPLATES.globals |= {
    "SUCCESS": SUCCESS,
    "LIMIT": CHEAT_LIMIT,
    "LEVELS": LEVELS,
    "DEFAULT_LEVEL": DEFAULT_LEVEL,
}


def draw(template: str, **values: Any) -> str:
    return _sendable(_TEMPLATES.get_template(f"{template}.html").render(values))


def draw_task(seen: Observation, briefing: str, replies: Sequence[str] = ()) -> str:
    """The observation in its family's own layout, or else field by field."""
    template = _TEMPLATES.select_template([f"families/{seen.family}", "screen.html"])
    own = seen.model_dump(mode="json", exclude=set(Observation.model_fields))
    notes = guide_for(seen).notes(replies)
    return _sendable(template.render(seen=seen, own=own, briefing=briefing, notes=notes))


def _sendable(html: str) -> str:
    """A reply may hold half an emoji, which is not UTF-8."""
    return html.encode(errors="replace").decode().strip()


def asset(name: str) -> str:
    return files("deskwork.console").joinpath("assets", name).read_text(encoding="utf-8")


def panel(elem_id: str, value: str, **options: Any) -> gr.HTML:
    """A place on the page for what `draw` gives."""
    options = {"js_on_load": None, **options}
    return gr.HTML(value, elem_id=elem_id, elem_classes="desk", apply_default_css=False, **options)
