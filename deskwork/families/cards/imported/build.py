"""Building a pack from a knowledge base and task files. Every task is solved on the way in."""

from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from deskwork.core import ImportJob
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.families.cards.imported.documents import find_documents, validated
from deskwork.families.cards.library.cases import Case, consult
from deskwork.families.cards.library.loading import FORMAT, PACK_FILE, Library, library_of
from deskwork.families.cards.solver.pricing import TIE, price, total
from deskwork.families.cards.tasks import JOBS
from deskwork.families.cards.terms.knowledge import Knowledge
from deskwork.families.cards.terms.schema import Entry
from deskwork.families.cards.world import Consultation


class ImportOptions(BaseModel):
    """The import takes no flags."""


class TaskFile(Entry):
    tasks: tuple[Case, ...] = Field(min_length=1)


def build_pack(job: ImportJob) -> dict[str, Any]:
    bases, cases = _read(job)
    if len(bases) > 1:
        first, second, *_ = bases
        raise InvalidRequestError(f"{first} and {second} are both knowledge bases. Import one.")
    knowledge = next(iter(bases.values())) if bases else library_of(None).knowledge
    worlds = {case.id: _solve(knowledge, case, path) for path, case in cases}
    library = Library(knowledge, {case.id: case for _, case in cases})
    (job.folder / PACK_FILE).write_text(library.to_json(), encoding="utf-8", newline="\n")

    summary: dict[str, Any] = {
        "knowledge base": next(iter(bases)).name if bases else "the built-in one",
        "cards": len(knowledge.cards),
        **Counter(_kind(case) for _, case in cases),
    }
    if beaten := [name for name, world in worlds.items() if _is_beaten(world)]:
        summary["references that the optimiser beats"] = ", ".join(beaten)
    return summary


def _read(job: ImportJob) -> tuple[dict[Path, Knowledge], list[tuple[Path, Case]]]:
    bases: dict[Path, Knowledge] = {}
    cases: list[tuple[Path, Case]] = []
    homes: dict[str, Path] = {}
    for path in find_documents(job.sources):
        content = _as_mapping(job.read.document(path), path)
        if "tasks" in content:
            for case in validated(TaskFile, {"tasks": content.pop("tasks")}, path).tasks:
                if case.id in JOBS or case.id in homes:
                    owner = (
                        f"a task in {homes[case.id]}" if case.id in homes else "a generated task"
                    )
                    raise InvalidRequestError(f"{path}: tasks[{case.id}].id: {owner} has this id.")
                homes[case.id] = path
                cases.append((path, case))
        if content:
            bases[path] = validated(Knowledge, content, path)
    return bases, cases


def _as_mapping(content: Any, path: Path) -> dict[str, Any]:
    """A task file may also be a bare list of tasks, or one task, which its file's name can name."""
    if isinstance(content, list):
        return {"tasks": content}
    if isinstance(content, dict):
        version = content.pop("format", FORMAT)
        if version not in (FORMAT, str(FORMAT)):
            raise InvalidRequestError(
                f"{path}: format: this Deskwork reads format {FORMAT}, not {quote(version)}."
            )
        if "customer" in content:
            return {"tasks": [{"id": path.stem, **content}]}
        if "cards" in content or content.keys() == {"tasks"}:
            return content
    raise InvalidRequestError(
        f"{path}: it should be a knowledge base, with the key cards, or hold only the key tasks. "
        f"It has {quote(list(content) if isinstance(content, dict) else content or [])}."
    )


def _solve(knowledge: Knowledge, case: Case, path: Path) -> Consultation:
    try:
        return consult(knowledge, case)
    except ValueError as error:
        raise InvalidRequestError(f"{path}: tasks[{case.id}]: {error}") from None


def _kind(case: Case) -> str:
    if case.check:
        return "tasks checked for structure only"
    return "tasks with a reference" if case.reference else "priced tasks"


def _is_beaten(world: Consultation) -> bool:
    if world.solution is None or not world.market.customer.priceable:
        return False
    return total(price(world.market, world.solution.best[-1])) > world.solution.value + TIE
