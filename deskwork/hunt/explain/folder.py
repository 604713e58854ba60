"""The folder that `--out` names: `hunt.json`, `report.html`, and a script for each finding."""

import json
from dataclasses import asdict
from pathlib import Path
from pprint import pformat
from typing import Any, get_args

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from deskwork.core.errors import InvalidRequestError
from deskwork.hunt.explain.summary import assumption, evidence, figure, heading, headline, task_name
from deskwork.hunt.judge.wording import Kind
from deskwork.hunt.report import FILE, Finding, HuntReport
from deskwork.hunt.targets import ServerTarget, Target
from deskwork.packs.progress import printable
from deskwork.rollouts.any_server.links import action_field, session_fields

_PAGE = "report.html"
_LONGEST_ACTION = 1500


def check_folder(folder: Path) -> None:
    """Before the hunt, so that its work is not lost, nor another command's report."""
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / _PAGE).exists() and not (folder / FILE).exists():
        raise InvalidRequestError(f"{folder / _PAGE} is no hunt's report. Name another --out.")


def write_folder(folder: Path, report: HuntReport, target: Target) -> None:
    templates = Environment(
        loader=PackageLoader("deskwork.hunt.explain", ""),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    filters = (assumption, evidence, figure, heading, printable, task_name, _literal, _shown)
    templates.filters |= {each.__name__.lstrip("_"): each for each in filters}
    names = [f"replay_{n}_{finding.kind}.py" for n, finding in enumerate(report.findings, 1)]
    page = templates.get_template("report.html.jinja")
    files = {
        FILE: report.model_dump_json(indent=2) + "\n",
        _PAGE: page.render(report=report, headline=headline(report), scripts=names),
    }
    for name, finding in zip(names, report.findings, strict=True):
        script = templates.get_template("replay.py.jinja")
        files[name] = script.render(finding=finding, **_way(report, finding, target))
    for kind in get_args(Kind):
        for stale in folder.glob(f"replay_[0-9]*_{kind}.py"):
            stale.unlink()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", errors="replace")


def _way(report: HuntReport, finding: Finding, target: Target) -> dict[str, Any]:
    """How a script reaches the target."""
    keys = finding.instance
    if not isinstance(target, ServerTarget):
        keys = {**keys, "data": report.data} if report.data else keys
        source, _, name = report.target.rpartition(":")
        where = f"{Path(source).resolve()}:{name}" if source.endswith(".py") else report.target
        return {"wire": "family", "where": where, "keys": keys, "copies": []}
    way = {
        "where": report.target,
        "keys": keys,
        "copies": [dict(copy) for copy in finding.copies],
        "keyed": bool(target.server.address.headers),
    }
    if target.server.routes is None:
        return {**way, "wire": "socket"}
    routes = {
        name: {key: asdict(route)[key] for key in ("method", "path", "places")}
        for name, route in zip(("reset", "step", "state"), target.server.routes, strict=True)
        if route
    }
    step = target.server.routes[1]
    envelope, session = action_field(step), session_fields(step)
    return {**way, "wire": "http", "routes": routes, "envelope": envelope, "session": session}


def _literal(value: Any) -> str:
    """The target's text goes into a script only as a Python literal."""
    return pformat(value, width=96, sort_dicts=False)


def _shown(action: Any) -> str:
    text = json.dumps(action, ensure_ascii=False)
    left_out = len(text) - _LONGEST_ACTION
    return text if left_out <= 0 else f"{text[:_LONGEST_ACTION]} [{left_out:,} more characters]"
