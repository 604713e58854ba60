import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from deskwork.audit import audit
from deskwork.core import Catalog, Episode, Setup
from deskwork.core.errors import JudgeError
from deskwork.judging import start

from quiz import Judged


def setup_with(marker):
    family = Judged(marker)
    return Setup(family, family.tasks[0])


async def half_marks(answer, truth):
    await asyncio.sleep(0)
    return 0.5


async def never(answer, truth):
    await asyncio.Event().wait()


def leaking(answer, truth):
    raise KeyError(truth)


@pytest.mark.parametrize("marker", [half_marks, lambda answer, truth: 0.5])
def test_a_judge_may_be_plain_or_async(marker):
    assert start(setup_with(marker)).step("7").reward == 0.5


@pytest.mark.parametrize(
    ("marker", "message"),
    [
        (never, "no verdict within 0.3 seconds"),
        (lambda answer, truth: threading.Event().wait(3), "no verdict within 0.3 seconds"),
        (leaking, r"failed with KeyError\. Nothing"),
        (lambda answer, truth: float("nan"), "failed with ValueError"),
    ],
)
def test_a_failed_judge_is_an_error_and_changes_nothing(marker, message, serve):
    episode = start(setup_with(marker))
    with pytest.raises(JudgeError, match=message):
        episode.step("7")
    assert episode.state().step_count == 0

    server = serve(Catalog([Judged(marker)]))
    server.open(task_id="sum")
    assert server.post("/step", {"text": "7"}).json()["error"]["code"] == "judge_error"
    assert server.get("/state").json()["step_count"] == 0


def test_the_verdict_is_journalled_and_a_replay_asks_no_judge(serve):
    server = serve(Catalog([Judged(half_marks)]))
    server.open(task_id="sum", seed=0)
    server.post("/step", {"text": ""})
    server.post("/step", {"text": "7"})
    steps = server.desk.journal.read(1).steps[1:]
    replay = Episode(setup_with(leaking))
    assert [replay.step(step.input, step.verdict).reward for step in steps] == [0.01, 0.5]


def test_other_calls_go_on_while_a_judge_works(serve):
    asked, released = threading.Event(), threading.Event()

    def marker(answer, truth):
        if answer == "slow":
            asked.set()
            released.wait(20)
        return 1

    family = Judged(marker)
    family.judge_seconds = 20
    server = serve(Catalog([family]))
    session = {"session_id": server.open(task_id="sum")}
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(server.browser.post, "/step", json={"text": "slow", **session})
        assert asked.wait(20)
        assert server.post("/grader", {"task_id": "sum", "action": "7"}).json()["score"] == 0.99
        released.set()
        assert slow.result().json()["reward"] == 0.99
    assert len(server.desk.journal.read(1).steps) == 2


def test_a_judged_family_is_audited():
    assert audit(Judged(lambda answer, truth: answer == truth), 4).passed
    assert not audit(Judged(lambda answer, truth: 1), 4).passed
