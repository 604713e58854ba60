"""An import's heavy part, spread over all cores."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

from deskwork.core import Workers
from deskwork.core.errors import DeskworkError
from deskwork.core.importing import DENSE_MODEL, ItemT, ResultT
from deskwork.packs.dense import load_model, write_index
from deskwork.packs.progress import progress_bar


class ProcessWorkers(Workers):
    """Works in this process until a job has taken `patience` seconds, then starts a pool."""

    def __init__(self, count: int | None = None, patience: float = 1.0) -> None:
        self._count = count or _usable_cores()
        self._patience = patience
        self._pool: ProcessPoolExecutor | None = None
        self._maps = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._maps.close()
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def map(
        self,
        work: Callable[[ItemT], ResultT],
        items: Iterable[ItemT],
        label: str,
        total: int | None = None,
    ) -> Iterator[ResultT]:
        # Closed on exit, or a failed import would leave its progress bar on the terminal.
        return self._maps.enter_context(closing(self._results(work, iter(items), label, total)))

    def check_dense(self, model: str = DENSE_MODEL) -> None:
        load_model(model)

    def embed(self, texts: Iterable[tuple[int, str]], path: Path, model: str = DENSE_MODEL) -> None:
        write_index(texts, path, model)

    def _results(
        self, work: Callable[[ItemT], ResultT], rest: Iterator[ItemT], label: str, total: int | None
    ) -> Generator[ResultT]:
        with progress_bar() as bar:
            task = bar.add_task(label, total=total)
            for results in (self._work_here(work, rest), self._work_in_pool(work, rest, label)):
                for result in results:
                    yield result
                    bar.advance(task)

    def _work_here(
        self, work: Callable[[ItemT], ResultT], items: Iterator[ItemT]
    ) -> Iterator[ResultT]:
        if self._pool is not None:
            return
        spent = 0.0
        for position, item in enumerate(items):
            started = time.monotonic()
            result = work(item)
            # The first item also pays for lazy imports, so it says little about the job.
            spent += time.monotonic() - started if position else 0
            yield result
            if spent >= self._patience and self._count > 1:
                return

    def _work_in_pool(
        self, work: Callable[[ItemT], ResultT], items: Iterator[ItemT], label: str
    ) -> Iterator[ResultT]:
        pending: deque[Future[ResultT]] = deque()
        try:
            for item in items:
                pending.append(self._started_pool().submit(work, item))
                if len(pending) > 2 * self._count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool:
            raise DeskworkError(
                f"A worker process died ({label}). The usual causes are too little memory, and a "
                'script that imports data outside `if __name__ == "__main__":`.'
            ) from None

    def _started_pool(self) -> ProcessPoolExecutor:
        if self._pool is None:
            # A fork would copy the progress bar's thread locks, open databases and the pack's lock.
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(self._count, context, _follow_parent)
        return self._pool


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it does."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
