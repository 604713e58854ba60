import json
import runpy

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from deskwork import make
from deskwork.adapters import gym
from deskwork.core.errors import InvalidRequestError, OutOfOrderError

from support import LOOK, ROOT, SOLUTIONS

ID = "deskwork.adapters.gym:Deskwork-v0"
CASE_LAW = {
    gym.HoldingSelectionEnv: "case_law/holding",
    gym.BluebookCitationEnv: "case_law/bluebook",
    gym.IRACsSummaryEnv: "case_law/summarise",
    gym.CaseRetrievalEnv: "case_law/retrieval",
    gym.EntailmentEnv: "case_law/entail",
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task_id", [207, "task_easy", "easy_01", "holding"])
def test_gymnasiums_checker_has_no_complaint(task_id):
    check_env(gymnasium.make(ID, task_id=task_id).unwrapped)


def test_rewards_add_up_to_the_score_and_solving_terminates():
    env = gymnasium.make(ID, task_id=12)
    inputs, _ = env.reset()
    assert inputs == {"inputs": make(12).observation.text}
    steps = [env.step(json.dumps(action)) for action in SOLUTIONS[12]]
    assert sum(step[1] for step in steps) == pytest.approx(0.99)
    assert [step[2:4] for step in steps] == [(False, False), (False, False), (True, False)]
    assert "supply_chain/12, step 3, score 0.99" in env.unwrapped.render()
    with pytest.raises(OutOfOrderError):
        env.step(LOOK)


def test_running_out_of_steps_truncates():
    env = gymnasium.make(ID, task_id=0)
    env.reset()
    *_, terminated, truncated, info = [env.step("“no”") for _ in range(25)][-1]
    assert (terminated, truncated) == (False, True)
    assert "no tool call" in info["error"]


@pytest.mark.parametrize(("kind", "task_id"), CASE_LAW.items())
def test_a_case_law_env_keeps_to_its_subset_and_pays_for_the_right_answer(kind, task_id):
    env = kind(subset_size=2)
    seen = {(info["task_id"], info["seed"]) for _, info in (env.reset(), env.reset())}
    assert seen == {(task_id, 0), (task_id, 1)}
    env.reset(seed=3)
    episode, paid = make(task_id, seed=1), 0
    while not episode.done:
        paid += env.step(action := episode.reference_action().model_dump_json())[1]
        episode.step(action)
    assert paid == pytest.approx(episode.observation.score)
    assert paid >= 0.85


def test_bad_arguments_are_named():
    with pytest.raises(InvalidRequestError, match="subset_size"):
        gym.EntailmentEnv(subset_size=0)
    with pytest.raises(InvalidRequestError, match="absent"):
        gym.EntailmentEnv(data="absent").reset()


def test_a_vector_env_plays_different_instances():
    envs = gymnasium.make_vec(ID, 2, task_id="holding")
    assert len({*envs.reset(seed=0)[1]["seed"], *envs.reset()[1]["seed"]}) == 4
    assert envs.step(("A", "B"))[2].all()


def test_the_example_runs(capsys):
    runpy.run_path(ROOT / "examples" / "gym_loop.py")
    assert capsys.readouterr().out.endswith("Return: 0.99\n")
