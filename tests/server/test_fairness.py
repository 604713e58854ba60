"""What one caller sends holds up no other. These count turns and threads, and never time."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from websockets.sync.client import connect

from deskwork.core import Catalog, Episode, Setup, Transition
from deskwork.packs import Packs
from deskwork.server.executor import LARGE_BYTES, FamilyExecutor
from deskwork.server.wire import decode

from quiz import Judged, Quiz

LARGE = "x" * LARGE_BYTES


def running_loop():
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def over_http(server, text):
    server.post("/step", {"text": text, "session_id": server.open(task_id="sum")})


def over_a_socket(server, text):
    with connect(server.socket_url) as ws:
        for kind, data in (("reset", {"task_id": "sum"}), ("step", {"text": text})):
            ws.send(json.dumps({"type": kind, "data": data}))
            ws.recv(20)


def over_mcp(server, text):
    params = {"name": "answer", "arguments": {"answer": text}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    server.post("/mcp", call, params={"session_id": server.open(task_id="sum")})


def by_the_grader(server, text):
    server.post("/grader", {"task_id": "sum", "action": text})


def by_evaluate(server, text):
    server.post("/api/tasks/sum/evaluate", {"answer": text})


def by_a_fork(server, text):
    over_http(server, text)
    server.post("/fork", {"session_id": next(reversed(list(server.desk.sessions))).id})


@pytest.mark.parametrize("judged", [False, True])
def test_a_large_input_is_never_worked_on_by_the_event_loop(serve, judged):
    on_the_loop = []

    class Watched(Judged if judged else Quiz):
        judge_seconds = 20

        def read_plain(self, reply):
            on_the_loop.append(running_loop() is not None)
            return super().read_plain(reply)

        def step(self, world, action, history):
            on_the_loop.append(running_loop() is not None)
            return super().step(world, action, history)

    server = serve(Catalog([Watched(lambda answer, truth: 0) if judged else Watched()]))
    for _ in range(20):
        by_the_grader(server, "7")
    assert any(on_the_loop)
    for send in (over_http, over_a_socket, over_mcp, by_the_grader, by_evaluate, by_a_fork):
        on_the_loop.clear()
        send(server, LARGE)
        send(server, "{" * 1000)
        assert set(on_the_loop) == {False}, send.__name__


def test_a_megabyte_is_decoded_off_the_event_loop(server, monkeypatch):
    loops = []

    def watched(message, settings):
        loops.extend([running_loop()] * (len(message) > 10**6))
        return decode(message, settings)

    monkeypatch.setattr("deskwork.server.desk.decode", watched)
    for send in (over_http, over_a_socket, over_mcp, by_the_grader):
        send(server, "x" * 10**6)
    assert loops == [None] * 4


def test_large_inputs_that_pile_up_hold_no_thread_from_smaller_ones():
    release, huge = threading.Event(), LARGE * 4

    class Stuck(Quiz):
        def step(self, world, action, history):
            if action.answer == huge:
                release.wait()
            return super().step(world, action, history)

    async def play():
        setup = Setup(family := Stuck(), family.tasks[0])
        with closing(FamilyExecutor()) as executor:
            stuck = asyncio.gather(*(executor.attempt(Episode(setup), huge) for _ in range(10)))
            try:
                for answer in ("7", LARGE):
                    await asyncio.wait_for(executor.attempt(Episode(setup), answer), 20)
                assert not stuck.done()
            finally:
                release.set()
            await stuck

    asyncio.run(play())


class Turns:
    """Notes which turn of the event loop each call falls in. One from a thread is in none."""

    def __init__(self):
        self.most = self._in_this_turn = 0

    def note(self):
        if loop := running_loop():
            self._in_this_turn += 1
            self.most = max(self.most, self._in_this_turn)
            loop.call_soon(setattr, self, "_in_this_turn", 0)


@pytest.fixture
def turns(monkeypatch):
    counter = Turns()

    def watch(owner, method):
        unwatched = getattr(owner, method)

        def watched(*arguments):
            counter.note()
            return unwatched(*arguments)

        monkeypatch.setattr(owner, method, watched)
        return counter

    return watch


def test_a_batch_that_names_a_pack_opens_it_for_one_item_a_turn(server, home, tmp_path, turns):
    (source := tmp_path / "sums.txt").write_text("1+2\n")
    Packs(home).build(Quiz(), [source], "mine")
    opened = turns(Packs, "open")
    grades = server.post("/grader", [{"task_id": "sum", "data": "mine", "action": "3"}] * 30).json()
    assert [grade["score"] for grade in grades] == [0.99] * 30
    assert opened.most <= 2


def test_a_long_episode_is_graded_and_replayed_a_step_a_turn(serve, turns):
    class Endless(Quiz):
        max_steps = 40

        def step(self, world, action, history):
            return Transition(world, "Go on.")

    server, stepped = serve(Catalog([Endless()])), turns(Endless, "step")
    server.post("/grader", {"task_id": "sum", "actions": ["1"] * 40})
    server.open(task_id="sum")
    for _ in range(10):
        server.post("/step", {"text": "1"})
    assert server.post("/fork", {"at_step": 9}).status_code == 200
    assert stepped.most == 1


def test_messages_sent_ahead_are_all_answered_in_order_and_take_turns(server, turns):
    refused, count = turns(server.desk, "refusal"), 1000
    with connect(server.socket_url, max_queue=None) as ws:
        with ws.send_context():
            for number in range(count):
                ws.protocol.send_text(json.dumps({"request_id": number}).encode())
        assert [json.loads(ws.recv(20))["request_id"] for _ in range(count)] == [*range(count)]
    server.post("/mcp", [{"jsonrpc": "2.0", "id": 1, "method": "tools/call"}] * 20)
    assert refused.most == 1


def test_a_close_with_messages_behind_it_ends_the_socket_at_once(server):
    with connect(server.socket_url) as ws, ThreadPoolExecutor() as pool:
        with ws.send_context():
            for message in [b'{"type": "close"}', *[b"{}"] * 5000]:
                ws.protocol.send_text(message)
        # The server would give up waiting for our reply to its close only after ten seconds.
        assert pool.submit(list, ws).result(8) == []


@pytest.mark.parametrize("path", ["/reset", "/quiz/num_tasks"])
def test_too_many_keys_are_refused_by_their_number(server, path):
    refused = server.post(path, {f"{number:x}": 0 for number in range(90_000)})
    assert (refused.status_code, "64 keys" in refused.text) == (422, True)
