import json

import pytest

from deskwork.core import Catalog
from deskwork.settings import Settings

from quiz import Quiz


def test_tasks(deskwork):
    assert "supply_chain/13" in deskwork("tasks")[1]
    assert len(json.loads(deskwork("tasks", "--json")[1])) == 11


def test_play_reads_an_action_a_line(deskwork):
    typed = 'hm\n\nplace_order("SupplierA", "bottled_water", 200)\n'
    assert "Solved. Final score: 0.99" in deskwork("play", 0, typed=typed)[1]
    assert (
        json.loads(deskwork("play", 0, "--json", typed=typed)[1])["observation"]["step_count"] == 2
    )
    assert "Not solved. Final score: 0.01" in deskwork("play", 0, typed="quit\n" + typed)[1]


def test_audit_prints_the_table_and_fails_with_the_family(deskwork):
    class Soft(Quiz):
        def mark(self, world):
            return float(world.given is not None)

    code, printed, _ = deskwork("audit", "quiz", "--episodes", 4)
    assert (code, "reference" in printed, "keyword stuffing" in printed) == (0, True, True)
    code, printed, _ = deskwork("audit", "--episodes", 4, "--json", catalog=Catalog([Soft()]))
    assert (code, json.loads(printed)["passed"]) == (1, False)


def test_import_list_and_audit_a_pack(deskwork, tmp_path, home):
    source = tmp_path / "sums.txt"
    source.write_text("a,b\n" + "".join(f"{n},1\n" for n in range(9)))
    assert "No data packs" in deskwork("data", "list")[1]
    options = ("--skip-header", source, "--separator", ",", "--name", "mine")
    assert "sums: 9" in deskwork("data", "import", "quiz", *options)[1]
    assert "mine" in deskwork("data", "list")[1]
    assert deskwork("audit", "--data", "mine", "--episodes", 3)[0] == 0

    (home / "packs" / "broken").mkdir()
    code, printed, complaint = deskwork("data", "list", "--json")
    assert (code, [pack["name"] for pack in json.loads(printed)]) == (1, ["mine"])
    assert "broken is damaged" in complaint


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("play nope", "Unknown task 'nope'"),
        ("audit suply_chain", "Nearest: supply_chain"),
        ("data import supply_chain . --name x", "takes no data pack"),
        ("data import quiz missing.txt --name x", "no file or folder at missing.txt"),
        ("data import quiz . --name x --seperator=,", "Nearest: separator"),
        ("data import quiz . --name x --separator", "needs a value"),
        ("serve --max-sessions 0", "max_sessions should be greater than 0"),
        ("serve --store nowhere", "sqlite:///PATH"),
    ],
)
def test_bad_input_gets_one_plain_line(deskwork, words, message):
    code, _, complaint = deskwork(*words.split())
    assert (code, complaint.count("\n")) == (1, 1)
    assert message in complaint


def test_a_flag_wins_over_deskwork_port_which_wins_over_port(monkeypatch):
    assert Settings.load().port == 8000
    monkeypatch.setenv("PORT", "7860")
    assert Settings.load().port == 7860
    monkeypatch.setenv("DESKWORK_PORT", "7861")
    assert (Settings.load(port=None).port, Settings.load(port=7862).port) == (7861, 7862)
