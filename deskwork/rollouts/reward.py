"""From a model's message to a score, for trainers that sample on their own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, TypeVar

from deskwork.core import Observation, Setup
from deskwork.core.errors import ChangedError, InvalidRequestError
from deskwork.judging import start
from deskwork.launcher import Launcher, home_launcher
from deskwork.rollouts.conversation import Output, text_of
from deskwork.rollouts.environments import Host, Keys
from deskwork.rollouts.instances import Instance
from deskwork.rollouts.loop import Played, run_now
from deskwork.rollouts.replay import Recorded, replay

T = TypeVar("T")
U = TypeVar("U")

_MOST_AT_ONCE = 16


def score_reply(host: Host, keys: Keys, output: Output) -> Observation:
    """The observation, with its score, after one reply to a fresh episode."""
    with closing(host.env().sync()) as env:
        env.reset(**keys)
        return env.step(text_of(output)).observation


def concurrently(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """In order. A batch then waits for its slowest judge or server, not for their sum."""
    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        return list(pool.map(work, items))


def setup_of_row(instance: Instance, launcher: Launcher) -> Setup:
    try:
        return instance.setup(launcher)
    except ChangedError as error:
        raise ChangedError(f"{error} The row cannot be scored: export it again.") from None


class UnifiedRewardFunction:
    """Scores rows of any task and any export format. It is also a reward function for TRL."""

    def __init__(
        self,
        launcher: Launcher | None = None,
        on_played: Callable[[Sequence[Played]], None] | None = None,
    ) -> None:
        """`on_played` is shown each batch that a trainer has it score."""
        self._launcher = launcher or home_launcher()
        self._on_played = on_played
        # TRL names a reward in its logs by this.
        self.__name__ = "deskwork"

    def reward(self, sample: Mapping[str, Any], output: Output) -> float:
        """The score once `output` is given in place of the row's last reply."""
        return self.observe(sample, output).score

    def observe(self, sample: Mapping[str, Any], output: Output) -> Observation:
        """As `reward`, with the layers that explain the score."""
        return self._play(sample, output).trajectory.result.observation

    def __call__(
        self, prompts: Sequence[Any], completions: Sequence[Output], **columns: Any
    ) -> list[float]:
        keys = columns.keys() & {"task", *Instance.model_fields}
        played = [
            self._play({"prompt": prompt, **{key: columns[key][n] for key in keys}}, completion)
            for n, (prompt, completion) in enumerate(zip(prompts, completions, strict=True))
        ]
        if self._on_played:
            self._on_played(played)
        return [each.trajectory.score for each in played]

    def _play(self, sample: Mapping[str, Any], output: Output) -> Played:
        instance = Instance.of_row(sample)
        episode = start(setup := setup_of_row(instance, self._launcher))
        trajectory, mismatches = run_now(replay(episode, _records_of(sample)))
        changes = instance.changes_in(setup)
        if episode.done or not all(each.is_explained_by(changes) for each in mismatches):
            raise ChangedError(
                f"The row's prompt is not what {setup.task.id} shows for its seed, "
                "split and data, so an answer to it cannot be scored."
            )
        trajectory.moves.append(reply := text_of(output))
        trajectory.results.append(episode.step(reply))
        return Played(instance.reset_keys, trajectory, episode)


def _records_of(sample: Mapping[str, Any]) -> list[Recorded]:
    """The steps that a row's prompt has already taken."""
    prompt = sample["messages"][:-1] if "messages" in sample else sample.get("prompt")
    if prompt is None or isinstance(prompt, str):
        raise InvalidRequestError("The row needs its prompt or messages, as a list of messages.")
    replies = [None, *(text_of(turn) for turn in prompt if turn["role"] == "assistant")]
    texts = [turn["content"] for turn in prompt if turn["role"] not in ("system", "assistant")]
    if texts and len(texts) != len(replies):
        raise InvalidRequestError("The row's prompt should end with an observation.")
    return list(map(Recorded, replies, texts))
