"""The reward of any output against an exported row."""

from collections.abc import Mapping, Sequence
from typing import Any

from deskwork.core import Observation
from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation.exports.rows import instance_of
from deskwork.evaluation.instances import ChangedError, Instance
from deskwork.evaluation.selection import home_launcher
from deskwork.judging import start
from deskwork.launcher import Launcher
from deskwork.rollouts.conversation import Message

Output = str | Sequence[Message]
"""A reply, or TRL's list of messages that ends with one."""


class UnifiedRewardFunction:
    """Scores rows of any task and any export format. It is also a reward function for TRL."""

    def __init__(self, launcher: Launcher | None = None) -> None:
        self._launcher = launcher or home_launcher()
        # TRL names a reward in its logs by this.
        self.__name__ = "deskwork"

    def reward(self, sample: Mapping[str, Any], output: Output) -> float:
        """The score once `output` is given in place of the row's last reply."""
        return self.observe(sample, output).score

    def observe(self, sample: Mapping[str, Any], output: Output) -> Observation:
        """As `reward`, with the layers that explain the score."""
        episode = start(instance_of(sample).setup(self._launcher))
        turns = [turn for turn in _prompt_of(sample) if turn["role"] != "system"]
        for turn in turns:
            if turn["role"] == "assistant":
                episode.step(turn["content"])
            elif turn["content"] != episode.observation.text:
                raise ChangedError(
                    f"The row's prompt is not what {episode.setup.task.id} shows for its seed, "
                    "split and data, so an answer to it cannot be scored."
                )
        reply = output if isinstance(output, str) else output[-1]["content"] or ""
        return episode.step(reply).observation

    def __call__(
        self, prompts: Sequence[Any], completions: Sequence[Output], **columns: Any
    ) -> list[float]:
        keys = columns.keys() & {"task", *Instance.model_fields}
        return [
            self.reward({"prompt": prompt, **{key: columns[key][n] for key in keys}}, completion)
            for n, (prompt, completion) in enumerate(zip(prompts, completions, strict=True))
        ]


def _prompt_of(sample: Mapping[str, Any]) -> Sequence[Message]:
    prompt = sample["messages"][:-1] if "messages" in sample else sample.get("prompt")
    if prompt is None or isinstance(prompt, str):
        raise InvalidRequestError("The row needs its prompt or messages, as a list of messages.")
    return list(prompt)
