"""A PostgreSQL cluster, and servers in processes of their own, for tests that kill things."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest

from support import ROOT, eventually, unused_url


class Cluster:
    def __init__(self, programs):
        self._programs = programs
        # Not under pytest's folder: as root we run PostgreSQL as another user, who cannot enter it.
        self._folder = Path(tempfile.mkdtemp(prefix="deskwork-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = urlsplit(unused_url()).port
        self._run("initdb", "--no-sync", "-A", "trust", "-U", "tester", "-E", "UTF8", "--no-locale")

    def url(self, database="postgres"):
        return f"postgresql://tester:hunter2@127.0.0.1:{self.port}/{database}"

    def new_url(self):
        """An empty schema of its own."""
        schema = f"test_{uuid.uuid4().hex}"
        self.run(self.url(), f"CREATE SCHEMA {schema}")
        return f"{self.url()}?options=-csearch_path%3D{schema}"

    def run(self, url, statement):
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(statement)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off -c shared_buffers=16MB"
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", "log")

    def crash(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def remove(self):
        with suppress(subprocess.CalledProcessError):
            self.crash()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, check=True)


@pytest.fixture(scope="session")
def postgres():
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if initdb is None:
        pytest.skip("PostgreSQL is not installed")
    cluster = Cluster(Path(initdb).resolve().parent)
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'journal.sqlite'}"
    return request.getfixturevalue("postgres").new_url()


class ServerProcess:
    """`deskwork serve`, which can be started again on the same port."""

    def __init__(self, log, flags):
        self.url = unused_url()
        self.log = log
        self._flags = ["--no-console", "--port", str(urlsplit(self.url).port), *flags]

    def start(self, **variables):
        path = os.pathsep.join([str(ROOT), str(ROOT / "tests")])
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "deskwork", "serve", *self._flags],
                env={**os.environ, "PYTHONPATH": path, **variables},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        eventually(self._is_up, seconds=120)
        return self

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return _PROBE.get(f"{self.url}/health").is_success


_PROBE = httpx.Client(headers={"Connection": "close"})


@pytest.fixture
def launch(tmp_path):
    with ExitStack() as stack:

        def start(*flags, **variables):
            server = ServerProcess(tmp_path / "server.log", flags)
            stack.callback(server.kill)
            return server.start(**variables)

        yield start
