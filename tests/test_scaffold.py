import os
import subprocess
import sys
import tomllib

import pytest

from deskwork.cli.new import new
from deskwork.core.errors import InvalidRequestError

FAMILY = ("--family", "expense_desk:ExpenseDeskFamily")


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new("expense-desk")
    return tmp_path / "expense-desk"


def python(folder, *arguments):
    command = [sys.executable, "-m", *arguments]
    env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_its_own_tests_pass_and_its_entry_point_names_the_family(package):
    assert "2 passed" in python(package, "pytest").stdout
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"deskwork.families": {"expense_desk": FAMILY[1]}}


def test_a_copy_whose_grader_accepts_anything_fails_the_audit_by_name(package):
    source = package / "expense_desk" / "family.py"
    source.write_text(source.read_text().replace("world.paid == world.owed", "True"))
    audit = python(package, "deskwork", "audit", "--episodes", "4", *FAMILY)
    assert audit.returncode == 1
    assert 'the cheat "pay as billed" averages 0.990 on invoice' in audit.stdout


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("expense-desk", "already exists"),
        ("../up", "cannot name a package"),
        ("2nd", "cannot name a package"),
        ("class", "cannot name a package"),
        ("supply_chain", "Deskwork has a family"),
        ("json", "A module is already named json"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_written(package, name, cause):
    (package / "README.md").write_text("Mine.")
    with pytest.raises(InvalidRequestError, match=cause):
        new(name)
    assert list(package.parent.iterdir()) == [package]
    assert (package / "README.md").read_text() == "Mine."
