"""Every name, command, flag, variable and route of a release is still there."""

import json
from importlib import import_module
from pathlib import Path

import pytest
import surface

RELEASES = sorted(Path(__file__).parent.glob("*.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def release(request):
    return json.loads(request.param.read_bytes())


def takes_old_calls(old, new):
    if old is None or new is None:
        return old is None
    named = {word.strip("*="): word for word in new}
    by_position = [[w.strip("=") for w in words if w[0] not in "*."] for words in (old, new)]
    required = {word.strip("*") for word in old if not word.endswith("=")}
    return (
        by_position[1][: len(by_position[0])] == by_position[0]
        and all(word.strip("*=") in named for word in old)
        and all(
            word.endswith("=") or word == "..." or name in required for name, word in named.items()
        )
    )


@pytest.mark.parametrize(
    ("old", "new", "compatible"),
    [
        (["a", "b="], ["a", "b=", "c=", "*d="], True),
        (["a", "*b"], ["a=", "b"], True),
        (["a", "b="], ["a", "b"], False),
        (["a", "b"], ["b", "a"], False),
        (["a", "b="], ["a", "*b="], False),
        (["a"], ["a", "*b"], False),
        (["a", "..."], ["a"], False),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(old, new, compatible):
    assert takes_old_calls(old, new) is compatible


def test_every_name_imports_from_its_old_path_and_takes_its_old_arguments(release):
    broken = []
    for path, members in release["names"].items():
        module, name = path.split(":")
        now = surface.describe(getattr(import_module(module), name))
        broken += [
            f"{path}.{member}"
            for member, old in members.items()
            if member not in now or not takes_old_calls(old, now[member])
        ]
    assert broken == []


def test_every_command_keeps_its_flags(release):
    now = surface.commands()
    lost = {name: set(flags) - set(now[name]) for name, flags in release["commands"].items()}
    assert {name: flags for name, flags in lost.items() if flags} == {}


def test_every_variable_is_still_read(release):
    assert set(release["variables"]) <= set(surface.variables())


def test_every_route_is_still_served(release):
    assert set(release["routes"]) <= set(surface.routes())
