import asyncio
import json

import pytest

from deskwork import make
from deskwork.adapters.trl import reward_function
from deskwork.core.errors import FamilyError
from deskwork.evaluation import UnifiedRewardFunction
from deskwork.launcher import Launcher, home_packs
from deskwork.rollouts import (
    LocalEnv,
    Trajectory,
    host_at,
    model,
    play,
    play_now,
    reference,
    rollout,
    scripted,
)
from deskwork.rollouts.conversation import opening

from quiz import CATALOG
from support import LOOK, SOLUTIONS


class Saying:
    def __init__(self, *replies):
        self.replies, self.seen = iter(replies), []

    async def reply(self, messages):
        self.seen.append(messages)
        await asyncio.sleep(0)
        return next(self.replies)


def test_a_trajectory_is_the_same_in_process_and_on_a_server(server):
    async def played(env_url):
        env = host_at(env_url).env()
        keys = {"task_id": 12, "episode_id": "same", "reward_mode": "delta"}
        trajectory = await rollout(scripted([LOOK, *SOLUTIONS[12]]), env, keys)
        await env.close()
        return trajectory.score, [(r.observation, r.reward) for r in trajectory.results]

    assert asyncio.run(played(None)) == asyncio.run(played(server.url))
    assert asyncio.run(played(None))[0] == 0.99


def test_a_policy_that_stops_is_scored_where_it_stands_and_null_is_a_move():
    trajectory = play_now(scripted([None, LOOK]), make(0))
    assert (trajectory.result.done, trajectory.score, len(trajectory.moves)) == (False, 0.05, 2)


def test_a_model_that_takes_over_sees_the_moves_before_it():
    agent = Saying(json.dumps(SOLUTIONS[0][0]))
    policy = scripted(["get_inventory()"], then=model(agent))
    trajectory = asyncio.run(rollout(policy, LocalEnv(), {"task_id": 0}))
    assert (trajectory.score, agent.seen) == (0.99, [trajectory.conversation().messages[:-2]])


def test_our_failure_raises_and_the_trajectory_keeps_the_move_that_met_it():
    async def fail():
        env = LocalEnv(Launcher(CATALOG, home_packs()))
        trajectory.results.append(await env.reset("sum"))
        await play(scripted(["", "boom"]), env.step, trajectory)

    trajectory = Trajectory()
    with pytest.raises(FamilyError):
        asyncio.run(fail())
    assert (trajectory.moves, len(trajectory.results)) == (["", "boom"], 2)


def test_blocking_play_works_inside_a_loop_and_refuses_a_policy_that_waits():
    async def in_a_notebook():
        episode = make(0)
        return play_now(reference(episode), episode).score

    assert asyncio.run(in_a_notebook()) == 0.99
    with pytest.raises(RuntimeError, match="await play"):
        play_now(model(Saying("x")), make(0))


@pytest.mark.parametrize("encode", [json.dumps, dict])
def test_both_reward_functions_read_tool_calls(encode):
    episode = make("cards/easy", seed=1)
    arguments = episode.reference_action().as_json()
    function = {"name": arguments.pop("action_type"), "arguments": encode(arguments)}
    completions = [
        [{"role": "assistant", "tool_calls": [{"type": "function", "function": function}]}]
    ]
    columns = {"task_id": ["cards/easy"], "seed": [1], "split": ["train"]}
    assert reward_function()(completions, **columns) == [0.99]
    assert UnifiedRewardFunction()([opening(episode.observation.text)], completions, **columns) == [
        0.99
    ]
