import gc
import inspect
import json
from typing import Literal

import pytest
from pydantic import BaseModel

from deskwork import make
from deskwork.adapters.trl import (
    environment_factory,
    episode_reward,
    episode_rows,
    prompt_rows,
    reward_function,
    rollout_func,
)
from deskwork.adapters.trl.tools import tool_methods
from deskwork.core import Action
from deskwork.core.actions import action_schema
from deskwork.core.errors import (
    DeskworkError,
    FamilyError,
    InvalidRequestError,
    UnauthorizedError,
    UnknownSessionError,
    UnknownTaskError,
)
from deskwork.families.supply_chain import SupplyChain
from deskwork.rollouts.conversation import Conversation, Reply

from quiz import right_answer
from scripted_trainer import END, Letters, ScriptedTrainer, in_turn
from support import LOOK, SOLUTIONS, eventually, live_sessions, unused_url

REPLIES = [json.dumps(action) for action in SOLUTIONS[12]]


@pytest.fixture(params=["in process", "on a server"])
def env_url(request, monkeypatch):
    if request.param == "on a server":
        return request.getfixturevalue("server").url
    monkeypatch.setenv("DESKWORK_FAMILY", "quiz:Crashing")
    return None


def columns(rows):
    return {key: [row[key] for row in rows] for key in rows[0]}


def play(reply, env_url=None, **limits):
    prompts = [row["prompt"] for row in episode_rows(12, 1, env_url=env_url)]
    return rollout_func(env_url, **limits)(prompts, ScriptedTrainer(reply))


def test_each_completion_is_scored_on_the_instance_of_its_row(env_url):
    rows = list(prompt_rows("sum", 3, split="test", first_seed=5, env_url=env_url))
    assert [(row["seed"], row["split"]) for row in rows] == [(5, "test"), (6, "test"), (7, "test")]
    first, _, third = (right_answer(row["prompt"][-1]["content"]) for row in rows)
    call = {"function": {"name": "answer", "arguments": {"answer": third}}}
    completions = [first, [{"content": first}], [{"content": "", "tool_calls": [call]}]]
    assert reward_function(env_url)(completions, **columns(rows)) == [0.99, 0.01, 0.99]


def test_a_failed_grader_raises_and_gives_no_reward(env_url):
    with pytest.raises(FamilyError):
        reward_function(env_url)(["boom"], task_id=["sum"], seed=[0])


def test_a_wrong_task_is_refused_when_the_rows_are_built(env_url):
    with pytest.raises(DeskworkError, match="takes several steps"):
        list(prompt_rows(12, 1, env_url=env_url))
    with pytest.raises(UnknownTaskError, match="summ"):
        list(episode_rows(["sum", "summ"], 1, env_url=env_url))


def test_a_row_without_a_seed_is_refused():
    with pytest.raises(InvalidRequestError, match=r"no seed.*different instances"):
        environment_factory(207)().reset(task_id=207, prompt=[])
    with pytest.raises(InvalidRequestError, match="episode_dataset"):
        rollout_func()([[{"role": "user", "content": "Hi."}]], ScriptedTrainer(str))


def test_a_group_gets_one_instance_and_the_next_row_another(env_url):
    first, second = episode_rows(207, 2, env_url=env_url)
    factory = environment_factory(207, env_url=env_url)
    assert factory().reset(**first) == factory().reset(**first) != factory().reset(**second)
    prompts = [row["prompt"] for row in (first, first, second)]
    played = rollout_func(env_url, max_turns=1)(prompts, ScriptedTrainer(lambda text: END))
    assert played["prompt_ids"][0] == played["prompt_ids"][1] != played["prompt_ids"][2]


def test_the_public_methods_are_the_tools_and_nothing_else(env_url):
    kind = type(environment_factory(12, env_url=env_url)())
    public = {name for name, _ in inspect.getmembers(kind, inspect.isfunction) if name[0] != "_"}
    assert public - {"reset", "get_reward"} == set(SupplyChain().toolbox.actions)


def test_several_families_get_a_factory_each(env_url):
    factories = environment_factory([12, "sum"], env_url=env_url)
    row = list(episode_rows([12, "sum"], 2, env_url=env_url))[1]
    quiz = factories[row["environment"]]()
    quiz.answer(answer=right_answer(quiz.reset(**row)))
    assert quiz.get_reward() == 0.99
    assert "has ended" in quiz.answer(answer="again")
    assert quiz.get_reward() == 0.99


def test_wrong_arguments_are_feedback():
    tools = environment_factory(12)()
    tools.reset(task_id=12, seed=0)
    assert "quantity is missing" in tools.place_order(supplier_name="A", product="b", self=1)


def test_a_nested_argument_is_a_dict_whose_shape_is_described():
    class Line(BaseModel):
        title: str

    class File(Action):
        """File the lines."""

        action_type: Literal["file"] = "file"
        lines: list[Line]
        tray: Literal["in", "out"] | None = None

    method = tool_methods(action_schema([File], "Filing"), print)["file"]
    assert method.__annotations__ == {"lines": list[dict], "tray": Literal["in", "out"] | None}
    assert '"properties": {"title": {"type": "string"}}' in method.__doc__


def test_a_pool_of_16_that_is_never_closed_holds_16_sessions(serve):
    server = serve(max_sessions=16)
    factory = environment_factory(12, env_url=server.url)
    eventually(lambda: live_sessions(server) == 0)
    pool = [factory() for _ in range(16)]
    for seed in range(50):
        assert all(tools.reset(task_id=12, seed=seed) for tools in pool)
    assert live_sessions(server) == 16
    del pool[8:]
    gc.collect()
    pool[0]._env._loop.call_soon_threadsafe(pool.clear)
    eventually(lambda: live_sessions(server) == 0)


def test_a_lost_session_fails_the_reward_even_though_trl_swallows_the_tools_error(server):
    tools = environment_factory(12, env_url=server.url)()
    tools.reset(task_id=12, seed=0)
    end_session(server, tools._result)
    with pytest.raises(UnknownSessionError):
        tools.get_inventory()
    with pytest.raises(UnknownSessionError):
        tools.get_reward()
    tools.reset(task_id=12, seed=0)
    assert tools.get_reward() == 0.01


def end_session(server, result):
    assert server.call("DELETE", "/session", params=result.metadata).is_success


def test_a_servers_key_is_sent_on_every_call(serve, monkeypatch):
    url = serve(api_key="open sesame").url
    with pytest.raises(UnauthorizedError):
        list(prompt_rows("sum", 1, env_url=url))
    monkeypatch.setenv("DESKWORK_API_KEY", "open sesame")
    rows = list(prompt_rows("sum", 1, env_url=url))
    answer = right_answer(rows[0]["prompt"][-1]["content"])
    assert reward_function(url)([answer], **columns(rows)) == [0.99]


def test_a_dead_server_fails_a_rollout():
    prompts = [row["prompt"] for row in episode_rows(12, 1)]
    with pytest.raises(ConnectionError):
        rollout_func(unused_url())(prompts, ScriptedTrainer(str))


def test_only_the_models_own_tokens_count_in_the_loss(env_url):
    played = play(in_turn(REPLIES), env_url)
    tokens, mask = played["completion_ids"][0], played["env_mask"][0]
    own = [token for token, counts in zip(tokens, mask, strict=True) if counts]
    assert Letters().decode(own) == "".join(reply + END for reply in REPLIES)
    assert episode_reward(**played) == [0.99]


def test_a_model_is_trained_on_the_conversation_that_evaluation_shows_it():
    played = play(in_turn(REPLIES))
    episode = make(12, seed=0)
    conversation = Conversation()
    for reply in REPLIES:
        conversation.show(episode.observation.text)
        conversation.hear(Reply(reply))
        episode.step(reply)
    whole = Letters().apply_chat_template(conversation.messages, False, True)
    assert (
        Letters().decode(played["prompt_ids"][0] + played["completion_ids"][0]) + "\n[assistant]"
        == whole
    )


def test_a_reply_that_was_cut_off_has_its_turn_closed_outside_the_loss():
    played = play(lambda text: "get_inv", max_turns=2)
    assert Letters().decode(played["completion_ids"][0]).startswith(f"get_inv{END}\n[user]")
    assert sum(played["env_mask"][0]) == 2 * len("get_inv")
    assert played["episode_mistakes"] == played["episode_steps"] == [2]


def test_an_episode_stops_before_it_outgrows_the_context():
    played = play(lambda text: json.dumps(LOOK) + END, max_tokens=3000)
    assert 1 < played["episode_steps"][0] < 25
    assert len(played["prompt_ids"][0] + played["completion_ids"][0]) <= 3000
    with pytest.raises(InvalidRequestError, match="only 100 leave room"):
        play(str, max_tokens=300)


def test_a_sampling_mask_that_trl_would_drop_is_refused():
    trainer = ScriptedTrainer(str)
    trainer._generate_single_turn = lambda *arguments: ([[7]], [[-0.5]], [[[7, 8]]])
    with pytest.raises(InvalidRequestError, match="patch_trainer"):
        rollout_func()([row["prompt"] for row in episode_rows(12, 1)], trainer)


def test_thinking_that_the_template_began_is_not_played_when_it_is_cut_off():
    class Thinking(Letters):
        def apply_chat_template(self, *arguments, **options):
            return super().apply_chat_template(*arguments, **options) + "<think>\n"

    def mistakes(reply):
        trainer = ScriptedTrainer(lambda text: reply)
        trainer.processing_class = Thinking()
        prompts = [row["prompt"] for row in episode_rows(12, 1)]
        return rollout_func(max_turns=1)(prompts, trainer)["episode_mistakes"]

    assert mistakes(f"I might say {REPLIES[0]}") == [1]
    assert mistakes(f"Yes.</think>{REPLIES[0]}{END}") == [0]
