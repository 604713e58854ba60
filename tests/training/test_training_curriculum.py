import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from deskwork.training import loader

from endpoint import scripted
from scripted_backend import FAMILIES, ScriptedBackend, skills_in, with_its_skill
from support import ROOT, eventually

COMMAND = ("train", "curriculum", "--model", "org/pupil", "--plan", "plan.yaml")
OUT = Path("runs/curriculum-plan-pupil-7.6B")


@pytest.fixture(scope="module")
def endpoint():
    with scripted(with_its_skill) as running:
        yield running


@pytest.fixture
def backend(endpoint, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DESKWORK_FAMILY", FAMILIES)
    monkeypatch.setattr(loader, "load_backend", (backend := ScriptedBackend(endpoint.url)).load)
    return backend


def stage(gate, rate=0.1, tasks=("red",), **more):
    """Four updates, so the skill rises by four times `rate`."""
    grpo = {"max_samples": 4, "learning_rate": rate, "save_steps": 2}
    return {"tasks": list(tasks), "gate": gate, "grpo": grpo, **more}


def write_plan(*stages, **settings):
    plan = {"gate_episodes": 2, "test_episodes": 0, "stages": list(stages), **settings}
    Path("plan.yaml").write_text(yaml.safe_dump(plan))


def state():
    return json.loads((OUT / "state.json").read_text())


def final_skills():
    return skills_in(OUT / state()["merged"])


def test_the_shipped_plan_has_the_four_legal_stages(deskwork):
    code, printed, _ = deskwork("train", "curriculum", "--model", "m", "--dry-run", "--json")
    plan = json.loads(printed)
    legal = [f"case_law/{task}" for task in ("bluebook", "holding", "summarise", "entail")]
    assert [(unit["tasks"], *unit["gate"].values()) for unit in plan["units"]] == [
        *(([task], None, 0.80, None) for task in legal),
        (legal, 0.75, None, None),
        (legal, 0.85, None, 0.15),
        (legal, 0.90, None, 0.10),
    ]
    limits = (plan["retry"]["times"], plan["stage_hours"], plan["heartbeat_minutes"])
    assert (code, limits) == (0, (2, 6, 10))


def test_a_dry_run_trains_and_writes_nothing(deskwork, backend):
    write_plan(stage({"mean": 0.3}), stage({"mean": 0.6, "spread": 0.1}))
    code, printed, _ = deskwork(*COMMAND, "--dry-run", "--start-stage", 1)
    assert (code, "mean >= 0.6, spread < 0.1" in printed, "0.3" in printed) == (0, True, False)
    assert not Path("runs").exists()


def test_stages_build_on_each_other_and_gates_never_see_the_test_split(deskwork, backend):
    both = ("red", "blue")
    write_plan(
        stage({"each_task": 0.3}, tasks=both, in_turn=True),
        stage({"mean": 0.7, "spread": 0.1}, tasks=both),
        test_episodes=2,
    )
    code, printed, _ = deskwork(*COMMAND)
    assert (code, final_skills()) == (0, {"red": 0.8, "blue": 0.8})
    assert [len(phase.source.tasks) for phase in backend.phases] == [1, 1, 2]
    assert [phase.source.seed for phase in backend.phases] == [0, 4, 8]
    played = [json.loads(run.read_text()) for run in OUT.glob("**/run.json")]
    assert sorted(run["settings"]["split"] for run in played) == ["test", *["validation"] * 3]
    assert state()["test"]["overall"]["mean"] == pytest.approx(0.01 + 0.98 * 0.8)

    assert deskwork(*COMMAND)[:2] == (0, printed)
    assert backend.updates == 12


def test_a_failed_stage_is_tried_twice_more_and_then_says_why(deskwork, backend):
    write_plan(stage({"mean": 0.5}, rate=0.04), stage({"mean": 0.1}))
    code, _, complaint = deskwork(*COMMAND)
    tried = [(each.method.learning_rate, each.method.max_samples) for each in backend.phases]
    assert (code, tried) == (1, [(0.04, 4), (0.02, 6), (0.01, 9)])
    assert "stage-0 missed its gate. Attempt 1: the mean is 0.167, under 0.5." in complaint
    assert "Attempt 3: the mean is 0.373, under 0.5." in complaint
    assert list(state()["attempts"]) == ["stage-0"]

    assert deskwork(*COMMAND)[0] == 1
    assert len(backend.phases) == 3
    assert deskwork(*COMMAND, "--start-stage", 1)[0] == 0
    assert final_skills() == {"red": 0.77}


def test_a_retry_can_pass_and_more_can_be_granted_later(deskwork, backend):
    write_plan(stage({"mean": 0.6}))
    assert deskwork(*COMMAND, "--retries", 0)[0] == 1
    assert deskwork(*COMMAND)[0] == 0
    assert (final_skills(), backend.updates) == ({"red": 0.7}, 10)


def test_uneven_tasks_miss_a_gate_on_spread(deskwork, backend):
    uneven = stage({"mean": 0.5, "spread": 0.15}, tasks=("red", "blue"))
    write_plan(stage({"mean": 0.3}), uneven, retry={"times": 0})
    code, _, complaint = deskwork(*COMMAND)
    assert (code, "the spread across tasks is 0.196, not under 0.15" in complaint) == (1, True)


def test_a_dead_endpoint_at_a_gate_is_an_error_and_uses_no_attempt(deskwork, backend, endpoint):
    write_plan(stage({"mean": 0.3}))
    with scripted(lambda request: 503) as dead:
        backend.url = dead.url
        code, _, complaint = deskwork(*COMMAND)
    assert (code, "2 validation episodes failed" in complaint, state()["attempts"]) == (1, True, {})
    backend.url = endpoint.url
    assert (deskwork(*COMMAND)[0], backend.updates) == (0, 4)


def test_start_stage_skips_and_is_remembered(deskwork, backend):
    write_plan(stage({"mean": 0.9}, tasks=("blue",)), stage({"mean": 0.3}))
    assert "stages 0 to 1" in deskwork(*COMMAND, "--start-stage", 2)[2]
    assert deskwork(*COMMAND, "--start-stage", 1)[0] == deskwork(*COMMAND)[0] == 0
    assert final_skills() == {"red": 0.4}
    assert "cannot go back to stage 0" in deskwork(*COMMAND, "--start-stage", 0)[2]


def test_a_stage_stops_at_its_time_limit_which_counts_earlier_runs(deskwork, backend):
    def take_an_hour(count, stop):
        now = stop.clock()
        stop.clock = lambda: now + 3600

    backend.after_update = take_an_hour
    write_plan(stage({"mean": 0.3}), stage({"mean": 0.7}), stage_hours=2.5)
    for _ in range(2):
        code, _, complaint = deskwork(*COMMAND)
        assert (code, "Stage 0 has used its 2.5 hours" in complaint) == (1, True)
        assert backend.updates == 3
    assert deskwork(*COMMAND, "--stage-hours", 4.5)[0] == 0
    assert (final_skills(), backend.updates) == ({"red": 0.8}, 8)


def test_the_heartbeat_tells_the_step_and_the_memory(deskwork, backend):
    def told():
        return "stage-0/attempt-1/grpo; memory " in (OUT / "heartbeat.log").read_text()

    backend.after_update = lambda count, stop: eventually(told)
    write_plan(stage({"mean": 0.3}), heartbeat_minutes=0.001)
    code, _, complaint = deskwork(*COMMAND)
    assert (code, "GiB free" in complaint) == (0, True)


@pytest.mark.parametrize(
    ("sent", "status", "updates_left"), [(signal.SIGTERM, 143, 1), (signal.SIGKILL, -9, 2)]
)
def test_a_killed_run_goes_on_from_its_last_checkpoint(
    deskwork, backend, sent, status, updates_left
):
    write_plan(stage({"mean": 0.3}), stage({"mean": 0.7}))
    program = "import scripted_backend; scripted_backend.hang_at_an_update()"
    paths = os.pathsep.join([str(ROOT), str(ROOT / "tests")])
    variables = {**os.environ, "PYTHONPATH": paths, "ENDPOINT": backend.url, "HANG_AT": "7"}
    with subprocess.Popen([sys.executable, "-c", program, *COMMAND], env=variables) as process:
        try:
            eventually(Path("hanging").exists, seconds=120)
            assert "Another run is writing" in deskwork(*COMMAND)[2]
        finally:
            process.send_signal(sent)
    assert process.returncode == status
    half_written = OUT / "stage-1/attempt-1/grpo/checkpoints/checkpoint-4"
    half_written.mkdir()
    (half_written / "trainer_state.json").write_text('{"global_st')
    assert deskwork(*COMMAND)[0] == 0
    assert (final_skills(), backend.updates) == ({"red": 0.8}, updates_left)


def test_a_run_is_not_continued_under_other_settings(deskwork, backend):
    write_plan(stage({"mean": 0.3}))
    assert deskwork(*COMMAND)[0] == 0
    assert "lora_rank was 16 and is now 8" in deskwork(*COMMAND, "--lora-rank", 8)[2]
    write_plan(stage({"mean": 0.3}, tasks=("blue",)))
    assert "tasks was" in deskwork(*COMMAND)[2]
    (OUT / "state.json").write_text(json.dumps({**state(), "format": 2}))
    assert "Upgrade Deskwork" in deskwork(*COMMAND)[2]
    (OUT / "state.json").write_text("{")
    assert "missing or damaged" in deskwork(*COMMAND)[2]
    assert backend.updates == 4


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (stage({"mean": 80}), "stages.1.gate.mean should be less than 1"),
        (stage({"spread": 0.1}), "should set mean or each_task"),
        (stage({"mean": 0.5}, tasks=("rad",)), "Unknown task"),
        (stage({"mean": 0.5}, grpo=None), "should set sft or grpo"),
        (stage({"mean": 0.5}, grpo={"group_size": 3}), "multiple of the group size"),
        (stage({"mean": 0.5}, grpo={"learning_rat": 1}), "Nearest: stages.1.grpo.learning_rate"),
    ],
)
def test_a_mistake_in_a_later_stage_shows_before_any_training(deskwork, backend, faulty, cause):
    write_plan(stage({"mean": 0.3}), faulty)
    code, _, complaint = deskwork(*COMMAND)
    assert (code, backend.updates) == (1, 0)
    assert cause in complaint
