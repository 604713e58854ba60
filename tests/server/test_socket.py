import json
import select
import socket
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from openenv.core.generic_client import GenericEnvClient
from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosedOK
from websockets.sync.client import connect
from websockets.uri import parse_uri

from deskwork import make
from deskwork.client import DeskworkEnv
from deskwork.server import uvicorn_config
from deskwork.settings import Settings

from support import LOOK, PRICES, SOLUTIONS, eventually

RESET = {"type": "reset"}
STATE = {"type": "state"}


def ask(ws, message):
    ws.send(message if isinstance(message, str | bytes) else json.dumps(message))
    return json.loads(ws.recv(20))


def step(action):
    return {"type": "step", "data": action}


@pytest.fixture
def ws(server):
    with connect(server.socket_url) as connection:
        yield connection


def test_openenvs_dialect(ws, server):
    reply = ask(ws, {"type": "reset", "data": {"task_id": 0}, "request_id": 7})
    assert (reply["type"], reply["request_id"], reply["data"]["reward"]) == ("observation", 7, 0.01)
    assert ask(ws, step(SOLUTIONS[0][0]))["data"]["done"]
    state = ask(ws, json.dumps(STATE).encode())
    assert (state["type"], state["data"]["current_score"]) == ("state", 0.99)
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert ask(ws, {"type": "mcp", "data": ping})["data"] == {
        "jsonrpc": "2.0",
        "id": 1,
        "result": {},
    }
    with pytest.raises(ConnectionClosedOK):
        ask(ws, {"type": "close"})
    assert len(server.desk.sessions) == 0


def test_the_flat_dialect(ws):
    assert ask(ws, {"action": "state"})["error"]["code"] == "out_of_order"
    assert ask(ws, {"action": "reset", "task_id": 0, "seed": 42})["observation"]["seed"] == 42
    reply = ask(ws, {"action": "step", **SOLUTIONS[0][0], "request_id": "r"})
    assert (reply["reward"], reply["done"], reply["request_id"]) == (0.99, True, "r")
    assert (reply["observation"]["reward"], reply["observation"]["done"]) == (0.99, True)
    assert ask(ws, {"action": "state"})["state"]["step_count"] == 1
    assert "Nearest: reset" in ask(ws, {"action": "rest"})["error"]["message"]
    assert ask(ws, "{oops")["error"]["code"] == "invalid_json"


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("{oops", "INVALID_JSON"),
        ("", "INVALID_JSON"),
        ("[]", "VALIDATION_ERROR"),
        ({}, "UNKNOWN_TYPE"),
        ({"type": ["step"]}, "UNKNOWN_TYPE"),
        ({"type": "step"}, "VALIDATION_ERROR"),
        ({"type": "reset", "data": {"task_id": "nope"}}, "VALIDATION_ERROR"),
        pytest.param(step({"text": "a" * 2**20}), "VALIDATION_ERROR", id="large"),
        pytest.param("[" * 500, "VALIDATION_ERROR", id="deep"),
        (step({"text": "boom"}), "EXECUTION_ERROR"),
    ],
)
def test_an_error_changes_nothing_and_the_socket_lives(ws, message, code):
    ask(ws, {"type": "reset", "data": {"task_id": "sum"}})
    reply = ask(ws, message)
    assert (reply["type"], reply["data"]["code"]) == ("error", code)
    assert ask(ws, STATE)["data"]["step_count"] == 0


def test_one_socket_resets_any_number_of_times_in_one_slot(serve):
    server = serve(max_sessions=1)
    with connect(server.socket_url) as second:
        with connect(server.socket_url) as first:
            assert {ask(first, RESET)["type"] for _ in range(50)} == {"observation"}
            assert ask(second, RESET)["data"]["code"] == "CAPACITY_REACHED"
        eventually(lambda: ask(second, RESET)["type"] == "observation")


def test_a_finished_socket_gives_up_its_slot_and_can_take_one_again(serve):
    server = serve(max_sessions=1)
    with connect(server.socket_url) as ws:
        ask(ws, RESET)
        ask(ws, step(SOLUTIONS[0][0]))
        server.open()
        assert ask(ws, STATE)["data"]["done"]
        server.call("DELETE", "/session")
        assert ask(ws, RESET)["type"] == "observation"


def test_a_session_ended_over_http_is_an_error_on_its_socket(ws, server):
    server.call("DELETE", "/session", ask(ws, RESET)["data"]["metadata"])
    assert ask(ws, step(LOOK))["data"]["reason"] == "unknown_session"


def test_asking_to_resume_never_gives_a_new_episode(server):
    with connect(f"{server.socket_url}?session_id=abc") as ws:
        assert json.loads(ws.recv(20))["data"]["code"] == "SESSION_ERROR"


def test_a_connected_socket_outlives_the_idle_limit(serve):
    server = serve(idle_seconds=1)
    with connect(server.socket_url) as ws:
        ask(ws, RESET)
        named = server.open()
        eventually(lambda: "deskwork_live_sessions 1.0" in server.get("/metrics").text)
        assert ask(ws, step(SOLUTIONS[0][0]))["data"]["reward"] == 0.99
        assert server.get(f"/state?session_id={named}").status_code == 404


class DeafSocket:
    """A client whose loop is blocked or gone: it answers no ping."""

    def __init__(self, url):
        self.protocol = ClientProtocol(parse_uri(url))
        self.socket = socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=20)
        self.protocol.send_request(self.protocol.connect())
        self._exchange()

    def ask(self, message):
        self.protocol.send_text(json.dumps(message).encode())
        return json.loads(self._exchange().data)

    def close(self):
        self.socket.close()

    def _exchange(self):
        self.socket.sendall(b"".join(self.protocol.data_to_send()))
        while True:
            self.protocol.receive_data(self.socket.recv(2**16))
            self.protocol.data_to_send()
            for event in self.protocol.events_received():
                if getattr(event, "opcode", None) != 9:
                    return event


def test_missed_pings_end_a_socket_only_after_the_idle_limit(serve):
    server = serve(max_sessions=2, idle_seconds=2)
    began = time.monotonic()
    with ExitStack() as stack:
        clients = [DeafSocket(server.socket_url) for _ in range(2)]
        for client in clients:
            stack.callback(client.close)
            client.ask(RESET)
        assert select.select([clients[0].socket], [], [], 20)[0], "no ping came"
        assert server.post("/reset").status_code == 503
        assert clients[0].ask(step(LOOK))["data"]["reward"] == 0.05
        eventually(lambda: server.post("/reset").status_code == 200)
        assert time.monotonic() - began > 2


def test_by_default_a_client_may_miss_pings_for_half_an_hour():
    assert uvicorn_config(None, Settings.load()).ws_ping_timeout == 1800


def solo(task_id):
    episode = make(task_id, episode_id="same")
    return [episode.step(action).model_dump(exclude={"metadata"}) for action in script(task_id)]


def script(task_id):
    return [PRICES, {"tool": "dance"}, *SOLUTIONS[task_id]]


def outcome(result):
    return {key: result[key] for key in ("observation", "reward", "done")}


def test_two_http_and_two_socket_episodes_interleaved_equal_their_solo_runs(server):
    def over_http(task_id):
        named = server.open(task_id=task_id, episode_id="same")
        for action in script(task_id):
            yield server.post("/step", {"action": action, "session_id": named}).json()

    def over_socket(task_id):
        with connect(server.socket_url) as ws:
            ask(ws, {"type": "reset", "data": {"task_id": task_id, "episode_id": "same"}})
            for action in script(task_id):
                yield ask(ws, step(action))["data"]

    players = [over_http(11), over_socket(12), over_http(12), over_socket(11)]
    played = zip(*zip(*players, strict=True), strict=True)
    assert [list(map(outcome, results)) for results in played] == list(map(solo, (11, 12, 12, 11)))


@pytest.mark.parametrize(
    ("client", "as_dict"), [(GenericEnvClient, vars), (DeskworkEnv, lambda r: r.model_dump())]
)
def test_openenvs_client_and_ours_play_task_12_as_in_process(server, client, as_dict):
    with client(base_url=server.url).sync() as env:
        env.reset(task_id=12, episode_id="same")
        results = [outcome(as_dict(env.step(action))) for action in script(12)]
    assert results == solo(12)
    assert results[-1]["reward"] == 0.99
