"""`environment_factory`: TRL runs the loop, and calls a family's actions as native tools."""

import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

from deskwork.adapters.rows import Tasks, first_looks, instance_of
from deskwork.adapters.trl.datasets import BUILDERS
from deskwork.adapters.trl.tools import tool_methods
from deskwork.core import StepResult
from deskwork.core.errors import InvalidRequestError, OutOfOrderError
from deskwork.rollouts.environments import Host, SyncEnv, host_at

_ENDED = "The episode has ended. Call no more tools."


class ToolEnvironment:
    """TRL offers the model every public method but `reset` and `get_reward`, so add none.

    It pools these and never closes one. Each therefore keeps one session for all its episodes,
    and gives it up when it is collected.
    """

    def __init__(self, host: Host) -> None:
        self._env = host.env().sync()
        self._result: StepResult | None = None
        self._failure: Exception | None = None
        weakref.finalize(self, _release, self._env)

    def reset(self, **row: Any) -> str:
        self._result = self._failure = None
        self._result = self._env.reset(**instance_of(row, BUILDERS))
        return self._result.observation.text

    def get_reward(self) -> float:
        """The score where the model stopped."""
        return self._latest().observation.score

    def _act(self, action: dict[str, Any]) -> str:
        if self._latest().done:
            return _ENDED
        try:
            self._result = self._env.step(action)
        except Exception as error:
            # TRL shows a tool's exception to the model and goes on, so `get_reward` raises it too.
            self._failure = error
            raise
        text = self._result.observation.text
        return f"{text}\n\n{_ENDED}" if self._result.done else text

    def _latest(self) -> StepResult:
        if self._failure is not None:
            raise self._failure
        if self._result is None:
            raise OutOfOrderError("There is no episode yet. Reset first.")
        return self._result


def _release(env: SyncEnv) -> None:
    if threading.current_thread() is threading.main_thread():
        env.close()
    else:
        # The collector may be running on the client's own thread, which closing waits for.
        threading.Thread(target=env.close, daemon=True).start()


Factory = Callable[[], ToolEnvironment]


def environment_factory(
    tasks: Tasks, *, data: str | None = None, env_url: str | None = None
) -> Factory | dict[str, Factory]:
    """For `GRPOTrainer(environment_factory=...)`, with an `episode_dataset` of the same tasks.

    Tasks of several families give a factory for each, which TRL picks by a row's `environment`.
    """
    host = host_at(env_url)
    families = dict.fromkeys(seen.family for seen in first_looks(host, tasks, None, data=data))
    factories = {family: _factory(host, family) for family in families}
    return factories if len(factories) > 1 else factories.popitem()[1]


def _factory(host: Host, family: str) -> Factory:
    tools = tool_methods(host.action_schema(family), ToolEnvironment._act)
    for name in tools:
        if name.startswith("_") or hasattr(ToolEnvironment, name):
            raise InvalidRequestError(
                f"TRL cannot offer a tool named {name}. Rename that action of {family}, "
                "or use rollout_func."
            )
    # TRL logs the reward under the class's name.
    return partial(type(family, (ToolEnvironment,), tools), host)
