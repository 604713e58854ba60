"""Under `accelerate launch`, the first process runs the command and the others help it train.

So only one reads and writes the run's folder, evaluates, and decides when to stop.
"""

from datetime import timedelta
from typing import Any, TypeVar

from accelerate import PartialState
from torch import distributed

T = TypeVar("T")

# The others wait for as long as the first one evaluates.
_LONGEST_WAIT = timedelta(days=7)


class Processes:
    def __init__(self, on_gpu: bool) -> None:
        state = PartialState(cpu=not on_gpu)
        self.count: int = state.num_processes
        self.is_first: bool = state.is_main_process
        self.device = state.device
        several = self.count > 1
        self._group = (
            distributed.new_group(backend="gloo", timeout=_LONGEST_WAIT) if several else None
        )

    def from_first(self, value: T) -> T:
        """The first process's `value`, once all have asked."""
        box = [value]
        if self.count > 1:
            distributed.broadcast_object_list(box, src=0, group=self._group)
        return box[0]

    def gathered(self, items: list[T]) -> list[T]:
        parts: list[Any] = [items] * self.count
        if self.count > 1:
            distributed.all_gather_object(parts, items, group=self._group)
        return [item for part in parts for item in part]
