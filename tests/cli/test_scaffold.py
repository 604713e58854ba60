import os
import pickle
import runpy
import shutil
import subprocess
import sys
import tomllib

import httpx
import pytest
from typer.testing import CliRunner

from deskwork import plugins
from deskwork.cli.main import app
from deskwork.cli.new import new
from deskwork.core.errors import InvalidRequestError
from deskwork.plugins import OneFamily
from deskwork.validation.log_check import _scripted_endpoint

from support import ROOT

FAMILY = ("--family", "expense_desk:ExpenseDeskFamily")


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    new("expense-desk")
    yield tmp_path / "expense-desk"
    for module in ("expense_desk", "expense_desk.family"):
        sys.modules.pop(module, None)
    plugins._family_named.cache_clear()


def test_its_own_tests_pass_and_its_entry_point_names_the_family(package):
    sys.path.append(str(package))
    tests = runpy.run_path(package / "tests" / "test_family.py")
    tests["test_the_reward_passes_the_audit"]()
    tests["test_a_higher_level_has_a_rebate"]()
    tests["test_a_dollar_too_much_earns_nothing"]()
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"deskwork.families": {"expense_desk": FAMILY[1]}}


def test_it_serves_its_family_alone(package, monkeypatch, serve):
    monkeypatch.chdir(package)
    # As it reaches each of several workers.
    catalog = pickle.loads(pickle.dumps(OneFamily(FAMILY[1])))
    with httpx.Client(base_url=serve(catalog).url) as client:
        assert [task["task_id"] for task in client.get("/tasks").json()] == ["expense_desk/invoice"]
        assert "An invoice bills" in client.post("/reset", json={}).json()["observation"]["text"]
        refusal = client.post("/reset", json={"task_id": "holding"}).json()["error"]
    assert refusal["message"].endswith("Valid: expense_desk/invoice.")


def test_its_inference_plays_its_family_in_process(package, monkeypatch, capsys):
    monkeypatch.chdir(package)
    monkeypatch.setattr(sys, "argv", ["inference.py"])
    with _scripted_endpoint(["read_order()", "pay(1)"]) as url:
        monkeypatch.setenv("API_BASE_URL", url)
        with pytest.raises(SystemExit, match="0"):
            runpy.run_path("inference.py", run_name="__main__")
    start, *steps, end = capsys.readouterr().out.splitlines()
    assert start.startswith("[START] task=expense_desk/invoice env=expense_desk ")
    assert (len(steps), end.split()[:3]) == (2, ["[END]", "success=false", "steps=2"])


def test_it_needs_a_compiler_no_more_than_deskwork_does(package):
    ours, its = (tomllib.loads((path / "pyproject.toml").read_text()) for path in (ROOT, package))
    assert its["tool"]["uv"].items() > ours["tool"]["uv"].items()
    assert set(its["project"]["requires-python"].split(",")) == set(
        ours["project"]["requires-python"].split(",")
    )


@pytest.mark.slow
def test_from_the_wheel_in_a_fresh_environment_it_is_ready_to_submit(tmp_path):
    uv = os.environ.get("UV") or shutil.which("uv") or pytest.skip("uv is not on PATH")
    scripts, project = tmp_path / "venv" / "bin", tmp_path / "empty" / "expense-desk"
    # With no Docker on the path, no image is left on this machine.
    env = {**os.environ, "PATH": str(scripts), "PYTHONPATH": ""}

    def run(*command, cwd=tmp_path, env=None):
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(*packages, cwd=tmp_path):
        run(uv, "pip", "install", "--python", scripts / "python", "--no-deps", *packages, cwd=cwd)

    run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    run(uv, "venv", "--python", sys.executable, "venv")
    locked = run(uv, "export", "--frozen", "--no-dev", "--no-emit-project", cwd=ROOT)
    (tmp_path / "locked.txt").write_text(locked)
    install("--only-binary", ":all:", "-r", "locked.txt", *tmp_path.glob("*.whl"))
    project.parent.mkdir()
    run(scripts / "deskwork", "new", project.name, cwd=project.parent, env=env)

    # From here on it has only the Deskwork that it carries, as its image has.
    install("--reinstall", *project.glob("vendor/*.whl"), project)
    report = run(scripts / "python", "validate.py", cwd=project, env=env)
    assert report.endswith("Result: 10/10 checks passed — STATUS: READY TO SUBMIT\n")
    assert "PASS    openenv validate --level static" in report
    assert "--reward-mode" in run(scripts / "server", "--help", env=env)


def test_a_copy_whose_grader_accepts_anything_fails_the_audit_by_name(package, monkeypatch):
    source = package / "expense_desk" / "family.py"
    source.write_text(source.read_text().replace("world.paid == world.owed", "True"))
    monkeypatch.chdir(package)
    audit = CliRunner().invoke(app, ["audit", "--episodes", "4", *FAMILY])
    assert audit.exit_code == 1
    assert 'the cheat "pay as billed" averages 0.990 on invoice' in audit.stdout


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("expense-desk", "already exists"),
        ("../up", "cannot name a package"),
        ("2nd", "cannot name a package"),
        ("class", "cannot name a package"),
        ("supply_chain", "Deskwork has a family"),
        ("server", "needs the name server"),
        ("runs", "needs the name runs"),
        ("json", "A module is already named json"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_written(package, name, cause):
    (package / "README.md").write_text("Mine.")
    with pytest.raises(InvalidRequestError, match=cause):
        new(name)
    assert list(package.parent.iterdir()) == [package]
    assert (package / "README.md").read_text() == "Mine."
