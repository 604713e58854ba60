"""A phase's data as rows for TRL. Their messages are those that evaluation shows."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, zip_longest
from math import ceil
from typing import Any

from deskwork.adapters.rows import reset_keys
from deskwork.adapters.trl import episode_rows
from deskwork.core import Split
from deskwork.core.errors import FamilyError, InvalidRequestError
from deskwork.datasets.demonstrations import LeftOut, demonstrate
from deskwork.datasets.rows import Row
from deskwork.evaluation import Plan
from deskwork.launcher import home_launcher
from deskwork.packs.progress import note
from deskwork.rollouts.conversation import Message, opening
from deskwork.rollouts.environments import host_at
from deskwork.rollouts.instances import Instance
from deskwork.rollouts.reward import setup_of_row
from deskwork.training.config import DataSource, Phase, Sft
from deskwork.training.dataset_files import read_rows


def training_tasks(
    selector: Sequence[str], data: str | None, env_url: str | None, include_fixed: bool = False
) -> tuple[str, ...]:
    """The ids of the tasks that `--task` names, less those that training leaves out."""
    plan = Plan.of(
        ",".join(selector),
        1,
        split="train",
        data=data,
        on_server=env_url is not None,
        training=True,
        include_fixed=include_fixed,
    )
    return tuple(episode.task_id for episode in plan.episodes)


def dataset_origin(dataset: str) -> tuple[tuple[str, ...], str | None]:
    """The tasks that exported rows come from, and their data pack if they share one."""
    rows = [row for row in read_rows(dataset, "train") if row.get("task") and "seed" in row]
    packs = {row.get("data") for row in rows}
    return tuple(sorted({row["task"] for row in rows})), packs.pop() if len(packs) == 1 else None


def training_rows(phase: Phase) -> list[Row]:
    source = phase.source
    if source.dataset is not None:
        return _from_dataset(phase, source.dataset, "train")
    if isinstance(phase.method, Sft):
        return list(_demonstrated(source, phase.live_samples))
    rows = episode_rows(
        source.tasks,
        phase.live_samples,
        first_seed=source.seed,
        data=source.data,
        env_url=source.env_url,
    )
    return list(rows)


def held_out_rows(phase: Phase) -> list[Row]:
    source = phase.source.eval_dataset
    return [] if source is None else _from_dataset(phase, source, "validation")


def first_prompts(rows: Sequence[Row], env_url: str | None) -> list[list[Message]]:
    """Of live GRPO rows, which leave their first observation to the rollout."""
    with closing(host_at(env_url).env().sync()) as env:
        resets = (env.reset(**reset_keys(row)) for row in rows)
        return [opening(result.observation.text) for result in resets]


def _demonstrated(source: DataSource, count: int) -> Iterator[Row]:
    launcher = home_launcher()
    each = ceil(count / len(source.tasks))
    plans = [
        Plan.of(task, each, split="train", data=source.data, seed=source.seed)
        for task in source.tasks
    ]
    for line in chain.from_iterable(plan.notes for plan in plans):
        note(line)
    in_turn = chain.from_iterable(zip_longest(*(plan.episodes for plan in plans)))
    for instance in islice(filter(None, in_turn), count):
        if not launcher.catalog.family(instance.family).has_reference:
            raise InvalidRequestError(
                f"{instance.task_id} has no reference to imitate. Give --dataset, or use GRPO."
            )
        shown = demonstrate(launcher, instance)
        if isinstance(shown, LeftOut):
            raise FamilyError(f"{instance.task_id}, seed {instance.seed}: {shown}.")
        yield from _reply_rows(shown.messages)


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
