"""A level goes from the reset into everything that is stored, and comes back from it."""

import json
import shutil
from dataclasses import replace

import pytest

from deskwork import make
from deskwork.baseline import read_table
from deskwork.core import Catalog
from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import read_levels
from deskwork.evaluation import UnifiedRewardFunction
from deskwork.launcher import Launcher, home_packs

from endpoint import lines_of
from quiz import Levelled, right_answer
from support import ROOT

CATALOG = Catalog([Levelled()])


@pytest.mark.parametrize(
    ("given", "levels"),
    [(None, (3,)), (2, (2,)), ("1-3", (1, 2, 3)), ("5, 1", (1, 5)), ([2], (2,))],
)
def test_levels_are_numbers_or_ranges(given, levels):
    assert read_levels(given) == levels


@pytest.mark.parametrize("given", [0, 6, "3-1", "", "hard", True, 2.5, []])
def test_anything_else_is_refused(given):
    with pytest.raises(InvalidRequestError, match="from 1 to 5"):
        read_levels(given)


def test_a_task_that_lacks_a_level_says_which_it_has(serve):
    with pytest.raises(InvalidRequestError, match="It is fixed, and has 3"):
        make(0, level=2)
    server = serve(CATALOG)
    assert "It has 2, 3, 4" in server.post("/reset", {"task_id": "sum", "level": 5}).text
    assert server.get("/tasks").json()[0]["levels"] == [2, 3, 4]


@pytest.mark.parametrize("reply", ["Hello.", '{"tool": "fly", "args": {}}'])
def test_feedback_lists_only_the_tools_of_the_level(reply):
    errors = [make(task_id=14, level=level).step(reply).observation.error for level in (1, 3)]
    assert errors[0].endswith(": place_order.")
    assert "get_inventory" in errors[1]


def test_a_pack_declares_levels_of_its_own(tmp_path, home):
    class Packed(Levelled):
        def tasks_in(self, data):
            return [replace(self.tasks[0], levels=tuple(json.loads(data.read("sums.json"))[0]))]

    (source := tmp_path / "levels.txt").write_text("3+5\n")
    launcher = Launcher(Catalog([Packed()]), home_packs())
    launcher.packs.build(Packed(), [source], "mine")
    keys = {"task_id": "sum", "data": "mine"}
    assert len(launcher.setup({**keys, "level": 5}).generate().terms) == 5
    with pytest.raises(InvalidRequestError, match="It has 3, 5"):
        launcher.setup({**keys, "level": 2})


def test_a_session_keeps_its_level_on_another_server(serve, deskwork):
    first = serve(CATALOG).post("/reset", {"task_id": "sum", "level": 4}).json()
    seen, session, later = first["observation"], first["metadata"]["session_id"], serve(CATALOG)
    assert (seen["level"], seen["text"].count("+")) == (4, 3)
    assert later.get(f"/state?session_id={session}").json()["level"] == 4
    answer = {"session_id": session, "text": right_answer(seen["text"])}
    assert later.post("/step", answer).json()["reward"] == 0.99
    assert deskwork("replay", catalog=CATALOG)[0] == 0


def test_a_run_reports_each_level_apart_and_goes_on_with_more(deskwork, tmp_path):
    run = shutil.copytree(ROOT / "tests" / "formats" / "run-2", tmp_path / "run")
    flags = ("--policy", "reference", "--episodes", 1, "--out", run, "--json", "--level", "1-4")
    _, printed, remark = deskwork("eval", *flags, catalog=CATALOG)
    assert list(json.loads(printed)["tasks"]) == [
        "quiz/sum (level 2)",
        "quiz/sum",
        "quiz/sum (level 4)",
    ]
    assert "1 episodes are already in" in remark
    assert deskwork("replay", run, catalog=CATALOG)[0] == 0


def test_exported_rows_are_scored_at_their_level(deskwork, tmp_path):
    flags = ("--episodes", 1, "--split", "train", "--level", "2-4", "--out", tmp_path / "rows")
    deskwork("export", "sft", *flags, catalog=CATALOG)
    rows = lines_of(tmp_path / "rows" / "train.jsonl")
    rows += lines_of(ROOT / "tests" / "formats" / "sft-2" / "train.jsonl")
    reward = UnifiedRewardFunction(Launcher(CATALOG, home_packs())).reward
    scores = [(row["level"], reward(row, row["completion"])) for row in rows]
    assert scores == [(2, 0.99), (3, 0.99), (4, 0.99), (4, 0.99)]


def test_recorded_rows_and_groups_keep_their_level():
    (row, *_) = read_table(ROOT / "tests" / "formats" / "baseline-2.json").rows
    (group,) = json.loads((ROOT / "tests" / "formats" / "grpo-2" / "train.json").read_text())[
        "samples"
    ]
    reward = UnifiedRewardFunction(Launcher(CATALOG, home_packs())).reward
    assert (row.level, [reward(group, reply) for reply in group["responses"]]) == (
        4,
        group["scores"],
    )
