"""Installing from the lock needs no compiler."""

import subprocess
import sys
import tomllib
from functools import cache

import pytest
from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename

from support import ROOT

LOCK = tomllib.loads((ROOT / "uv.lock").read_text())
PYTHONS = [minor for minor in range(8, 20) if f"3.{minor}" in SpecifierSet(LOCK["requires-python"])]


def manylinux(machine):
    versions = ["1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, 29))]
    return [f"manylinux{version}_{machine}" for version in versions]


PLATFORMS = {
    ("linux", "x86_64"): manylinux("x86_64"),
    ("linux", "aarch64"): manylinux("aarch64"),
    ("darwin", "arm64"): list(mac_platforms((14, 0), "arm64")),
    ("darwin", "x86_64"): list(mac_platforms((14, 0), "x86_64")),
    ("win32", "AMD64"): ["win_amd64"],
}


@cache
def locked(name, version=None):
    return next(p for p in LOCK["package"] if p["name"] == name and version in (None, p["version"]))


@cache
def wheel_tags(name, version):
    files = (wheel["url"].rpartition("/")[2] for wheel in locked(name, version).get("wheels", ()))
    return {tag for file in files for tag in parse_wheel_filename(file)[3]}


def needed(environment):
    """The packages of `uv run` and of the image."""
    project = locked("openenv-deskwork")
    edges = [
        *project["dependencies"],
        *project["dev-dependencies"]["dev"],
        *project["optional-dependencies"]["postgres"],
    ]
    seen = set()
    while edges:
        edge = edges.pop()
        package, extras = locked(edge["name"], edge.get("version")), edge.get("extra", ())
        key = (package["name"], package["version"], *extras)
        if key not in seen and (
            "marker" not in edge or Marker(edge["marker"]).evaluate(environment)
        ):
            seen.add(key)
            edges += package.get("dependencies", ())
            for extra in extras:
                edges += package["optional-dependencies"][extra]
    return {key[:2] for key in seen}


@pytest.mark.parametrize(("system", "machine"), PLATFORMS)
def test_every_locked_package_has_a_wheel(system, machine):
    assert PYTHONS
    for minor in PYTHONS:
        platforms, abi = PLATFORMS[system, machine], f"cp3{minor}"
        usable = {
            *cpython_tags((3, minor), [abi], platforms),
            *compatible_tags((3, minor), abi, platforms),
        }
        environment = {
            "sys_platform": system,
            "platform_machine": machine,
            "python_full_version": f"3.{minor}.0",
        }
        missing = [package for package in needed(environment) if not usable & wheel_tags(*package)]
        assert missing == [], f"on Python 3.{minor}"


@pytest.mark.slow
def test_citations_are_found_without_eyecites_diff_library():
    code = """
import importlib.util, sys
find_spec = importlib.util.find_spec
importlib.util.find_spec = lambda name: None if "diff_match" in name else find_spec(name)
from deskwork.families.case_law.text.citations import find_cites
print(*(found.cite for found in find_cites("See 410 U. S. 113.")))
sys.modules["eyecite"].get_citations(markup_text="<i>410 U.S. 113</i>", clean_steps=["html"])
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "410 U.S. 113\n"
    assert done.stderr.endswith("install fast-diff-match-patch.\n")
