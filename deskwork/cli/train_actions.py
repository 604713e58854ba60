"""From the flags of `deskwork train` to a run. Each flag is named as the setting that it fills."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import typer

from deskwork.cli import train_output as output
from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.evaluation import Plan
from deskwork.evaluation.learnable import read_instances
from deskwork.launcher import home_launcher
from deskwork.packs.progress import note
from deskwork.plugins import FAMILY_VARIABLE
from deskwork.training import loader
from deskwork.training.config import (
    AUTO,
    DataSource,
    Grpo,
    ModelConfig,
    Options,
    Phase,
    Sft,
    scoring_level,
)
from deskwork.training.curriculum.plan import Curriculum
from deskwork.training.curriculum.run import follow
from deskwork.training.folder import default_folder
from deskwork.training.rows import Origin, dataset_origin, training_tasks
from deskwork.training.run import score_only, train
from deskwork.training.runner import Runner
from deskwork.training.stopping import SignalledError

Flags = Mapping[str, Any]
OptionsT = TypeVar("OptionsT", bound=Options)


def run_phases(kind: str, flags: Flags) -> None:
    _load_families(flags["family"])
    source = _source(flags)
    phases = _phases(kind, flags, source)
    test_plan = _test_plan(flags, source)
    if flags["eval_only"] and test_plan is None:
        raise InvalidRequestError("--eval-only needs a --task, and --eval-episodes above 0.")
    runner = _runner(kind, flags)
    with _ending_on_signals("Add --resume to go on."):
        if flags["eval_only"] and test_plan:
            result = score_only(runner, test_plan)
        else:
            result = train(runner, phases, test_plan, resume=flags["resume"], merge=flags["merge"])
    output.show_result(result, runner.out, flags["as_json"])


def run_curriculum(flags: Flags) -> None:
    _load_families(flags["family"])
    plan = Curriculum.load(flags["plan"]).with_limits(flags["retries"], flags["stage_hours"])
    plan.check_start(first := flags["start_stage"] or 0)
    if flags["dry_run"]:
        units = [u for u in plan.units(flags["data"], flags["env_url"]) if u.number >= first]
        output.show_plan(plan, units, flags["as_json"])
        return
    runner = _runner(f"curriculum-{plan.name}", flags)
    with _ending_on_signals("Run the same command to go on."):
        state = follow(plan, runner, flags["data"], flags["start_stage"], flags["merge"])
    output.show_state(state, runner.out, flags["as_json"])


def _source(flags: Flags) -> DataSource:
    """What the flags leave out comes from the data set or the profile, if there is one."""
    source = _filled(DataSource, flags, tasks=flags["task"] or ["all"])
    if source.dataset and source.instances:
        raise InvalidRequestError("Give either --dataset or --instances.")
    if source.level == AUTO and (source.dataset or source.instances):
        raise InvalidRequestError(
            "--level auto chooses its own instances, so it takes no --dataset or --instances."
        )
    origin = None
    if source.instances:
        origin = Origin.of(read_instances(source.instances, home_launcher(), level=source.level))
    elif source.dataset:
        origin = dataset_origin(source.dataset)
    if origin:
        # None for the default, as runs from before there were levels have stored it.
        level = None if origin.level == str(DEFAULT_LEVEL) else origin.level
        inherited = {"data": source.data or origin.data, "level": source.level or level}
        source = source.model_copy(update=inherited)
        if not flags["task"]:
            return source.model_copy(update={"tasks": origin.tasks})
    return source.model_copy(update={"tasks": training_tasks(source, flags["include_fixed"])})


def _phases(kind: str, flags: Flags, source: DataSource) -> list[Phase]:
    trl = _named_values(flags["trl"] or ())
    if kind == "sft":
        return [Phase(method=_filled(Sft, flags, trl=trl), source=source)]
    (grpo := _filled(Grpo, flags, trl=trl)).groups_an_update()
    if not flags["warm_up"]:
        return [Phase(method=grpo, source=source)]
    if not source.tasks:
        raise InvalidRequestError("--warm-up needs a --task to imitate the reference on.")
    warm_up = Phase(
        method=Sft(
            max_samples=flags["warm_up"],
            batch_size=flags["warm_up_batch_size"] or grpo.batch_size,
            save_steps=grpo.save_steps,
        ),
        source=source.model_copy(update=dict.fromkeys(("dataset", "eval_dataset", "instances"))),
    )
    unseen = source.model_copy(update={"seed": warm_up.next_seed})
    return [warm_up, Phase(method=grpo, source=unseen)]


def _test_plan(flags: Flags, source: DataSource) -> Plan | None:
    if not flags["eval_episodes"]:
        return None
    if not source.tasks:
        note("The data set names no task, so there is no test. Give --task for one.")
        return None
    test_plan = Plan.of(
        ",".join(source.tasks),
        flags["eval_episodes"],
        data=source.data,
        on_server=source.env_url is not None,
        level=scoring_level(source.level, flags["eval_level"]),
    )
    if any(episode.fixed for episode in test_plan.episodes):
        note("A fixed task is one instance in every split, so its test score is not held out.")
    return test_plan


def _runner(kind: str, flags: Flags) -> Runner:
    backend = loader.load_backend(_filled(ModelConfig, flags))
    out = flags["out"] or default_folder(kind, flags["model"], backend.parameter_count)
    return Runner(backend, Path(out), flags["env_url"])


def _filled(kind: type[OptionsT], flags: Flags, **others: Any) -> OptionsT:
    return kind.read({name: flags.get(name) for name in kind.model_fields} | others)


def _named_values(pairs: Sequence[str]) -> dict[str, Any]:
    values = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise typer.BadParameter(f"Write NAME=VALUE, not {pair}.", param_hint="--trl")
        values[name] = _value(text)
    return values


def _value(text: str) -> Any:
    """JSON, or else plain text."""
    with suppress(ValueError):
        return json.loads(text.lower() if text in ("True", "False") else text)
    return text


def _load_families(specs: Sequence[str] | None) -> None:
    """Through the variable, which is where TRL's adapters look."""
    if specs:
        os.environ[FAMILY_VARIABLE] = ",".join([os.environ.get(FAMILY_VARIABLE, ""), *specs])


@contextmanager
def _ending_on_signals(advice: str) -> Iterator[None]:
    try:
        yield
    except SignalledError as error:
        note(f"{error} The work so far is saved. {advice}")
        raise typer.Exit(error.exit_status) from None
