"""All that a run asks of torch and TRL. Tests put a scripted trainer in its place."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from deskwork.rollouts.policies import Agent
from deskwork.training.config import ModelConfig, Phase
from deskwork.training.folder import PhaseFolder
from deskwork.training.stopping import Stop

Adapter = Path | None
"""The folder of LoRA weights. None stands for the model as it came."""


class Backend(Protocol):
    config: ModelConfig

    def parameter_count(self) -> int: ...

    def gpu_bytes(self) -> int | None:
        """The memory held on GPUs, if there are any."""

    def check(self, phase: Phase) -> None:
        """Refuse a phase that cannot be run. No weights are loaded."""

    def train(self, phase: Phase, start: Adapter, folder: PhaseFolder, stop: Stop) -> None:
        """Train from the folder's last checkpoint, or else from `start`, and finish the folder.

        Once `stop` is due, save a checkpoint and raise its error.
        """

    def agent(self, adapter: Adapter) -> AbstractContextManager[Agent]: ...

    def merge(self, adapter: Path, out: Path) -> None:
        """Write a whole model that needs no adapter."""
