"""Real servers, killed, stopped and starved in mid-episode."""

import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from deskwork import make
from deskwork.client import DeskworkEnv
from deskwork.core.errors import ConnectionLostError, JournalError
from deskwork.server import Desk, create_api
from deskwork.settings import Settings
from deskwork.store import Journal
from deskwork.store.entries import write_entries

from quiz import CATALOG, Judged
from support import LOOK, PRICES, eventually, serving

pytest_plugins = ["deployment"]

KEYS = {"task_id": 303, "seed": 5, "episode_id": "same"}


def unbroken():
    episode, played = make(**KEYS), []
    while not episode.done:
        action = episode.reference_action().as_json()
        played.append((action, outcome(episode.step(action))))
    return played


def outcome(result):
    return result.model_dump(exclude={"metadata"})


def mark_when_told(answer, truth):
    """The answer names a file, which this makes and then waits to see removed."""
    Path(answer).touch()
    eventually(lambda: not Path(answer).exists(), 60)
    return 1


SLOW = Judged(mark_when_told)
SLOW.judge_seconds = 60


class Relay:
    """A load balancer or a network. Each connection goes to the first port that answers."""

    def __init__(self, *ports):
        self.ports = ports
        self.hears_replies = True
        self.swallowed = threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                caller, _ = self._listener.accept()
                threading.Thread(target=self._carry, args=[caller], daemon=True).start()

    def _carry(self, caller):
        with caller, suppress(OSError), self._backend() as backend:
            while True:
                for source in select.select([caller, backend], [], [])[0]:
                    if not (data := source.recv(2**16)):
                        return
                    if source is caller:
                        backend.sendall(data)
                    elif self.hears_replies:
                        caller.sendall(data)
                    else:
                        self.swallowed.set()

    def _backend(self):
        for port in self.ports[:-1]:
            with suppress(ConnectionRefusedError):
                return socket.create_connection(("127.0.0.1", port))
        return socket.create_connection(("127.0.0.1", self.ports[-1]))


@contextmanager
def full_disk(server):
    """No file of the server's may be written to, as on a disk with no room."""
    process = psutil.Process(server.process.pid)
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (1, limits[1]))
    yield
    process.rlimit(psutil.RLIMIT_FSIZE, limits)


@pytest.mark.skipif(not psutil.LINUX, reason="limits another process's file size")
def test_one_server_through_kill_9_a_full_disk_and_sigterm(launch, tmp_path):
    played, key = unbroken(), "a-secret-key"
    server = launch("--family", f"{__file__}:SLOW", PYTHONHASHSEED="1", DESKWORK_API_KEY=key)
    with (
        DeskworkEnv(server.url, api_key=key).sync() as env,
        httpx.Client(base_url=server.url, auth=("", key), timeout=60) as http,
        ThreadPoolExecutor() as pool,
    ):
        env.reset(**KEYS)
        assert [(a, outcome(env.step(a))) for a, _ in played[:3]] == played[:3]
        server.kill()
        fourth = pool.submit(env.step, played[3][0])
        server.start(PYTHONHASHSEED="2", DESKWORK_API_KEY=key)
        assert outcome(fourth.result()) == played[3][1]

        named = {"session_id": env.session_id}
        unnamed = http.post("/reset").json()["metadata"]
        with full_disk(server):
            assert http.get("/state", params=unnamed).json()["step_count"] == 0
            refused = http.post("/step", json={**played[4][0], **named})
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
            assert http.get("/state", params=named).json()["step_count"] == 4
        assert [(a, outcome(env.step(a))) for a, _ in played[4:]] == played[4:]

        env.reset("sum")
        judged = pool.submit(env.step, str(asked := tmp_path / "asked"))
        eventually(asked.exists)
        with connect(f"ws://:{key}@{urlsplit(server.url).netloc}/ws?key={key}") as idle:
            server.process.terminate()
            with pytest.raises(ConnectionClosed, match="1012"):
                idle.recv(60)
        asked.unlink()
        assert (judged.result().reward, server.process.wait(60)) == (0.99, 0)
    assert key not in server.log.read_text()
    assert named["session_id"] not in server.log.read_text()


def test_a_replica_dies_after_it_commits_a_step_and_before_it_answers(launch, serve, postgres):
    played, store = unbroken(), postgres.new_url()
    doomed, other = launch("--store", store), serve(store=store)
    with (
        closing(Relay(*(urlsplit(each.url).port for each in (doomed, other)))) as balancer,
        DeskworkEnv(f"127.0.0.1:{balancer.port}").sync() as env,
        ThreadPoolExecutor() as pool,
    ):
        env.reset(**KEYS)
        env.step(played[0][0])
        balancer.hears_replies = False
        second = pool.submit(env.step, played[1][0])
        assert balancer.swallowed.wait(60)
        balancer.hears_replies = True
        doomed.kill()
        assert outcome(second.result()) == played[1][1]
        assert [(a, outcome(env.step(a))) for a, _ in played[2:]] == played[2:]
    assert len(other.desk.journal.read(1).steps) == 1 + len(played)


def test_any_worker_serves_any_session_and_metrics_add_up(launch):
    played, server = unbroken(), launch("--workers", "2")
    supervisor = psutil.Process(server.process.pid)
    eventually(lambda: server.log.read_text().count("startup complete") == 2, 120)
    workers = [each for each in supervisor.children() if "spawn_main" in " ".join(each.cmdline())]
    with httpx.Client(base_url=server.url, headers={"Connection": "close"}, timeout=60) as http:
        http.post("/reset", json=KEYS)
        for number, (action, expected) in enumerate(played):
            # The one that is not stopped must take the call.
            workers[number % 2].suspend()
            answer = http.post("/step", json=action).json()
            workers[number % 2].resume()
            assert answer["observation"] == expected["observation"]
        counted = f'deskwork_steps_total{{family="supply_chain"}} {len(played)}.0'
        assert counted in http.get("/metrics").text
        eventually(lambda: "deskwork_live_sessions 2.0" in http.get("/metrics").text)
        assert "--no-console" in http.get("/web").json()["error"]["message"]
    server.process.kill()
    eventually(lambda: server.log.read_text().count("Finished server process") == 2, 60)


def test_with_a_dead_database_a_step_is_a_503_and_the_client_waits_it_out(serve, postgres):
    server = serve(store=postgres.new_url())
    with ExitStack() as stack:
        env = stack.enter_context(DeskworkEnv(server.url).sync())
        named = env.reset().metadata
        postgres.crash()
        try:
            refused = server.post("/step", {**PRICES, **named})
            waiting = stack.enter_context(ThreadPoolExecutor()).submit(env.step, LOOK)
            assert server.get("/health").is_success
        finally:
            postgres.start()
        assert (refused.status_code, "hunter2" in refused.text) == (503, False)
        assert waiting.result().observation.step_count == 1


def test_a_database_that_falls_silent_fails_a_write_and_keeps_none_of_it(postgres):
    with closing(Relay(postgres.port)) as network:
        url = postgres.new_url().replace(f":{postgres.port}/", f":{network.port}/")
        with closing(Journal(url, wait_seconds=1)) as journal:
            network.hears_replies = False
            with pytest.raises(JournalError, match="no answer in 1 seconds"):
                journal.start(make(0), "http")
            network.hears_replies = True

            def numbers():
                with suppress(JournalError):
                    return journal.numbers()

            eventually(lambda: numbers() == [])


def test_a_commit_whose_answer_is_lost_is_never_repeated_or_denied(postgres, monkeypatch):
    def write_and_cut_the_line(entries, transaction):
        write_entries(entries, transaction)
        network.hears_replies = False

    direct = postgres.new_url()
    with closing(Relay(postgres.port)) as network, closing(Journal(direct)) as witness:
        url = direct.replace(f":{postgres.port}/", f":{network.port}/")
        monkeypatch.setattr("deskwork.store.journal.write_entries", write_and_cut_the_line)
        with closing(Journal(url, 1)) as journal, pytest.raises(JournalError, match="may have"):
            journal.start(make(0), "http")
        assert witness.numbers() == [1]


def test_a_server_that_stays_away_is_an_error_and_never_a_reward():
    desk = Desk(Settings.load(port=0), CATALOG)
    with ExitStack() as outlasting:
        with serving(create_api(desk), desk.settings) as url:
            env = outlasting.enter_context(DeskworkEnv(url, retry_seconds=0.1).sync())
            env.reset()
        with pytest.raises(ConnectionLostError, match="Cannot connect"):
            env.step(LOOK)
