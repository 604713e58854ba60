"""Sessions across restarts and replicas. Two servers on one store stand for either."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.sync.client import connect

from deskwork import make
from deskwork.client import DeskworkEnv
from deskwork.core import Catalog, Transition
from deskwork.core.errors import OutOfOrderError, UnknownSessionError
from deskwork.packs import Packs
from deskwork.server import Desk
from deskwork.settings import Settings

from quiz import CATALOG, Judged, Quiz
from support import LOOK, PRICES, SOLUTIONS, eventually

pytest_plugins = ["deployment"]

KEYS = {"task_id": 12, "episode_id": "same", "reward_mode": "delta"}
SCRIPT = [PRICES, {"text": "nul \0 and \uffff0"}, *SOLUTIONS[12]]


@pytest.fixture
def pair(serve, store):
    return serve(store=store), serve(store=store)


def unbroken(actions, **keys):
    episode = make(**(keys or KEYS))
    return [episode.step(action).model_dump(exclude={"metadata"}) for action in actions]


def step(server, session_id, action, **envelope):
    body = server.post("/step", {"action": action, "session_id": session_id, **envelope}).json()
    return {key: value for key, value in body.items() if key != "metadata"}


def state(server, session_id):
    return server.get("/state", params={"session_id": session_id}).json()


def test_steps_that_alternate_between_replicas_equal_an_unbroken_run(pair):
    named = pair[0].open(**KEYS)
    assert [step(pair[n % 2], named, action) for n, action in enumerate(SCRIPT)] == unbroken(SCRIPT)
    assert state(pair[0], named) == state(pair[1], named)

    pair[1].post("/reset", {"session_id": named, "task_id": 0})
    assert step(pair[0], named, SOLUTIONS[0][0])["reward"] == 0.99
    pair[0].call("DELETE", "/session", {"session_id": named})
    assert step(pair[1], named, LOOK)["error"]["code"] == "unknown_session"


def test_a_call_that_names_nothing_finds_its_session_on_any_replica(pair):
    older, newer = pair[0].open(task_id=1), pair[0].open(task_id=2)
    assert pair[1].post("/step", LOOK).json()["metadata"]["session_id"] == newer
    state(pair[1], newer)
    assert pair[0].post("/step", LOOK).json()["metadata"]["session_id"] == older


def test_a_socket_resumes_a_session_that_http_steps_too(pair):
    with connect(pair[0].socket_url) as ws:
        ws.send(json.dumps({"type": "reset", "data": KEYS}))
        named = json.loads(ws.recv(20))["data"]["metadata"]["session_id"]
    with DeskworkEnv(pair[1].url, session_id=named).sync() as env:
        results = [
            step(pair[0], named, action)
            if n % 2
            else env.step(action).model_dump(exclude={"metadata"})
            for n, action in enumerate(SCRIPT)
        ]
    assert results == unbroken(SCRIPT)
    assert state(pair[0], named)["done"]


def test_a_step_sent_again_counts_once_and_is_answered_the_same(pair):
    named = pair[0].open(**KEYS)
    first = [step(pair[0], named, a, request_id=f"\0{n}") for n, a in enumerate(SCRIPT)]
    for server in pair:
        assert [step(server, named, a, request_id=f"\0{n}") for n, a in enumerate(SCRIPT)] == first
    with DeskworkEnv(pair[1].url, session_id=named).sync() as env:
        assert env.step(PRICES, request_id="\x000").reward == first[0]["reward"]
        with pytest.raises(OutOfOrderError, match="used for another action, in step 1"):
            env.step(LOOK, request_id="\x000")
        assert env.state().step_count == len(SCRIPT)


def test_the_right_answer_sent_five_times_is_paid_once(server):
    named = server.open(task_id=0, reward_mode="delta")
    answers = [step(server, named, SOLUTIONS[0][0]) for _ in range(5)]
    assert [answer.get("reward") for answer in answers] == [0.99, None, None, None, None]
    assert state(server, named)["rewards_history"] == [0.99]


def test_racing_steps_never_share_a_position(pair):
    named = pair[0].open(task_id=1)

    def race(n):
        body = {"action": LOOK, "session_id": named, "request_id": n // 2}
        return pair[n % 2].browser.post("/step", json=body).json()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(race, range(32)))
    assert {a["error"]["code"] for a in answers if "error" in a} <= {"out_of_order"}
    answered = {
        (a["observation"]["step_count"], str(n // 2))
        for n, a in enumerate(answers)
        if "reward" in a
    }
    steps = pair[0].desk.journal.read(1).steps[1:]
    assert answered == {(each.position, each.request_id) for each in steps}
    assert len({each.request_id for each in steps}) == len(steps) > 8


def test_a_fork_goes_its_own_way_from_any_step(pair):
    expected = unbroken(SCRIPT)
    with DeskworkEnv(pair[0].url).sync() as env:
        env.reset(**KEYS)
        for action in SCRIPT[:3]:
            env.step(action)
        with env.fork() as latest, env.fork(at_step=1) as early:
            assert (latest.result.observation, early.result.reward) == (
                env.result.observation,
                expected[0]["reward"],
            )
            assert [step(pair[1], early.session_id, a) for a in SCRIPT[1:]] == expected[1:]
            latest.step(LOOK)
            assert [each.state().step_count for each in (env, latest, early)] == [3, 4, 5]
        assert env.step(SCRIPT[3]).reward == expected[3]["reward"]
    record = pair[0].desk.journal.read(3)
    assert (record.parent, record.forked_at, len(record.steps)) == (1, 1, 6)


def test_a_fork_of_megabytes_is_whole_on_another_replica(pair):
    named, script = pair[0].open(**KEYS), [{"text": letter * 400_000} for letter in "abc"]
    for action in script:
        step(pair[0], named, action)
    branch = pair[0].post("/fork", {"session_id": named}).json()["metadata"]["session_id"]
    assert step(pair[1], branch, LOOK) == unbroken([*script, LOOK])[-1]
    record = pair[1].desk.journal.read(2)
    assert (record.forked_at, [each.input for each in record.steps[1:]]) == (3, [*script, LOOK])


def test_a_fork_of_an_assisted_episode_is_assisted(pair):
    named = {"session_id": pair[0].open()}
    pair[1].post("/fork", named)
    pair[0].desk.journal.mark_assisted(1)
    pair[1].post("/fork?at_step=0", named)
    assert [pair[0].desk.journal.read(number).assisted for number in (2, 3)] == [False, True]


@pytest.mark.parametrize("body", [{"at_step": v} for v in (1, -1, True, "x")] + [{"at": 0}])
def test_a_fork_from_no_such_step_is_refused(server, body):
    server.open()
    assert (server.post("/fork", body).status_code, len(server.desk.sessions)) == (422, 1)


def test_no_resume_fork_or_resend_asks_a_judge_again(serve, store):
    asked = []

    class Patient(Judged):
        judge_seconds = 20

        def step(self, world, action, history):
            return Transition(world, "Go on.")

    catalog = Catalog([Patient(lambda answer, truth: asked.append(answer) or len(asked) / 10)])
    first, second = serve(catalog, store=store), serve(catalog, store=store)
    named = first.open(task_id="sum")
    rewards = [step(first, named, {"text": text}, request_id=text)["reward"] for text in "12"]
    assert state(second, named)["rewards_history"] == rewards == [0.1, 0.2]
    assert step(second, named, {"text": "1"}, request_id="1")["reward"] == 0.1
    assert second.post("/fork", {"session_id": named, "at_step": 1}).json()["reward"] == 0.1
    assert asked == ["1", "2"]


class Newer(Quiz):
    version = 2


class ChangedInSecret(Quiz):
    def generate(self, task, rng, split, data):
        rng.random()
        return super().generate(task, rng, split, data)


@pytest.mark.parametrize(
    ("catalog", "cause"),
    [
        (Catalog([Newer()]), "began in version 1 of quiz"),
        (Catalog([ChangedInSecret()]), "step 0 now gives another result"),
        (Catalog([next(iter(CATALOG))]), "Unknown task"),
    ],
)
def test_an_episode_is_never_resumed_into_a_changed_family(server, serve, catalog, cause):
    # With a few seeds in a thousand, the secret change happens to draw the same sum.
    named = server.open(task_id="sum", seed=1)
    later = serve(catalog)
    assert cause in step(later, named, {"text": "7"})["error"]["message"]
    assert len(later.desk.journal.read(1).steps) == 1


def test_an_episode_is_never_resumed_into_a_changed_pack(server, serve, home, tmp_path):
    source = tmp_path / "sums.txt"
    source.write_text("1+2\n")
    Packs(home).build(Quiz(), [source], "mine")
    named = server.open(task_id="sum", data="mine")
    assert state(serve(), named)["step_count"] == 0
    source.write_text("1+2\n3+4\n")
    Packs(home).build(Quiz(), [source], "mine", replace=True)
    assert "pack mine has changed" in state(serve(), named)["error"]["message"]
    assert server.desk.journal.read(1).steps[0].text == "What is 1 + 2?"


def test_every_holder_of_a_replaced_packs_session_says_reset_and_a_reset_works(
    serve, home, tmp_path
):
    servers, source = (serve(), serve(), serve()), tmp_path / "sums.txt"
    source.write_text("1+2\n")
    Packs(home).build(Quiz(), [source], "mine")
    named = servers[0].open(task_id="sum", data="mine")
    Packs(home).build(Quiz(), [source], "mine", replace=True)
    assert [state(server, named)["step_count"] for server in servers[:2]] == [0, 0]
    source.write_text("5+5\n")
    Packs(home).build(Quiz(), [source], "mine", replace=True)

    answers = [step(server, named, {"text": "3"})["error"] for server in servers]
    assert answers[0] == answers[1] == answers[2] == state(servers[0], named)["error"]
    assert answers[0]["message"].endswith("Reset to start another.")
    assert servers[0].open(task_id="sum", data="mine", session_id=named) == named
    assert step(servers[1], named, {"text": "10"})["reward"] == 0.99


def test_idleness_counts_on_every_replica_and_a_socket_stops_it(serve, store):
    first, second = (serve(store=store, idle_seconds=1) for _ in range(2))
    with DeskworkEnv(first.url).sync() as env:
        env.reset()
        idle = first.open()
        eventually(lambda: not second.desk.journal.heads([idle]))
        assert state(second, env.session_id)["step_count"] == 0
    with DeskworkEnv(second.url, session_id=idle).sync() as env:
        for _ in range(2):
            with pytest.raises(UnknownSessionError):
                env.step(LOOK)
        assert env.reset().metadata["session_id"] != idle


def test_an_expired_session_is_not_resumed(serve):
    named = serve(idle_seconds=0.2).open()
    time.sleep(0.2)
    assert state(serve(), named)["error"]["code"] == "unknown_session"


def test_a_full_replica_still_serves_live_sessions_and_frees_outdated_copies(serve, store):
    first, second = (serve(store=store, max_sessions=1) for _ in range(2))
    named, _ = first.open(), second.open()
    assert first.post("/reset").status_code == 503
    assert step(second, named, SOLUTIONS[0][0])["done"]
    assert first.post("/reset").status_code == 200


def test_resets_that_share_a_commit_cannot_share_a_slot():
    async def crowd():
        desk = Desk(Settings.load(max_sessions=3), CATALOG)
        async with desk.running():
            opening = (desk.open({}, "http") for _ in range(10))
            await asyncio.gather(*opening, return_exceptions=True)
            return len(desk.sessions), desk.journal.numbers()

    assert asyncio.run(crowd()) == (3, [1, 2, 3])


def test_an_entry_that_cannot_be_stored_fails_no_other_in_its_commit(store):
    async def crowd():
        desk = Desk(Settings.load(store=store), CATALOG)
        async with desk.running():
            await desk.open({}, "console")
            opening = (desk.open({}, "console", visitor=name) for name in ("a", "\ud83d", "b"))
            await asyncio.gather(*opening, return_exceptions=True)
            return len(desk.sessions), [
                desk.journal.read(n).visitor for n in desk.journal.numbers()
            ]

    assert asyncio.run(crowd()) == (3, [None, "a", "b"])


def test_the_blocking_calls_share_sessions_with_a_server(serve, store):
    desk = Desk(Settings.load(store=store), CATALOG)
    session = desk.reset(KEYS, "script")
    for _ in range(2):
        desk.step(session, SCRIPT[0], "once")
    assert step(serve(store=store), session.id, SCRIPT[1]) == unbroken(SCRIPT)[1]
    with pytest.raises(OutOfOrderError):
        desk.step(session, LOOK)
    assert desk.reset({"task_id": 0}, "script", session) is session
    assert desk.play(session.episode.setup, SOLUTIONS[0] * 2, "script")[-1].reward == 0.99
    assert [len(desk.journal.read(n).steps) for n in desk.journal.numbers()] == [3, 1, 2]
