import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from deskwork import make
from deskwork.cli.journal import app as journal_commands
from deskwork.client import DeskworkEnv
from deskwork.core.errors import InvalidRequestError, JournalError, NotFoundError
from deskwork.store import EpisodeFilter, Journal, Review

from support import LOOK, ROOT, SOLUTIONS, eventually, unused_url

pytest_plugins = ["deployment"]


def open_journal(path):
    return closing(Journal(f"sqlite:///{path}"))


def noted(note):
    return Review(at=1, marks={}, total=1, note=note)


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


def test_a_journal_of_format_2_opens_whole_and_its_session_goes_on(tmp_path, serve):
    run_sql(tmp_path / "j", (ROOT / "tests" / "formats" / "journal-2.sql").read_text())
    server = serve(store=f"sqlite:///{tmp_path / 'j'}")
    parent, fork, judged = map(server.desk.journal.read, (1, 2, 3))
    assert (parent.visitor, parent.assisted, parent.review.marks) == ("v", True, {"tone": 0.5})
    assert server.desk.journal.save_review(1, noted("corrected"), seen=1)
    assert server.desk.journal.read(1).earlier_reviews == [parent.review]
    assert (fork.parent, fork.forked_at, judged.steps[1].verdict) == (1, 1, 0.5)
    result = server.post("/step", {**SOLUTIONS[0][0], "session_id": fork.session_id}).json()
    assert (result["reward"], result["observation"]["step_count"]) == (0.99, 2)


def test_a_journal_of_format_3_keeps_its_level_hints_and_reviews(tmp_path):
    run_sql(tmp_path / "j", (ROOT / "tests" / "formats" / "journal-3.sql").read_text())
    with open_journal(tmp_path / "j") as journal:
        record = journal.read(1)
        assert (record.reset_keys()["level"], journal.count(EpisodeFilter(hinted=True))) == (4, 1)
    assert [each.note for each in (*record.earlier_reviews, record.review)] == ["Curt.", "Better."]


def test_postgresql_of_format_2_is_brought_up_to_date(postgres):
    url = postgres.new_url()
    with closing(Journal(url)) as journal:
        journal.save_review(journal.start(make(0), "test"), noted("old"))
    postgres.run(
        url,
        "ALTER TABLE episodes DROP level, DROP hinted; ALTER TABLE reviews DROP earlier; "
        "UPDATE journal_format SET version = 2",
    )
    with closing(Journal(url)) as journal:
        assert (journal.read(1).level, journal.start(make(0), "test")) == (3, 2)
        assert journal.save_review(1, noted("new"), seen=1)
        assert journal.read(1).earlier_reviews == [noted("old")]
        assert journal.count(EpisodeFilter(hinted=False)) == 2


def test_of_reviews_that_race_one_is_saved_and_none_is_ever_replaced_unseen(store):
    with closing(Journal(store)) as journal, closing(Journal(store)) as other:
        number, journals = journal.start(make(0), "test"), [journal, other] * 3
        with ThreadPoolExecutor() as pool:
            for seen, saved in ((0, 1), (1, 1), (1, 0), (None, 6)):
                saves = [pool.submit(j.save_review, number, noted("n"), seen) for j in journals]
                assert sum(each.result() for each in saves) == saved
        assert len(journal.read(number).earlier_reviews) == 7


def test_postgresql_refuses_a_newer_format_and_anothers_tables(postgres):
    newer, foreign = postgres.new_url(), postgres.new_url()
    Journal(newer).close()
    postgres.run(newer, "UPDATE journal_format SET version = 99")
    postgres.run(foreign, "CREATE TABLE sessions (cookie text)")
    with pytest.raises(JournalError, match="has format 99"):
        Journal(newer)
    with pytest.raises(JournalError, match=r"sessions in postgres is another program's"):
        Journal(foreign)


@pytest.mark.parametrize("option", ["", "?nonsense"])
def test_a_database_out_of_reach_is_reported_without_its_password(option):
    with pytest.raises((JournalError, InvalidRequestError), match=r"refused|of the form") as caught:
        Journal(f"{unused_url().replace('http://', 'postgresql://me:hunter2@')}/db{option}")
    assert "hunter2" not in str(caught.value)


def test_users_text_stays_text(store):
    odd = "\0 %s ? \uffff0 \uffff\0 '); DROP TABLE steps; -- 😀"
    episode = make(0, episode_id=odd)
    with closing(Journal(store)) as journal:
        number = journal.start(episode, "console", visitor=odd)
        journal.append(number, odd, episode.step(odd), odd, {"said": odd})
        for note in ("first", odd):
            journal.save_review(number, Review(at=1, marks={odd: 1}, total=1, note=note))
        record, step = journal.read(number), journal.read(number).steps[1]
        texts = {record.episode_id, record.visitor, record.review.note, *record.review.marks}
        assert texts | {step.request_id, step.input["text"], step.verdict["said"]} == {odd}
        assert len(journal.browse(EpisodeFilter(visitor=odd), 5)) == 1
        assert journal.heads([odd]) == {}
        with pytest.raises(NotFoundError):
            journal.read(2**70)


def test_browsing_filters_and_pages(store):
    with closing(Journal(store)) as journal:
        for action in (SOLUTIONS[0][0], LOOK, {"tool": "dance"}):
            episode = make(0)
            journal.append(journal.start(episode, "http"), action, episode.step(action))
        journal.mark_assisted(2)
        journal.save_review(3, Review(at=1, marks={}, total=0.5, note=""))

        def found(limit=5, before=None, **wanted):
            return [row.number for row in journal.browse(EpisodeFilter(**wanted), limit, before)]

        assert (found(2), found(2, before=2)) == ([3, 2], [1])
        assert found(solved=True, done=True, families=["x", "supply_chain"]) == [1]
        assert (found(assisted=True), found(answered=False, reviewed=True)) == ([2], [3])
        assert found(families=["quiz"]) == found(source="grader") == found(layers=["tone"]) == []
        assert (found(min_score=0.99), found(max_score=0.5, excluded=[3])) == ([1], [2])
        assert (found(ended_solved=True), found(ended_solved=False)) == ([1], [3, 2])
        layer = journal.read(1).steps[-1].layers[0].name
        assert found(layers=["tone", layer], inherited=False, min_steps=1, level=3) == [3, 2, 1]
        assert [journal.count(EpisodeFilter(solved=each)) for each in (None, False)] == [3, 2]
        by_score = journal.browse(EpisodeFilter(), 2, order="score", descending=False, offset=2)
        assert [row.number for row in by_score] == [1]
        assert [row.number for row in journal.browse(EpisodeFilter(), 1, order="at")] == [3]


def prune(store, *flags):
    result = CliRunner().invoke(journal_commands, ["--store", store, "--json", *flags])
    return result.exception or json.loads(result.stdout)


def test_pruning_by_age_spares_live_and_reviewed_episodes(serve, store, monkeypatch):
    server = serve(store=store, idle_seconds=10**6)
    live, journal = server.open(), server.desk.journal
    with monkeypatch.context() as past:
        past.setattr(
            "deskwork.store.entries.time", SimpleNamespace(time=lambda: time.time() - 7200)
        )
        old, reviewed, still_played = (journal.start(make(0), "http") for _ in range(3))
    journal.save_review(reviewed, Review(at=1, marks={}, total=1, note=""))
    journal.append(still_played, LOOK, make(0).step(LOOK))
    assert prune(store, "--older-than", "1h")["deleted"] == 1
    assert old not in journal.numbers()
    assert prune(store, "--older-than", "0s", "--reviewed")["kept"] == 1
    assert server.post("/step", {**LOOK, "session_id": live}).status_code == 200


def test_pruning_by_size_takes_the_oldest_and_no_more_than_it_must(store):
    with closing(Journal(store)) as journal:
        episode = make(0)
        for _ in range(300):
            journal.start(episode, "http")
        half = journal.prune().bytes_before // 2
        assert (
            0.9 * half < prune(store, "--max-size", str(half), "--compact")["bytes_after"] <= half
        )
        kept = journal.numbers()
        assert kept == list(range(301 - len(kept), 301))
        assert prune(store, "--max-size", str(half))["deleted"] == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "Say what to delete"),
        (["--older-than", "30"], "like 90m"),
        (["--max-size", "big"], "like 500MB"),
        (["--max-size", "1GB"], "no journal at"),
    ],
)
def test_a_bad_prune_names_its_cause(tmp_path, flags, cause):
    assert cause in str(prune(f"sqlite:///{tmp_path / 'none'}", *flags))


def test_while_another_process_holds_the_lock_a_step_waits_and_the_server_goes_on(server, home):
    named = {"session_id": server.open()}
    server.get("/state", params=named)
    with closing(sqlite3.connect(home / "journal.sqlite")) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")
        waiting = pool.submit(server.browser.post, "/step", json={**LOOK, **named})
        eventually(server.desk.sessions.get(named["session_id"]).lock.locked)
        assert (server.get("/health").is_success, waiting.done()) == (True, False)
        other.rollback()
        assert waiting.result().json()["observation"]["step_count"] == 1


def test_a_journal_that_has_lost_answered_steps_ends_the_session(server, home):
    server.open()
    server.post("/step", LOOK)
    rollback = "DELETE FROM steps WHERE position = 1; UPDATE sessions SET position = 0"
    run_sql(home / "journal.sqlite", rollback)
    assert "has lost steps" in server.post("/step", LOOK).json()["error"]["message"]
