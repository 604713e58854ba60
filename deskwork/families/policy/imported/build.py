"""The import: deal the rows out, search for the best rule and some crude ones, write the pack."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, islice
from typing import Any, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from deskwork.core import ImportJob, Split
from deskwork.core.errors import InvalidRequestError
from deskwork.core.task import Difficulty
from deskwork.families.policy.imported.columns import read_incidents
from deskwork.families.policy.imported.prospects import prospects
from deskwork.families.policy.imported.stored import Index, Part, write_pack
from deskwork.families.policy.incidents.metrics import f1, to_beat
from deskwork.families.policy.incidents.table import Incidents
from deskwork.families.policy.language.conditions import Check, Condition, any_of
from deskwork.families.policy.language.rules import LONGEST_TEXT
from deskwork.families.policy.learning.search import best_rule, candidates

LEAST_ROWS = 200
_LEAST_DISTINCT = 100
_LEAST_OF_A_LABEL = 10
_MOST_SEARCHED = 10_000
_MOST_LEARNT = 2000
_LEAST_GAP = 0.04
_STARTS = 6

Copies = list[int]
"""The rows that would look the same to an agent."""


class ImportOptions(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str = Field(description="The column that says whether a row was a violation.")
    positive: str = Field(description="The value of that column that marks a violation.")

    @field_validator("positive", mode="before")
    @classmethod
    def _truth_as_text(cls, value: object) -> object:
        return str(value) if isinstance(value, bool) else value


def build_pack(job: ImportJob) -> dict[str, Any]:
    if len(job.sources) != 1 or job.sources[0].is_dir():
        raise InvalidRequestError("Name one file of incidents: CSV, TSV, JSON Lines or xlsx.")
    file, table = job.sources[0].name, job.read.table(job.sources[0])
    if len(table.rows) < LEAST_ROWS:
        raise InvalidRequestError(
            f"{file} ends at row {table.lines[-1]}, with {len(table.rows)} rows of data. "
            f"A pack needs {LEAST_ROWS}, so that some can be shown and others scored."
        )
    reading = read_incidents(file, table, job.options.label, job.options.positive)
    incidents = reading.incidents
    groups = _distinct(incidents)
    parts = _deal(file, incidents, groups)

    # One copy of each row, so that a duplicate cannot pass for a pattern.
    sample = incidents.take([copies[0] for copies in groups[:_MOST_SEARCHED]])
    _check_signal(file, sample)
    best = _search(sample)
    text = f"Flag if {best}."
    if len(text) > LONGEST_TEXT * 0.9:
        raise InvalidRequestError(f"{file}: its column names make rules too long. Shorten them.")
    starts = _starts(file, sample, best, parts)
    splits: tuple[Split, ...] = get_args(Split)
    names = [f"{split}.jsonl" for split in splits] if parts[1:] else ["all.jsonl"] * len(splits)
    index = Index(
        subject=reading.subject,
        fields=incidents.fields,
        best_rule=text,
        starts={
            level: [[f"Flag if {c}." for c in checks] for checks in sets]
            for level, sets in starts.items()
        },
        parts=dict(zip(splits, names, strict=True)),
    )
    write_pack(job.folder, index, dict(zip(names, parts, strict=False)))
    truth, opened = incidents.violation, parts[0].open
    # Evenly spaced, since a part lists its violations first.
    learnt = _search(opened.take(range(0, len(opened), 1 + len(opened) // _MOST_LEARNT)))
    named = dict(zip(splits if parts[1:] else ["all splits"], parts, strict=True))
    return {
        "rows": len(incidents),
        "violations": int(truth.sum()),
        "duplicates": len(incidents) - len(groups),
        "fields": len(incidents.fields),
        "left out": "; ".join(f"{n} ({why})" for n, why in reading.left_out.items()) or "nothing",
        "scored rows": ", ".join(
            f"{len(p.scored)} in {s}" for s, p in zip(splits, parts, strict=True)
        )
        if parts[1:]
        else f"{len(parts[0].scored)}, which the three splits share, since the file is small",
        "best rule": text,
        "its f1": round(f1(best.holds(incidents), truth), 3),
        **prospects(named, any_of(starts["easy"][0]), best, learnt),
    }


def _distinct(incidents: Incidents) -> list[Copies]:
    """In an order that the rows' content decides, so that the file's own order does not matter."""
    content = incidents.labels.get("content", [""] * len(incidents))
    groups: dict[bytes, Copies] = defaultdict(list)
    rows = np.ascontiguousarray(np.nan_to_num(incidents.values, nan=np.inf).T, dtype="<f8")
    for row in np.argsort(~incidents.violation, kind="stable").tolist():
        groups[hashlib.sha256(rows[row].tobytes() + content[row].encode()).digest()].append(row)
    return [groups[digest] for digest in sorted(groups)]


def _deal(file: str, incidents: Incidents, groups: Sequence[Copies]) -> list[Part]:
    """Half open and half scored, each with its share of violations. Copies stay together."""
    bad = [copies for copies in groups if incidents.violation[copies[0]]]
    good = [copies for copies in groups if not incidents.violation[copies[0]]]
    rarer = min(len(bad), len(good))
    if len(groups) < _LEAST_DISTINCT or rarer < _LEAST_OF_A_LABEL:
        raise InvalidRequestError(
            f"{file} has {len(groups)} different rows, of which {len(bad)} are violations. A pack "
            f"needs {_LEAST_DISTINCT}, with {_LEAST_OF_A_LABEL} violations and as many others."
        )
    count = 3 if len(groups) >= 3 * LEAST_ROWS and rarer >= 3 * _LEAST_OF_A_LABEL else 1
    hands = [(bad + good)[hand :: 2 * count] for hand in range(2 * count)]
    return [
        Part(
            incidents.take([copies[0] for copies in opened]),
            incidents.take([row for copies in scored for row in copies]),
        )
        for opened, scored in zip(hands[::2], hands[1::2], strict=True)
    ]


def _search(incidents: Incidents) -> Condition:
    test_cost = max(1.0, float(incidents.violation.sum()) / 300)
    return best_rule(incidents, most_clauses=6, most_tests=4, test_cost=test_cost)


def _check_signal(file: str, sample: Incidents) -> None:
    """A search finds a rule even in noise, but not one that holds on other rows."""
    order = np.argsort(sample.violation, kind="stable")
    held_out = sample.take(order[::3])
    found = _search(sample.take(np.delete(order, np.s_[::3]))).holds(held_out)
    if f1(found, held_out.violation) <= f1(np.ones_like(found), held_out.violation):
        raise _nothing_to_learn(file)


def _starts(
    file: str, sample: Incidents, best: Condition, parts: Sequence[Part]
) -> dict[Difficulty, list[Sequence[Check]]]:
    """The strongest crude rules that leave a gap, so that guessing one field earns nothing."""
    tops = [f1(best.holds(part.scored), part.scored.violation) for part in parts]

    def leaves_a_gap(checks: Iterable[Check]) -> bool:
        rule = any_of(checks)
        return all(
            top - to_beat(rule.holds(part.scored), part.scored.violation) >= _LEAST_GAP
            for top, part in zip(tops, parts, strict=True)
        )

    def strength(checks: Iterable[Check]) -> float:
        return f1(any_of(checks).holds(sample), sample.violation)

    ranked = sorted(zip(candidates(sample)), key=strength, reverse=True)
    by_field: dict[str, Check] = {}
    for (check,) in ranked:
        if check.field.name not in by_field and leaves_a_gap([check]):
            by_field[check.field.name] = check
    if not by_field:
        raise _nothing_to_learn(file)
    leading = list(by_field.values())[: 2 * _STARTS]
    sets = [checks for size in (3, 2) for checks in combinations(leading, size)]
    several = filter(leaves_a_gap, sorted(sets, key=strength, reverse=True))

    def strongest(frameworks: Sequence[Sequence[Check]]) -> list[Sequence[Check]]:
        floor = 0.9 * strength(frameworks[0])
        return [each for each in frameworks if strength(each) >= floor]

    single = strongest(list(zip(leading[:_STARTS])))
    hard = list(islice(several, _STARTS))
    return {"easy": single, "medium": single, "hard": strongest(hard) if hard else single}


def _nothing_to_learn(file: str) -> InvalidRequestError:
    return InvalidRequestError(
        f"{file}: no rule over its columns predicts the label clearly better than flagging every "
        "row. Check --label and --positive, or add columns that bear on the label."
    )
