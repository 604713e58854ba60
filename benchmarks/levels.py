"""Draw `docs/levels/FAMILY.svg` from the recorded audits and the shipped baseline table."""

import json
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

from deskwork.audit import AuditReport
from deskwork.baseline import FILE_NAME, Baseline
from deskwork.evaluation.chart import Point, line_chart
from deskwork.families import LOADERS

CHARTS = Path(__file__).parents[1] / "docs" / "levels"


def audited(family: str) -> dict[str, list[Point]]:
    """At each level, the task type on which the promise holds least well."""
    recorded = files(f"deskwork.families.{family}").joinpath("console/audit.json").read_bytes()
    types = AuditReport.model_validate(json.loads(recorded)["families"][0]).types
    lines = defaultdict[str, list[Point]](list)
    for level in sorted({each.level for each in types}):
        here = [each for each in types if each.level == level]
        lines["reference"].append((level, min(e.reference.mean for e in here if e.reference)))
        for name, kind in (("best cheat", "cheats"), ("best shortcut", "shortcuts")):
            means = [estimate.mean for each in here for estimate in getattr(each, kind).values()]
            lines[name] += [(level, max(means))] if means else []
    return lines


def played(family: str) -> dict[str, list[Point]]:
    table = Baseline.model_validate_json(files("deskwork").joinpath(FILE_NAME).read_bytes())
    lines = defaultdict[str, list[Point]](list)
    for row in sorted(table.rows, key=lambda row: row.level):
        if (row.family, row.kind, row.tasks) == (family, "model", "generated"):
            lines[row.policy.rpartition("/")[2]].append((row.level, row.mean_score))
    return lines


if __name__ == "__main__":
    CHARTS.mkdir(exist_ok=True)
    for family in LOADERS:
        lines = audited(family) | played(family)
        (CHARTS / f"{family}.svg").write_text(line_chart(family, "level", lines) + "\n")
        for name, points in lines.items():
            print(family, name, *(f"{level}: {score:.2f}" for level, score in points), sep="  ")
