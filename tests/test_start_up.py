"""Nothing is loaded before it is used."""

import subprocess
import sys

import pytest

HELP = "from deskwork.cli.main import app; app(['--help'], standalone_mode=False)"


@pytest.mark.parametrize(
    ("program", "unused"),
    [
        ("import deskwork.core", {"deskwork.families", "numpy", "lark"}),
        (HELP, {"deskwork.core", "deskwork.cli.serve"}),
        ("import deskwork.client", {"deskwork.families.policy", "numpy", "lark"}),
        ("import deskwork; deskwork.make('supply_chain/0')", {"deskwork.families.cards", "lark"}),
    ],
)
def test_only_what_is_used_is_imported(program, unused):
    listing = f"{program}; import sys; print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", listing], capture_output=True, text=True, check=True
    )
    assert "deskwork" in run.stdout.split()
    assert not unused & set(run.stdout.split())


def test_a_bare_import_reaches_the_names_in_the_docs():
    program = "import deskwork as d; d.families.policy.check_rule, d.core.errors.JudgeError"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
