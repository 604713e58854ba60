"""The real `Backend`: one LoRA adapter that every phase continues."""

import atexit
import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from math import isfinite
from pathlib import Path
from typing import Any, NoReturn

import datasets
import torch
import transformers

from deskwork.core.errors import DeskworkError
from deskwork.packs.progress import note
from deskwork.rollouts.batching import BatchingAgent
from deskwork.rollouts.policies import Agent
from deskwork.training.backend import Adapter
from deskwork.training.config import Grpo, ModelConfig, Phase
from deskwork.training.folder import PhaseFolder, appearing_whole
from deskwork.training.log import TrainingLog, Update, progress_line, spread_warning
from deskwork.training.lora.cpu import scoring_replies_only
from deskwork.training.lora.model import ModelFiles
from deskwork.training.lora.replies import Replier
from deskwork.training.lora.trainers import Prepared
from deskwork.training.rollouts import saving_rollouts
from deskwork.training.stopping import Stop

_UPDATES_BETWEEN_WARNINGS = 20

_Job = tuple[Phase, Adapter, PhaseFolder]


class LoraBackend:
    def __init__(self, config: ModelConfig) -> None:
        datasets.disable_progress_bars()
        transformers.logging.disable_progress_bar()
        self.config = config
        self._files = ModelFiles(config)
        self._checked: dict[str, Prepared] = {}
        self.processes = self._files.processes
        self._others_wait = self.processes.is_first
        atexit.register(self._dismiss_others)
        precision = "bf16" if self._files.in_bfloat16 else "fp32"
        note(f"{config.model} on {self.processes.device}, in {precision}")

    def parameter_count(self) -> int:
        return self._files.parameter_count()

    def gpu_bytes(self) -> int | None:
        held = [torch.cuda.memory_reserved(gpu) for gpu in range(torch.cuda.device_count())]
        return sum(held) if held else None

    def check(self, phase: Phase) -> None:
        self._checked[repr(phase)] = Prepared.of(phase, self.config, self._files)

    def train(self, phase: Phase, start: Adapter, folder: PhaseFolder, stop: Stop) -> None:
        self._others_wait = False
        finished = self._train(*self.processes.from_first((phase, start, folder)), stop)
        self._others_wait = True
        if not finished:
            stop.raise_if_due()

    def follow(self) -> NoReturn:
        """In any process but the first: help with each phase that it trains, and exit with it."""
        no_job: _Job | None = None
        with (stop := Stop()).on_signals():
            while job := self.processes.from_first(no_job):
                self._train(*job, stop)
        raise SystemExit(0)

    @contextmanager
    def agent(self, adapter: Adapter) -> Iterator[Agent]:
        replier = Replier(self._files, adapter, self.config.max_tokens)
        with _freeing_memory():
            yield BatchingAgent(replier, self.config.eval_batch_size)
            replier.unload()

    def merge(self, adapter: Path, out: Path) -> None:
        with _freeing_memory():
            self._files.write_merged(adapter, out)

    def _train(self, phase: Phase, start: Adapter, folder: PhaseFolder, stop: Stop) -> bool:
        """Whether it came to the last update."""
        if repr(phase) not in self._checked:
            self.check(phase)
        with _freeing_memory(), scoring_replies_only():
            return self._run(self._checked.pop(repr(phase)), start, folder, stop)

    def _run(self, prepared: Prepared, start: Adapter, folder: PhaseFolder, stop: Stop) -> bool:
        # A new adapter starts from random numbers.
        transformers.set_seed(prepared.phase.source.seed % 2**32)
        checkpoint = folder.last_checkpoint()
        with ExitStack() as stack:
            log = None
            if self.processes.is_first and isinstance(prepared.phase.method, Grpo):
                saving = saving_rollouts(folder.rollouts, self.config.model, folder.saved_updates)
                log = stack.enter_context(saving)
            trainer = prepared.trainer(self._files.for_training(start), folder.checkpoints, log)
            trainer.remove_callback(transformers.PrinterCallback)
            trainer.add_callback(_Watch(folder, lambda: self._is_due(stop)))
            trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        if trainer.state.global_step < trainer.state.max_steps and self._is_due(stop):
            return False
        held_out = prepared.held_out_metrics(trainer)
        if self.processes.is_first:
            TrainingLog(updates=_updates(trainer.state), held_out=held_out).write(folder.path)
            with appearing_whole(folder.adapter) as draft:
                trainer.model.save_pretrained(draft, selected_adapters=["default"])
        return True

    def _is_due(self, stop: Stop) -> bool:
        return self.processes.from_first(stop.due)

    def _dismiss_others(self) -> None:
        """After a failure in training they are not listening, and the launcher ends them."""
        if self._others_wait:
            self.processes.from_first(None)


class _Watch(transformers.TrainerCallback):  # type: ignore[misc]
    """Reports each update, and saves and ends the training once a stop is due."""

    def __init__(self, folder: PhaseFolder, is_due: Callable[[], bool]) -> None:
        self._folder = folder
        self._is_due = is_due
        self._next_warning = 0

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._is_due():
            control.should_save = control.should_training_stop = True

    def on_log(self, args: Any, state: Any, control: Any, logs: Update, **_: Any) -> None:
        if "loss" not in logs or not state.is_world_process_zero:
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
        if state.is_world_process_zero:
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
