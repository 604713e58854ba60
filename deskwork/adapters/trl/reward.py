"""The reward function of one-reply tasks."""

from collections.abc import Callable, Sequence
from typing import Any

from deskwork.adapters.rows import instance_of
from deskwork.adapters.trl.datasets import BUILDERS
from deskwork.rollouts.conversation import Output
from deskwork.rollouts.environments import INSTANCE_KEYS, host_at
from deskwork.rollouts.reward import concurrently, score_reply


def reward_function(env_url: str | None = None) -> Callable[..., list[float]]:
    """For `reward_funcs`: scores each completion on the instance that its row names.

    A failed judge or a lost server raises, and so stops the run.
    """
    host = host_at(env_url)

    def deskwork(completions: Sequence[Output], **columns: Any) -> list[float]:
        def score(index: int) -> float:
            row = {key: columns[key][index] for key in INSTANCE_KEYS if key in columns}
            return score_reply(host, instance_of(row, BUILDERS), completions[index]).score

        return concurrently(score, range(len(completions)))

    return deskwork
