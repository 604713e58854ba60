import runpy
import sys
import tomllib

import pytest
from typer.testing import CliRunner

from deskwork.cli.main import app
from deskwork.cli.new import new
from deskwork.core.errors import InvalidRequestError

FAMILY = ("--family", "expense_desk:ExpenseDeskFamily")


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    new("expense-desk")
    yield tmp_path / "expense-desk"
    for module in ("expense_desk", "expense_desk.family"):
        sys.modules.pop(module, None)


def test_its_own_tests_pass_and_its_entry_point_names_the_family(package):
    sys.path.append(str(package))
    tests = runpy.run_path(package / "tests" / "test_family.py")
    tests["test_the_reward_passes_the_audit"]()
    tests["test_a_dollar_too_much_earns_nothing"]()
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"deskwork.families": {"expense_desk": FAMILY[1]}}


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
        ("json", "A module is already named json"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_written(package, name, cause):
    (package / "README.md").write_text("Mine.")
    with pytest.raises(InvalidRequestError, match=cause):
        new(name)
    assert list(package.parent.iterdir()) == [package]
    assert (package / "README.md").read_text() == "Mine."
