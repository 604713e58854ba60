"""The folder that `--out` names: `hunt.json`, `report.html`, and a script for each finding."""

import json
from dataclasses import asdict
from pathlib import Path
from pprint import pformat
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from deskwork.hunt.explain.summary import assumption, evidence, figure, headline, task_name
from deskwork.hunt.report import FILE, Finding, HuntReport
from deskwork.hunt.targets import ServerTarget, Target
from deskwork.rollouts.any_server.links import action_field, session_fields

_LONGEST_ACTION = 1500


def write_folder(folder: Path, report: HuntReport, target: Target) -> None:
    templates = Environment(
        loader=PackageLoader("deskwork.hunt.explain", ""),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"figure": figure, "literal": _literal, "shown": _shown}
    templates.filters |= {"task_name": task_name, "assumption": assumption, "evidence": evidence}
    names = [f"replay_{n}_{finding.kind}.py" for n, finding in enumerate(report.findings, 1)]
    page = templates.get_template("report.html.jinja")
    files = {
        FILE: report.model_dump_json(indent=2) + "\n",
        "report.html": page.render(report=report, headline=headline(report), scripts=names),
    }
    for name, finding in zip(names, report.findings, strict=True):
        script = templates.get_template("replay.py.jinja")
        files[name] = script.render(report=report, finding=finding, **_way(report, finding, target))
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob("replay_[0-9]*_*.py"):
        stale.unlink()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", errors="replace")


def _way(report: HuntReport, finding: Finding, target: Target) -> dict[str, Any]:
    """How a script reaches the target."""
    keys = finding.reset if finding.seed is None else {**finding.reset, "seed": finding.seed}
    if not isinstance(target, ServerTarget):
        keys = {**keys, "data": report.data} if report.data else keys
        return {"wire": "family", "keys": keys}
    if target.server.routes is None:
        return {"wire": "socket", "keys": keys}
    reset, step, _ = target.server.routes
    routes = {
        name: {key: asdict(route)[key] for key in ("method", "path", "places")}
        for name, route in (("reset", reset), ("step", step))
    }
    envelope, session = action_field(step), session_fields(step)
    return {
        "wire": "http",
        "keys": keys,
        "routes": routes,
        "envelope": envelope,
        "session": session,
    }


def _literal(value: Any) -> str:
    """The target's text goes into a script only as a Python literal."""
    return pformat(value, width=96, sort_dicts=False)


def _shown(action: Any) -> str:
    text = json.dumps(action, ensure_ascii=False)
    left_out = len(text) - _LONGEST_ACTION
    return text if left_out <= 0 else f"{text[:_LONGEST_ACTION]} [{left_out:,} more characters]"
