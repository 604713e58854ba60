"""Best-of-N or GRPO on a Modal GPU.

modal run deploy/modal_train.py --job grpo --flags "--task bluebook --max-samples 500"
"""

# mypy: allow-untyped-decorators

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import modal

ROOT = Path(__file__).resolve().parent.parent
MODEL = "Qwen/Qwen2.5-32B-Instruct"
MAX_MODEL_LEN = 32768
GPU = "A100-80GB"

RUNS = Path("/runs")
VLLM = ["/opt/vllm/bin/vllm"]
VLLM_PORT = 8000
VLLM_START_SECONDS = 3600
LEFT_IN_THE_VOLUME = {"checkpoints", "adapter", "merged"}

Results = tuple[int, dict[str, bytes]]
"""The command's exit status, and the files of its run but for the weights."""


def with_deskwork(image: modal.Image) -> modal.Image:
    """`uv_sync` installs the dependencies alone."""
    not_source = modal.FilePatternMatcher.from_file(ROOT / ".dockerignore")
    return (
        image.add_local_dir(ROOT, "/src", copy=True, ignore=not_source)
        .uv_pip_install("/src", extra_options="--no-deps")
        .env({"HF_HOME": "/weights", "DESKWORK_HOME": "/deskwork"})
    )


# vLLM pins its own torch and transformers, so it gets its own environment. It compiles kernels.
vllm_image = with_deskwork(
    modal.Image.from_registry("nvidia/cuda:13.0.0-devel-ubuntu24.04", add_python="3.12")
    .entrypoint([])
    .run_commands("python -m venv /opt/vllm", "/opt/vllm/bin/pip install vllm==0.33.0")
    .uv_sync(str(ROOT), extra_options="--no-dev")
)
train_image = with_deskwork(
    modal.Image.debian_slim(python_version="3.12")
    .uv_sync(str(ROOT), extras=["train"], extra_options="--no-dev")
    .uv_pip_install("bitsandbytes")
)
storage: dict[str, Any] = {
    "volumes": {
        "/weights": modal.Volume.from_name("deskwork-weights", create_if_missing=True),
        "/deskwork": modal.Volume.from_name("deskwork-home", create_if_missing=True),
        str(RUNS): modal.Volume.from_name("deskwork-runs", create_if_missing=True),
    },
    "secrets": [
        modal.Secret.from_dict({key: os.getenv(key) for key in ("HF_TOKEN", "DESKWORK_API_KEY")})
    ],
}
on_a_gpu = {**storage, "gpu": os.environ.get("DESKWORK_MODAL_GPU", GPU), "timeout": 24 * 3600}
app = modal.App("deskwork-train")


@app.function(image=vllm_image, timeout=3600, **storage)
def check_best_of_n(model: str, flags: list[str], name: str) -> int:
    """The job's command in the job's image, with no GPU: vLLM takes minutes to load a model."""
    return train("best-of-n", [*served_model(model), *flags, "--dry-run"], name)[0]


@app.function(image=vllm_image, **on_a_gpu)
def best_of_n(model: str, max_model_len: int, flags: list[str], name: str) -> Results:
    with vllm_serving(model, max_model_len):
        return train("best-of-n", [*served_model(model), *flags], name)


# The merge loads the whole model into main memory.
@app.function(image=train_image, memory=96 * 1024, **on_a_gpu)
def grpo(model: str, max_model_len: int, flags: list[str], name: str) -> Results:
    # Modal calls a preempted function again, which must then go on from its checkpoint.
    options = ["--model", model, "--context-tokens", str(max_model_len), "--resume"]
    return train("grpo", [*options, *flags], name)


@app.local_entrypoint()
def main(
    job: str = "best-of-n",
    model: str = MODEL,
    max_model_len: int = MAX_MODEL_LEN,
    load_in_4bit: bool = True,
    flags: str = "",
    name: str = "",
) -> None:
    """Run `deskwork train JOB FLAGS`, and bring its results back to runs/modal/NAME.

    Only grpo loads in 4 bits: in 16, a 32B model leaves an A100 too little room to train.
    """
    jobs = {"best-of-n": best_of_n, "grpo": grpo}
    if job not in jobs:
        raise SystemExit(f"Unknown job {job}. Valid: {', '.join(jobs)}.")
    words = shlex.split(flags)
    if any(word.partition("=")[0] == "--out" for word in words):
        raise SystemExit("Use --name, not --out: only a run in the volume is kept.")
    if job == "grpo" and load_in_4bit:
        words.append("--load-in-4bit")
    name = name or f"{job}-{Path(model).name}"
    if job == "best-of-n" and check_best_of_n.remote(model, words, name):
        raise SystemExit("The job cannot run, for the reason above. No GPU was started.")
    status, files = jobs[job].remote(model, max_model_len, words, name)
    out = Path("runs", "modal", name)
    for path, content in files.items():
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        (out / path).write_bytes(content)
    print(f"Brought {len(files)} files to {out}. The volume deskwork-runs has all of {name}.")
    if status:
        raise SystemExit(status)


def train(command: str, flags: list[str], name: str) -> Results:
    """A run that fails still brings back what it wrote."""
    out = RUNS / name
    words = [sys.executable, "-m", "deskwork", "train", command, *flags, "--out", str(out)]
    status = subprocess.run(words, check=False).returncode
    files = (file.relative_to(out) for file in out.rglob("*") if file.is_file())
    return status, {
        file.as_posix(): (out / file).read_bytes()
        for file in files
        if not any(part in LEFT_IN_THE_VOLUME or part.startswith(".") for part in file.parts)
    }


def served_model(model: str) -> list[str]:
    return ["--model", model, "--base-url", f"http://127.0.0.1:{VLLM_PORT}/v1"]


@contextmanager
def vllm_serving(model: str, max_model_len: int) -> Iterator[None]:
    # 32B weights and one full context take nearly all of 80 GB.
    options = ["--max-model-len", str(max_model_len), "--gpu-memory-utilization", "0.96"]
    address = ["--host", "127.0.0.1", "--port", str(VLLM_PORT)]
    # It calls `ninja` from its own environment.
    path = os.pathsep.join([str(Path(VLLM[0]).parent), os.environ["PATH"]])
    command = [*VLLM, "serve", model, *options, "--enforce-eager", *address]
    with subprocess.Popen(command, env={**os.environ, "PATH": path}) as server:
        try:
            wait_until_healthy(server, f"http://127.0.0.1:{VLLM_PORT}/health")
            yield
        finally:
            server.terminate()


def wait_until_healthy(server: subprocess.Popen[bytes], url: str) -> None:
    give_up = time.monotonic() + VLLM_START_SECONDS
    while server.poll() is None and time.monotonic() < give_up:
        try:
            with urlopen(url, timeout=5):
                return
        except OSError:
            time.sleep(1)
    raise RuntimeError("vLLM did not start. Its log is above.")
