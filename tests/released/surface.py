"""What a release offers, as JSON. Run it in a release's checkout to write that release's file."""

import dataclasses
import inspect
import json
import re
import sys
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel
from typer.main import get_command

import deskwork

WHOLE_MODULES = ("adapters.gym", "rollouts.batching", "core.errors", "judging", "app", "settings")
# Named in the docs, the examples or the root's files, and in no `__all__`.
NAMED = {
    "families": ["BUILT_IN"],
    "cli.main": ["main"],
    "cli.serve": ["main"],
    "cli.inference": ["main"],
    "cli.validate": ["main"],
}


def parameters(function):
    """`name` must be given, `name=` may be, `*name` is by keyword only, and `...` takes more."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        "..."
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        else "*" * (p.kind is p.KEYWORD_ONLY) + p.name + "=" * (p.default is not p.empty)
        for p in found
    ]


def describe(value):
    """The parameters of a function, or of a class and each of its members. None for a value."""
    if inspect.isfunction(value):
        return {"()": parameters(value)}
    if not inspect.isclass(value) or not value.__module__.startswith("deskwork"):
        return {}
    ours = [base for base in value.__mro__ if base.__module__.startswith("deskwork")]
    members = {name for base in ours for name in vars(base) if not name.startswith("_")}
    if issubclass(value, BaseModel):
        members = members - {"model_config", "model_post_init"} | set(value.model_fields)
    if dataclasses.is_dataclass(value):
        members |= {field.name for field in dataclasses.fields(value)}
    found = {name: getattr(value, name, None) for name in sorted(members)}
    return {
        "()": parameters(value),
        **{name: parameters(x) if inspect.isroutine(x) else None for name, x in found.items()},
    }


def public_names():
    root = Path(deskwork.__file__).parent
    names = {f"deskwork.{module}": listed for module, listed in NAMED.items()}
    for file in sorted(root.rglob("*.py")):
        parts = file.relative_to(root.parent).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        source = file.read_text(encoding="utf-8")
        if "compat" in parts:
            continue
        if re.search(r"^__all__", source, re.MULTILINE):
            names[name] = import_module(name).__all__
        elif name.removeprefix("deskwork.") in WHOLE_MODULES:
            names[name] = re.findall(
                r"^(?:(?:async )?def |class |(?=\w+ = ))([A-Za-z]\w*)", source, re.M
            )
    return names


def commands():
    from deskwork.cli.main import app

    def walk(command, path):
        flags = [word for p in command.params for word in (*p.opts, *p.secondary_opts)]
        yield path, sorted(flags)
        for name in command.list_commands(None) if hasattr(command, "list_commands") else ():
            yield from walk(command.get_command(None, name), f"{path} {name}")

    found = dict(walk(get_command(app), "deskwork"))
    for family in import_module("deskwork.families").BUILT_IN:
        options = family.import_options.model_fields if family.import_options else ()
        found[f"deskwork data import {family.name}"] = sorted(options)
    return found


def variables():
    from pydantic_settings import BaseSettings

    import_module("deskwork.cli.inference")
    kinds, found = [BaseSettings], set()
    for kind in kinds:
        kinds += kind.__subclasses__()
        for name, field in kind.model_fields.items() if "deskwork" in kind.__module__ else ():
            aliases = getattr(field.validation_alias, "choices", None)
            found |= set(aliases or [(kind.model_config["env_prefix"] + name).upper()])
    return sorted(found)


def routes():
    from deskwork.app import create_app
    from deskwork.settings import Settings

    def walk(routes):
        for route in routes:
            if included := getattr(route, "original_router", None):
                yield from walk(included.routes)
            else:
                for method in getattr(route, "methods", None) or [type(route).__name__]:
                    yield f"{method} {route.path}"

    return sorted(set(walk(create_app(Settings.load(store="sqlite:///:memory:")).routes)))


def snapshot():
    names = {
        f"{module}:{name}": describe(getattr(import_module(module), name))
        for module, listed in public_names().items()
        for name in listed
    }
    return {"names": names, "commands": commands(), "variables": variables(), "routes": routes()}


if __name__ == "__main__":
    # A line an entry, so that a diff shows what changed.
    sections = []
    for section, entries in snapshot().items():
        if isinstance(entries, dict):
            lines = [f"{json.dumps(key)}: {json.dumps(entry)}" for key, entry in entries.items()]
            sections.append(f'"{section}": {{\n' + ",\n".join(lines) + "\n}")
        else:
            sections.append(f'"{section}": {json.dumps(entries, indent=0)}')
    sys.stdout.write("{\n" + ",\n".join(sections) + "\n}\n")
