import os
import signal
import subprocess
import sys
from itertools import count, islice

import pytest

from deskwork.core.errors import DeskworkError
from deskwork.packs import ProcessWorkers

from support import ROOT

KILLED_PARENT = """
import time
from deskwork.packs import ProcessWorkers
for _ in ProcessWorkers(2, patience=0).map(time.sleep, [0, 0, 600, 600], "Sleeping"):
    print(flush=True)
"""


def square(number):
    return number * number, os.getpid()


def test_a_tiny_job_starts_no_process():
    with ProcessWorkers(2, patience=600) as workers:
        results = list(workers.map(square, range(3), "Squaring"))
    assert results == [(0, os.getpid()), (1, os.getpid()), (4, os.getpid())]


def test_a_pool_keeps_order_reads_little_ahead_and_reports_failures():
    endless = count()
    with ProcessWorkers(2, patience=0) as workers:
        results = list(islice(workers.map(square, endless, "Squaring"), 50))
        assert [value for value, _ in results] == [n * n for n in range(50)]
        assert results[-1][1] != os.getpid()
        assert next(endless) <= 55

        with pytest.raises(ValueError, match="'x'"):
            list(workers.map(int, ["1", "x"], "Reading"))
        with pytest.raises(DeskworkError, match=r"worker process died \(Dying\)"):
            list(workers.map(signal.raise_signal, [signal.SIGKILL], "Dying"))


def test_workers_end_with_a_killed_parent():
    command = [sys.executable, "-c", KILLED_PARENT]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == [b"\n", b"\n"]
        parent.kill()
        # The workers hold the pipe too, so it closes only when the last of them has ended.
        assert parent.communicate(timeout=60)[0] == b""
