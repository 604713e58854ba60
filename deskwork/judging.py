"""Running a family's judge: off the caller's thread and event loop, under a time limit."""

import asyncio
import inspect
import json
import threading
from collections.abc import Awaitable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any

from deskwork.core import Episode, Question, RawAction, Setup
from deskwork.core.episode import Turn
from deskwork.core.errors import DeskworkError, JudgeError, OutOfOrderError


def start(setup: Setup) -> Episode:
    """An episode whose `step` waits for the family's judge, if it has one."""
    return Episode(setup, ask)


def ask(question: Question) -> Any:
    pending = _submit(question)
    wait([pending], question.seconds)
    return _verdict(question, pending)


async def attempt(episode: Episode, action: RawAction) -> Turn:
    """`Episode.attempt`, with the event loop left free while a judge works."""
    question = episode.question(action)
    if question is None:
        return episode.attempt(action)
    asked_at = episode.history
    verdict = await verdict_on(question)
    if episode.history is not asked_at:
        raise OutOfOrderError("Another step was taken while this one was being judged.")
    return episode.attempt(action, verdict)


async def verdict_on(question: Question) -> Any:
    """`ask`, for an event loop."""
    pending = _submit(question)
    waiting = asyncio.wrap_future(pending)
    await asyncio.wait([waiting], timeout=question.seconds)
    if not waiting.cancel():
        waiting.exception()  # Marks it as seen, or asyncio logs it.
    return _verdict(question, pending)


def _submit(question: Question) -> Future[Any]:
    pending: Future[Any] = Future()
    pending.set_running_or_notify_cancel()

    def run() -> None:
        try:
            verdict = question.call()
            if inspect.isawaitable(verdict):
                limited = _within(verdict, question.seconds)
                verdict = asyncio.run_coroutine_threadsafe(limited, _judges_loop()).result()
            # Through JSON, so that a replay from the journal sees the very same value.
            pending.set_result(json.loads(json.dumps(verdict, allow_nan=False)))
        except Exception as error:
            pending.set_exception(error)

    # A thread cannot be stopped, so one that hangs must hold no pool and delay no exit.
    threading.Thread(target=run, daemon=True).start()
    return pending


async def _within(verdict: Awaitable[Any], seconds: float) -> Any:
    return await asyncio.wait_for(verdict, seconds)


_STARTING = threading.Lock()


def _judges_loop() -> asyncio.AbstractEventLoop:
    with _STARTING:
        return _running_loop()


@cache
def _running_loop() -> asyncio.AbstractEventLoop:
    """One loop for all async judges, since their HTTP clients are bound to the first they meet."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _verdict(question: Question, pending: Future[Any]) -> Any:
    error = pending.exception() if pending.done() else TimeoutError()
    if error is None:
        return pending.result()
    if isinstance(error, DeskworkError):
        raise error
    # The exception's own text may hold the answer or a key, so only its type goes to the caller.
    problem = (
        f"gave no verdict within {question.seconds:g} seconds"
        if isinstance(error, TimeoutError)
        else f"failed with {type(error).__name__}"
    )
    raise JudgeError(f"The judge {problem}. Nothing was applied or scored.") from error
