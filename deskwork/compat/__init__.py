"""Import paths that a release offered, and that the package itself no longer uses."""

from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

_FILES = {
    "deskwork.rollouts.runner": "runner.py",
    "deskwork.store.sqlite": "sqlite.py",
}


class OldPaths:
    """An import finder that serves each old path from its file in this folder."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in _FILES:
            return None
        return spec_from_file_location(name, Path(__file__).with_name(_FILES[name]))
