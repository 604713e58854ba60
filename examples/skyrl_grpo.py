"""GRPO on the warehouse with SkyRL, on one GPU. Arguments go to SkyRL, as KEY=VALUE."""

import sys
from pathlib import Path

import ray
from skyrl.train.config import SkyRLTrainConfig

from deskwork.adapters.skyrl import register, write_dataset

TRAIN = Path("datasets/skyrl/train.parquet").absolute()
VALIDATION = TRAIN.with_name("validation.parquet")
SETTINGS = [
    f"data.train_data=['{TRAIN}']",
    f"data.val_data=['{VALIDATION}']",
    "environment.env_class=deskwork",
    "generator.batched=false",
    "generator.max_turns=8",
    "generator.max_input_length=8192",
    "generator.n_samples_per_prompt=8",
    "generator.sampling_params.max_generate_length=512",
    "trainer.policy.model.path=Qwen/Qwen2.5-1.5B-Instruct",
    "trainer.max_prompt_length=2048",
    "trainer.train_batch_size=32",
    "trainer.policy_mini_batch_size=32",
    "trainer.logger=console",
]


@ray.remote(num_cpus=1)
def train(config: SkyRLTrainConfig) -> None:
    from skyrl.train.entrypoints.main_base import BasePPOExp

    register(env_url=None)  # or a server's URL
    BasePPOExp(config).run()


if __name__ == "__main__":
    from skyrl.train.utils import initialize_ray, validate_cfg

    write_dataset(TRAIN, range(200, 300), 2000)
    write_dataset(VALIDATION, range(200, 300), 100, split="validation")
    config = SkyRLTrainConfig.from_cli_overrides([*SETTINGS, *sys.argv[1:]])
    validate_cfg(config)
    initialize_ray(config)
    ray.get(train.remote(config))
