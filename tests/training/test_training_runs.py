"""`train sft` and `train grpo`, with a scripted trainer."""

import json
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest

from deskwork.training import loader
from deskwork.training.folder import default_folder
from deskwork.training.log import spread_warning

from endpoint import scripted
from scripted_backend import FAMILIES, ScriptedBackend, skills_in, with_its_skill

RED = ("--model", "pupil-1B", "--task", "red", "--max-samples", 4, "--learning-rate", 0.1)
SFT = ("train", "sft", *RED, "--eval-episodes", 2, "--out", "run")
GRPO = ("train", "grpo", *SFT[2:])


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


def means(printed):
    outcomes = json.loads(printed)["outcomes"]
    return {name: round(each["test"]["overall"]["mean"], 2) for name, each in outcomes.items()}


def test_a_warm_up_then_grpo_is_scored_at_each_step(deskwork, backend):
    code, printed, _ = deskwork(*GRPO, "--warm-up", 100, "--json")
    assert (code, means(printed)) == (0, {"base": 0.01, "sft": 0.04, "grpo": 0.43})
    assert json.loads(printed)["outcomes"]["grpo"]["gain"]["mean"] == pytest.approx(0.98 * 0.4)
    assert json.loads(Path("run/result.json").read_text()) == json.loads(printed)
    assert [phase.source.seed for phase in backend.phases] == [0, 100]
    assert skills_in(Path("run/merged")) == {"red": 0.43}
    chart = ElementTree.parse("run/grpo/reward.svg")
    assert len(chart.findall("{*}circle")) == 4


def test_a_phase_that_adds_nothing_is_reported_as_such(deskwork, backend):
    assert "no clear change" in deskwork(*SFT, "--learning-rate", 1e-9)[1]


def test_weights_are_never_overwritten(deskwork, backend):
    assert deskwork(*SFT)[0] == 0
    assert "Add --resume" in deskwork(*SFT)[2]
    assert "epochs was 1" in deskwork(*SFT, "--resume", "--epochs", 2)[2]
    assert "holds a run of sft" in deskwork(*GRPO, "--resume")[2]
    assert "merged model" in deskwork(*GRPO, "--resume", "--warm-up", 4)[2]
    assert deskwork(*SFT, "--resume", "--save-steps", 1)[0] == 0
    assert (backend.updates, skills_in(Path("run/sft/adapter"))) == (4, {"red": 0.4})


def test_a_run_that_saved_nothing_can_start_again_with_other_settings(deskwork, backend):
    def run_out_of_memory(count, stop):
        if count == 1:
            raise OSError("out of memory")

    backend.after_update = run_out_of_memory
    assert deskwork(*SFT)[0] == 1
    assert deskwork(*SFT, "--batch-size", 1)[0] == 0


def test_ctrl_c_saves_and_resume_goes_on(deskwork, backend):
    backend.after_update = lambda count, stop: count == 3 and signal.raise_signal(signal.SIGINT)
    code, _, complaint = deskwork(*SFT)
    assert (code, "Add --resume to go on" in complaint) == (130, True)
    assert deskwork(*SFT, "--resume")[0] == 0
    assert (backend.updates, skills_in(Path("run/merged"))) == (4, {"red": 0.4})


def test_eval_only_trains_nothing(deskwork, backend):
    assert means(deskwork(*SFT, "--eval-only", "--json")[1]) == {"base": 0.01}
    assert deskwork(*SFT, "--eval-episodes", 0)[0] == 0
    assert means(deskwork(*SFT, "--eval-only", "--json")[1]) == {"base": 0.01, "sft": 0.40}
    assert "model was 'pupil-1B'" in deskwork(*SFT, "--eval-only", "--model", "other")[2]
    assert backend.updates == 4


def test_failed_test_episodes_have_no_score_and_fail_the_command(deskwork, backend):
    with scripted(lambda request: 503) as dead:
        backend.url = dead.url
        code, printed, _ = deskwork(*SFT, "--json")
    assert (code, json.loads(printed)["outcomes"]["sft"]["test"]["overall"]["mean"]) == (1, None)


def test_flags_reach_the_phase(deskwork, backend, monkeypatch):
    monkeypatch.setenv("DESKWORK_FAMILY", "")
    trl = ("--trl", "beta=1e-2", "--trl", "use_vllm=true", "--trl", "loss_type=dr_grpo")
    assert deskwork(*GRPO, "--eval-episodes", 0, "--family", FAMILIES, *trl)[0] == 0
    assert backend.phases[0].method.trl == {"beta": 0.01, "use_vllm": True, "loss_type": "dr_grpo"}
    assert "multiple of the group size" in deskwork(*GRPO, "--group-size", 3)[2]
    assert "epochs should be greater than 0" in deskwork(*GRPO, "--epochs", 0)[2]


def test_a_data_set_is_tested_on_the_pack_that_it_came_from(deskwork, backend):
    row = {
        "prompt": "a",
        "completion": "b",
        "task": "case_law/holding",
        "seed": 0,
        "data": "absent",
    }
    Path("rows.jsonl").write_text(json.dumps(row))
    complaint = deskwork("train", "sft", "--model", "m", "--dataset", "rows.jsonl")[2]
    assert "Unknown data pack 'absent'" in complaint


def test_a_missing_extra_is_named(deskwork, monkeypatch):
    monkeypatch.setattr(loader, "find_spec", lambda name: None)
    code, _, complaint = deskwork("train", "sft", "--model", "m", "--task", 0)
    assert (code, "openenv-deskwork[train]" in complaint) == (1, True)


@pytest.mark.parametrize(
    ("model", "name"),
    [("Qwen/Qwen2.5-32B-Instruct", "Qwen2.5-32B-Instruct"), ("org/gpt2", "gpt2-124M")],
)
def test_a_folder_is_named_by_model_and_size(model, name):
    assert default_folder("sft", model, lambda: 124_439_808) == Path("runs", f"sft-{name}")


def test_groups_without_spread_get_advice_that_fits():
    def warning(flat, reward):
        return spread_warning([{"groups_without_spread": flat, "reward": reward}] * 5)

    assert warning(0.25, 0.5) is None
    assert "--warm-up" in warning(1, 0.01)
    assert "harder" in warning(1, 0.99)
