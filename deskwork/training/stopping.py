"""Ending a run early, at a point from which it can go on."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from deskwork.core.errors import DeskworkError

_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class SignalledError(DeskworkError):
    """SIGTERM or Ctrl-C ended the run. Its work is saved."""

    code = "signalled"

    def __init__(self, number: int) -> None:
        super().__init__(f"Stopped by {signal.Signals(number).name}.")
        self.exit_status = 128 + number


class OutOfTimeError(DeskworkError):
    """The deadline ended the run. Its work is saved."""

    code = "out_of_time"


@dataclass
class Stop:
    """Long work asks this, between its steps, whether to go on."""

    clock: Callable[[], float] = time.monotonic
    deadline: float | None = None
    signalled: int | None = None

    @property
    def due(self) -> bool:
        late = self.deadline is not None and self.clock() >= self.deadline
        return late or self.signalled is not None

    def raise_if_due(self) -> None:
        if self.signalled is not None:
            raise SignalledError(self.signalled)
        if self.due:
            raise OutOfTimeError("The time is up.")

    @contextmanager
    def on_signals(self) -> Iterator[None]:
        """SIGTERM or Ctrl-C makes this due. A second Ctrl-C ends the process at once."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return

        def receive(number: int, frame: object) -> None:
            self.signalled = number
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        earlier = {number: signal.signal(number, receive) for number in _SIGNALS}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)
