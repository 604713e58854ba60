"""Helper processes that start episodes, so that a slow reset stalls no other session.

They are plain subprocesses. `multiprocessing` would run an embedding program's script again in
each, and these end with their pipe when the server is killed.
"""

import asyncio
import copy
import io
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from deskwork import judging
from deskwork.core import Episode, Family, Setup

logger = logging.getLogger("deskwork")

_MOST_HELPERS = 4
# A larger episode holds data that episodes share, which would be copied into every session.
_MOST_BYTES = 2**20
_REST_SECONDS = 300
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class ResetPool:
    def __init__(self) -> None:
        size = min(_MOST_HELPERS, os.cpu_count() or 1)
        self._threads = ThreadPoolExecutor(size, "deskwork-resets")
        self._helpers: dict[int, _Helper] = {}
        self._resting_until: dict[str, float] = {}

    async def start(self, setup: Setup) -> tuple[Episode, float] | None:
        """The episode, and the CPU time that it took. None if the caller must start it itself."""
        family = setup.family.name
        if time.monotonic() < self._resting_until.get(family, 0):
            return None
        try:
            return await asyncio.wrap_future(self._threads.submit(self._start, setup))
        except Exception as error:
            self._resting_until[family] = time.monotonic() + _REST_SECONDS
            logger.warning("Resets of %s are slow, and cannot use a helper: %r", family, error)
            return None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for helper in list(self._helpers.values()):
            helper.close()

    def _start(self, setup: Setup) -> tuple[Episode, float] | None:
        thread = threading.get_ident()
        if thread not in self._helpers:
            self._helpers[thread] = _Helper()
        try:
            return self._helpers[thread].start(setup)
        except (EOFError, BrokenPipeError):
            helper = self._helpers.pop(thread)
            helper.close()
            # One that has worked was killed from outside, and the next reset starts another.
            if not helper.families:
                raise
            return None


class _Helper:
    def __init__(self) -> None:
        self.families: set[str] = set()
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Out of Ctrl-C's reach. In a session of its own, Linux would ignore its niceness.
            process_group=0,
        )

    def start(self, setup: Setup) -> tuple[Episode, float] | None:
        assert self._process.stdin
        assert self._process.stdout
        name = setup.family.name
        family = None if name in self.families else _without_caches(setup.family)
        no_family: Any = None
        request = pickle.dumps((name, family, replace(setup, family=no_family)))
        pickle.dump(request, self._process.stdin)
        self._process.stdin.flush()
        problem, packed, seconds = pickle.load(self._process.stdout)
        if problem:
            raise pickle.PickleError(problem)
        self.families.add(name)
        return (_Unpacker(packed, setup).load(), seconds) if packed else None

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


def serve() -> None:
    """A helper's whole life."""
    replies = os.fdopen(os.dup(1), "wb")
    # Whatever a family prints must not land among the replies.
    os.dup2(2, 1)
    if hasattr(os, "nice"):
        os.nice(10)
    families: dict[str, Family[Any, Any]] = {}
    with suppress(EOFError, BrokenPipeError):
        while True:
            request = pickle.load(sys.stdin.buffer)
            try:
                name, family, setup = pickle.loads(request)
                reply = "", *_packed(replace(setup, family=families.setdefault(name, family)))
            except Exception as error:
                reply = f"{type(error).__name__}: {error}", b"", 0.0
            pickle.dump(reply, replies)
            replies.flush()


def _packed(setup: Setup) -> tuple[bytes, float]:
    began = time.process_time()
    try:
        episode = judging.start(setup)
    except Exception:
        # The server then meets the same failure itself, and reports it as usual.
        return b"", 0.0
    seconds = time.process_time() - began
    _Packer(buffer := io.BytesIO(), setup).dump(episode)
    if buffer.tell() > _MOST_BYTES:
        raise pickle.PickleError(f"an episode takes {buffer.tell()} bytes")
    return buffer.getvalue(), seconds


def _without_caches(family: Family[Any, Any]) -> Family[Any, Any]:
    bare = copy.copy(family)
    for name in vars(family).copy():
        if isinstance(getattr(type(family), name, None), cached_property):
            del vars(bare)[name]
    return bare


def _shared(setup: Setup) -> tuple[object, ...]:
    """What both sides have. An episode's references to these stay references."""
    return setup, setup.family, setup.family.observation, setup.data


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, setup: Setup) -> None:
        super().__init__(file)
        self._places = {id(part): place for place, part in enumerate(_shared(setup))}

    def persistent_id(self, part: Any) -> int | None:
        return self._places.get(id(part))


class _Unpacker(pickle.Unpickler):
    def __init__(self, packed: bytes, setup: Setup) -> None:
        super().__init__(io.BytesIO(packed))
        self._parts = _shared(setup)

    def persistent_load(self, place: Any) -> object:
        return self._parts[place]
