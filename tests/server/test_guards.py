import base64
import json
import logging
import socket
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest
from starlette.requests import Request
from websockets.client import ClientProtocol
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from websockets.uri import parse_uri

from deskwork.client import DeskworkEnv
from deskwork.core.errors import InvalidRequestError, NotFoundError, UnauthorizedError
from deskwork.packs import Packs
from deskwork.server.callers import is_direct_loopback
from deskwork.server.protocols import HttpProtocol, SocketProtocol

from quiz import Quiz
from support import LOOK

KEY = "open-sesame"
ELSEWHERE = "https://elsewhere.example"


def test_with_a_key_set_every_route_but_health_needs_it(serve):
    server = serve(api_key=KEY)
    paths = server.get("/openapi.json", auth=("", KEY)).json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path]]
    routes += [("get", path) for path in ("/docs", "/openapi.json", "/web/", "/health/../tasks")]
    assert {path for method, path in routes if server.call(method, path).status_code != 401} == {
        "/health",
        "/health/live",
    }
    with pytest.raises(InvalidStatus, match="401"):
        connect(server.socket_url)


def test_the_key_may_come_in_three_ways_and_must_be_right(serve):
    server = serve(api_key=f"{KEY}\n")
    for key, status in ((KEY, 200), (KEY[:-1], 401), ("é", 401)):
        for headers in (
            {"Authorization": f"bearer {key}".encode()},
            {"Authorization": b"Basic " + base64.b64encode(f"anyone:{key}".encode())},
            {"X-API-Key": key.encode()},
        ):
            assert server.post("/reset", headers=headers).status_code == status
    refused = server.post("/mcp", headers={"Authorization": "Basic é=".encode()})
    assert refused.headers["WWW-Authenticate"].startswith("Basic")


def test_the_client_sends_the_key_and_a_fork_keeps_it(serve, monkeypatch):
    server = serve(api_key=KEY)
    with pytest.raises(UnauthorizedError, match="DESKWORK_API_KEY"), DeskworkEnv(server.url).sync():
        pass
    with pytest.raises(InvalidRequestError, match="printable"):
        DeskworkEnv(server.url, api_key="two\nlines")
    monkeypatch.setenv("DESKWORK_API_KEY", KEY)
    with DeskworkEnv(server.url).sync() as env:
        monkeypatch.delenv("DESKWORK_API_KEY")
        env.reset()
        with env.fork() as branch:
            assert branch.step(LOOK).reward == 0.05


def test_not_even_a_debug_log_shows_the_key(serve, caplog):
    server = serve(api_key=KEY)
    for side in ("uvicorn.error", "websockets.client"):
        caplog.set_level("DEBUG", side)
    logging.getLogger("uvicorn.error").addHandler(caplog.handler)
    try:
        with DeskworkEnv(server.url, api_key=KEY).sync() as env:
            env.reset()
    finally:
        logging.getLogger("uvicorn.error").removeHandler(caplog.handler)
    assert "> Host: " in caplog.text
    assert "< host: " in caplog.text
    assert KEY not in caplog.text


def test_only_our_own_pages_may_call(server):
    port = urlsplit(server.url).port
    rebound, proxied = f"rebound.example:{port}", {"X-Forwarded-For": "1.2.3.4"}
    refused = [
        {"Origin": ELSEWHERE},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"},
        {"Host": rebound, "Origin": f"http://{rebound}", "Sec-Fetch-Site": "same-origin"},
        {"Host": rebound, "Origin": f"http://{rebound}", **proxied},
        {"Host": "[bad"},
    ]
    let_in = [
        {"Origin": server.url},
        {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"},
        {"Host": "desk.example", "Origin": "https://desk.example", **proxied},
        {"X-Forwarded-Host": "desk.example", "Origin": "https://desk.example"},
        {"Origin": "https://desk.example", "Sec-Fetch-Site": "same-origin"},
    ]
    statuses = [server.post("/reset", headers=each).status_code for each in refused + let_in]
    assert statuses == [403] * len(refused) + [200] * len(let_in)
    in_a_frame = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert server.get("/docs", headers=in_a_frame).status_code == 200
    with pytest.raises(InvalidStatus, match="403"):
        connect(server.socket_url, origin=ELSEWHERE)


def test_hosts_and_origins_can_be_allowed(serve, monkeypatch):
    monkeypatch.setenv("DESKWORK_ALLOWED_HOSTS", "desk, *.example")
    server = serve(allowed_origins=[ELSEWHERE])
    hosts = ("desk:8000", "a.example", "other")
    assert [server.get("/tasks", headers={"Host": h}).status_code for h in hosts] == [200, 200, 403]
    answer = server.post("/reset", headers={"Origin": ELSEWHERE, "Sec-Fetch-Site": "cross-site"})
    assert (answer.status_code, answer.headers["Access-Control-Allow-Origin"]) == (200, ELSEWHERE)


@pytest.mark.parametrize(
    ("client", "headers", "direct"),
    [
        ("127.0.0.1", {"origin": "http://localhost:8000"}, True),
        ("::1", {"host": "[::1]:8000"}, True),
        ("10.0.0.1", {}, False),
        ("127.0.0.1", {"x-forwarded-for": "127.0.0.1"}, False),
        ("127.0.0.1", {"host": "127.0.0.1.example"}, False),
        ("127.0.0.1", {"referer": f"{ELSEWHERE}/web/"}, False),
    ],
)
def test_direct_loopback(client, headers, direct):
    lines = [(k.encode(), v.encode()) for k, v in {"host": "localhost", **headers}.items()]
    assert (
        is_direct_loopback(Request({"type": "http", "client": (client, 1), "headers": lines}))
        is direct
    )


def test_with_no_grader_answers_cannot_be_tried_outside_the_episode(serve):
    server = serve(grader=False, hints=True)
    server.open()
    for path in ("/grader", "/api/tasks/sum/evaluate", "/fork"):
        assert "--no-grader" in server.post(path, {"answer": "1"}).json()["error"]["message"]
    assert (server.get("/quick/demo").status_code, server.desk.settings.hints) == (404, False)
    with DeskworkEnv(server.url).sync() as env:
        env.reset()
        with pytest.raises(NotFoundError, match="--no-grader"):
            env.fork()
        assert env.step(LOOK).reward == 0.05


def test_no_name_reaches_outside_the_home(server, home, tmp_path):
    (source := tmp_path / "sums.txt").write_text("1+2\n")
    outside = Packs(tmp_path / "other").build(Quiz(), [source], "theirs").folder
    (home / "packs").mkdir()
    for name in ("../../other/packs/theirs", str(outside), "..", ".", "", "a\0b", "x" * 5000):
        assert server.post("/reset", {"task_id": "sum", "data": name}).status_code == 422
        assert server.post("/reset", {"task_id": f"quiz/{name}"}).status_code == 422
        assert server.get("/tasks", params={"data": name}).status_code == 422


@pytest.fixture
def backlog(monkeypatch):
    """The most bytes, and the most messages, that the server has held for any one connection."""
    peak = {"bytes": 0, "messages": 0}

    def watch(protocol, waiting):
        received = protocol.data_received

        def watched(self, data):
            received(self, data)
            if not self.transport.is_closing():
                peak["bytes"] = max(peak["bytes"], self.transport.get_write_buffer_size())
                peak["messages"] = max(peak["messages"], waiting(self))
                # Small kernel buffers bring the moment of truth forward.
                line = self.transport.get_extra_info("socket")
                for buffer in (socket.SO_SNDBUF, socket.SO_RCVBUF):
                    line.setsockopt(socket.SOL_SOCKET, buffer, 2**15)

        monkeypatch.setattr(protocol, "data_received", watched)

    watch(HttpProtocol, lambda self: len(self.pipeline))
    watch(SocketProtocol, lambda self: self.queue.qsize() + len(self.frames))
    return peak


@pytest.mark.parametrize("kind", ["resets", "pings", "fragments", "http"])
def test_a_client_that_never_reads_cannot_grow_the_server(server, backlog, kind):
    with closing(socket.socket()) as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**12)
        deaf.connect(("127.0.0.1", urlsplit(server.url).port))
        flood = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n" * 10_000
        if kind != "http":
            client = ClientProtocol(parse_uri(server.socket_url))
            client.send_request(client.connect())
            deaf.sendall(b"".join(client.data_to_send()))
            client.receive_data(deaf.recv(2**12))
            if kind == "fragments":
                client.send_text(b"{", fin=False)
                deaf.sendall(b"".join(client.data_to_send()))
                client.send_continuation(b"", fin=False)
            elif kind == "pings":
                client.send_ping(b"x" * 125)
            else:
                client.send_text(json.dumps({"type": "reset"}).ljust(125).encode())
            flood = b"".join(client.data_to_send()) * 20_000
        deaf.settimeout(2)
        with suppress(TimeoutError, ConnectionError):
            deaf.sendall(flood)
        assert server.post("/reset").status_code == 200
    assert backlog["bytes"] < 2**18
    assert backlog["messages"] < 3000


def test_endless_headers_end_their_connection(server):
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 20) as caller:
        caller.sendall(b"GET /health HTTP/1.1\r\nPadding: ")
        with pytest.raises(ConnectionError):
            caller.sendall(b"x" * 2**25)
    assert server.get("/health").is_success


def test_metrics_are_by_family(server):
    server.open(task_id=0)
    server.open(task_id="sum")
    for text in ("boom", "7"):
        server.post("/step", {"text": text})
    assert {
        'deskwork_family_live_sessions{family="quiz"} 1.0',
        'deskwork_family_live_sessions{family="supply_chain"} 1.0',
        'deskwork_step_seconds_count{family="quiz"} 1.0',
        'deskwork_family_errors_total{code="family_error",family="quiz"} 1.0',
    } <= set(server.get("/metrics").text.splitlines())
