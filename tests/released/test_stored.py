"""What release 8380f10 stored still works. Its own commands wrote the archive."""

import json
import sqlite3
import tarfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from deskwork import make
from deskwork.core.errors import ChangedError
from deskwork.evaluation import UnifiedRewardFunction
from deskwork.families import BUILT_IN
from deskwork.rollouts import play_now, reference
from deskwork.rollouts.conversation import as_reply
from deskwork.training import loader

from endpoint import lines_of, scripted
from scripted_backend import FAMILIES, ScriptedBackend, skills_in, with_its_skill
from support import ROOT

# The only task that may have other instances than it had.
MAY_CHANGE = "case_law/summarise"
KEPT = "50,task_easy,cards/easy,holding,bluebook,retrieval,entail"


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    with tarfile.open(ROOT / "tests" / "formats" / "release-8380f10.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def backend(monkeypatch):
    monkeypatch.setenv("DESKWORK_FAMILY", FAMILIES)
    with scripted(with_its_skill) as endpoint:
        monkeypatch.setattr(loader, "load_backend", (made := ScriptedBackend(endpoint.url)).load)
        yield made


def test_live_sessions_go_on_to_full_marks(serve):
    with closing(sqlite3.connect("journal.sqlite")) as journal, journal:
        journal.execute("UPDATE sessions SET expires = ?", [time.time() + 600])
        query = "SELECT id, task_id FROM sessions JOIN episodes ON number = episode"
        sessions = [row for row in journal.execute(query) if row[1] != MAY_CHANGE]
    server = serve(BUILT_IN, store="sqlite:///journal.sqlite")
    assert len(sessions) == 7
    for session, task in sessions:
        (episode := make(task, seed=3)).step("")
        for move in play_now(reference(episode), episode).moves:
            text = as_reply(episode.setup.family, move)
            result = server.post("/step", {"session_id": session, "text": text}).json()
        assert result["observation"]["success"], task


@pytest.mark.parametrize("source", ["run", "journal.sqlite"])
def test_stored_episodes_replay(deskwork, source):
    report = json.loads(deskwork("replay", source, "--json", catalog=BUILT_IN)[1])
    others = [each for each in report["differences"] if MAY_CHANGE not in each["episode"]]
    assert report["episodes"] == 8
    assert {each["kind"] for each in others} <= {"reworded", "rescored"}


def test_a_run_goes_on(deskwork):
    flags = ("--policy", "reference", "--task", KEPT, "--episodes", 2, "--out", "run", "--json")
    code, printed, _ = deskwork("eval", *flags, catalog=BUILT_IN)
    overall = json.loads(printed)["overall"]
    assert (code, overall["episodes"], overall["success_rate"]) == (0, 15, 1)


def test_exported_rows_are_scored():
    last_of = {row["task"]: row for row in lines_of(Path("sft/train.jsonl"))}
    assert len(last_of) == 8
    for task, row in last_of.items():
        try:
            assert UnifiedRewardFunction().reward(row, row["completion"]) == 0.99, task
        except ChangedError as error:
            assert (task, "export it again" in str(error)) == (MAY_CHANGE, True)  # noqa: PT017


def test_training_goes_on_from_its_checkpoint(deskwork, backend):
    flags = ("--task", "red", "--max-samples", 4, "--learning-rate", 0.1, "--eval-episodes", 2)
    code = deskwork("train", "sft", "--model", "pupil-1B", *flags, "--out", "training", "--resume")[
        0
    ]
    assert (code, backend.updates, skills_in(Path("training/merged"))) == (0, 2, {"red": 0.4})


def test_a_curriculum_goes_on_from_its_second_stage(deskwork, backend):
    flags = ("--model", "pupil-1B", "--plan", "plan.yaml", "--out", "curriculum")
    assert (deskwork("train", "curriculum", *flags)[0], backend.updates) == (0, 2)
