"""Measure the table that `/baseline` serves: `python benchmarks/record_baseline.py LOG...`.

Each LOG is the standard output of an `inference.py` run that exited with 0. The reference and
the cheats are played here, which takes some minutes.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from deskwork.audit import audit
from deskwork.audit.cheats import cheats_for
from deskwork.audit.play import play_cheat, play_reference
from deskwork.core import Family, Setup
from deskwork.families import BUILT_IN

AUDIT_EPISODES = 8000
TABLE = Path(__file__).parent.parent / "deskwork" / "baseline.json"
_BLOCK = re.compile(
    r"^\[START\] task=(\S+) \S+ model=(\S+)$.*?^\[END\] .*? score=(\S+)", re.M | re.S
)


def row(policy: str, family: str, tasks: str, episodes: int, scores: dict[str, float]) -> Any:
    return {
        "policy": policy,
        "family": family,
        "tasks": tasks,
        "episodes": episodes,
        "mean_score": round(fmean(scores.values()), 4),
        "scores": scores,
    }


def fixed_rows(family: Family[Any, Any], logs: str) -> list[Any]:
    setups = [Setup(family, task) for task in family.tasks if task.fixed]
    policies: dict[str, dict[str, float]] = defaultdict(dict)
    policies["reference"] = {s.task.id: play_reference(s).observation.score for s in setups}
    cheats = {
        name: {s.task.id: play_cheat(s, name, cheat)[-1].observation.score for s in setups}
        for name, cheat in cheats_for(family).items()
    }
    best = max(cheats, key=lambda name: fmean(cheats[name].values()))
    policies[f"best cheat: {best}"] = cheats[best]
    for task_id, model, score in _BLOCK.findall(logs):
        task = BUILT_IN.task(task_id)
        if task.family == family.name and task.fixed:
            policies[model][task.id] = float(score)
    return [row(name, family.name, "fixed", len(s), s) for name, s in policies.items()]


def generated_rows(family: Family[Any, Any]) -> list[Any]:
    types = audit(family, AUDIT_EPISODES).types
    episodes = sum(scores.episodes for scores in types)
    reference = {t.task_type: t.reference.mean for t in types}
    cheats = {t.task_type: max(cheat.mean for cheat in t.cheats.values()) for t in types}
    return [
        row("reference", family.name, "generated", episodes, reference),
        row("best cheat of each type", family.name, "generated", episodes, cheats),
    ]


if __name__ == "__main__":
    logs = "\n".join(Path(name).read_text(encoding="utf-8") for name in sys.argv[1:])
    rows = [r for family in BUILT_IN for r in fixed_rows(family, logs) + generated_rows(family)]
    TABLE.write_text(json.dumps({"format": 1, "rows": rows}, indent=2) + "\n", encoding="utf-8")
