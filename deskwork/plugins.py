"""Finding users' own families. A plug-in is trusted code: it runs in this process, unconfined."""

import os
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from deskwork.core import Catalog, Family, ResetKeys, Task
from deskwork.core.errors import DeskworkError, FamilyError
from deskwork.core.levels import DEFAULT_LEVEL, LEVELS
from deskwork.core.names import quote, unknown_name
from deskwork.entailment import JUDGE_VARIABLE, Entailment
from deskwork.families import BUILT_IN, LOADERS

ENTRY_POINT_GROUP = "deskwork.families"
FAMILY_VARIABLE = "DESKWORK_FAMILY"

_DECLARATIONS = ("name", "version", "description", "max_steps", "actions", "view", "tasks")

_Source = tuple[str, Callable[[], object]]
# One family an object, however often it is named: building one may load a data set or a model.
_loaded: dict[int, tuple[object, Family[Any, Any]]] = {}
_registered: dict[str, Family[Any, Any]] = {}


class PluginError(FamilyError):
    """A plug-in that cannot be loaded."""

    code = "plugin_error"


class OneFamily(Catalog):
    """The family that `spec` names, without the built-in ones: a project's own environment."""

    def __init__(self, spec: str) -> None:
        # As a loader, so that each of a server's workers imports the family for itself.
        super().__init__((), {_family_named(spec).name: partial(_family_named, spec)})

    def task(self, task_id: str) -> Task:
        """A reset that names no task gets the first."""
        (family,) = self
        if task_id == ResetKeys().task_id and not family.find_task(task_id):
            return family.tasks[0]
        return super().task(task_id)


def load_catalog(specs: Sequence[str] = ()) -> Catalog:
    """The built-in, registered and installed families, and those of `DESKWORK_FAMILY` and `specs`.

    A spec is `module:object` or `path/to/file.py:object`, and modules are also looked for in the
    current folder. The object is a `Family`, a one-reply task or an `RLAdapter`, or such a class.
    With `DESKWORK_JUDGE`, case law has that model for its judge.
    """
    wanted = _split([os.environ.get(FAMILY_VARIABLE, "")]) + _split(specs)
    judge = os.environ.get(JUDGE_VARIABLE, "").strip()
    return _catalog(wanted, Path.cwd() if wanted else Path(), judge)


def register(plugin: object) -> None:
    """Offer a family to `make()` and the adapters in this process, with no module to name.

    It replaces one that was registered under the same name, so a notebook's cell can run again.
    """
    family = _load(quote(plugin), lambda: plugin)
    if family.name in BUILT_IN:
        raise PluginError(f"Deskwork itself has a family named {family.name}.")
    _registered[family.name] = family
    _catalog.cache_clear()


def load_families(specs: Sequence[str]) -> list[Family[Any, Any]]:
    """Only the families that `specs` name."""
    return [_load(*source) for source in _named(_split(specs), Path.cwd())]


def as_family(plugin: object) -> Family[Any, Any]:
    """The family that a plug-in's object stands for, with its declarations checked."""
    if not (hasattr(plugin, "as_family") or hasattr(plugin, "generate")):
        raise PluginError(f"{quote(plugin)} is no Family, one-reply task or RLAdapter.")
    made: Any = plugin() if isinstance(plugin, type) else plugin
    family = made.as_family() if hasattr(made, "as_family") else made
    if not isinstance(family, Family):
        raise PluginError(f"{quote(plugin)} is no subclass of deskwork.Family.")
    if missing := [name for name in _DECLARATIONS if not hasattr(family, name)]:
        raise PluginError(f"{type(family).__name__} does not declare {', '.join(missing)}.")
    if not family.name or "/" in family.name:
        raise PluginError(f"The name {quote(family.name)} is empty or holds a slash.")
    if not family.tasks:
        raise PluginError(f"The family {family.name} has no tasks.")
    if stray := [task.id for task in family.tasks if task.family != family.name]:
        raise PluginError(f"The task {stray[0]} does not name its family, {family.name}.")
    for task in family.tasks:
        if not {DEFAULT_LEVEL} <= set(task.levels) <= set(LEVELS):
            raise PluginError(
                f"The task {task.id} has the levels {task.levels}. They should be from 1 to 5, and "
                "include 3, which a reset gets when it names none."
            )
    # Built now, so that a bad action or view stops the start and not some later request.
    _ = family.action_schema, family.observation
    return family


@cache
def _family_named(spec: str) -> Family[Any, Any]:
    return _load(f"the plug-in {spec}", partial(_import, spec, Path.cwd()))


def _split(specs: Sequence[str]) -> tuple[str, ...]:
    joined = specs if isinstance(specs, str) else ",".join(specs)
    return tuple(spec.strip() for spec in joined.split(",") if spec.strip())


@cache
def _catalog(specs: tuple[str, ...], folder: Path, judge: str) -> Catalog:
    """Cached, since `make()` asks on every call."""
    found = {name: (family, "deskwork.register") for name, family in _registered.items()}
    for origin, load in (*_installed(), *_named(specs, folder)):
        family = _load(origin, load)
        if family.name in BUILT_IN:
            first, owner = BUILT_IN.family(family.name), "Deskwork itself"
        else:
            first, owner = found.setdefault(family.name, (family, origin))
        if first is not family:
            raise PluginError(f"Cannot load {origin}: {owner} has a family named {family.name}.")
    loaders = {**LOADERS, "case_law": partial(_judged, _judge(judge))} if judge else LOADERS
    return Catalog((family for family, _ in found.values()), loaders)


_judge = cache(Entailment)


@cache
def _judged(judge: Entailment) -> Family[Any, Any]:
    from deskwork.families.case_law.judged import JudgedCaseLaw

    return JudgedCaseLaw(judge.support)


def _installed() -> Iterator[_Source]:
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        package = f" of the package {entry.dist.name}" if entry.dist else ""
        yield f"the plug-in {entry.value}{package}", entry.load


def _named(specs: Sequence[str], folder: Path) -> Iterator[_Source]:
    for spec in specs:
        yield f"the plug-in {spec}", partial(_import, spec, folder)


def _load(origin: str, load: Callable[[], object]) -> Family[Any, Any]:
    try:
        plugin = load()
        if id(plugin) not in _loaded:
            _loaded[id(plugin)] = plugin, as_family(plugin)
    except Exception as error:
        raise PluginError(f"Cannot load {origin}: {_cause(error)}") from error
    return _loaded[id(plugin)][1]


def _import(spec: str, folder: Path) -> object:
    source, _, name = spec.rpartition(":")
    if not source or not name:
        raise PluginError("Write it as module:object or file.py:object.")
    file = (folder / source).resolve() if source.endswith(".py") else None
    if file is not None:
        if not file.is_file():
            raise PluginError(f"There is no file {file}.")
        folder, source = file.parent, file.stem
    # The folder stays on the path, as under `python -m`: the module may import its neighbours late.
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    module = import_module(source)
    if file is not None and Path(module.__file__ or "").resolve() != file:
        raise PluginError(f"Another module is already named {source}. Rename {file.name}.")
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        public = [key for key in vars(module) if not key.startswith("_")]
        raise PluginError(unknown_name("object", name, public)) from None


def _cause(error: Exception) -> str:
    """The error, with the line of the plug-in that raised it: commands print no traceback."""
    if isinstance(error, DeskworkError):
        return str(error)
    last = traceback.extract_tb(error.__traceback__)[-1]
    ours = last.filename == __file__ or last.filename.startswith("<")
    where = "" if ours else f" ({last.filename}, line {last.lineno})"
    return f"{type(error).__name__}: {error}{where}"
