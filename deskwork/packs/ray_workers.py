"""Heavy work spread over a Ray cluster. It needs the `scale` extra."""

import logging
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self
from urllib.parse import urlsplit

from deskwork.core.errors import DeskworkError, InvalidRequestError
from deskwork.core.importing import ItemT, ResultT
from deskwork.packs.progress import progress_bar
from deskwork.packs.workers import ProcessWorkers

_RETRIES = 5
_CONNECT_SECONDS = 5


class RayWorkers(ProcessWorkers):
    """Runs each item as a Ray task, and runs it again elsewhere if its node dies.

    `address` is what `ray.init` takes. Embedding stays on this machine.
    """

    def __init__(self, address: str) -> None:
        super().__init__()
        try:
            import ray.exceptions
        except ImportError:
            raise InvalidRequestError(
                "--ray needs the scale extra: pip install 'openenv-deskwork[scale]'."
            ) from None
        self._ray = ray
        self._address = address
        self._connected_here = False

    def __enter__(self) -> Self:
        if not self._ray.is_initialized():
            try:
                _knock(self._address)
                self._ray.init(self._address, log_to_driver=False, logging_level=logging.ERROR)
            except (OSError, ValueError, RuntimeError) as error:
                raise InvalidRequestError(f"No Ray cluster at {self._address}: {error}") from None
            self._connected_here = True
        return self

    def __exit__(self, *_: object) -> None:
        if self._connected_here:
            self._ray.shutdown()
            self._connected_here = False

    def map(
        self,
        work: Callable[[ItemT], ResultT],
        items: Iterable[ItemT],
        label: str,
        total: int | None = None,
    ) -> Iterator[ResultT]:
        ray = self._ray
        remote = ray.remote(max_retries=_RETRIES, scheduling_strategy="SPREAD")(_apply)
        ahead = 4 * max(1, int(ray.cluster_resources().get("CPU", 1)))
        pending: deque[Any] = deque()
        with progress_bar() as bar:
            task = bar.add_task(label, total=total)
            for item in items:
                # Sent along each time, since it may hold a key and the object store is a file.
                pending.append(remote.remote(work, item))
                if len(pending) >= ahead:
                    yield self._result(pending.popleft(), label)
                    bar.advance(task)
            while pending:
                yield self._result(pending.popleft(), label)
                bar.advance(task)

    def _result(self, reference: Any, label: str) -> Any:
        try:
            return self._ray.get(reference)
        except self._ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            if isinstance(cause, DeskworkError):
                raise cause from None
            raise DeskworkError(
                f"A Ray task failed ({label}). Does every node have this Deskwork, its plug-ins "
                f"and its home folder? {type(cause).__name__}: {cause}"
            ) from None


def _apply(work: Callable[[ItemT], ResultT], item: ItemT) -> ResultT:
    return work(item)


def _knock(address: str) -> None:
    """Ray itself retries a dead address for minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if parts.port is not None:
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
