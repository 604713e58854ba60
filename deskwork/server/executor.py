"""Where a family's code runs: on the event loop if it is quick, and elsewhere if it is not."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from deskwork import judging
from deskwork.core import Episode, RawAction, Setup
from deskwork.core.episode import Turn
from deskwork.server.reset_pool import ResetPool

T = TypeVar("T")
Clock = Callable[[], float]

_SLOW_SECONDS = 0.003
_WARY_CALLS = 8
_THREADS = 4


@dataclass(slots=True)
class _Pace:
    """How one kind of call has gone lately, in CPU time."""

    clock: Clock
    wary: int
    """How many more quick calls it takes to be trusted on the loop."""
    slow_calls: int = 0
    tried: bool = False

    def note(self, seconds: float) -> None:
        self.tried = True
        if seconds > _SLOW_SECONDS:
            self.wary, self.slow_calls = _WARY_CALLS, self.slow_calls + 1
        elif self.wary:
            self.wary -= 1
        else:
            self.slow_calls = 0

    def time(self, call: Callable[[], T]) -> T:
        began = self.clock()
        try:
            return call()
        finally:
            self.note(self.clock() - began)


class FamilyExecutor:
    """The first calls of each kind go to a thread, since they may import libraries or load data.

    So do steps that have been slow. Resets that stay slow go to another process, since Python code
    in a thread still takes turns with the loop.
    """

    def __init__(self, clock: Clock = time.thread_time) -> None:
        self._resets: defaultdict[tuple[Any, ...], _Pace] = defaultdict(partial(_Pace, clock, 1))
        self._steps: defaultdict[tuple[Any, ...], _Pace] = defaultdict(
            partial(_Pace, clock, _WARY_CALLS)
        )
        self._first_reset: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._threads = ThreadPoolExecutor(_THREADS, "deskwork-families")
        self._pool = ResetPool()

    async def start(self, setup: Setup) -> Episode:
        pace, start = self._resets[_kind(setup)], partial(judging.start, setup)
        if not pace.tried:
            # One at a time, or a crowd at start-up would load the same data many times over.
            async with self._first_reset[setup.family.name]:
                if not pace.tried:
                    return await self._in_thread(pace, start)
        if not pace.wary:
            return pace.time(start)
        # A slow reset or two may only have filled a cache.
        if pace.slow_calls > 2 and (started := await self._pool.start(setup)):
            episode, seconds = started
            pace.note(seconds)
            return episode
        return await self._in_thread(pace, start)

    async def attempt(self, episode: Episode, action: RawAction) -> Turn:
        if episode.setup.family.has_judge:
            return await judging.attempt(episode, action)
        return await self.attempt_judged(episode, action, None)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._pool.close()

    async def attempt_judged(self, episode: Episode, action: RawAction, verdict: Any) -> Turn:
        """`attempt`, with the verdict already known."""
        pace = self._steps[_kind(episode.setup)]
        attempt = partial(episode.attempt, action, verdict)
        return await self._in_thread(pace, attempt) if pace.wary else pace.time(attempt)

    async def _in_thread(self, pace: _Pace, call: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._threads.submit(pace.time, call))


def _kind(setup: Setup) -> tuple[Any, ...]:
    return setup.family.name, setup.task.type, setup.data and setup.data.name
