"""Levels in training, and the rollouts from which `--level auto` resumes."""

import json
from collections import Counter
from random import Random

import pytest

from deskwork.adapters.trl import rollout_func
from deskwork.evaluation import read_episodes
from deskwork.training import loader
from deskwork.training.auto_level import AutoLevel
from deskwork.training.config import DataSource, Grpo, Phase, Sft
from deskwork.training.rollouts import as_result, saving_rollouts
from deskwork.training.rows import task_levels, training_rows

from endpoint import scripted
from scripted_backend import ScriptedBackend
from scripted_trainer import ScriptedTrainer, in_turn

CARDS = DataSource(tasks=["cards/easy", "cards/medium"], level="auto")


def simulated(auto, chance, seeds):
    """Groups of eight, in which each play succeeds by `chance` of its task and level."""
    rng, groups = Random(0), []
    for seed in seeds:
        chosen = auto.choose(seed)
        scores = [float(rng.random() < chance(chosen.task_id, chosen.level)) for _ in range(8)]
        groups.append([chosen.model_copy(update={"score": s, "update": seed}) for s in scores])
        auto.record(groups[-1])
    return groups


def test_auto_finds_each_tasks_level_and_wastes_few_groups():
    def chance(task, level):
        edge = 4 if task == "cards/easy" else 2
        return 1 if level < edge else 0.5 if level == edge else 0

    groups = simulated(AutoLevel(task_levels(CARDS)), chance, range(500))[250:]
    played = Counter(group[0].label for group in groups)
    assert set(dict(played.most_common(2))) == {"cards/easy (level 4)", "cards/medium (level 2)"}
    assert sum(len({play.score for play in group}) == 1 for group in groups) < 0.1 * len(groups)


def test_auto_comes_back_down_when_the_scores_fall():
    auto = AutoLevel(task_levels(CARDS))
    risen = simulated(auto, lambda task, level: 0.8, range(200))
    assert {group[0].level for group in risen} == {1, 2, 3, 4, 5}
    fallen = simulated(auto, lambda task, level: 0.3, range(200, 400))
    assert {group[0].level for group in fallen[-40:]} == {1}


def test_auto_is_rebuilt_from_its_rollouts():
    auto, resumed = AutoLevel(task_levels(CARDS)), AutoLevel(task_levels(CARDS))
    groups = simulated(auto, lambda task, level: 1 - level / 6, range(80))
    resumed.record(play for group in groups for play in group)
    assert [*map(resumed.choose, range(80, 120))] == [*map(auto.choose, range(80, 120))]


@pytest.mark.parametrize(
    ("level", "taken"),
    [("1-2", [(1, 0), (2, 0), (1, 0), (2, 0), (1, 1)]), ("auto", [(1, n) for n in range(5)])],
)
def test_rows_take_the_levels_in_turn(level, taken):
    source = DataSource(tasks=CARDS.tasks, level=level)
    rows = training_rows(Phase(method=Grpo(max_samples=5), source=source))
    assert [(row["level"], row["seed"]) for row in rows] == taken
    shown = training_rows(Phase(method=Sft(max_samples=1), source=source))
    assert shown[0]["prompt"][1]["content"].startswith("Cash-back cards")


def test_rollouts_open_as_a_run_and_a_resume_drops_the_unsaved(deskwork, tmp_path):
    (row,) = training_rows(Phase(method=Grpo(max_samples=1), source=CARDS))
    played = []
    trainer = ScriptedTrainer(lambda text: in_turn(["Rose"] * 5)(text))
    rollout_func(on_played=played.extend)([row["prompt"]] * 2, trainer)
    with saving_rollouts(tmp_path, "pupil", 0) as log:
        for update in (1, 2):
            log.keep(as_result(each, update) for each in played)
    with saving_rollouts(tmp_path, "pupil", 1) as log:
        log.keep([as_result(played[0], 2)])
    stored = list(read_episodes(tmp_path))
    assert [(each.update, each.repeat) for each in stored] == [(1, 0), (1, 1), (2, 2)]
    assert stored[0].transcript[1]["content"].startswith("Cash-back cards")
    assert (tmp_path / "report.html").exists()
    assert deskwork("replay", tmp_path, catalog=None)[0] == 0


@pytest.fixture
def backend(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with scripted(lambda request: "I do not know.") as endpoint:
        monkeypatch.setattr(loader, "load_backend", (backend := ScriptedBackend(endpoint.url)).load)
        yield backend


def test_the_test_follows_the_level_and_a_resume_keeps_it(deskwork, backend):
    words = ("train", "grpo", "--model", "m-1B", "--task", "cards/easy", "--max-samples", 4)
    words += ("--eval-episodes", 1, "--json")
    printed = deskwork(*words, "--level", "1-2", "--out", "run")[1]
    tested = json.loads(printed)["outcomes"]["grpo"]["test"]["tasks"]
    assert list(tested) == ["cards/easy (level 1)", "cards/easy (level 2)"]
    assert deskwork(*words, "--level", "2,1", "--out", "run", "--resume")[0] == 0
    complaint = deskwork(*words, "--level", "auto", "--out", "run", "--resume")[2]
    assert "level was '1,2' and is now 'auto'" in complaint
    assert "from 1 to 5" in deskwork(*words, "--level", "hard")[2]


def test_training_takes_a_profiles_instances(deskwork, backend, tmp_path):
    instance = {"task_id": "cards/easy", "split": "train", "level": 2}
    listing = {"format": 1, "model": "m", "instances": [{**instance, "seed": n} for n in (3, 9)]}
    (tmp_path / "learnable.json").write_text(json.dumps(listing))
    words = ("train", "grpo", "--model", "m-1B", "--instances", tmp_path, "--eval-episodes", 0)
    assert deskwork(*words)[0] == 0
    rows = training_rows(backend.phases[0])
    assert sorted((row["level"], row["seed"]) for row in rows) == [(2, 3), (2, 9)]
    assert "chooses its own" in deskwork(*words, "--level", "auto")[2]


def test_a_curriculum_trains_and_gates_at_its_levels(deskwork, backend, tmp_path):
    stage = {"tasks": ["cards/easy"], "gate": {"mean": 0.001}, "grpo": {"max_samples": 4}}
    stages = [{**stage, "level": 1}, {**stage, "level": "auto", "eval_level": 2}]
    plan = {"gate_episodes": 1, "test_episodes": 1, "stages": stages}
    (tmp_path / "plan.yaml").write_text(json.dumps(plan))
    words = ("train", "curriculum", "--model", "m-1B", "--plan", "plan.yaml", "--json")
    state = json.loads(deskwork(*words)[1])
    labels = ["cards/easy (level 1)", "cards/easy (level 2)"]
    assert [next(iter(a["validation"]["tasks"])) for (a,) in state["attempts"].values()] == labels
    assert list(state["test"]["tasks"]) == labels
    assert deskwork(*words)[0] == 0
    assert [phase.source.level for phase in backend.phases] == ["1", "auto"]
