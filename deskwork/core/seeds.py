"""The one source of randomness in an episode."""

import hashlib
from math import gcd
from random import Random


def stable_hash(*parts: object) -> int:
    """The same number on every machine and run, which `hash()` is not."""
    return int.from_bytes(hashlib.sha256("\0".join(map(str, parts)).encode()).digest())


class Rng(Random):
    """A generator seeded by task, seed and split, so that no two of them share a stream."""

    def __init__(self, task_id: str = "", seed: int = 0, split: str = "train") -> None:
        super().__init__(stable_hash(task_id, seed, split))
        self._series = (task_id, split)
        self._position = seed

    def visit(self, count: int) -> int:
        """Pick one of `count` stored instances. Consecutive seeds visit all before any repeats."""
        start, stride = divmod(stable_hash(*self._series), count)
        while gcd(stride, count) != 1:
            stride += 1
        return (start + self._position * stride) % count
