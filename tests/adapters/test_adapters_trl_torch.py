"""Real `GRPOTrainer` steps, on a tiny random model with SmolLM2's tokenizer."""

import json
import os
import tomllib
from importlib import metadata

import pytest

from deskwork import OneReply, make
from deskwork.adapters.trl import (
    environment_factory,
    episode_dataset,
    episode_reward,
    patch_trainer,
    prompt_dataset,
    reward_function,
    rollout_func,
    with_tool_template,
)
from deskwork.core.errors import FamilyError, InvalidRequestError
from deskwork.families import BUILT_IN

from support import ROOT, SOLUTIONS

pytestmark = pytest.mark.torch
os.environ["TRL_EXPERIMENTAL_SILENCE"] = "1"

VOWELS = OneReply(
    "vowels",
    [f"Say word {number}." for number in range(20)],
    lambda prompt, reply: sum(map(reply.count, "aeiou")) / len(reply),
)


@pytest.fixture
def tokenizer(monkeypatch):
    from transformers import AutoTokenizer

    monkeypatch.setenv("DESKWORK_FAMILY", f"{__name__}:VOWELS,quiz:Crashing")
    return AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.fixture
def trainer_with(tokenizer, tmp_path):
    from transformers import LlamaConfig, LlamaForCausalLM, set_seed
    from trl import GRPOConfig, GRPOTrainer

    def build(max_completion_length=6, **parts):
        set_seed(0)
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
        config = LlamaConfig(
            vocab_size=len(tokenizer), num_hidden_layers=1, max_position_embeddings=4096, **sizes
        )
        arguments = GRPOConfig(
            tmp_path,
            max_steps=1,
            logging_steps=1,
            learning_rate=1e-2,
            per_device_train_batch_size=2,
            num_generations=2,
            max_completion_length=max_completion_length,
            use_cpu=True,
            bf16=False,
            report_to="none",
            save_strategy="no",
        )
        model = LlamaForCausalLM(config)
        return GRPOTrainer(model, args=arguments, processing_class=tokenizer, **parts)

    return build


def script(trainer, *replies):
    """The first completion gives these replies. The other is left to the random model."""
    sample, turns = trainer._generate_single_turn, iter(replies)
    tokenizer = trainer.processing_class

    def generate(contexts, *arguments, **options):
        sampled, *rest = sample(contexts, *arguments, **options)
        if (reply := next(turns, None)) is not None:
            sampled[0] = tokenizer.encode(reply + tokenizer.eos_token)
        return sampled, *rest

    trainer._generate_single_turn = generate


def train(trainer):
    """One step: its log, and the batch that reached the loss. The weights must have moved."""
    before = trainer.model.lm_head.weight.detach().clone()
    batches, compute_loss = [], trainer.compute_loss

    def recording(model, inputs, *arguments, **options):
        batches.append(inputs)
        return compute_loss(model, inputs, *arguments, **options)

    trainer.compute_loss = recording
    trainer.train()
    assert not before.equal(trainer.model.lm_head.weight)
    return trainer.state.log_history[0], batches[0]


def learnt_from(batch, tokenizer):
    """The text that counts in the loss, of the better completion."""
    best = batch["advantages"].argmax()
    counts = (batch["completion_mask"] * batch["tool_mask"])[best].bool()
    return tokenizer.decode(batch["completion_ids"][best][counts])


def as_tool_call(action):
    call = {"name": action["tool"], "arguments": action["args"]}
    return f"<tool_call>\n{json.dumps(call)}\n</tool_call>"


def test_a_one_reply_task_trains(trainer_with):
    trainer = trainer_with(
        train_dataset=prompt_dataset("vowels", 4), reward_funcs=reward_function()
    )
    log, _ = train(trainer)
    assert 0.01 < log["rewards/deskwork/mean"] < 0.99


def test_rollout_func_trains_against_a_server_with_observations_masked(
    trainer_with, tokenizer, server
):
    trainer = trainer_with(
        train_dataset=episode_dataset(12, 2, env_url=server.url),
        rollout_func=rollout_func(server.url, max_turns=3),
        reward_funcs=episode_reward,
    )
    replies = [json.dumps(action) for action in SOLUTIONS[12]]
    script(trainer, *replies)
    log, batch = train(trainer)
    assert log["reward"] == pytest.approx((0.99 + 0.01) / 2)
    assert learnt_from(batch, tokenizer) == "".join(f"{reply}<|im_end|>" for reply in replies)

    episode = make(12, seed=0)
    messages = episode_dataset(12, 1)[0]["prompt"][:1]
    for reply in replies:
        messages += [{"role": "user", "content": episode.observation.text}]
        messages += [{"role": "assistant", "content": reply}]
        episode.step(reply)
    best = batch["advantages"].argmax()
    seen = batch["completion_ids"][best][batch["completion_mask"][best].bool()]
    assert tokenizer.decode([*batch["prompt_ids"][best], *seen]) == tokenizer.apply_chat_template(
        messages, tokenize=False
    ).removesuffix("\n")


def test_the_candidates_that_vllm_sampled_from_reach_the_loss(trainer_with):
    trainer = trainer_with(
        train_dataset=episode_dataset(12, 2),
        rollout_func=rollout_func(max_turns=3),
        reward_funcs=episode_reward,
    )
    script(trainer, *map(json.dumps, SOLUTIONS[12]))
    sample = trainer._generate_single_turn

    def with_top_k_of_2(*arguments):
        replies, logprobs, _ = sample(*arguments)
        return replies, logprobs, [[[token, token + 1] for token in reply] for reply in replies]

    trainer._generate_single_turn = with_top_k_of_2
    _, batch = train(patch_trainer(trainer))
    real = batch["completion_mask"].bool()
    tokens, sampled = batch["completion_ids"][real], batch["tool_mask"][real].bool()
    first, second = batch["sampling_mask"][real].unbind(-1)
    assert first.equal(tokens)
    assert second[sampled].equal(tokens[sampled] + 1)
    assert second[~sampled].unique().tolist() == [-1]


def test_thinking_between_special_tokens_is_not_graded(trainer_with, tokenizer):
    tokenizer.add_tokens(["[THINK]", "[/THINK]"], special_tokens=True)
    rows = prompt_dataset("sum", 1)
    trainer = trainer_with(train_dataset=rows, reward_funcs=reward_function())
    script(trainer, f"[THINK]1[/THINK]{make('sum', seed=0).reference_action().answer}")
    log, _ = train(patch_trainer(trainer))
    assert log["reward"] == pytest.approx((0.99 + 0.01) / 2)


def test_the_train_extra_admits_only_the_tested_trl_and_a_peft_that_it_supports():
    from packaging.requirements import Requirement
    from packaging.version import Version

    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    ours = {each.name: each.specifier for each in map(Requirement, extras["train"])}
    trl = Version(metadata.version("trl"))
    assert trl in ours["trl"]
    assert f"{trl.major}.{trl.minor + 1}" not in ours["trl"]
    peft = next(each for each in map(Requirement, metadata.requires("trl")) if each.name == "peft")
    assert next(iter(ours["peft"])).version in peft.specifier


def test_environment_factory_trains_smollm2_through_the_fallback_template(
    trainer_with, tokenizer, server
):
    with pytest.warns(UserWarning, match="Qwen2.5's replaces it"):
        with_tool_template(tokenizer)
    trainer = trainer_with(
        train_dataset=episode_dataset(0, 2),
        environment_factory=environment_factory(0, env_url=server.url),
        max_completion_length=200,
    )
    trainer.generation_config.max_new_tokens = 4
    call = as_tool_call(SOLUTIONS[0][0])
    script(trainer, call, "Done.")
    log, batch = train(trainer)
    assert log["rewards/supply_chain/mean"] == pytest.approx((0.99 + 0.01) / 2)
    assert learnt_from(batch, tokenizer) == f"{call}<|im_end|>Done.<|im_end|>"
    offered = {tool.__name__ for tool in trainer.tools}
    assert offered == set(BUILT_IN.family("supply_chain").toolbox.actions)


@pytest.mark.filterwarnings("ignore:TRL cannot call tools")
def test_a_tool_that_fails_stops_the_run(trainer_with, tokenizer):
    with_tool_template(tokenizer)
    trainer = trainer_with(
        train_dataset=episode_dataset("sum", 2), environment_factory=environment_factory("sum")
    )
    script(trainer, as_tool_call({"tool": "answer", "args": {"answer": "boom"}}))
    with pytest.raises(FamilyError, match="Nothing was applied or scored"):
        trainer.train()


def test_a_template_with_no_fallback_is_refused_before_any_weights_load(tokenizer):
    tokenizer.eos_token = "<|endoftext|>"
    with pytest.raises(InvalidRequestError, match="Use rollout_func"):
        with_tool_template(tokenizer)


@pytest.mark.parametrize("family", list(BUILT_IN), ids=lambda family: family.name)
def test_transformers_reads_every_built_in_tool(family):
    from transformers.utils import get_json_schema

    tools = environment_factory(family.tasks[0].id)()
    for name, arguments in family.toolbox.signatures.items():
        schema = get_json_schema(getattr(tools, name))["function"]["parameters"]
        assert list(schema["properties"]) == arguments
