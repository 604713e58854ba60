"""Finding and checking users' JSON and YAML, with errors that name the file, key and cause."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.families.cards.terms.schema import Entry

EntryT = TypeVar("EntryT", bound=Entry)

_SUFFIXES = (".json", ".yaml", ".yml")
_MOST_PROBLEMS = 10
_SHAPES = {
    "tuple_type": "should be a list",
    "list_type": "should be a list",
    "dict_type": "should be keys with values",
    "model_type": "should be keys with values",
}


def find_documents(sources: Iterable[Path]) -> list[Path]:
    """Each file once, and the JSON and YAML files under each folder, hidden ones aside."""
    found: dict[Path, Path] = {}
    for source in sources:
        paths = sorted(_documents_under(source)) if source.is_dir() else [source]
        if not paths:
            raise InvalidRequestError(f"{source} holds no JSON or YAML file.")
        if paths[0].suffix.lower() not in _SUFFIXES:
            raise InvalidRequestError(f"{source}: the name should end in .json, .yaml or .yml.")
        found |= {path.resolve(): path for path in paths}
    return list(found.values())


def validated(model: type[EntryT], content: Any, path: Path) -> EntryT:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        # A list with a bad item is also reported as too short, which only misleads.
        problems = [p for p in error.errors() if p["type"] != "too_short" or not p["input"]]
        lines = [f"{path}: {_explain(model, content, p)}" for p in problems[:_MOST_PROBLEMS]]
        if len(problems) > _MOST_PROBLEMS:
            lines.append(f"{path}: and {len(problems) - _MOST_PROBLEMS} more problems.")
        raise InvalidRequestError("\n".join(lines)) from None


def _documents_under(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in _SUFFIXES and path.is_file() and not hidden:
            yield path


def _explain(model: type[Entry], content: Any, problem: ErrorDetails) -> str:
    key, kind = _key(content, problem["loc"]), problem["type"]
    cause = _SHAPES.get(kind, problem["msg"].removeprefix("Value error, ").removeprefix("Input "))
    if kind == "missing":
        cause = "this key is missing."
    elif kind == "extra_forbidden":
        schema = model.model_json_schema()
        parts = [schema, *schema.get("$defs", {}).values()]
        known = {name for part in parts for name in part["properties"]} - {problem["loc"][-1]}
        nearest = get_close_matches(str(problem["loc"][-1]), sorted(known), n=1, cutoff=0.75)
        cause = f"this key is unknown here.{f' Nearest: {nearest[0]}.' if nearest else ''}"
    elif not cause.endswith("."):
        cause = f"{cause}, not {quote(problem['input'])}."
    return f"{key}: {cause}" if key else cause


def _key(content: Any, location: Sequence[int | str]) -> str:
    """A path such as `cards[orchard].bonus.spend`. An item goes by its id or name, or from 1."""
    key = ""
    for part in location:
        if isinstance(content, list) and isinstance(part, int):
            content = content[part]
            name = content.get("id", content.get("name")) if isinstance(content, dict) else None
            key += f"[{name if isinstance(name, str) else f'item {part + 1}'}]"
        else:
            content = content.get(part) if isinstance(content, dict) else None
            key += f".{part}"
    return key.removeprefix(".")
