"""Finding what a built-in family keeps for the console, in its own `console/` folder."""

import json
from functools import cache, lru_cache
from importlib import import_module
from importlib.resources import files
from typing import Any

from deskwork.audit import AuditReport
from deskwork.core import Family, Observation
from deskwork.core.guide import Guide
from deskwork.families import BUILT_IN


@cache
def family_file(family: str, name: str) -> str | None:
    file = files("deskwork.families") / family / "console" / name
    return file.read_text(encoding="utf-8") if family in BUILT_IN and file.is_file() else None


def guide_for(seen: Observation) -> Guide:
    if family_file(seen.family, "guide.py") is None:
        return Guide()
    guide: Guide = import_module(f"deskwork.families.{seen.family}.console.guide").guide(seen)
    return guide


@lru_cache(maxsize=32)
def recorded_audit(family: Family[Any, Any]) -> AuditReport | None:
    """What `deskwork audit --json` printed, unless it measured another version."""
    if (printed := family_file(family.name, "audit.json")) is None:
        return None
    report = AuditReport.model_validate(json.loads(printed)["families"][0])
    return report if report.version == family.version else None
