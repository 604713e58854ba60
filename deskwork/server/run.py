"""Running the app under uvicorn, set so that the limits and the session rules hold."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from deskwork.core.errors import DeskworkError
from deskwork.server.metrics import SHARED_FOLDER
from deskwork.server.protocols import HttpProtocol, SocketProtocol
from deskwork.settings import Settings
from deskwork.store import Journal

AppMaker = Callable[[], FastAPI]

_PING_SECONDS = 20.0
_KEEP_ALIVE_SECONDS = 120
# A worker that is importing a large family on a busy machine is slow to answer, but not hung.
_WORKER_SILENCE_SECONDS = 60


def uvicorn_config(app: FastAPI | AppMaker, settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=isinstance(app, partial),
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        http=HttpProtocol,
        ws=SocketProtocol,
        # A model takes longer to reply than the usual five seconds.
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        # Session ids travel in query strings, and must not end up in a log.
        access_log=False,
        timeout_graceful_shutdown=settings.drain_seconds,
        timeout_worker_healthcheck=_WORKER_SILENCE_SECONDS,
        # A socket is given up only when it has missed its pings for the whole idle limit.
        ws_ping_interval=min(_PING_SECONDS, settings.idle_seconds / 4),
        ws_ping_timeout=settings.idle_seconds,
        # Uvicorn's own limit closes the socket. Below it, we refuse with a message instead.
        ws_max_size=4 * settings.max_message_bytes,
        # Compression doubles the memory that a session takes.
        ws_per_message_deflate=False,
    )


def run_server(make_app: AppMaker, settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C. With several workers, `make_app` must pickle."""
    allow_many_sockets()
    if settings.workers > 1:
        return _supervise(make_app, settings)
    # Uvicorn raises the signal again once it has drained, and a clean stop is no failure.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    return uvicorn.Server(uvicorn_config(_tuned(make_app), settings)).run()


def _supervise(make_app: AppMaker, settings: Settings) -> None:
    # A store that cannot be used is then reported once, in plain words.
    Journal(settings.store_url).close()
    config = uvicorn_config(partial(_as_worker, make_app), settings)
    with TemporaryDirectory(prefix="deskwork-metrics-") as folder:
        os.environ[SHARED_FOLDER] = folder
        supervisor = Multiprocess(config, sockets=[config.bind_socket()])
        supervisor.run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
        raise DeskworkError("A worker could not start. The log above has the cause.")


def _as_worker(make_app: AppMaker) -> FastAPI:
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    try:
        return _tuned(make_app)
    except DeskworkError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(STARTUP_FAILURE)


def _stop_with_supervisor() -> None:
    """A worker that outlived a killed supervisor would keep the port from its successor."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _tuned(make_app: AppMaker) -> FastAPI:
    app = make_app()
    # What exists by now lasts as long as the process, so no collection needs to visit it again.
    gc.collect()
    gc.freeze()
    # Steps that wait for one commit are many young objects, and none of them is garbage.
    gc.set_threshold(250_000, 3, 3)
    # The loop waits this long for a family's thread to let go, after each of its system calls.
    sys.setswitchinterval(0.001)
    return app


def allow_many_sockets() -> None:
    """The usual soft limit of 1,024 open files would refuse the thousandth session."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        wanted = 2**16 if most == resource.RLIM_INFINITY else most
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
