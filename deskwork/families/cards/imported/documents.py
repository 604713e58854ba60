"""Reading users' JSON and YAML, with errors that name the file, the key and the cause."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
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
        found |= {path.resolve(): path for path in paths}
    return list(found.values())


def read_document(path: Path) -> Any:
    """Both parsers would keep only the last of two equal keys, so a repeated key is refused."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InvalidRequestError(f"{path}: the name should end in .json, .yaml or .yml.")
    try:
        content = path.read_bytes()
        if path.suffix.lower() == ".json":
            return json.loads(content, object_pairs_hook=_without_repeats)
        _refuse_repeats(yaml.compose(content, yaml.SafeLoader), set())
        return yaml.safe_load(content)
    except OSError as error:
        cause = f"it cannot be read ({error.strerror})"
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        cause = "it is not UTF-8 text. Save it as UTF-8"
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}: it is not JSON ({error.msg})"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = f"line {line}: it is not plain YAML ({error.problem})"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise InvalidRequestError(f"{path}: {cause}.")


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


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {quote(key)} stands twice in one object")
    return dict(pairs)


def _refuse_repeats(node: yaml.Node | None, seen: set[int]) -> None:
    if id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeats(item, seen)
    elif isinstance(node, yaml.MappingNode):
        keys = set()
        for key, item in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in keys:
                    line = key.start_mark.line + 1
                    raise ValueError(f"line {line}: the key {quote(key.value)} stands twice")
                keys.add(key.value)
            _refuse_repeats(item, seen)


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
