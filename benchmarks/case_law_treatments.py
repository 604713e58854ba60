"""The relationship extractor against labels: `python benchmarks/case_law_treatments.py DATA`.

DATA holds `labelled/` and `caselaw/`, with the sets that docs/results.md names.
"""

import csv
import json
import lzma
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from deskwork.families.case_law.corpus.case import Case, UnusableRecordError
from deskwork.families.case_law.corpus.opinion import Opinion
from deskwork.families.case_law.corpus.shapes import read_case
from deskwork.families.case_law.corpus.statements import read_statement
from deskwork.families.case_law.corpus.treatment import find_treatments
from deskwork.families.case_law.text.citations import find_cites


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def report(title: str, verdicts: Iterable[tuple[bool, bool]]) -> None:
    """Each verdict is what the extractor says, and what the label says."""
    pairs = list(verdicts)
    said, labelled = sum(a for a, _ in pairs), sum(b for _, b in pairs)
    both = sum(a and b for a, b in pairs)
    print(
        f"{title}: {len(pairs)} items, precision {both}/{said} = {both / said:.3f}, "
        f"recall {both}/{labelled} = {both / labelled:.3f}"
    )


def overrules(sentence: str) -> bool:
    statement = read_statement(sentence)
    return statement is not None and statement.label == "OVERRULES"


def cases(path: Path) -> Iterator[tuple[str, Case]]:
    with lzma.open(path) as lines:
        for record in map(json.loads, lines):
            try:
                yield str(record["id"]), read_case(record)
            except UnusableRecordError:
                continue


def overruled_pages(case: Case) -> set[str]:
    return {
        cite.key
        for treatment in find_treatments(Opinion(case.opinion))
        if treatment.label == "OVERRULES" and treatment.treated
        for cite in treatment.treated.cites
    }


def main(data: Path) -> None:
    sentences = rows(data / "labelled" / "overruling-sentences.csv")
    for title, half in (("tuning half", sentences[::2]), ("held-out half", sentences[1::2])):
        report(
            f"Sentences, {title}", ((overrules(r["sentence1"]), r["label"] == "1") for r in half)
        )

    pages: dict[str, set[str]] = {}
    overruled: dict[str, set[str]] = {}
    for cluster, case in cases(data / "caselaw" / "scotus-citator.jsonl.xz"):
        pages[cluster] = {cite.key for cite in case.heading.cites}
        overruled[cluster] = overruled_pages(case)

    def says(citing: str, cited: str) -> bool:
        return bool(overruled.get(citing, set()) & pages.get(cited, set()))

    pairs = rows(data / "labelled" / "flp-overruled-pairs.csv")
    report(
        "Case pairs",
        (
            (says(r["citing_cluster_id"], r["cited_cluster_id"]), r["overruled"] == "yes")
            for r in pairs
        ),
    )

    by_page = {page: cluster for cluster, own in pages.items() for page in own}

    def in_corpus(cell: str) -> set[str]:
        return {by_page[f.cite.key] for f in find_cites(cell) if f.cite.key in by_page}

    table = {
        (citing, cited)
        for row in rows(data / "labelled" / "loc-decisions-overruled.csv")
        for citing in in_corpus(row["Overruling Decision"])
        for cited in in_corpus(row["Overruled Decision(s)"])
    }
    found = {(c, by_page[page]) for c in overruled for page in overruled[c] if page in by_page}
    report("The Library's table", ((pair in found, pair in table) for pair in found | table))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
