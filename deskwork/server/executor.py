"""Where work runs: on the event loop if it is quick, and elsewhere if it is not."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from deskwork import judging
from deskwork.core import Episode, RawAction, Setup
from deskwork.core.episode import UNASKED, Turn
from deskwork.core.limits import MAX_VALUES
from deskwork.launcher import Launcher
from deskwork.server.reset_pool import ResetPool
from deskwork.store.entries import json_text

T = TypeVar("T")
Clock = Callable[[], float]

LARGE_BYTES = 2**14
_HUGE_BYTES = 2**17
_BYTES_A_MARK = 32
_SLOW_SECONDS = 0.003
_WARY_CALLS = 8
_THREADS = 4
_TURNS_A_STEP = 6
_TURN_SECONDS = 0.002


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


class _Lane:
    """The thread for inputs of one class of size."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "deskwork-large")
        self._queue = asyncio.Lock()

    async def run(self, call: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.thread.submit(call))

    async def run_after_others(self, call: Callable[[], T]) -> T:
        """First let the loop finish the steps that it has begun.

        Parsing holds the interpreter, so they would wait for another parse at each system call.
        """
        async with self._queue:
            for _ in range(_TURNS_A_STEP):
                await asyncio.sleep(_TURN_SECONDS)
            return await self.run(call)


class FamilyExecutor:
    """The first calls of each kind go to a thread, since they may import libraries or load data.

    So do steps that have been slow. Resets that stay slow go to another process, since Python code
    in a thread still takes turns with the loop.

    Large inputs have threads of their own, one for each class of size. However many a caller sends,
    they hold up only inputs that are at least a quarter as large.
    """

    def __init__(self, clock: Clock = time.thread_time) -> None:
        self._resets: defaultdict[tuple[Any, ...], _Pace] = defaultdict(partial(_Pace, clock, 1))
        self._steps: defaultdict[tuple[Any, ...], _Pace] = defaultdict(
            partial(_Pace, clock, _WARY_CALLS)
        )
        self._finding_packs = _Pace(clock, 1)
        self._first_reset: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._largest_input: WeakKeyDictionary[Episode, int] = WeakKeyDictionary()
        self._threads = ThreadPoolExecutor(_THREADS, "deskwork-families")
        self._lanes: defaultdict[int, _Lane] = defaultdict(_Lane)
        self._pool = ResetPool()

    async def by_size(self, size: int, call: Callable[..., T], *arguments: Any) -> T:
        """Run something whose cost grows with `size` bytes of a caller's input."""
        if size < LARGE_BYTES:
            return call(*arguments)
        lane = self._lanes[(size.bit_length() + 1) // 2]
        run = lane.run if size < _HUGE_BYTES else lane.run_after_others
        return await run(partial(call, *arguments))

    async def setup(
        self, launcher: Launcher, keys: Mapping[str, Any], default_seed: int | None = None
    ) -> Setup:
        """`Launcher.setup`, which reads the disk if the keys name a pack."""
        read, size = partial(launcher.setup, keys, default_seed), size_of(keys)
        if keys.get("data") is None:
            return await self.by_size(size, read)
        return await self._run(self._finding_packs, size, read)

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

    async def attempt(
        self, episode: Episode, action: RawAction, verdict: Any = UNASKED, sent: str = ""
    ) -> Turn:
        """`Episode.attempt`. Unless `verdict` is given, the family's judge is asked for it.

        `sent` is the action as JSON, where the caller has that already.
        """
        pace = self._steps[_kind(episode.setup)]
        # A family may read an earlier action again at every later step.
        size = max(size_of(sent or action), self._largest_input.get(episode, 0))
        if size >= LARGE_BYTES:
            self._largest_input[episode] = size
        if verdict is UNASKED and episode.setup.family.has_judge:
            question = await self._run(pace, size, partial(episode.question, action))
            verdict = None if question is None else await judging.verdict_on(question)
        return await self._run(pace, size, partial(episode.attempt, action, verdict))

    def close(self) -> None:
        for threads in (self._threads, *(lane.thread for lane in self._lanes.values())):
            threads.shutdown(wait=False, cancel_futures=True)
        self._pool.close()

    async def _run(self, pace: _Pace, size: int, call: Callable[[], T]) -> T:
        # What a large input takes says nothing of the usual ones, so the pace does not hear of it.
        if size >= LARGE_BYTES:
            return await self.by_size(size, call)
        return await self._in_thread(pace, call) if pace.wary else pace.time(call)

    async def _in_thread(self, pace: _Pace, call: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._threads.submit(pace.time, call))


def size_of(given: Any) -> int:
    """In bytes, with a surcharge for the marks at which a reply's reader has to stop."""
    text = given if isinstance(given, str) else json_text(given)
    if len(text) * _BYTES_A_MARK < LARGE_BYTES:
        return len(text)
    return len(text) + _BYTES_A_MARK * min(MAX_VALUES, sum(map(text.count, "{[(<,")))


def _kind(setup: Setup) -> tuple[Any, ...]:
    return setup.family.name, setup.task.type, setup.data and setup.data.name
