"""PostgreSQL behind PgBouncer, which lends a backend for one transaction at a time."""

import os
import shutil
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from deskwork import make
from deskwork.core.errors import JournalError
from deskwork.store import EpisodeFilter, Journal, Review

from support import LOOK, eventually, unused_url

pytest_plugins = ["deployment"]

CONFIG = """
[databases]
* = host=127.0.0.1 port={backend} user=tester
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
"""


@pytest.fixture(scope="module")
def pooled(postgres):
    """Turns a URL of the database into one that goes through the pooler."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("PgBouncer is not installed")
    port = urlsplit(unused_url()).port

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with tempfile.NamedTemporaryFile("w", suffix=".ini") as config:
        Path(config.name).write_text(CONFIG.format(backend=postgres.port, port=port))
        # It will not run as root.
        Path(config.name).chmod(0o644)
        user = "nobody" if os.geteuid() == 0 else None
        with subprocess.Popen([program, "--quiet", config.name], user=user) as pooler:
            try:
                eventually(listens)
                yield lambda url: url.replace(f":{postgres.port}/", f":{port}/")
            finally:
                pooler.kill()


def test_two_servers_take_every_step_through_two_shared_backends(serve, postgres, pooled):
    postgres.run(postgres.url(), "CREATE DATABASE pooled")
    servers = [serve(store=pooled(postgres.url("pooled"))) for _ in range(2)]

    def play(player):
        named = servers[player % 2].browser.post("/reset", json={"task_id": 1}).json()["metadata"]
        return [
            servers[step % 2].browser.post("/step", json={**LOOK, **named}).status_code
            for step in range(6)
        ]

    with ThreadPoolExecutor(4) as players:
        assert list(players.map(play, range(4))) == [[200] * 6] * 4


@pytest.mark.parametrize(
    ("schema", "options"),
    [
        ("plain", "-csearch_path=plain"),
        ("spaced", "-c search_path=missing,spaced"),
        ('"Odd 100%?"', '--search_path="Odd\\ 100%?"'),
    ],
)
def test_the_urls_search_path_holds_and_reaches_no_other_client(postgres, pooled, schema, options):
    postgres.run(postgres.url(), f"CREATE SCHEMA {schema}")
    direct = f"{postgres.url()}?options={quote(options)}"
    with (
        closing(Journal(pooled(direct))) as ours,
        closing(Journal(pooled(postgres.new_url()))) as theirs,
    ):
        theirs.start(make(1), "theirs")
        kept, _ = ours.start(make(0), "ours"), ours.start(make(0), "ours")
        ours.mark_assisted(kept)
        ours.save_review(kept, Review(at=1, marks={}, total=1, note=""))
        assert ours.prune(older_than=0, compact=True).deleted == 1
        assert [row.source for row in ours.browse(EpisodeFilter(), 5)] == ["ours"]
        assert (theirs.read(1).source, theirs.read(1).assisted) == ("theirs", False)
    postgres.run(direct, "SELECT 1 / count(*) FROM episodes WHERE source = 'ours' AND assisted")
    postgres.run(pooled(postgres.url()), "SELECT 1 / (current_schema() = 'public')::int")


def test_a_schema_that_does_not_exist_is_named_as_the_cause(postgres, pooled):
    with pytest.raises(JournalError, match="CREATE SCHEMA"):
        Journal(pooled(f"{postgres.url()}?options=-csearch_path%3Dmissing"))
