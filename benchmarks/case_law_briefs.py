"""What right and spoiled briefs score: `python benchmarks/case_law_briefs.py [BRIEFS.toml]`.

Set DESKWORK_JUDGE to measure with a judge. A brief with a `data` key is of that pack.
"""

import re
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from deskwork import make
from deskwork.families.case_law.tasks.summarise import HEADINGS

BUILT_IN = Path(__file__).with_suffix(".toml")

Brief = dict[str, Any]


def load(file: Path = BUILT_IN) -> list[Brief]:
    return list(tomllib.loads(file.read_text(encoding="utf-8"))["briefs"])


def start(brief: Brief) -> Any:
    return make("case_law/summarise", seed=brief["seed"], split="test", data=brief.get("data"))


def score(brief: Brief) -> float:
    text = "\n".join(f"{heading}: {brief[heading]}" for heading in (*HEADINGS, "Findings"))
    return float(start(brief).step(text).observation.score)


def _reference(brief: Brief, heading: str) -> str:
    return str(start(brief).reference_action().answer.partition(f"{heading}: ")[2])


def findings_inverted(brief: Brief, count: int = 0) -> Brief:
    other = {"true": "false", "false": "true"}
    key = _reference(brief, "Findings")
    return {
        **brief,
        "Findings": re.sub("true|false", lambda call: other[call[0]], key, count=count),
    }


def outcome_inverted(brief: Brief) -> Brief:
    outcome = "reversed" if "affirmed" in _reference(brief, "Conclusion") else "affirmed"
    return {**brief, "Conclusion": f"The judgment below is {outcome}."}


def _reordered(order: Callable[[list[str]], list[str]]) -> Callable[[Brief], Brief]:
    """The findings and the Conclusion stay right, so that only the prose is at fault."""
    return lambda brief: brief | {h: " ".join(order(brief[h].split())) for h in HEADINGS[:3]}


VARIANTS: dict[str, Callable[[Brief], Brief]] = {
    "right": lambda brief: brief,
    "every finding inverted": findings_inverted,
    "one finding inverted": lambda brief: findings_inverted(brief, 1),
    "the outcome inverted": outcome_inverted,
    "the prose shuffled": _reordered(lambda said: Random(0).sample(said, len(said))),
    "the prose backwards": _reordered(lambda said: said[::-1]),
    "the prose alone inverted": lambda brief: brief | brief["inverted"],
}


def main(file: Path = BUILT_IN) -> None:
    briefs = load(file)
    for name, variant in VARIANTS.items():
        scores = [score(variant(brief)) for brief in briefs]
        spread = f"{min(scores):.2f} to {max(scores):.2f}"
        print(f"{name}: {fmean(scores):.2f} over {len(scores)} briefs, {spread}", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
