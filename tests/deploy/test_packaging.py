import os
import shutil
import subprocess
import sys
import zipfile

import httpx
import pytest
import yaml

import deskwork
from deskwork.validation.target import own_server

from support import ROOT, SOLUTIONS


def test_the_wheel_serves_an_episode_outside_the_checkout(tmp_path, monkeypatch):
    uv = os.environ.get("UV") or shutil.which("uv") or pytest.skip("uv is not on PATH")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"deskwork", "openenv_deskwork"}
    assert (site / "deskwork/openenv.yaml").read_text() == (ROOT / "openenv.yaml").read_text()

    monkeypatch.setenv("PYTHONPATH", str(site))
    where = [sys.executable, "-c", "import deskwork; print(deskwork.__file__)"]
    assert subprocess.check_output(where, cwd=tmp_path, text=True).startswith(str(site))
    with own_server(tmp_path, "deskwork", "serve") as url, httpx.Client(base_url=url) as client:
        client.post("/reset")
        assert client.post("/step", json=SOLUTIONS[0][0]).json()["reward"] == 0.99
        assert client.get("/baseline").json()["rows"]


def test_the_root_files_export_what_openenv_looks_for():
    code = (
        "from client import DeskworkEnv; from models import DeskworkAction, DeskworkObservation; "
        "from server.app import app, main; print(app.title)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "Deskwork\n"
    )


def test_the_manifest_and_the_space_agree_with_the_package():
    manifest = yaml.safe_load((ROOT / "openenv.yaml").read_text())
    space = yaml.safe_load((ROOT / "README.md").read_text(encoding="utf-8").split("---")[1])
    assert manifest["version"] == deskwork.__version__
    assert (space["sdk"], space["app_port"], space["base_path"]) == (
        "docker",
        manifest["port"],
        "/web",
    )
    assert "openenv" in space["tags"]
