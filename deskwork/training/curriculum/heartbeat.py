"""A sign of life from a long run."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import psutil

_GIB = 2**30


@contextmanager
def beating(seconds: float, beat: Callable[[], None]) -> Iterator[None]:
    """Call `beat` at once, and then every so many seconds from a thread of its own."""
    over = threading.Event()

    def keep_beating() -> None:
        while not over.wait(seconds):
            beat()

    beat()
    thread = threading.Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def heartbeat_line(doing: str, gpu_bytes: int | None) -> str:
    used, free = psutil.Process().memory_info().rss, psutil.virtual_memory().available
    gpu = "" if gpu_bytes is None else f", GPU {gpu_bytes / _GIB:.1f} GiB"
    return (
        f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {doing}; "
        f"memory {used / _GIB:.1f} GiB, {free / _GIB:.1f} GiB free{gpu}"
    )
