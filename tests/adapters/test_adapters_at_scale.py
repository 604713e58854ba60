"""verl, SkyRL and tinker-cookbook, each playing through its own rollout code."""

import asyncio
import json
import pickle
import subprocess
import sys
from functools import partial
from unittest.mock import AsyncMock, Mock

import pytest

from deskwork import make
from deskwork.core.errors import DeskworkError, FamilyError, InvalidRequestError, UnknownTaskError
from deskwork.rollouts import play_now, scripted

from quiz import right_answer
from scripted_samplers import (
    END,
    TRAINERS,
    Job,
    in_turn,
    tinker,
    tinker_datasets,
    tokenizer,
    verl,
    verl_batch,
    verl_parts,
)
from support import LOOK, SOLUTIONS, eventually, live_sessions, score

REPLIES = [json.dumps(action) for action in SOLUTIONS[12]]
each_trainer = pytest.mark.parametrize("trainer", TRAINERS)


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setenv("DESKWORK_FAMILY", "quiz:Crashing")
    return partial(Job, tmp_path)


def answer_to(conversation):
    return right_answer(conversation.rpartition("What is")[2].partition("?")[0])


@each_trainer
def test_the_loss_gets_the_replies_alone_and_the_score_as_the_reward(trainer, job):
    first, second = trainer(played := job(12, in_turn(REPLIES)))
    assert first == second
    assert first.learnt == "".join(reply + END for reply in REPLIES)
    assert first.reward == 0.99
    assert (first.metrics["steps"], first.metrics["mistakes"]) == (len(REPLIES), 0)

    evaluated = play_now(scripted(REPLIES[:-1]), make(12, seed=0)).conversation().messages
    shown = tokenizer().apply_chat_template(evaluated, tokenize=False, add_generation_prompt=True)
    assert played.contexts[-1] == shown


@each_trainer
def test_a_group_plays_one_instance_and_the_next_group_another(trainer, job):
    played = trainer(job("sum", lambda text: answer_to(text) + END, size=2))
    assert played[0].prompt == played[1].prompt != played[2].prompt == played[3].prompt
    assert [each.reward for each in played] == [0.99] * 4


@each_trainer
@pytest.mark.parametrize("limit", [{"max_turns": 4}, {"max_tokens": 1600}])
def test_a_rollout_that_is_cut_short_gets_the_score_where_it_stands(trainer, job, limit):
    actions = [*SOLUTIONS[12][:-1], *[LOOK] * 25]
    played, _ = trainer(job(12, in_turn(list(map(json.dumps, actions))), **limit))
    steps = played.learnt.count(END)
    assert steps == played.metrics["steps"] == limit.get("max_turns", steps) < 20
    assert 0.01 < played.reward == score(12, *actions[:steps]) < 0.99


@each_trainer
def test_the_levels_of_a_range_take_turns(trainer, job, monkeypatch):
    monkeypatch.setenv("DESKWORK_FAMILY", "quiz:Levelled")
    levels = {"level": "2-4"}
    played = trainer(job("sum", lambda text: answer_to(text) + END, size=3, instances=levels))
    assert [each.prompt.count(" + ") + 1 for each in played] == [2, 2, 3, 3, 4, 4]
    assert {each.reward for each in played} == {0.99}


@each_trainer
def test_a_reset_from_the_model_is_a_mistake(trainer, job):
    reset = json.dumps({"tool": "reset", "args": {"task_id": 0}})
    played, _ = trainer(job(12, in_turn([reset, *REPLIES])))
    assert played.metrics["mistakes"] == 1
    assert played.reward == score(12, reset, *REPLIES)


@each_trainer
def test_thinking_is_not_played_and_a_native_call_is(trainer, job):
    def reply(text):
        call = json.dumps({"name": "answer", "arguments": {"answer": answer_to(text)}})
        doubt = json.dumps({"name": "answer", "arguments": {"answer": "boom"}})
        return f"<think>{doubt}</think><tool_call>\n{call}\n</tool_call>{END}"

    assert trainer(job("sum", reply))[0].reward == 0.99


@each_trainer
def test_a_failed_grader_raises_and_leaves_no_session(trainer, job, server):
    with pytest.raises(FamilyError, match="Nothing was applied or scored"):
        trainer(job("sum", lambda text: "boom" + END, env_url=server.url))
    eventually(lambda: live_sessions(server) == 0)


@each_trainer
def test_a_wrong_task_is_refused_before_anything_is_sampled(trainer, job):
    with pytest.raises(UnknownTaskError, match="summ"):
        trainer(job("summ", pytest.fail))


@pytest.mark.parametrize("trainer", [each for each in TRAINERS if each.values[0] in (verl, tinker)])
def test_a_first_prompt_that_does_not_fit_is_an_error_and_no_reward(trainer, job):
    with pytest.raises(InvalidRequestError, match=r"max_(prompt_length|trajectory_tokens)"):
        trainer(job(12, pytest.fail, max_tokens=100))


@pytest.mark.verl
def test_verl_gets_the_log_probabilities_and_the_age_of_the_weights(job):
    batch = verl_batch(job(12, in_turn(REPLIES)))
    assert batch.batch["rollout_log_probs"].equal(-batch.batch["response_mask"].float())
    ages = batch.non_tensor_batch
    assert (min(ages["min_global_steps"]), max(ages["max_global_steps"])) == (1, 2 * len(REPLIES))


@pytest.mark.verl
def test_the_worker_of_verls_default_trainer_queues_each_rollout_of_a_group(job, monkeypatch):
    from verl.trainer.ppo.v1 import agent_loop_tq
    from verl.utils import tensordict_utils

    queue = AsyncMock(init=Mock())
    monkeypatch.setattr(agent_loop_tq, "tq", queue)
    config, sampler, columns = verl_parts(job(12, in_turn(REPLIES)))
    batch = tensordict_utils.get_tensordict(columns | {"uid": ["group"]}, {"global_steps": 1})

    async def work():
        worker = agent_loop_tq.AgentLoopWorkerTQ.__ray_actor_class__(config, sampler)
        await worker.generate_sequences(batch)
        await asyncio.gather(*worker.background_tasks)

    asyncio.run(work())
    assert queue.async_kv_put.call_args.kwargs["tag"] == {"status": "finished"}
    queued = [call.kwargs for call in queue.async_kv_batch_put.call_args_list]
    rewards = [float(each["fields"]["rm_scores"][0].sum()) for each in queued]
    assert rewards == pytest.approx([0.99] * config.actor_rollout_ref.rollout.n)


@pytest.mark.verl
def test_verl_never_gets_more_tokens_than_its_batch_holds(job):
    batch = verl_batch(job(12, lambda text: "word " * 900), "data.max_response_length=1000")
    assert batch.batch["attention_mask"][:, -1000:].all()
    assert batch.batch["response_mask"][0, :513].tolist() == [1] * 512 + [0]


@pytest.mark.verl
def test_a_reply_that_verl_aborted_is_not_scored(job):
    with pytest.raises(DeskworkError, match="aborted"):
        verl(job("sum", lambda text: ""))


@pytest.mark.skyrl
def test_importing_the_skyrl_adapter_registers_it_and_loads_no_torch():
    program = (
        "import sys, skyrl_gym, deskwork.adapters.skyrl\n"
        "env = skyrl_gym.make('deskwork', env_config={}, extras={'task_id': 0, 'seed': 0})\n"
        "env.init([{'role': 'user', 'content': ''}])\n"
        f"print(env.step({json.dumps(SOLUTIONS[0][0])!r})['reward'], 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "0.99 False\n"


@pytest.mark.tinker
def test_tinker_gets_batches_that_it_can_send_to_other_processes():
    batches, held_out = tinker_datasets(size=5, groups_per_batch=2, validation_size=2)
    assert [len(batches.get_batch(index)) for index in range(len(batches))] == [2, 2, 1]
    copies = pickle.loads(pickle.dumps(held_out.get_batch(0)))
    assert [(each.keys["split"], each.group_size) for each in copies] == [("validation", 1)] * 2
    with pytest.raises(InvalidRequestError, match="group_size should be 1 or more"):
        tinker_datasets(group_size=0)


@pytest.mark.tinker
def test_tinkers_penalty_for_a_reply_that_was_cut_off_is_not_added_to_the_score(job):
    replies = [*(reply + END for reply in REPLIES[:-1]), "and so on"]
    played, _ = tinker(job(12, lambda text: replies[text.count("<|im_start|>assistant") - 1]))
    assert played.reward == score(12, *REPLIES[:-1]) > 0.01


@pytest.mark.tinker
def test_a_call_that_tinkers_renderer_refuses_is_still_read(job):
    def reply(text):
        call = json.dumps({"tool": "answer", "args": {"answer": answer_to(text)}})
        return f"<tool_call>\n{call}\n</tool_call>{END}"

    assert tinker(job("sum", reply))[0].reward == 0.99
