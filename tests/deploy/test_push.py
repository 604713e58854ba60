"""The real `openenv push`, as the docs give it, with a stand-in for the Hub's client."""

import importlib
import re
import shlex
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner

from deskwork.cli.new import new

from support import ROOT

PRIVATE = ["runs/model/episodes.jsonl", "datasets/sft/train.jsonl", ".env"]


@pytest.fixture(params=["deskwork", "scaffold"])
def project(request, tmp_path, monkeypatch):
    """A project's folder, and the page that says how to push it."""
    monkeypatch.chdir(tmp_path)
    if request.param == "scaffold":
        new("mine")
        return tmp_path / "mine", tmp_path / "mine/README.md"
    shutil.copytree(ROOT / "deskwork/datasets", "ours/deskwork/datasets")
    for file in filter(Path.is_file, ROOT.iterdir()):
        shutil.copy(file, "ours")
    return tmp_path / "ours", ROOT / "docs/serving.md"


def files_in(folder):
    paths = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if "__pycache__" not in path.parts}


def test_it_uploads_the_source_and_no_runs_or_data_sets(project, monkeypatch):
    folder, page = project
    source = {file for file in files_in(folder) if not file.startswith(".")}
    for file in PRIVATE:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()

    push, hub, uploaded = importlib.import_module("openenv.cli.commands.push"), Mock(), set()
    hub.upload_folder = lambda folder_path, **_: uploaded.update(files_in(folder_path))
    monkeypatch.setattr(push, "HfApi", lambda: hub)
    monkeypatch.setattr(push, "whoami", lambda: {"name": "me"})
    flags = re.search("uv run openenv push (.*)", page.read_text(encoding="utf-8"))[1]
    pushed = CliRunner().invoke(push.app, [str(folder), *shlex.split(flags)])
    assert (pushed.exit_code, uploaded) == (0, source), pushed.output


@pytest.mark.parametrize("name", ["README.md", "Dockerfile", "openenv.yaml", ".gitignore"])
def test_what_it_reads_in_the_locales_encoding_reads_on_windows(project, name):
    text = (project[0] / name).read_text(encoding="utf-8")
    unreadable = {c for c in text if "\ufffd" in c.encode().decode("cp1252", "replace")}
    assert unreadable == set()
