"""Episodes worth imitating: the reference's, or stored ones that scored high."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import ceil

from deskwork.core import Episode, Split, Task, Workers
from deskwork.core.score import SUCCESS
from deskwork.evaluation.concurrency import batches
from deskwork.evaluation.instances import Instance, consecutive
from deskwork.evaluation.replay import difference_in
from deskwork.evaluation.scripted import as_reply, reference_replies
from deskwork.evaluation.selection import task_filter
from deskwork.evaluation.stored import Stored
from deskwork.judging import start
from deskwork.launcher import Launcher
from deskwork.rollouts.conversation import Conversation, Message, Reply

_BATCH = 32


@dataclass(frozen=True)
class Demonstration:
    instance: Instance
    messages: list[Message]
    """From the system's message to the last reply."""
    score: float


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
            launcher.setup({"task_id": task.id, "seed": seed, "split": split, "data": data}),
            sizes[split],
        )
    )
    most = ceil(sum(1 if task.fixed else sum(sizes.values()) for task in tasks) / _BATCH)
    played = (workers or Workers()).map(
        partial(_demonstrate_all, launcher), batches(instances, _BATCH), "Batches", most
    )
    return chain.from_iterable(played)


def demonstrate(launcher: Launcher, instance: Instance) -> Demonstration | LeftOut:
    """The reference's episode, played from the very text that the rows will hold."""
    episode = start(instance.setup(launcher))
    if not episode.setup.family.has_reference:
        return f"{instance.task_id} has no reference"
    conversation, replies = Conversation(), reference_replies(episode)
    while not episode.done:
        conversation.show(episode.observation.text)
        conversation.hear(Reply(reply := next(replies)))
        episode.step(reply)
    if not episode.observation.success:
        return "the reference did not solve it"
    return Demonstration(instance, conversation.messages, episode.observation.score)


def stored_demonstrations(
    episodes: Iterable[Stored],
    launcher: Launcher,
    selector: str | Sequence[str] = "all",
    splits: Sequence[Split] | None = None,
    data: str | None = None,
    min_score: float = SUCCESS,
    include_fixed: bool = False,
) -> Iterator[Demonstration | LeftOut]:
    """Each is replayed first, so that its prompts and its score are those of today."""
    wanted = task_filter(selector, launcher, data, include_fixed)
    for stored in episodes:
        if stored.data != data:
            yield "played on other data (see --data)"
        elif stored.score < min_score:
            yield f"scored under {min_score:g}"
        elif any(step.error for step in stored.steps):
            yield "holds a malformed or refused action"
        elif difference := difference_in(stored, launcher):
            yield f"its replay is not the same ({difference.kind})"
        else:
            episode = Episode(stored.setup(launcher))
            task = episode.setup.task
            split: Split = "train" if task.fixed else stored.split
            if task.structure_only:
                yield "checked for structure only"
            elif not wanted(task):
                yield "a fixed task (see --include-fixed)" if task.fixed else "of another task"
            elif splits is not None and split not in splits:
                yield "of another split"
            else:
                yield _retold(episode, stored, split)


def _demonstrate_all(launcher: Launcher, batch: list[Instance]) -> list[Demonstration | LeftOut]:
    return [demonstrate(launcher, instance) for instance in batch]


def _retold(episode: Episode, stored: Stored, split: Split) -> Demonstration | LeftOut:
    conversation = Conversation()
    for step in stored.steps:
        conversation.show(episode.observation.text)
        conversation.hear(Reply(as_reply(episode.setup.family, step.input)))
        episode.step(step.input, step.verdict)
    if not episode.done:
        return "unfinished"
    instance = Instance.of(episode.setup).model_copy(update={"split": split})
    return Demonstration(instance, conversation.messages, stored.score)
