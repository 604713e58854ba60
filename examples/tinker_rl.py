"""RL on the warehouse with tinker-cookbook 0.8. It needs TINKER_API_KEY, and spends its credit."""

import asyncio

from tinker_cookbook.rl import train

from deskwork.adapters.tinker import DeskworkDatasetBuilder

MODEL = "Qwen/Qwen3-8B"
MAX_TOKENS = 512

CONFIG = train.Config(
    recipe_name="deskwork",
    model_name=MODEL,
    dataset_builder=DeskworkDatasetBuilder(
        tasks=range(200, 300),
        size=2000,
        validation_size=100,
        model_name_for_tokenizer=MODEL,
        renderer_name="qwen3_disable_thinking",
        max_turns=8,
        max_trajectory_tokens=16384,
        max_generation_tokens=MAX_TOKENS,
    ),
    learning_rate=4e-5,
    max_tokens=MAX_TOKENS,
    log_path="runs/tinker",
)

if __name__ == "__main__":
    asyncio.run(train.main(CONFIG))
