"""The real rollout code of verl, SkyRL and tinker-cookbook, set up as in the examples.

Only the sampler is ours. It gives `reply(conversation)`, in the tokens of SmolLM2.
"""

import asyncio
import re
import runpy
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
import typing_extensions
import yaml

from support import ROOT

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
END = "<|im_end|>"


@cache
def tokenizer():
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(MODEL)


def in_turn(replies):
    return lambda conversation: replies[conversation.count("<|im_start|>assistant") - 1] + END


@dataclass
class Job:
    """`size` groups of two rollouts."""

    folder: Path
    task: int | str
    reply: Callable[[str], str]
    size: int = 1
    env_url: str | None = None
    max_turns: int = 30
    max_tokens: int = 16000
    """Of a whole conversation."""
    instances: dict = field(default_factory=dict)
    contexts: list[str] = field(default_factory=list)
    """All that the sampler was shown."""

    def sample(self, context):
        self.contexts.append(tokenizer().decode(context))
        return tokenizer().encode(self.reply(self.contexts[-1]))

    def dataset(self, write):
        path = self.folder / "rows.parquet"
        write(path, self.task, self.size, env_url=self.env_url, **self.instances)
        return str(path)


@dataclass
class Played:
    """A rollout, as it would reach the loss."""

    prompt: str
    learnt: str
    reward: float
    metrics: dict

    @classmethod
    def of(cls, prompt, response, mask, rewards, metrics):
        learnt = [token for token, counts in zip(response, mask, strict=True) if counts]
        decode = tokenizer().decode
        return cls(decode(prompt), decode(learnt), round(float(sum(rewards)), 6), metrics)


def verl_parts(job, *overrides):
    """The configuration and the sampler that a worker takes, and the data set's rows."""
    from hydra import compose, initialize_config_module
    from verl.trainer.ppo.utils import need_critic, need_reference_policy
    from verl.utils.config import validate_config
    from verl.utils.dataset.rl_dataset import RLHFDataset, collate_fn
    from verl.workers.rollout.replica import TokenOutput

    from deskwork.adapters.verl import write_dataset

    async def generate(request_id, *, prompt_ids, sampling_params):
        tokens = job.sample(prompt_ids)[: sampling_params["max_tokens"]]
        weights = dict.fromkeys(("min_global_steps", "max_global_steps"), len(job.contexts))
        return TokenOutput(
            token_ids=tokens,
            log_probs=[-1.0] * len(tokens),
            stop_reason="completed" if tokens else "aborted",
            extra_fields=weights,
        )

    (loop,) = yaml.safe_load((ROOT / "examples/verl_agent.yaml").read_text())
    loop |= {"env_url": job.env_url, "max_turns": job.max_turns}
    (job.folder / "agent.yaml").write_text(yaml.safe_dump([loop]))
    example = re.findall(r"^  (\S+=\S+) \\$", (ROOT / "examples/verl_grpo.sh").read_text(), re.M)
    ours = [
        f"actor_rollout_ref.model.path={MODEL}",
        f"actor_rollout_ref.rollout.agent.agent_loop_config_path={job.folder}/agent.yaml",
        f"data.max_prompt_length={job.max_tokens // 2}",
        f"data.max_response_length={job.max_tokens // 2}",
    ]
    with initialize_config_module("verl.trainer.config", version_base=None):
        config = compose("ppo_trainer", [*example, *ours, *overrides])
    validate_config(config, need_reference_policy(config), need_critic(config))
    rows = RLHFDataset(job.dataset(write_dataset), tokenizer(), config.data)
    columns = collate_fn([rows[n] for n in range(len(rows))])
    return config, SimpleNamespace(generate=generate), columns


def verl_batch(job, *overrides):
    from verl.experimental.agent_loop import AgentLoopWorker
    from verl.protocol import DataProto

    config, sampler, columns = verl_parts(job, *overrides)
    batch = DataProto.from_single_dict(columns).repeat(2)
    return asyncio.run(AgentLoopWorker(config, sampler).generate_sequences(batch))


def verl(job):
    return [
        Played.of(
            row.batch["prompts"][row.batch["attention_mask"][: len(row.batch["prompts"])] == 1],
            row.batch["responses"].tolist(),
            row.batch["response_mask"].tolist(),
            row.batch["rm_scores"].tolist(),
            row.non_tensor_batch["reward_extra_info"],
        )
        for row in verl_batch(job)
    ]


def skyrl(job):
    # SkyRL gives Pydantic a `typing.TypedDict`, which Pydantic takes only from Python 3.12.
    with patch("typing.TypedDict", typing_extensions.TypedDict):
        from skyrl.train.config import SkyRLTrainConfig
        from skyrl.train.dataset import PromptDataset
        from skyrl.train.generators.skyrl_gym_generator import SkyRLGymGenerator
        from skyrl.train.utils import validate_cfg

    from deskwork.adapters.skyrl import register, write_dataset

    class Engine:
        async def generate(self, request, model):
            replies = [job.sample(context) for context in request["prompt_token_ids"]]
            texts = tokenizer().batch_decode(replies)
            stops = ["stop" if text.endswith(END) else "length" for text in texts]
            return {"responses": texts, "response_ids": replies, "stop_reasons": stops}

        async def finish_session(self, session):
            pass

    example = runpy.run_path(f"{ROOT}/examples/skyrl_grpo.py")["SETTINGS"]
    ours = [
        f"generator.max_turns={job.max_turns}",
        f"generator.max_input_length={job.max_tokens}",
        f"trainer.max_prompt_length={job.max_tokens}",
    ]
    config = SkyRLTrainConfig.from_cli_overrides([*example, *ours])
    validate_cfg(config)
    register(job.env_url)
    rows = PromptDataset(job.dataset(write_dataset), tokenizer(), job.max_tokens, num_workers=0)
    prompts, names, extras, _ = zip(*(rows[n // 2] for n in range(2 * len(rows))), strict=True)
    generator = SkyRLGymGenerator(
        config.generator, config.environment.skyrl_gym, Engine(), tokenizer()
    )
    request = {"prompts": prompts, "env_classes": names, "env_extras": extras}
    output = asyncio.run(generator.generate(request, disable_tqdm=True))
    metrics = {name.rpartition("/")[2]: value for name, value in output["rollout_metrics"].items()}
    columns = (
        output[name] for name in ("prompt_token_ids", "response_ids", "loss_masks", "rewards")
    )
    return [Played.of(*row, metrics) for row in zip(*columns, strict=True)]


def tinker_datasets(**changes):
    import chz

    example = runpy.run_path(f"{ROOT}/examples/tinker_rl.py")["CONFIG"].dataset_builder
    changes = {"model_name_for_tokenizer": MODEL, "renderer_name": "qwen3_instruct", **changes}
    return asyncio.run(chz.replace(example, **changes)())


def tinker(job):
    from tinker_cookbook.completers import TokensWithLogprobs
    from tinker_cookbook.rl.rollouts import do_group_rollout

    async def sample(context, stop, max_tokens=None):
        tokens = job.sample(context.to_ints())
        reason = "stop" if tokens[-1] in stop else "length"
        return TokensWithLogprobs(tokens, [-1.0] * len(tokens), reason)

    batches, _ = tinker_datasets(
        tasks=[job.task],
        size=job.size,
        validation_size=0,
        group_size=2,
        env_url=job.env_url,
        max_turns=job.max_turns,
        max_trajectory_tokens=job.max_tokens,
        max_generation_tokens=0,
        **job.instances,
    )
    played = []
    for builder in batches.get_batch(0):
        group = asyncio.run(do_group_rollout(builder, sample))
        rollouts = (group.trajectories_G, group.get_total_rewards(), group.metrics_G)
        for rollout, reward, metrics in zip(*rollouts, strict=True):
            own = [token for turn in rollout.transitions for token in turn.ac.tokens]
            prompt = rollout.transitions[0].ob.to_ints()
            played.append(Played.of(prompt, own, [1] * len(own), [reward], metrics))
    return played


TRAINERS = [
    pytest.param(trainer, marks=getattr(pytest.mark, trainer.__name__))
    for trainer in (verl, skyrl, tinker)
]
