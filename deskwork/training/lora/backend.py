"""The real `Backend`: one LoRA adapter that every phase continues."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from typing import Any

import datasets
import torch
import transformers

from deskwork.core.errors import DeskworkError
from deskwork.packs.progress import note
from deskwork.rollouts.batching import BatchingAgent
from deskwork.rollouts.policies import Agent
from deskwork.training.backend import Adapter
from deskwork.training.config import ModelConfig, Phase
from deskwork.training.folder import PhaseFolder, appearing_whole
from deskwork.training.log import TrainingLog, Update, progress_line, spread_warning
from deskwork.training.lora.cpu import scoring_replies_only
from deskwork.training.lora.model import ModelFiles
from deskwork.training.lora.replies import Replier
from deskwork.training.lora.trainers import Prepared
from deskwork.training.stopping import Stop

_UPDATES_BETWEEN_WARNINGS = 20


class LoraBackend:
    def __init__(self, config: ModelConfig) -> None:
        datasets.disable_progress_bars()
        transformers.logging.disable_progress_bar()
        self.config = config
        self._files = ModelFiles(config)
        self._checked: dict[str, Prepared] = {}
        device = torch.accelerator.current_accelerator() if self._files.on_gpu else "cpu"
        note(f"{config.model} on {device}, in {'bf16' if self._files.in_bfloat16 else 'fp32'}")

    def parameter_count(self) -> int:
        return self._files.parameter_count()

    def gpu_bytes(self) -> int | None:
        held = [torch.cuda.memory_reserved(gpu) for gpu in range(torch.cuda.device_count())]
        return sum(held) if held else None

    def check(self, phase: Phase) -> None:
        self._checked[repr(phase)] = Prepared.of(phase, self.config, self._files)

    def train(self, phase: Phase, start: Adapter, folder: PhaseFolder, stop: Stop) -> None:
        if repr(phase) not in self._checked:
            self.check(phase)
        with _freeing_memory(), scoring_replies_only():
            self._train(self._checked.pop(repr(phase)), start, folder, stop)

    @contextmanager
    def agent(self, adapter: Adapter) -> Iterator[Agent]:
        replier = Replier(self._files, adapter, self.config.max_tokens)
        with _freeing_memory():
            yield BatchingAgent(replier, self.config.eval_batch_size)
            replier.unload()

    def merge(self, adapter: Path, out: Path) -> None:
        with _freeing_memory():
            self._files.write_merged(adapter, out)

    def _train(self, prepared: Prepared, start: Adapter, folder: PhaseFolder, stop: Stop) -> None:
        # A new adapter starts from random numbers.
        transformers.set_seed(prepared.phase.source.seed % 2**32)
        trainer = prepared.trainer(self._files.for_training(start), folder.checkpoints)
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.add_callback(_Watch(folder, stop))
        checkpoint = folder.last_checkpoint()
        trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        if trainer.state.global_step < trainer.state.max_steps:
            stop.raise_if_due()
        held_out = prepared.held_out_metrics(trainer)
        TrainingLog(updates=_updates(trainer.state), held_out=held_out).write(folder.path)
        with appearing_whole(folder.adapter) as draft:
            trainer.model.save_pretrained(draft, selected_adapters=["default"])


class _Watch(transformers.TrainerCallback):  # type: ignore[misc]
    """Reports each update, and saves and ends the training once `stop` is due."""

    def __init__(self, folder: PhaseFolder, stop: Stop) -> None:
        self._folder = folder
        self._stop = stop
        self._next_warning = 0

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._stop.due:
            control.should_save = control.should_training_stop = True

    def on_log(self, args: Any, state: Any, control: Any, logs: Update, **_: Any) -> None:
        if "loss" not in logs:
            return
        # A scaler skips an overflow in fp16, and this is logged before the update is saved.
        if not args.fp16 and not isfinite(logs.get("grad_norm", 0)):
            raise DeskworkError(
                f"The gradient of update {state.global_step} is not finite, so it was not saved. "
                "Try a lower --learning-rate, or --precision float32."
            )
        updates = _updates(state)
        note(progress_line(updates[-1], state.max_steps))
        if state.global_step >= self._next_warning and (warning := spread_warning(updates)):
            note(warning)
            self._next_warning = state.global_step + _UPDATES_BETWEEN_WARNINGS

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        TrainingLog(updates=_updates(state)).write(self._folder.path)


def _updates(state: Any) -> list[Update]:
    return [
        {name: value for name, value in entry.items() if value is not None and isfinite(value)}
        for entry in state.log_history
        if "loss" in entry
    ]


@contextmanager
def _freeing_memory() -> Iterator[None]:
    """The next step loads the model anew, and two copies may not fit."""
    yield
    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
