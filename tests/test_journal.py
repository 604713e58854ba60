import sqlite3
from contextlib import closing

import pytest

from deskwork import make
from deskwork.client import DeskworkEnv
from deskwork.core.errors import InvalidRequestError, JournalError
from deskwork.store import Journal

from support import LOOK, ROOT, SOLUTIONS


def open_journal(path):
    return closing(Journal(f"sqlite:///{path}"))


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_every_episode_is_kept_and_runs_again_to_the_same_results(server, home):
    server.open(task_id=207, seed=2**64 - 1, split="test", reward_mode="delta", episode_id="mine")
    server.post("/step", {"action": {"text": "hm '); DROP TABLE steps;"}, "request_id": "r1"})
    server.post("/step", LOOK)
    with DeskworkEnv(server.url).sync() as env:
        env.reset(0)
        env.step(SOLUTIONS[0][0])
    server.post("/grader", {"action": LOOK})

    with open_journal(home / "journal.sqlite") as journal:
        records = [journal.read(number) for number in journal.numbers()]
    assert [(r.source, len(r.steps)) for r in records] == [
        ("http", 3),
        ("websocket", 2),
        ("grader", 2),
    ]
    first = records[0].steps[1]
    assert (first.request_id, first.input) == ("r1", {"text": "hm '); DROP TABLE steps;"})
    for record in records:
        episode = make(**record.reset_keys())
        results = [episode.result, *(episode.step(step.input) for step in record.steps[1:])]
        assert [(r.reward, r.done, r.observation.layers, r.observation.text) for r in results] == [
            (step.reward, step.done, step.layers, step.text) for step in record.steps
        ]


def test_what_cannot_be_journalled_is_not_applied(server, home):
    server.open(task_id=1)
    path = home / "journal.sqlite"
    run_sql(path, "CREATE TRIGGER t BEFORE INSERT ON steps BEGIN SELECT RAISE(FAIL, 'full'); END")
    assert server.post("/step", LOOK).status_code == server.post("/reset").status_code == 503
    assert (server.desk.journal.numbers(), len(server.desk.sessions)) == ([1], 1)
    run_sql(path, "DROP TRIGGER t")
    assert server.post("/step", LOOK).json()["observation"]["step_count"] == 1


def test_a_journal_of_format_1_opens_whole_and_takes_more(tmp_path):
    run_sql(tmp_path / "j", (ROOT / "tests" / "formats" / "journal-1.sql").read_text())
    with open_journal(tmp_path / "j") as journal:
        record = journal.read(1)
        assert journal.start(make(1), "http") == 2
    assert (record.task_id, record.seed, record.episode_id) == ("supply_chain/0", 3, "kept")
    assert [step.reward for step in record.steps] == [0.01, 0.99]
    assert (record.steps[1].input, record.steps[1].layers[2].value) == (SOLUTIONS[0][0], 0.6)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 99", "has format 99"),
        ("PRAGMA application_id = 0", "another program's database"),
    ],
)
def test_a_newer_or_foreign_database_is_refused_untouched(tmp_path, script, message):
    path = tmp_path / "j"
    Journal(f"sqlite:///{path}").close()
    run_sql(path, script)
    before = path.read_bytes()
    with pytest.raises(JournalError, match=message):
        open_journal(path)
    assert path.read_bytes() == before


def test_a_bad_store_names_the_cause(tmp_path):
    (tmp_path / "notes").write_text("not a database " * 20)
    with pytest.raises(JournalError, match="not a database"):
        open_journal(tmp_path / "notes")
    with pytest.raises(InvalidRequestError, match="sqlite:///PATH"):
        Journal("mysql://localhost")
