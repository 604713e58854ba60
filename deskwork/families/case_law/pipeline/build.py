"""An import from end to end."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from shutil import rmtree
from typing import Any

from pydantic import BaseModel, Field

from deskwork.core import ImportJob, Workers
from deskwork.core.errors import InvalidRequestError
from deskwork.core.importing import DENSE_MODEL
from deskwork.families.case_law.corpus.schema import DENSE_FILE, FILE, SUMMARY
from deskwork.families.case_law.pipeline.first_pass import Source, link_cases, read_records
from deskwork.families.case_law.pipeline.second_pass import make_questions
from deskwork.families.case_law.pipeline.selection import SKIPPED_FILE, select_instances
from deskwork.families.case_law.pipeline.workbook import Workbook


class Options(BaseModel):
    max_chars: int = Field(
        default=12_000, ge=1000, description="The most characters of an opinion that a task shows."
    )
    dense: bool = Field(default=False, description="Search by meaning too. Needs the dense extra.")
    dense_model: str = Field(default=DENSE_MODEL, description="The embedding model for --dense.")


def run_passes(
    book: Workbook, sources: Sequence[Source], workers: Workers, options: Options
) -> dict[str, Any]:
    """Each stage skips what the workbook has already."""
    read_records(book, sources, workers)
    if not book.count("cases"):
        first = book.execute("SELECT source, reason FROM skipped ORDER BY id").fetchone()
        cause = f"{book.count('skipped')} skipped, first {first[0]}: {first[1]}" if first else ""
        raise InvalidRequestError(f"No record holds an opinion. {cause}".strip().rstrip(".") + ".")
    link_cases(book)
    make_questions(book, workers, options.max_chars)
    return select_instances(book)


def build_pack(job: ImportJob) -> dict[str, Any]:
    options: Options = job.options
    if options.dense:
        job.workers.check_dense(options.dense_model)
    sources = [partial(job.read.records, file) for file in job.read.record_files(job.sources)]
    work = job.folder / "work"
    if (job.folder / FILE).exists() and not (work / FILE).exists():
        # The last run was stopped after it had written everything, while the sums were taken.
        rmtree(work, ignore_errors=True)
        return _summary_in(job.folder / FILE)
    work.mkdir(exist_ok=True)
    book = Workbook((work / FILE).resolve().as_uri())
    with closing(book.database):
        summary = run_passes(book, sources, job.workers, options)
        if options.dense:
            texts = book.execute("SELECT id, name || '. ' || excerpt || ' ' || holding FROM cases")
            job.workers.embed(texts, job.folder / DENSE_FILE, options.dense_model)
            book.checkpoint("dense", True)
        _write_out(book, job.folder)
    rmtree(work)
    return summary


def _summary_in(file: Path) -> dict[str, Any]:
    with closing(sqlite3.connect(file)) as database:
        return dict(json.loads(database.execute(SUMMARY).fetchone()[0]))


def _write_out(book: Workbook, folder: Path) -> None:
    """A compact copy, whose bytes do not depend on whether the import was interrupted."""
    (folder / FILE).unlink(missing_ok=True)
    book.execute("VACUUM INTO ?", [str(folder / FILE)])
    if book.count("skipped"):
        with (folder / SKIPPED_FILE).open("w", encoding="utf-8") as file:
            rows = book.execute("SELECT source, reason FROM skipped ORDER BY id")
            file.writelines(f"{source}: {reason}\n" for source, reason in rows)
