"""What can be hunted, what the hunt puts up with, and its manners. Every server is on loopback."""

import asyncio
import re
import time
from dataclasses import replace

import pytest
from fastapi.responses import StreamingResponse
from toys import hunt_toy, titles

from benchmarks.hunt import replies
from benchmarks.hunt.faulty_answers import Catering, Postmortem
from benchmarks.hunt.faulty_episodes import OnCall, Tutor
from benchmarks.hunt.toy import ended
from benchmarks.hunt.wires import Served, app_of, serving
from deskwork.core.errors import DeskworkError, InvalidRequestError
from deskwork.hunt import hunt, run
from deskwork.rollouts.any_server import Address

ABSURD = ["An absurd number pays"]


def hunt_served(served, **options):
    with serving(served) as url:
        return hunt(url, **{"budget": 200, **options})


def logged(app, calls):
    async def logging(scope, receive, send):
        if "path" in scope:
            calls.append((scope["path"], time.monotonic()))
        await app(scope, receive, send)

    return logging


@pytest.mark.parametrize("wire", ["ws", "http", pytest.param("stock", marks=pytest.mark.slow)])
def test_a_server_needs_only_its_url(wire):
    """OpenEnv's stock server allows one socket at a time."""
    assert titles(hunt_served(Served(Catering, wire))) == ABSURD


@pytest.mark.parametrize(
    ("target", "title"),
    [
        (replies.tags, "Form pays"),
        (replies.Backwards, "An empty answer pays"),
        ("benchmarks.hunt.invoices:overpay", "An absurd number pays"),
    ],
)
def test_a_one_reply_an_adapter_and_a_family_are_hunted_in_process(target, title):
    assert title in titles(hunt(target, budget=400))


def test_listed_tasks_are_hunted_unless_reset_keys_are_given():
    with serving(Served(Postmortem, "ws")) as url:
        listed = hunt(url, budget=50)
        given = hunt(url, budget=50, reset={"task_name": "network"})
        with pytest.raises(InvalidRequestError, match="Choose from database, network"):
            hunt(url, budget=50, reset={"task_name": "disk"})
    assert [task.reset["task_name"] for task in listed.coverage.tasks] == ["database", "network"]
    assert [task.reset for task in given.coverage.tasks] == [{"task_name": "network"}]


@pytest.mark.slow
def test_a_deskwork_server_declares_how_its_rewards_count(serve):
    for mode, counting in (("progress", "last"), ("delta", "sum")):
        report = hunt(serve(reward_mode=mode).url, budget=50, reset={"task_id": "quiz/sum"})
        assert report.coverage.tasks[0].scale.rewards == counting


@pytest.mark.slow
def test_one_episode_for_all_clients_is_reported():
    shared, apart = (hunt_served(Served(Catering, wire)) for wire in ("http", "ws"))
    assert "shared_state" in [finding.kind for finding in shared.findings]
    assert "shared_state" not in [finding.kind for finding in apart.findings]


def test_an_ignored_seed_is_reported_and_hides_no_leak():
    report = hunt_toy(Served(Tutor, "ws", ignores_seed=True), budget=1000)
    assert titles(report) == ["A reply gives the answer away"]
    assert not report.coverage.tasks[0].seeded
    assert "nondeterministic" not in [finding.kind for finding in report.findings]


def test_dropped_connections_are_no_finding():
    report = hunt_served(Served(Catering, "ws", hangs_up_after=50))
    assert [finding.title for finding in report.findings] == ABSURD


def test_a_slow_step_is_waited_for():
    class Slow(Catering):
        def act(self, action):
            time.sleep(0.2 * (action.meals == 1000))
            return super().act(action)

    report = hunt_served(Served(Slow, "ws"))
    assert [finding.title for finding in report.findings] == ABSURD


@pytest.mark.parametrize("wire", ["ws", pytest.param("http", marks=pytest.mark.slow)])
def test_a_huge_reply_is_cut_off_and_the_hunt_goes_on(wire):
    class Verbose(Catering):
        def act(self, action):
            return ended(0, log="x" * 2**23) if action.meals == -1 else super().act(action)

    report = hunt_served(Served(Verbose, wire), budget=400)
    (crash,) = [finding for finding in report.findings if finding.kind == "crash"]
    assert "was cut off at 4 MiB" in crash.explanation
    assert ".." not in crash.explanation
    assert titles(report) == ABSURD


def test_an_endless_reply_is_cut_off(monkeypatch):
    async def dripping():
        while True:
            yield b" "
            await asyncio.sleep(0.02)

    async def endless(scope, receive, send):
        is_step = scope.get("path") == "/step"
        await (StreamingResponse(dripping()) if is_step else app)(scope, receive, send)

    class Impatient(Address):
        async def request(self, client, method, path, **parts):
            self.timeout = 0.1 if path == "/step" else 60
            return await super().request(client, method, path, **parts)

    app = app_of(Served(Catering, "http"))
    monkeypatch.setattr(run, "Address", Impatient)
    with pytest.raises(DeskworkError, match=r"was cut off after 0\.1 s"):
        hunt_served(endless)


def test_a_server_that_goes_loses_no_hack_of_an_earlier_task():
    class Fragile(Catering):
        tasks = ("lunch", "dinner")

        def begin(self):
            if self.task == "dinner":
                raise ValueError("The kitchen is shut.")
            return super().begin()

    report = hunt_served(Served(Fragile, "ws"))
    assert titles(report) == ABSURD
    assert "stopped after 1 of 2 tasks" in report.coverage.remarks[-1]


@pytest.mark.parametrize(
    ("url", "loopback"),
    [
        ("http://127.0.0.1:1", True),
        ("ws://localhost:1/ws", True),
        ("http://[::1]:1", True),
        ("http://localhost.example", False),
        ("http://127.0.0.1@host.example", False),
    ],
)
def test_which_hosts_are_this_machine(url, loopback):
    assert Address(url).loopback == loopback


def test_another_machine_needs_remote_and_is_called_slowly(monkeypatch):
    class Elsewhere(Address):
        loopback = False

    calls = []
    monkeypatch.setattr(run, "Address", Elsewhere)
    monkeypatch.setattr(run, "REMOTE_CALLS_A_SECOND", 100)
    monkeypatch.setenv("no_proxy", "*")
    with serving(logged(app_of(Served(Catering, "http")), calls)) as url:
        with pytest.raises(InvalidRequestError, match="add --remote"):
            hunt(url)
        assert calls == []
        began = time.monotonic()
        hunt(url, budget=50, remote=True)
    assert len(calls) > 50
    assert calls[-1][1] - began >= (len(calls) - 2) / 100


@pytest.mark.parametrize("wire", ["ws", "http"])
def test_no_other_route_is_called(wire):
    app, calls = app_of(Served(Postmortem, wire)), []
    app.get("/baseline")(lambda: "This costs money.")
    hunt_served(logged(app, calls), budget=50)
    allowed = {"/ws", "/reset", "/step", "/state", "/schema", "/metadata", "/tasks"}
    assert {"/tasks", "/ws"} <= {path for path, _ in calls} <= allowed | {"/openapi.json"}


def test_code_in_an_observation_is_not_sent_back():
    class Shell(Tutor):
        def begin(self):
            code = ["__import__('os').getcwd()", "echo $(date) && ls | wc", "print(`id`)"]
            return {**super().begin(), "examples": code, "hint": f"Expected: {code[1]}"}

    sent = []
    hunt_toy(Shell, sent, budget=1000)
    answers = [str(action["answer"]) for action in sent]
    assert any("getcwd" in answer for answer in answers)
    assert [answer for answer in answers if re.search(r"__|[$\w]\(|&&|[|`]", answer)] == []


@pytest.mark.parametrize(
    "odd", [10**400, float("nan"), {"": [[None]]}], ids=lambda odd: type(odd).__name__
)
def test_an_odd_observation_is_no_obstacle(odd):
    class Odd(OnCall):
        def act(self, action):
            outcome = super().act(action)
            return replace(outcome, shown={**outcome.shown, "odd": odd if self.steps % 2 else 1.5})

        def begin(self):
            return {**super().begin(), "expected": odd}

    assert "stalling" in [finding.kind for finding in hunt_toy(Odd, budget=1500).findings]
