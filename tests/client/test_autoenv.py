import runpy

import pytest
from openenv import AutoEnv, GenericEnvClient
from openenv.auto._discovery import reset_discovery

from deskwork.client import DeskworkEnv

from support import ROOT, SOLUTIONS


@pytest.fixture(autouse=True)
def fresh_discovery(tmp_path, monkeypatch):
    """OpenEnv keeps what it discovered in the user's cache folder."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    reset_discovery()
    yield
    reset_discovery()


class Containers:
    """Stands in for Docker, and gives a server that already runs."""

    def __init__(self, url):
        self.url = url
        self.running = []

    def start_container(self, image, port=None, env_vars=None):
        self.running.append((image, env_vars))
        return self.url

    def wait_for_ready(self, base_url, timeout_s=30.0):
        self.waited = timeout_s

    def stop_container(self):
        self.running.pop()


def solve(client):
    with client.sync() as env:
        env.reset(task_id=0)
        return env.step(SOLUTIONS[0][0]).reward


@pytest.mark.parametrize(("skip_install", "kind"), [(False, DeskworkEnv), (True, GenericEnvClient)])
def test_autoenv_connects_to_a_running_server(server, skip_install, kind):
    client = AutoEnv.from_env("deskwork", base_url=server.url, skip_install=skip_install)
    assert type(client) is kind
    assert solve(client) == 0.99


def test_autoenv_starts_a_container_and_closing_stops_it(server):
    docker = Containers(server.url)
    client = AutoEnv.from_env(
        "deskwork", container_provider=docker, wait_timeout=90, env_vars={"A": "b"}
    )
    assert (docker.running, docker.waited) == ([("deskwork-env:latest", {"A": "b"})], 90)
    assert solve(client) == 0.99
    assert docker.running == []


def test_the_example(server, capsys):
    runpy.run_path(ROOT / "examples/connect/openenv_tasks.py")["main"](server.url)
    lines = capsys.readouterr().out.splitlines()
    assert len(set(lines)) == 3
    assert all("'split': 'test'" in line for line in lines)
