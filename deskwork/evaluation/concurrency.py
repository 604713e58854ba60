"""Playing many episodes at once: on this event loop, or in batches on other machines."""

import asyncio
from collections.abc import (
    AsyncGenerator,
    Awaitable,
    Callable,
    Coroutine,
    Iterable,
    Iterator,
    Sequence,
)
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import partial
from itertools import chain, islice
from math import ceil
from typing import Any, Protocol, TypeVar

from deskwork.core import Workers
from deskwork.evaluation.results import EpisodeResult, Failure
from deskwork.packs.progress import progress_bar

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

_OUTAGES = (
    "model_error",
    "request_refused",
    "connection_lost",
    "timeout",
    "unauthorized",
    "server_error",
    "server_full",
)
_OUTAGES_IN_A_ROW = 8
_HOPELESS = ("model_access", "request_unsupported")
NOT_TRIED = "Not tried."


class Plays(Protocol):
    async def play(self, planned: EpisodeResult) -> EpisodeResult:
        """A failure comes back as a failed episode."""

    async def close(self) -> None: ...


async def as_finished(
    work: Callable[[ItemT], Awaitable[ResultT]], items: Iterable[ItemT], at_once: int
) -> AsyncGenerator[ResultT, None]:
    """`work` on each item, `at_once` of them at a time. Closing it cancels those under way."""
    rest = iter(items)
    running: list[asyncio.Future[ResultT]] = []
    try:
        while running := running + [
            asyncio.ensure_future(work(item)) for item in islice(rest, at_once - len(running))
        ]:
            await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for finished in [future for future in running if future.done()]:
                running.remove(finished)
                yield finished.result()
    finally:
        for future in running:
            future.cancel()
        await asyncio.gather(*running, return_exceptions=True)


def batches(items: Iterable[ItemT], size: int) -> Iterator[list[ItemT]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


class Fuse:
    """Stops trying when a retry cannot help, or a service is down. The rest fail at once."""

    def __init__(self, player: Plays) -> None:
        self._player = player
        self._outages = 0
        self._answered = False
        self.blown: Failure | None = None

    async def play(self, planned: EpisodeResult) -> EpisodeResult:
        if self.blown:
            return planned.failed(self.blown)
        return self.watch(await self._player.play(planned))

    def watch(self, played: EpisodeResult) -> EpisodeResult:
        failure = played.failure
        self._outages = self._outages + 1 if failure and failure.code in _OUTAGES else 0
        self._answered |= bool(played.steps)
        # A refusal may be about one episode's text alone, but not if no request has ever worked.
        doubtful = failure and failure.code == "request_refused" and not self._answered
        most = 2 if doubtful else _OUTAGES_IN_A_ROW
        if failure and (failure.code in _HOPELESS or self._outages >= most):
            self.blown = Failure(code="not_tried", message=f"{NOT_TRIED} {failure.message}")
        return played


async def play_all(
    player: Plays,
    planned: Sequence[EpisodeResult],
    keep: Callable[[EpisodeResult], None],
    concurrency: int,
    workers: Workers | None = None,
    label: str = "Episodes",
) -> None:
    """Hand each episode to `keep` as it ends. With `workers`, each plays `concurrency` at once."""
    fuse = Fuse(player)
    if workers is None:
        try:
            with progress_bar() as bar:
                task = bar.add_task(label, total=len(planned))
                async with aclosing(as_finished(fuse.play, planned, concurrency)) as finished:
                    async for played in finished:
                        keep(played)
                        bar.advance(task)
        finally:
            await player.close()
        return
    waiting = batches(planned, concurrency)
    # Read lazily, so that nothing more is sent out once the fuse has blown.
    sent = iter(lambda: None if fuse.blown else next(waiting, None), None)
    total = ceil(len(planned) / concurrency)
    for batch in workers.map(partial(_play_batch, player), sent, f"{label}, in batches", total):
        for played in batch:
            keep(fuse.watch(played))
    for untried in chain.from_iterable(waiting):
        keep(await fuse.play(untried))


def _play_batch(player: Plays, batch: list[EpisodeResult]) -> list[EpisodeResult]:
    async def play() -> list[EpisodeResult]:
        try:
            return await asyncio.gather(*map(player.play, batch))
        finally:
            await player.close()

    return run_to_end(play())


def run_to_end(work: Coroutine[Any, Any, ResultT]) -> ResultT:
    """On a thread of its own, since workers that stay in process run inside the caller's loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
