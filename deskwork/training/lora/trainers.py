"""A phase as a TRL trainer. Everything but the weights is built, and so checked, first."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from datasets import Dataset
from trl import GRPOConfig, SFTConfig, SFTTrainer

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import unknown_name
from deskwork.datasets.rows import Row
from deskwork.evaluation import UnifiedRewardFunction
from deskwork.packs.progress import note
from deskwork.rollouts.conversation import Message
from deskwork.training.auto_level import AutoLevel
from deskwork.training.config import AUTO, DataSource, Grpo, ModelConfig, Phase
from deskwork.training.lora.grpo import GrpoSetup
from deskwork.training.lora.model import ModelFiles
from deskwork.training.lora.replies import prompt_tokens
from deskwork.training.rollouts import RolloutLog
from deskwork.training.rows import (
    first_prompts,
    held_out_rows,
    instance_row,
    task_levels,
    training_rows,
)

# `rollout_func` is marked experimental, which a user of this command can do nothing about.
os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")

T = TypeVar("T")

_OUR_OWN = ("output_dir", "save_only_model", "logging_steps", "logging_strategy")


@dataclass(frozen=True)
class Prepared:
    phase: Phase
    config: ModelConfig
    files: ModelFiles
    rows: list[Row]
    held_out: list[Row]

    @classmethod
    def of(cls, phase: Phase, config: ModelConfig, files: ModelFiles) -> "Prepared":
        method, source = phase.method, phase.source
        rows, held_out = training_rows(phase), held_out_rows(phase)
        reply = config.max_tokens if isinstance(method, Grpo) else 0
        live = isinstance(method, Grpo) and source.dataset is None
        shown = first_prompts(rows, source.env_url) if live else _conversations(rows)
        rows = _fitting(rows, shown, files, reply)
        held_out = _fitting(held_out, _conversations(held_out), files, reply)
        if isinstance(method, Grpo):
            if len(rows) < (groups := method.groups_an_update() * files.processes.count):
                raise InvalidRequestError(
                    f"One update takes {groups} instances, and there are {len(rows)}. "
                    "Raise --max-samples, or lower --batch-size or --accumulation."
                )
            if source.dataset and source.env_url:
                note("The rows of --dataset are scored in process. Only the test uses the server.")
        prepared = cls(phase, config, files, rows, held_out)
        prepared.arguments(Path())
        return prepared

    def arguments(self, checkpoints: Path) -> Any:
        method, files = self.phase.method, self.files
        options = {
            "output_dir": str(checkpoints),
            "num_train_epochs": method.epochs,
            "per_device_train_batch_size": method.batch_size,
            "per_device_eval_batch_size": method.batch_size,
            "gradient_accumulation_steps": method.accumulation,
            "learning_rate": method.learning_rate,
            "seed": self.phase.source.seed % 2**32,
            "use_cpu": not files.on_gpu,
            "bf16": files.in_bfloat16,
            "save_steps": method.save_steps,
            "save_total_limit": 2,
            "logging_steps": 1,
            "disable_tqdm": True,
            "report_to": "none",
            "ddp_find_unused_parameters": False,
            # It trades time for memory, and on a CPU time is what is short.
            _checkpointing_option(): files.on_gpu,
        }
        if isinstance(method, Grpo):
            options |= {
                "num_generations": method.group_size,
                "per_device_eval_batch_size": method.group_size,
                "temperature": method.temperature,
                "max_completion_length": self.config.max_tokens,
            }
            return _built(GRPOConfig, options, method.trl)
        return _built(SFTConfig, options | {"max_length": None}, method.trl)

    def trainer(self, model: Any, checkpoints: Path, log: RolloutLog | None) -> Any:
        method, source = self.phase.method, self.phase.source
        parts = {
            "args": self.arguments(checkpoints),
            "train_dataset": Dataset.from_list(self.rows),
            "eval_dataset": Dataset.from_list(self.held_out) if self.held_out else None,
            "processing_class": self.files.tokenizer,
        }
        if not isinstance(method, Grpo):
            return SFTTrainer(model, **parts)
        if source.dataset:
            return GrpoSetup(self.files.processes, log, None).on_rows(model, **parts)
        limits = {
            "env_url": source.env_url,
            "max_turns": method.max_turns,
            "max_tokens": self.files.context,
        }
        auto = self._auto_level(source) if source.level == AUTO else None
        return GrpoSetup(self.files.processes, log, auto).on_episodes(model, limits, **parts)

    def _auto_level(self, source: DataSource) -> AutoLevel:
        """Without the levels whose first prompt leaves the model no room to reply."""
        choices = task_levels(source)
        prompts = first_prompts(list(map(instance_row, choices)), source.env_url)
        return AutoLevel(_fitting(choices, prompts, self.files, self.config.max_tokens, "levels"))

    def held_out_metrics(self, trainer: Any) -> dict[str, float]:
        if not self.held_out:
            return {}
        if isinstance(self.phase.method, Grpo):
            # Rows of a data set take one reply each, whatever was trained on.
            trainer.rollout_func, trainer.reward_funcs = None, [UnifiedRewardFunction()]
        trainer.evaluate()
        logged = trainer.state.log_history[-1]
        return {name: value for name, value in logged.items() if name.startswith("eval_")}


def _conversations(rows: list[Row]) -> list[list[Message]]:
    return [row["prompt"] + row.get("completion", []) for row in rows]


def _fitting(
    rows: Sequence[T],
    conversations: list[list[Message]],
    files: ModelFiles,
    reply: int,
    what: str = "rows",
) -> list[T]:
    """A row that is too long is left out. Cut short, it would lose its question or its answer."""
    room = files.context - reply
    kept = [
        row
        for row, messages in zip(rows, conversations, strict=True)
        if len(prompt_tokens(files.tokenizer, messages)) <= room
    ]
    if rows and not kept:
        raise InvalidRequestError(
            f"No row fits a context of {files.context} tokens"
            + (f" with {reply} kept for the reply. Lower --max-tokens." if reply else ".")
        )
    if len(kept) < len(rows):
        note(f"Left out {len(rows) - len(kept)} of {len(rows)} {what}, which pass {room} tokens.")
    return kept


def _built(kind: Any, options: dict[str, Any], extra: dict[str, Any]) -> Any:
    known = [field.name for field in fields(kind) if field.init and field.name not in _OUR_OWN]
    for name in extra:
        if name in _OUR_OWN:
            raise InvalidRequestError(f"Deskwork sets {name} itself, since resuming depends on it.")
        if name not in known:
            raise InvalidRequestError(unknown_name(f"{kind.__name__} argument", name, known))
    try:
        return kind(**options | extra)
    except (TypeError, ValueError) as error:
        raise InvalidRequestError(f"{kind.__name__} refuses these settings: {error}") from error


def _checkpointing_option() -> str:
    """transformers renamed it in 5.23."""
    renamed = "activation_checkpointing"
    return renamed if hasattr(SFTConfig, renamed) else "gradient_checkpointing"
