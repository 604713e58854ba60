import asyncio
import threading

import pytest

from deskwork.client import DeskworkAction, DeskworkEnv, DeskworkObservation, socket_url
from deskwork.core.errors import (
    ConnectionLostError,
    FamilyError,
    InvalidRequestError,
    OutOfOrderError,
    ServerFullError,
    UnknownTaskError,
)
from deskwork.store import Journal

from support import LOOK, SOLUTIONS, unused_url

SERVERS_OWN = ("deskwork-", "asyncio_")


def test_the_async_client_gives_typed_observations(server):
    async def play():
        async with DeskworkEnv(base_url=server.url, provider=None) as env:
            await env.reset(task_id=5)
            await env.step(DeskworkAction(action_type="cancel_shipment", shipment_id="SHP-001"))
            return await env.step(
                'place_order("SupplierB", "circuit_board", 180)'
            ), await env.state()

    result, state = asyncio.run(play())
    assert isinstance(result.observation, DeskworkObservation)
    assert result.observation.state.orders_placed[0].cost == 1170
    assert (result.reward, state.step_count) == (0.99, 2)
    assert result.metadata["session_id"]


def test_the_sync_client_works_inside_a_running_loop_and_leaves_no_thread(server):
    async def notebook_cell():
        before = set(threading.enumerate())
        with DeskworkEnv(server.url).sync() as env:
            env.reset()
            return env.step(SOLUTIONS[0][0]).reward, set(threading.enumerate()) - before

    reward, started = asyncio.run(notebook_cell())
    assert reward == 0.99
    for thread in (thread for thread in started if not thread.name.startswith(SERVERS_OWN)):
        thread.join(10)
        assert not thread.is_alive()


def test_the_servers_errors_keep_their_kind(serve):
    server = serve(max_sessions=1)
    with DeskworkEnv(server.url).sync() as env, DeskworkEnv(server.url).sync() as other:
        with pytest.raises(OutOfOrderError):
            env.step(LOOK)
        with pytest.raises(UnknownTaskError):
            env.reset("nope")
        assert env.reset("sum").observation.family == "quiz"
        with pytest.raises(FamilyError):
            env.step("boom")
        with pytest.raises(ServerFullError):
            other.reset()
    with pytest.raises(ConnectionLostError, match="closed"):
        env.state()


def test_after_a_step_times_out_state_is_a_state_and_the_step_counts_once(server, monkeypatch):
    release, write = threading.Event(), Journal.write
    client = DeskworkEnv(server.url)
    with client.sync() as env:
        env.reset()
        monkeypatch.setattr(Journal, "write", lambda *a: release.wait(20) and write(*a))
        client.timeout = 0.1
        with pytest.raises(TimeoutError, match="No answer to step"):
            env.step(LOOK)
        client.timeout = 20
        release.set()
        assert env.state().rewards_history == [0.05]


def test_a_lost_connection_is_an_error_and_a_reset_reconnects(serve):
    with DeskworkEnv(serve(max_message_bytes=200).url).sync() as env:
        env.reset()
        with pytest.raises(ConnectionLostError):
            env.step("far past the limit " * 100)
        assert env.reset().reward == 0.01


def test_no_server_is_a_clear_error():
    with (
        pytest.raises(ConnectionLostError, match="Cannot connect"),
        DeskworkEnv(unused_url()).sync(),
    ):
        pass


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("https://example.org/desk/", "wss://example.org/desk/ws"),
        ("localhost:8000", "ws://localhost:8000/ws"),
        ("ws://localhost/ws", "ws://localhost/ws"),
    ],
)
def test_base_urls(base, expected):
    assert socket_url(base) == expected


def test_another_scheme_is_refused():
    with pytest.raises(InvalidRequestError):
        DeskworkEnv("ftp://localhost")


class Provider:
    def __init__(self, url):
        self.url, self.calls = url, []

    def start_container(self, image, **options):
        self.calls.append((image, options))
        return self.url

    def wait_for_ready(self, base_url):
        if base_url is None:
            raise TimeoutError

    def stop_container(self):
        self.calls.append("stop")


def test_a_container_is_started_and_stopped_with_the_client(server):
    async def play(provider):
        env = await DeskworkEnv.from_docker_image("deskwork", provider, port=1)
        result = await env.reset()
        await env.close()
        return result.reward

    provider = Provider(server.url)
    assert asyncio.run(play(provider)) == 0.01
    assert provider.calls == [("deskwork", {"port": 1}), "stop"]


def test_a_container_that_never_gets_ready_is_stopped():
    provider = Provider(None)
    with pytest.raises(TimeoutError):
        DeskworkEnv.from_docker_image("deskwork", provider)
    assert provider.calls[-1] == "stop"
