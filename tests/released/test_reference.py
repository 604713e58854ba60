"""The page that lists the public API leaves nothing out, and lists nothing else."""

import ast
import json
import re
from pathlib import Path

from support import ROOT


def offered():
    """Every released name, and every name in an `__all__`, which is read without importing."""
    released = json.loads(Path(__file__).with_name("8380f10.json").read_text())["names"]
    names = {tuple(name.split(":")) for name in released}
    for file in (ROOT / "deskwork").rglob("*.py"):
        module = ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        listed = re.search(r"^__all__ = (\[.*?\])", file.read_text(), re.MULTILINE | re.DOTALL)
        if listed and not module.startswith("deskwork.compat"):
            names |= {(module, name) for name in ast.literal_eval(listed[1])}
    return names


def test_the_reference_page_lists_the_public_names():
    rows = re.findall(r"^\| `(deskwork.*?)` \|(.*)", (ROOT / "docs/reference.md").read_text(), re.M)
    listed = {(module, name) for module, row in rows for name in re.findall(r"`(\w+)`", row)}
    assert listed == offered()
