"""Import speed, memory and reset time: `python benchmarks/case_law_import.py SHARD...`.

The shards are JSON Lines files, compressed or not. Every tenth record is the corpus "1x", and all
of them are "10x". The packs stay in DESKWORK_HOME, as `benchmark-1x` and `benchmark-10x`.
"""

import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from deskwork import make
from deskwork.families.case_law import CaseLaw
from deskwork.families.case_law.corpus.case import UnusableRecordError
from deskwork.families.case_law.corpus.shapes import read_case
from deskwork.families.case_law.text.citations import find_cites
from deskwork.packs.readers import FileReaders

RESETS = 200


def records(shards: Sequence[Path]) -> Iterator[dict[str, Any]]:
    for shard in shards:
        yield from (record.content for record in FileReaders().records(shard) if record.content)


def time_import(name: str, sources: Sequence[Path]) -> tuple[float, float]:
    """Wall and CPU seconds of the whole command, workers and start-up included."""
    command = [sys.executable, "-m", "deskwork", "data", "import", "case_law", *map(str, sources)]
    started = time.perf_counter()
    process = subprocess.Popen([*command, "--name", name, "--replace"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The import of {name} failed.")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    # On Linux this is in KiB, and is the largest of the process and its workers.
    print(f"{name}: {wall:.1f} s, {cpu:.1f} s of CPU, largest process {usage.ru_maxrss >> 10} MiB")
    return wall, cpu


def time_resets(name: str) -> None:
    times = []
    for task in CaseLaw.tasks:
        for seed in range(RESETS):
            started = time.perf_counter()
            make(task.id, seed=seed, data=name)
            times.append(time.perf_counter() - started)
    print(f"{name}: a reset takes {median(times) * 1000:.2f} ms (median of {len(times)})")


def time_eyecite(sample: Sequence[dict[str, Any]]) -> tuple[float, float]:
    """Only `get_citations` is timed, on text that is already clean."""
    from deskwork.families.case_law.text.eyecite import FullCaseCitation, get_citations

    logging.getLogger("eyecite").setLevel(logging.ERROR)
    texts = []
    for record in sample:
        with suppress(UnusableRecordError):
            case = read_case(record)
            texts.append(f"{case.opinion}\n{case.rest}")
    wall, cpu = time.perf_counter(), time.process_time()
    theirs = [
        {c.token.start for c in get_citations(text) if isinstance(c, FullCaseCitation)}
        for text in texts
    ]
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    ours = [{found.start for found in find_cites(text)} for text in texts]
    both = sum(len(a & b) for a, b in zip(ours, theirs, strict=True))
    print(f"eyecite on 1x ({sum(map(len, texts)):,} characters): {wall:.1f} s, {cpu:.1f} s of CPU")
    print(f"Citations: {sum(map(len, theirs))} theirs, {sum(map(len, ours))} ours, {both} in both")
    return wall, cpu


def main(shards: Sequence[Path]) -> None:
    with TemporaryDirectory() as folder:
        sample = Path(folder, "sample.jsonl")
        with sample.open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(r)}\n" for r in islice(records(shards), 0, None, 10))
        # A child's peak memory starts at its parent's, so the imports come first.
        ours = time_import("benchmark-1x", [sample])
        time_import("benchmark-10x", shards)
        theirs = time_eyecite(list(records([sample])))
    print(f"Import over eyecite: {ours[0] / theirs[0]:.2f} wall, {ours[1] / theirs[1]:.2f} CPU")
    time_resets("benchmark-1x")
    time_resets("benchmark-10x")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
