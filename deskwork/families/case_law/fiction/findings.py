"""The findings of a fictional opinion, whose phrases have their opposites in the writer's stock."""

import re
from collections.abc import Iterator
from random import Random

from deskwork.families.case_law.corpus.findings import Finding
from deskwork.families.case_law.fiction.writer import TREATMENTS, load


def stock_findings(passage: str, holding: str, rng: Random) -> list[Finding]:
    """Who won below, the precedent's fate and the two conditions. None for any other opinion."""
    conditions = list(_conditions(passage, holding))
    if not conditions:
        return []
    return [*_winner_below(passage), *_treatment(passage, rng), *conditions]


def _conditions(passage: str, holding: str) -> Iterator[Finding]:
    for subject in load("subjects.toml").values():
        for condition in subject["conditions"]:
            clauses = [condition[side]["clause"] for side in ("met", "missed")]
            for true, false in (clauses, clauses[::-1]):
                said = (form.format(clause=true) for form in load("phrases.toml")["finding"])
                if true in holding:
                    source = next((sentence for sentence in said if sentence in passage), "")
                    yield Finding(f"{true.capitalize()}.", f"{false.capitalize()}.", source)


def _winner_below(passage: str) -> Iterator[Finding]:
    """Only the holding and the disposition together tell it."""
    for form in load("phrases.toml")["below"]:
        if said := _search(form, "winner", r"[\w ]+", passage):
            # A plaintiff has a surname, and a defendant a firm's name.
            sides = ("defendant", "plaintiff") if " " in said[1] else ("plaintiff", "defendant")
            true, false = (f"The trial court gave judgment for the {side}." for side in sides)
            yield Finding(true, false, said[0])


def _treatment(passage: str, rng: Random) -> Iterator[Finding]:
    for label in TREATMENTS:
        for form in load("phrases.toml")[label]["orders"]:
            if said := _search(form, "case", r"[A-Z]\w+", passage):
                other = rng.choice([other for other in TREATMENTS if other != label])
                true, false = (f"The court {verb.lower()} {said[1]}." for verb in (label, other))
                yield Finding(true, false, said[0])


def _search(form: str, slot: str, filling: str, passage: str) -> re.Match[str] | None:
    before, _, after = form.partition(f"{{{slot}}}")
    return re.search(rf"\b{re.escape(before)}({filling}){re.escape(after)}", passage)
