"""On a real cluster of two nodes, one of which is killed in the middle of each job."""

import asyncio
import json
from pathlib import Path

import pytest

from deskwork.families import BUILT_IN
from deskwork.families.case_law.fiction.writer import fictional_records
from deskwork.launcher import home_packs
from deskwork.packs.ray_workers import RayWorkers

from endpoint import scripted
from support import ROOT, unused_url

pytestmark = pytest.mark.ray


class TwoNodes:
    def __init__(self, cluster):
        self._cluster = cluster
        self._second = cluster.add_node(num_cpus=1)
        cluster.wait_for_nodes()
        self.flags = ("--ray", cluster.address)
        self.logs = Path(cluster.head_node.get_session_dir_path()) / "logs"

    def kill_one(self):
        self._cluster.remove_node(self._second, allow_graceful=False)

    @property
    def alive(self):
        return len(self._cluster.list_all_nodes())


@pytest.fixture
def nodes(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Ray then binds and advertises loopback only.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    from ray.cluster_utils import Cluster

    # That process asks cloud metadata services where it runs, even with usage stats off.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda self, **options: None)
    cluster = Cluster(enable_token_auth=False)
    try:
        cluster.add_node(num_cpus=1, include_dashboard=False, no_monitor=True)
        yield TwoNodes(cluster)
    finally:
        cluster.shutdown()


@pytest.fixture
def losing_a_node(nodes, monkeypatch):
    """The second node dies once three results are in, with more tasks under way."""
    fetch, results = RayWorkers._result, []

    def fetch_then_kill(self, reference, label):
        results.append(fetch(self, reference, label))
        if len(results) == 3:
            nodes.kill_one()
        return results[-1]

    monkeypatch.setattr(RayWorkers, "_result", fetch_then_kill)
    return nodes


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("[!.]*.*")}


def test_an_evaluation_equals_that_of_one_process(deskwork, nodes, tmp_path, monkeypatch):
    def advise(request):
        return json.dumps({"cards": [], "expected_value": len(request["messages"][1]["content"])})

    async def kill_once_both_nodes_wait(request):
        if len(model.requests) <= 2 and await asyncio.wait_for(both.wait(), 200) == 0:
            await asyncio.to_thread(nodes.kill_one)
        return advise(request)

    def run(name, *words):
        flags = ("--task", "cards/easy", "--episodes", 6, "--concurrency", 1, "--tools", "text")
        out = ("--timeout", 300, "--out", tmp_path / name)
        assert deskwork("eval", *model.flags, *flags, *out, *words, catalog=BUILT_IN)[0] == 0
        return contents(tmp_path / name)

    monkeypatch.setenv("API_KEY", "secret-key")
    both = asyncio.Barrier(2)
    with scripted(kill_once_both_nodes_wait) as model:
        spread = run("spread", *nodes.flags)
        model.answer = advise
        assert (spread, nodes.alive) == (run("alone"), 1)
    assert {request["key"] for request in model.requests} == {"Bearer secret-key"}
    assert not any(b"secret-key" in log.read_bytes() for log in nodes.logs.glob("*.*"))


@pytest.mark.parametrize("kind", [("sft", "--episodes", 120), ("grpo", "--mock", "--episodes", 8)])
def test_an_export_equals_that_of_one_process(deskwork, losing_a_node, tmp_path, kind):
    for name, flags in (("spread", losing_a_node.flags), ("alone", ())):
        words = ("export", *kind, "--task", "100,task_easy", "--out", tmp_path / name, *flags)
        assert deskwork(*words, catalog=BUILT_IN)[0] == 0
    assert (contents(tmp_path / "spread"), losing_a_node.alive) == (contents(tmp_path / "alone"), 1)
    assert len(contents(tmp_path / "spread")) == 4


def test_an_import_equals_that_of_one_process(deskwork, losing_a_node, tmp_path):
    corpus = tmp_path / "cases.jsonl"
    corpus.write_text("".join(f"{json.dumps(record)}\n" for record in fictional_records(120)))
    for name, flags in (("spread", losing_a_node.flags), ("alone", ())):
        words = ("data", "import", "case_law", corpus, "--name", name, *flags)
        assert deskwork(*words, catalog=BUILT_IN)[0] == 0
    spread, alone = map(home_packs().open, ("spread", "alone"))
    assert (spread.version, losing_a_node.alive) == (alone.version, 1)


def test_a_dead_address_is_refused(deskwork, tmp_path):
    address = unused_url().removeprefix("http://")
    words = ("eval", "--policy", "reference", "--task", 0, "--out", tmp_path / "run")
    code, _, complaint = deskwork(*words, "--ray", address)
    assert (code, f"No Ray cluster at {address}" in complaint) == (1, True)
