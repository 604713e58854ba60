"""The Modal files under the real `modal` package. Nothing here calls Modal's service."""

import importlib
import json
import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from support import ROOT, eventually, unused_url

pytestmark = [pytest.mark.modal, pytest.mark.filterwarnings("ignore:.*executing locally")]

SCRIPTED_VLLM = """
import json, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Model(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": "A"}}]}).encode())

json.dump(sys.argv[1:], open("vllm.json", "w"))
HTTPServer(("127.0.0.1", int(sys.argv[-1])), Model).serve_forever()
"""


@pytest.fixture
def load(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "deploy")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    return importlib.import_module


@pytest.fixture
def jobs(load, monkeypatch, tmp_path):
    """`modal_train`, with its remote calls made on this machine."""
    module = load("modal_train")
    monkeypatch.setattr(module, "RUNS", tmp_path / "volume")
    monkeypatch.setattr(module, "VLLM_PORT", urlsplit(unused_url()).port)
    for job in (module.check_best_of_n, module.best_of_n, module.grpo):
        monkeypatch.setattr(job, "remote", job.local)
    return module


def test_the_server_starts_and_wants_its_key(load, monkeypatch):
    module, url, started = load("modal_server"), unused_url(), []
    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)))
    monkeypatch.setattr(module, "PORT", urlsplit(url).port)
    secret = {"API_KEY": "a-long-enough-key", "STORE": "sqlite:///journal", "CONSOLE": "false"}
    for name, value in secret.items():
        monkeypatch.setenv(f"DESKWORK_{name}", value)

    def reset(**headers):
        try:
            return httpx.post(f"{url}/reset", headers=headers).status_code
        except httpx.ConnectError:
            return None

    module.serve.local()
    with started[0] as server:
        try:
            eventually(reset, seconds=120)
            assert (reset(), reset(authorization=f"Bearer {secret['API_KEY']}")) == (401, 200)
        finally:
            server.terminate()


def test_best_of_n_starts_vllm_and_brings_the_results_back(jobs, monkeypatch):
    monkeypatch.setattr(jobs, "VLLM", [sys.executable, "-c", SCRIPTED_VLLM])
    jobs.main(flags="--task holding --episodes 2 --samples 2 --iterations 1")
    asked = json.loads(Path("vllm.json").read_text())
    assert asked[:4] == ["serve", "Qwen/Qwen2.5-32B-Instruct", "--max-model-len", "32768"]
    summary = json.loads(Path("runs/modal/best-of-n-Qwen2.5-32B-Instruct/summary.json").read_text())
    assert (list(summary["tasks"]), summary["failures"]) == (["case_law/holding"], {})


@pytest.mark.parametrize(
    ("flags", "cause"), [("--task holdin", "Unknown task"), ("--sample 2", "No such option")]
)
def test_best_of_n_with_bad_flags_starts_no_gpu(jobs, monkeypatch, capfd, flags, cause):
    monkeypatch.setattr(jobs.best_of_n, "remote", lambda *_: pytest.fail("A GPU was started."))
    with pytest.raises(SystemExit, match="No GPU was started"):
        jobs.main(flags=flags)
    assert cause in capfd.readouterr().err


@pytest.fixture
def layers(monkeypatch):
    """How the `modal` package would build each image that is defined during a test."""
    from modal._image import _Image

    recorded, from_args = {}, _Image._from_args

    def record(**arguments):
        recorded[image := from_args(**arguments)] = arguments
        return image

    monkeypatch.setattr(_Image, "_from_args", staticmethod(record))
    return recorded


def lay_out(image, layers, root):
    """Take an image's steps from `uv_sync` on, with `root` for `/`. Gives its Python."""
    from modal._utils.async_utils import synchronizer

    steps, image, version = [], synchronizer._translate_in(image), "2025.06"
    while not steps or "uv sync" not in steps[0][0]:
        layer = layers[image]
        steps.insert(0, ("\n".join(layer["dockerfile_function"](version).commands), layer))
        image = layer["base_images"]["base"]

    # That step installs the locked dependencies and not the project. Ours stand in for them.
    assert "--no-install-workspace" in steps.pop(0)[0]
    venv.create(root / ".uv/.venv", symlinks=True)
    python = root / ".uv/.venv/bin/python"
    (site,) = root.glob(".uv/.venv/lib/*/site-packages")
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if "deskwork" not in package.name:
            (site / package.name).symlink_to(package)

    for commands, layer in steps:
        if "COPY . /" in commands:
            for entry in layer["context_mount_function"](version).entries:
                for local, remote in entry.get_files_to_upload():
                    (copy := root / remote.relative_to("/")).parent.mkdir(
                        exist_ok=True, parents=True
                    )
                    shutil.copy(local, copy)
        elif commands.endswith(" /src"):
            words = commands.partition("$(command -v python)")[2].split()[:-1]
            words.remove("--compile-bytecode")
            install = [os.getenv("UV", "uv"), "pip", "install", "--python", python]
            subprocess.run([*install, *words, root / "src"], check=True)
    return python


@pytest.mark.parametrize(
    ("file", "name"),
    [("modal_server", "image"), ("modal_train", "vllm_image"), ("modal_train", "train_image")],
)
def test_deskwork_runs_from_what_the_image_holds(layers, tmp_path, file, name):
    path = ROOT / "deploy" / f"{file}.py"
    python = lay_out(runpy.run_path(path)[name], layers, tmp_path)
    sources = {"deskwork", "pyproject.toml", "uv.lock", "README.md", "LICENSE", "openenv.yaml"}
    assert {path.name for path in (tmp_path / "src").iterdir()} == sources

    # Modal puts the file alone in /root, and imports it there again.
    (home := tmp_path / "root").mkdir()
    shutil.copy(path, home)
    code = f"import {file}, deskwork.app, deskwork.about as about; print(about.__file__)"
    found = subprocess.check_output([python, "-E", "-c", code], cwd=home, text=True)
    assert found.startswith(str(tmp_path / ".uv"))


def test_a_vllm_that_dies_is_an_error(jobs, monkeypatch):
    monkeypatch.setattr(jobs, "VLLM", [sys.executable, "-c", "raise SystemExit(1)"])
    with pytest.raises(RuntimeError, match="vLLM did not start"):
        jobs.main()


def test_a_failed_grpo_brings_back_its_files_but_no_weights(jobs, capfd):
    for name in ("grpo/history.json", "grpo/adapter/weights", "merged/weights", ".lock"):
        (file := jobs.RUNS / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    with pytest.raises(SystemExit, match="1"):
        jobs.main(job="grpo", flags="--task bluebok", name="mine")
    assert "Unknown task" in capfd.readouterr().err
    assert [file.name for file in Path("runs/modal/mine").rglob("*")] == ["grpo", "history.json"]


def test_modal_reads_the_command_line(load):
    command = [sys.executable, "-m", "modal", "run", ROOT / "deploy/modal_train.py", "--help"]
    helped = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--max-model-len" in helped.stdout
    assert "--no-load-in-4bit" in helped.stdout
