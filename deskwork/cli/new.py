"""`deskwork new`."""

import keyword
import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.families import BUILT_IN

# Each template in `scaffold/`, and where it is written.
_FILES = {
    "pyproject.toml.txt": "pyproject.toml",
    "README.md.txt": "README.md",
    "init.py.txt": "$name/__init__.py",
    "family.py.txt": "$name/family.py",
    "test_family.py.txt": "tests/test_family.py",
}
_NEXT_STEPS = """Wrote a working family in $folder/. Make $folder/$name/family.py your own.

  cd $folder
  pip install -e .
  deskwork play $name/invoice
  deskwork audit $name
  deskwork serve

Without installing it, add --family $name:$family to each command."""


def new(
    name: Annotated[str, typer.Argument(help="Names the family, its package and its folder.")],
) -> None:
    """Write a small package with a working family, its reference, cheats and a test."""
    folder, package = Path(name), name.replace("-", "_")
    _check(folder, package)
    words = {"folder": name, "name": package, "family": f"{package.title()}Family".replace("_", "")}
    for template, destination in _FILES.items():
        text = files("deskwork.cli").joinpath("scaffold", template).read_text(encoding="utf-8")
        path = folder / Template(destination).substitute(words)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template(text).substitute(words), encoding="utf-8")
    typer.echo(Template(_NEXT_STEPS).substitute(words))


def _check(folder: Path, package: str) -> None:
    if not re.fullmatch(r"[a-z]([a-z0-9_]*[a-z0-9])?", package) or keyword.iskeyword(package):
        raise InvalidRequestError(
            f"{quote(str(folder))} cannot name a package. Use lower-case letters and digits, "
            "joined by _ or -, such as expense_desk."
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidRequestError(f"{folder} already exists. Nothing was written.")
    if package in BUILT_IN:
        raise InvalidRequestError(f"Deskwork has a family named {package}. Choose another name.")
    if package == "tests" or getattr(find_spec(package), "origin", None):
        raise InvalidRequestError(f"A module is already named {package}. Choose another name.")
