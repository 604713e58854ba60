"""`level=`, in the adapters that need no trainer's package."""

from contextlib import closing

import pytest

from deskwork.adapters import trl
from deskwork.adapters.gym import DeskworkGymEnv
from deskwork.adapters.mint import TaskAdapter
from deskwork.adapters.rows import reset_keys
from deskwork.core import Catalog
from deskwork.core.errors import InvalidRequestError

from quiz import Levelled, right_answer
from scripted_trainer import END, Letters, ScriptedTrainer


@pytest.fixture(params=["in process", "on a server"])
def options(request, serve, monkeypatch):
    monkeypatch.setenv("DESKWORK_FAMILY", "quiz:Levelled")
    url = serve(Catalog([Levelled()])).url if request.param == "on a server" else None
    return {"level": "2-4", "env_url": url}


def levels_of(questions):
    return [question.count(" + ") + 1 for question in questions]


def test_trl_shows_and_scores_each_row_at_its_level(options):
    rows = list(trl.prompt_rows("sum", 4, **options))
    questions = [row["prompt"][-1]["content"] for row in rows]
    assert levels_of(questions) == [row["level"] for row in rows] == [2, 3, 4, 2]
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    reward = trl.reward_function(options["env_url"])
    assert reward(list(map(right_answer, questions)), **columns) == [0.99] * 4

    rows = list(trl.episode_rows("sum", 3, **options))
    tools = trl.environment_factory("sum", env_url=options["env_url"])()
    assert levels_of(tools.reset(**row) for row in rows) == [2, 3, 4]
    play = trl.rollout_func(options["env_url"], max_turns=1)
    played = play([row["prompt"] for row in rows], ScriptedTrainer(lambda text: END))
    assert levels_of(map(Letters().decode, played["prompt_ids"])) == [2, 3, 4]


def test_gymnasium_and_mint_give_the_levels_in_turn(options):
    with closing(DeskworkGymEnv("sum", **options)) as env:
        assert levels_of(env.reset(seed=seed)[0]["inputs"] for seed in range(3)) == [2, 3, 4]
    adapter = TaskAdapter("sum", size=3, **options)
    samples = adapter.build_dataset()
    assert levels_of(sample.prompt.user for sample in samples) == [2, 3, 4]
    assert adapter(samples[2].text, right_answer(samples[2].prompt.user)).score == 0.99


def test_a_level_that_the_task_lacks_is_refused_at_once(options):
    options["level"] = "4-5"
    with pytest.raises(InvalidRequestError, match="no level 5"):
        next(trl.episode_rows("sum", 1, **options))
    with pytest.raises(InvalidRequestError, match="no level 5"):
        TaskAdapter("sum", **options)


def test_the_default_level_is_not_sent():
    assert "level" not in reset_keys({"task_id": "sum", "seed": 0, "level": 3})
