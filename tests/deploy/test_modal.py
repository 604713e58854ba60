"""The Modal files under the real `modal` package. Nothing here calls Modal's service."""

import importlib
import json
import subprocess
import sys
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
    for job in (module.best_of_n, module.grpo):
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
