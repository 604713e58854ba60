"""A phase's data as rows for TRL. Their messages are those that evaluation shows."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, cycle, groupby, islice, zip_longest
from math import ceil
from random import Random
from typing import Any, NamedTuple

from deskwork.adapters.rows import reset_keys
from deskwork.adapters.trl.datasets import episode_prompt
from deskwork.core import Split
from deskwork.core.errors import FamilyError, InvalidRequestError
from deskwork.core.levels import LEVELS
from deskwork.datasets.demonstrations import LeftOut, demonstrate
from deskwork.datasets.rows import Row
from deskwork.evaluation import Plan
from deskwork.evaluation.learnable import read_instances
from deskwork.launcher import home_launcher
from deskwork.packs.progress import note
from deskwork.rollouts.conversation import Message, opening
from deskwork.rollouts.environments import INSTANCE_KEYS, host_at
from deskwork.rollouts.instances import Instance
from deskwork.rollouts.reward import setup_of_row
from deskwork.training.config import AUTO, DataSource, Phase, Sft
from deskwork.training.dataset_files import read_rows


class Origin(NamedTuple):
    """Where a data set's rows or a profile's instances come from."""

    tasks: tuple[str, ...]
    data: str | None
    """Their data pack, if they share one."""
    level: str | None

    @classmethod
    def of(cls, instances: Sequence[Instance]) -> "Origin":
        packs = {each.data for each in instances}
        return cls(
            tuple(sorted({each.task_id for each in instances})),
            packs.pop() if len(packs) == 1 else None,
            ",".join(sorted({str(each.level) for each in instances})) or None,
        )


def dataset_origin(dataset: str) -> Origin:
    rows = read_rows(dataset, "train")
    exported = (row for row in rows if row.get("task") and "seed" in row)
    return Origin.of([Instance.of_row({"split": "train", **row}) for row in exported])


def training_tasks(source: DataSource, include_fixed: bool = False) -> tuple[str, ...]:
    """The ids of the tasks that `source` names in any way, less those that training leaves out."""
    return tuple(dict.fromkeys(each.task_id for each in task_levels(source, include_fixed)))


def task_levels(source: DataSource, include_fixed: bool = False) -> Sequence[Instance]:
    """The first instance of each task at each of its levels that may be trained on."""
    return Plan.of(
        ",".join(source.tasks),
        1,
        split="train",
        data=source.data,
        seed=source.seed,
        on_server=source.env_url is not None,
        training=True,
        include_fixed=include_fixed,
        level=LEVELS if source.level == AUTO else source.level,
    ).episodes


def training_rows(phase: Phase) -> list[Row]:
    source = phase.source
    if source.dataset is not None:
        return _from_dataset(phase, source.dataset, "train")
    if isinstance(phase.method, Sft):
        return [row for each in _sft_instances(phase) for row in _demonstrated(each)]
    return list(map(instance_row, _grpo_instances(phase)))


def instance_row(instance: Instance) -> Row:
    """For live GRPO, which leaves the first observation to the rollout."""
    keys = instance.model_dump(include=set(INSTANCE_KEYS))
    return {"prompt": episode_prompt(keys), **keys}


def held_out_rows(phase: Phase) -> list[Row]:
    source = phase.source.eval_dataset
    return [] if source is None else _from_dataset(phase, source, "validation")


def first_prompts(rows: Sequence[Row], env_url: str | None) -> list[list[Message]]:
    """Of live GRPO rows, which leave their first observation to the rollout."""
    with closing(host_at(env_url).env().sync()) as env:
        resets = (env.reset(**reset_keys(row)) for row in rows)
        return [opening(result.observation.text) for result in resets]


def _sft_instances(phase: Phase) -> Iterable[Instance]:
    """The tasks take turns, and no instance comes twice."""
    source, count = phase.source, phase.live_samples
    if source.instances is not None:
        return _listed(source, source.instances)[: phase.method.max_samples]
    firsts = _starting_levels(source)
    each = ceil(count / len(firsts))
    keys: dict[str, Any] = {"split": "train", "data": source.data, "seed": source.seed}
    plans = [Plan.of(first.task_id, each, level=first.level, **keys) for first in firsts]
    for line in chain.from_iterable(plan.notes for plan in plans):
        note(line)
    in_turn = chain.from_iterable(zip_longest(*(plan.episodes for plan in plans)))
    return islice(filter(None, in_turn), count)


def _grpo_instances(phase: Phase) -> Iterable[Instance]:
    source = phase.source
    if source.instances is not None:
        listed = _listed(source, source.instances)
        return islice(cycle(listed), phase.method.max_samples or len(listed))
    firsts = _starting_levels(source)
    # `AutoLevel` may give any row any task, so no two rows may share a seed.
    sharing = 1 if source.level == AUTO else len(firsts)
    return (
        first.model_copy(update={"seed": source.seed + index // sharing})
        for index, first in zip(range(phase.live_samples), cycle(firsts))
    )


def _listed(source: DataSource, profile: str) -> list[Instance]:
    """Shuffled, since a profile lists one task after another."""
    listed = read_instances(profile, home_launcher(), source.tasks, source.level)
    return Random(source.seed).sample(listed, len(listed))


def _starting_levels(source: DataSource) -> Sequence[Instance]:
    """Under `auto`, each task's lowest."""
    firsts = task_levels(source)
    if source.level != AUTO:
        return firsts
    return [next(levels) for _, levels in groupby(firsts, lambda first: first.task_id)]


def _demonstrated(instance: Instance) -> Iterator[Row]:
    launcher = home_launcher()
    if not instance.setup(launcher).family.has_reference:
        raise InvalidRequestError(
            f"{instance.task_id} has no reference to imitate. Give --dataset, or use GRPO."
        )
    shown = demonstrate(launcher, instance)
    if isinstance(shown, LeftOut):
        raise FamilyError(f"{instance.label}, seed {instance.seed}: {shown}.")
    return _reply_rows(shown.messages)


def _from_dataset(phase: Phase, source: str, split: Split) -> list[Row]:
    rows = read_rows(source, split, phase.method.max_samples, phase.source.seed)
    held_out = [row["split"] for row in rows if row.get("split") in ("validation", "test")]
    if split == "train" and held_out:
        raise InvalidRequestError(
            f"{source} holds rows of the {held_out[0]} split. Training would spoil its score."
        )
    convert = _sft_rows if isinstance(phase.method, Sft) else _grpo_rows
    try:
        return [converted for row in rows for converted in convert(row)]
    except InvalidRequestError as error:
        raise InvalidRequestError(f"{source}: {error}") from None


def _sft_rows(row: Row) -> list[Row]:
    if row.get("messages") is not None:
        rows = list(_reply_rows(_messages(row["messages"], "user")))
    elif row.get("prompt") is not None and row.get("completion") is not None:
        prompt = _messages(row["prompt"], "user")
        rows = [{"prompt": prompt, "completion": _messages(row["completion"], "assistant")}]
    else:
        raise InvalidRequestError(
            f"SFT needs messages, or prompt and completion. A row has only {', '.join(row)}."
        )
    if not rows:
        raise InvalidRequestError("A row's messages hold no reply of the assistant.")
    return rows


def _grpo_rows(row: Row) -> list[Row]:
    """A prompt, with the keys of the instance on which replies to it are scored."""
    instance = Instance.of_row(row)
    setup_of_row(instance, home_launcher())
    prompt = row["messages"][:-1] if row.get("messages") else row.get("prompt")
    if not isinstance(prompt, list):
        raise InvalidRequestError("GRPO needs each row's prompt, as a list of messages.")
    return [{"prompt": _messages(prompt, "user"), **instance.model_dump()}]


def _reply_rows(messages: list[Message]) -> Iterator[Row]:
    """A row a reply: under any chat template, only replies then count in the loss."""
    for position, message in enumerate(messages):
        if position and message["role"] == "assistant":
            yield {"prompt": messages[:position], "completion": [message]}


def _messages(given: Any, role: str) -> list[Message]:
    """Plain text is one message of `role`."""
    match given:
        case str():
            return [{"role": role, "content": given}]
        case [_, *_] if all(map(_is_message, given)):
            return [{"role": each["role"], "content": each["content"]} for each in given]
    raise InvalidRequestError("A row holds neither text nor messages with a role and text content.")


def _is_message(given: object) -> bool:
    keys = ("role", "content")
    return isinstance(given, dict) and all(isinstance(given.get(key), str) for key in keys)
