"""`deskwork new`."""

import keyword
import re
from importlib.metadata import metadata
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from deskwork.cli.own_wheel import write_wheel
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.families import BUILT_IN

# Each template in `scaffold/`, and where it is written.
_FILES = {
    "pyproject.toml.txt": "pyproject.toml",
    "README.md.txt": "README.md",
    "init.py.txt": "$name/__init__.py",
    "main.py.txt": "$name/__main__.py",
    "family.py.txt": "$name/family.py",
    "test_family.py.txt": "tests/test_family.py",
    "gitignore.txt": ".gitignore",
    "Dockerfile.txt": "Dockerfile",
    "openenv.yaml.txt": "openenv.yaml",
    "server_init.py.txt": "server/__init__.py",
    "app.py.txt": "server/app.py",
    "inference.py.txt": "inference.py",
    "validate.py.txt": "validate.py",
    "client.py.txt": "client.py",
    "root_init.py.txt": "__init__.py",
}
# The project's own files and folders, and those that git or `openenv push` leaves out.
_TAKEN = {
    "tests", "server", "vendor", "client", "inference", "validate", "openenv_deskwork",
    "build", "dist", "outputs", "runs", "datasets",
}  # fmt: skip
_NEXT_STEPS = """Wrote a working family in $folder/. Make $folder/$name/family.py your own.

  cd $folder
  uv run deskwork play $name/invoice
  uv run deskwork audit $name
  uv run server
  uv run python validate.py

Its README says how to do without uv, and how to submit it."""


def new(
    name: Annotated[str, typer.Argument(help="Names the family, its package and its folder.")],
) -> None:
    """Write a project that is ready to submit: a working family, its tests and its server."""
    folder, package = Path(name), name.replace("-", "_")
    _check(folder, package)
    words = {
        "folder": name,
        "name": package,
        "family": f"{package.title()}Family".replace("_", ""),
        "python": metadata("openenv-deskwork")["Requires-Python"],
        # Deskwork is not on PyPI, so the project carries the copy that it was written for.
        "wheel": write_wheel(folder / "vendor").relative_to(folder).as_posix(),
    }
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
    if package in _TAKEN:
        raise InvalidRequestError(f"The project needs the name {package} itself. Choose another.")
    if getattr(find_spec(package), "origin", None):
        raise InvalidRequestError(f"A module is already named {package}. Choose another name.")
