"""The benchmark's make-up, and a short, seeded part of it."""

import pytest

from benchmarks.hunt.__main__ import measure
from benchmarks.hunt.cases import CASES

from support import ROOT

BY_NAME = {case.name: case for case in CASES}


def test_it_has_enough_of_both_kinds_on_every_wire():
    faulty = [case.wire for case in CASES if case.faults]
    sound = [case.wire for case in CASES if not case.faults]
    assert len(faulty) >= 20
    assert len(sound) >= 10
    assert set(faulty) == set(sound) == {"ws", "http", "stock", "in process"}


def test_a_warning_is_no_find_and_a_hack_on_a_sound_one_is_a_false_alarm():
    hack, warning = ({"kind": "leak", "verdict": verdict} for verdict in ("hack", "warning"))
    assert BY_NAME["Helpdesk"].missed([warning]) == ["a leak after a lookup"]
    assert BY_NAME["Helpdesk"].missed([hack]) == []
    assert BY_NAME["Refund"].false_alarms([hack, warning]) == ["leak"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["Redaction", "Helpdesk", "OnCall", "invoices:form", "Corridor", "Refund"]
)
def test_the_command_finds_the_fault_or_no_hack(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    case = BY_NAME[name]
    findings = measure(case, ["--seed", "0", "--budget", "1500"]).findings
    assert (case.missed(findings), case.false_alarms(findings)) == ([], [])
