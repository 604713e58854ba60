"""Each check of validate.py passes on the real thing, and fails when that thing is broken."""

import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from itertools import count

import pytest

from deskwork import OneReply
from deskwork.cli.output import run_alone
from deskwork.cli.validate import validate
from deskwork.core import Catalog
from deskwork.families import BUILT_IN
from deskwork.families.supply_chain import SupplyChain
from deskwork.validation import run
from deskwork.validation.target import Target

from quiz import Quiz
from support import ROOT, unused_url

WAREHOUSE = Catalog([SupplyChain()])


@pytest.fixture
def folder(tmp_path):
    for name in ("openenv.yaml", "inference.py", "Dockerfile"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def check(name, folder, url="", catalog=WAREHOUSE):
    (found,) = [check for check in run.CHECKS if name in check.name]
    return found.run(Target(folder, url, time.monotonic() + 100, catalog))


def assert_fails(outcome, detail):
    assert (outcome.status, bool(outcome.fix)) == ("FAIL", True)
    assert detail in outcome.detail


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def fake_docker(folder, monkeypatch, info=0, build=0):
    (folder / "bin").mkdir()
    docker = folder / "bin" / "docker"
    docker.write_text(f'#!/bin/sh\necho "ran $1"\n[ "$1" = info ] && exit {info}\nexit {build}\n')
    docker.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder / "bin"))


def without(path):
    def wrap(app):
        async def broken(scope, receive, send):
            await app(
                {**scope, "path": "/gone"} if scope.get("path") == path else scope, receive, send
            )

        return broken

    return wrap


def test_this_checkout_is_ready_to_submit(folder, monkeypatch):
    fake_docker(folder, monkeypatch, info=1)
    done = subprocess.run([sys.executable, ROOT / "validate.py"], capture_output=True, text=True)
    assert done.stdout.endswith("Result: 10/10 checks passed — STATUS: READY TO SUBMIT\n"), (
        done.stdout
    )
    assert (done.returncode, "SKIPPED docker build" in done.stdout) == (0, True)


def test_a_dead_server_ends_with_a_fix_for_each_failure(folder, monkeypatch, capsys):
    monkeypatch.setattr(run, "CHECKS", run.CHECKS[:6])
    with pytest.raises(SystemExit) as ended:
        run_alone(validate, args=["--url", unused_url()], obj=(folder, None))
    printed = capsys.readouterr().out
    assert (ended.value.code, len(re.findall("^Fix for ", printed, re.MULTILINE))) == (1, 6)
    assert printed.endswith("Result: 0/6 checks passed — STATUS: NOT READY\n")


def test_a_server_that_cannot_start(folder):
    (folder / "deskwork.py").write_text("raise SystemExit('a broken install')")
    (outcome,) = run.validate(folder)
    assert_fails(outcome, "a broken install")


@pytest.mark.parametrize(
    ("old", "new", "detail"),
    [
        ("  - { id: supply_chain/7, difficulty: medium }\n", "", "served but not declared"),
        ("tasks:\n", "tasks:\n  - { id: extra, difficulty: easy }\n", "declared but not served"),
        ("0, difficulty: easy", "0, difficulty: hard", "supply_chain/0"),
        ("port: 8000\n", "", "has no port"),
    ],
)
def test_a_manifest_that_disagrees(folder, serve, old, new, detail):
    edit(folder / "openenv.yaml", old, new)
    assert_fails(check("manifest", folder, serve(BUILT_IN).url, BUILT_IN), detail)


@pytest.mark.parametrize(
    ("name", "path", "detail"),
    [
        ("healthy", "/health", "404"),
        ("HTTP", "/state", "404"),
        ("WebSocket", "/ws", "Cannot connect"),
        ("validate --url", "/mcp", "FAIL"),
    ],
)
def test_a_missing_route(folder, serve, name, path, detail):
    assert_fails(check(name, folder, serve(wrap=without(path)).url), detail)


@pytest.mark.parametrize("name", ["HTTP", "WebSocket"])
def test_a_server_that_scores_otherwise(folder, serve, name):
    class Behind(SupplyChain):
        def score(self, world, history):
            return super().score(replace(world, calls=()), history)

    assert_fails(check(name, folder, serve(Catalog([Behind()])).url), "in process")


@pytest.mark.parametrize("name", ["HTTP", "WebSocket"])
def test_a_server_with_a_key_is_sent_it(folder, serve, monkeypatch, name):
    catalog = Catalog([Quiz()])
    url = serve(catalog, api_key="secret").url
    assert check(name, folder, url, catalog).status == "FAIL"
    monkeypatch.setenv("DESKWORK_API_KEY", "secret")
    assert check(name, folder, url, catalog).status == "PASS"


def test_a_server_that_is_not_deterministic(folder, serve):
    class Drifting(SupplyChain):
        calls = count()

        def step(self, *arguments):
            return replace(super().step(*arguments), message=str(next(self.calls)))

    assert_fails(check("deterministic", folder, serve(Catalog([Drifting()])).url), "two episodes")


@pytest.mark.parametrize(("bound", "value"), [("FLOOR", 0.0), ("CEILING", 1.0)])
def test_a_reward_of_0_or_1(folder, serve, monkeypatch, bound, value):
    monkeypatch.setattr(f"deskwork.core.score.{bound}", value)
    catalog = Catalog([Quiz()])
    assert_fails(check("Rewards", folder, serve(catalog).url, catalog), f"a reward of {value}")


START = "[START] task=0 env=deskwork model=m"
STEP = "[STEP] step=1 action={} reward=0.01 done=true error=null"
END = "[END] success=false steps=1 score=0.010 rewards=0.01"


@pytest.mark.parametrize(
    ("lines", "detail"),
    [
        (["Loading...", START, STEP, END], "Loading..."),
        ([START, STEP.replace("true", "True"), END], "done=True"),
        ([START, STEP, END.replace("steps=1", "steps=2")], "counts 2 steps"),
        ([START, STEP, END.replace("rewards=0.01", "rewards=0.50")], "other rewards"),
        ([], "0 lines"),
    ],
)
def test_a_log_out_of_format(folder, lines, detail):
    (folder / "inference.py").write_text("".join(f"print({line!r})\n" for line in lines))
    assert_fails(check("inference.py", folder), detail)


def test_a_reward_that_can_be_cheated(folder):
    class Soft(Quiz):
        def mark(self, world):
            return float(world.given is not None)

    assert_fails(check("audit", folder, catalog=Catalog([Soft()])), "keyword stuffing")


def test_an_incomplete_audit_names_what_it_left_out(folder):
    unsolved = OneReply("mine", list("abcd"), lambda prompt, reply: 0)
    assert "not checked for mine: " in check("audit", folder, catalog=Catalog([unsolved])).detail


def test_a_manifest_that_openenv_refuses(folder):
    edit(folder / "openenv.yaml", "validation:", "other:")
    assert_fails(check("--level static", folder), "validation:")


@pytest.mark.parametrize(("build", "status"), [(0, "PASS"), (1, "FAIL")])
def test_dockers_verdict_is_reported(folder, monkeypatch, build, status):
    fake_docker(folder, monkeypatch, build=build)
    assert check("docker", folder).status == status
