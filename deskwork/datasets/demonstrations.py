"""Episodes worth imitating: the reference's, or stored ones that scored high."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import ceil
from typing import Self

from deskwork.core import Split, Task, Workers
from deskwork.core.levels import Levels, read_levels
from deskwork.core.score import SUCCESS
from deskwork.evaluation.concurrency import batches
from deskwork.evaluation.replay import replay_stored
from deskwork.evaluation.selection import task_filter
from deskwork.evaluation.stored import Stored
from deskwork.launcher import Launcher
from deskwork.rollouts.conversation import Message, as_reply
from deskwork.rollouts.instances import Instance, consecutive
from deskwork.rollouts.loop import Trajectory, action_of
from deskwork.rollouts.policies import play_reference

_BATCH = 32


@dataclass(frozen=True)
class Demonstration:
    instance: Instance
    messages: list[Message]
    """From the system's message to the last reply."""
    score: float

    @classmethod
    def of(cls, instance: Instance, trajectory: Trajectory) -> Self:
        return cls(instance, trajectory.conversation().messages[:-1], trajectory.score)


LeftOut = str
"""Why an episode gives no demonstration."""


def reference_demonstrations(
    tasks: Sequence[Task],
    sizes: Mapping[Split, int],
    launcher: Launcher,
    data: str | None = None,
    seed: int = 0,
    workers: Workers | None = None,
) -> Iterator[Demonstration | LeftOut]:
    """The held-out splits come first, so that a repeated episode is dropped from `train`."""
    instances = (
        Instance.of(setup)
        for split in reversed(list(sizes))
        for task in tasks
        if not task.fixed or split == next(iter(sizes))
        for setup in consecutive(
            Instance(task_id=task.id, seed=seed, split=split, level=task.level, data=data).setup(
                launcher
            ),
            sizes[split],
        )
    )
    most = sum(1 if task.fixed else sum(sizes.values()) for task in tasks)
    return demonstrations_of(instances, most, launcher, workers)


def demonstrations_of(
    instances: Iterable[Instance], most: int, launcher: Launcher, workers: Workers | None = None
) -> Iterator[Demonstration | LeftOut]:
    """`most` bounds their number, for the progress bar."""
    work = partial(_demonstrate_all, launcher)
    played = (workers or Workers()).map(
        work, batches(instances, _BATCH), "Batches", ceil(most / _BATCH)
    )
    return chain.from_iterable(played)


def demonstrate(launcher: Launcher, instance: Instance) -> Demonstration | LeftOut:
    """The reference's episode, played from the very text that the rows will hold."""
    setup = instance.setup(launcher)
    if not setup.family.has_reference:
        return f"{instance.task_id} has no reference"
    solved = play_reference(setup, as_text=True)
    if not solved.result.observation.success:
        return "the reference did not solve it"
    return Demonstration.of(instance, solved)


def stored_demonstrations(
    episodes: Iterable[Stored],
    launcher: Launcher,
    selector: str | Sequence[str] = "all",
    splits: Sequence[Split] | None = None,
    data: str | None = None,
    min_score: float = SUCCESS,
    include_fixed: bool = False,
    level: Levels = None,
) -> Iterator[Demonstration | LeftOut]:
    """Each is replayed first, so that its prompts and its score are those of today."""
    wanted = task_filter(selector, launcher, data, include_fixed)
    for stored in episodes:
        if stored.data != data:
            yield "played on other data (see --data)"
        elif level is not None and stored.level not in read_levels(level):
            yield "of another level"
        elif stored.score < min_score:
            yield f"scored under {min_score:g}"
        else:
            yield _retold(stored, launcher, wanted, splits, min_score)


def _demonstrate_all(launcher: Launcher, batch: list[Instance]) -> list[Demonstration | LeftOut]:
    return [demonstrate(launcher, instance) for instance in batch]


def _retold(
    stored: Stored,
    launcher: Launcher,
    wanted: Callable[[Task], bool],
    splits: Sequence[Split] | None,
    min_score: float,
) -> Demonstration | LeftOut:
    today, difference = replay_stored(stored, launcher)
    if any(result.observation.error for result in today.results):
        return "holds a malformed or refused action"
    if difference and not difference.is_declared:
        return f"its replay is not the same ({difference.kind})"
    if today.score < min_score:
        return f"scored under {min_score:g}"
    setup = stored.setup(launcher)
    split: Split = "train" if setup.task.fixed else stored.split
    if setup.task.structure_only:
        return "checked for structure only"
    if not wanted(setup.task):
        return "a fixed task (see --include-fixed)" if setup.task.fixed else "of another task"
    if splits is not None and split not in splits:
        return "of another split"
    if not today.result.done:
        return "unfinished"
    today.moves = [as_reply(setup.family, action_of(move)) for move in today.moves]
    return Demonstration.of(Instance.of(setup).model_copy(update={"split": split}), today)
