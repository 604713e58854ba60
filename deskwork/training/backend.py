"""All that a run asks of torch and TRL. Tests put a scripted trainer in its place."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from deskwork.rollouts.runner import Agent
from deskwork.training.folder import LessonFolder
from deskwork.training.lesson import Lesson, Student
from deskwork.training.stopping import Stop

Adapter = Path | None
"""The folder of LoRA weights. None stands for the student as it came."""


class Backend(Protocol):
    student: Student

    def parameter_count(self) -> int: ...

    def gpu_bytes(self) -> int | None:
        """The memory held on GPUs, if there are any."""

    def check(self, lesson: Lesson) -> None:
        """Refuse a lesson that cannot be given. No weights are loaded."""

    def teach(self, lesson: Lesson, start: Adapter, folder: LessonFolder, stop: Stop) -> None:
        """Train from the folder's last checkpoint, or else from `start`, and finish the folder.

        Once `stop` is due, save a checkpoint and raise its error.
        """

    def agent(self, adapter: Adapter) -> AbstractContextManager[Agent]: ...

    def merge(self, adapter: Path, out: Path) -> None:
        """Write a whole model that needs no adapter."""
