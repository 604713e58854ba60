"""Two GRPO steps with TRL, in each of its three ways. It needs the `train` extra.

python examples/trl_grpo.py one-reply|rollout|tools [SERVER_URL]
"""

import sys

from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

from deskwork.adapters import trl as desk

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

tokenizer = AutoTokenizer.from_pretrained(MODEL)
url = sys.argv[2] if len(sys.argv) > 2 else None

match sys.argv[1:2]:
    case ["one-reply"]:
        parts = {
            "train_dataset": desk.prompt_dataset("bluebook", 16, env_url=url),
            "reward_funcs": desk.reward_function(url),
        }
    case ["rollout"]:
        parts = {
            "train_dataset": desk.episode_dataset(range(200, 216), 16, env_url=url),
            "rollout_func": desk.rollout_func(url, max_turns=2),
            "reward_funcs": desk.episode_reward,
        }
    case ["tools"]:
        tokenizer = desk.with_tool_template(tokenizer)
        parts = {
            "train_dataset": desk.episode_dataset(range(200, 216), 16, env_url=url),
            "environment_factory": desk.environment_factory(range(200, 216), env_url=url),
        }
    case _:
        sys.exit(__doc__)

# Small enough for a laptop's CPU. A real run takes a larger model, group and reply.
config = GRPOConfig(
    "outputs/grpo",
    max_steps=2,
    num_generations=2,
    per_device_train_batch_size=2,
    max_completion_length=24,
    logging_steps=1,
    bf16=False,
    save_strategy="no",
)
desk.patch_trainer(GRPOTrainer(MODEL, args=config, processing_class=tokenizer, **parts)).train()
