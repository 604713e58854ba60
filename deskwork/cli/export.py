"""`deskwork export`: data sets for training."""

import asyncio
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from deskwork.cli import model_flags as flags
from deskwork.cli.main import new_app
from deskwork.cli.output import FamilyFlag, JsonFlag, print_json, print_table
from deskwork.core.errors import InvalidRequestError
from deskwork.core.score import SUCCESS
from deskwork.launcher import Launcher
from deskwork.packs.progress import note
from deskwork.packs.workers import ProcessWorkers

if TYPE_CHECKING:
    from deskwork.datasets.writer import Export
    from deskwork.rollouts.instances import Instance

app = new_app(help="Write data sets for training.", no_args_is_help=True)

_Size = Annotated[
    int, typer.Option("--episodes", "--subset", min=1, help="Instances of each generated task.")
]
_Splits = Annotated[
    str | None,
    typer.Option(help="With commas. Default: train, and a tenth as much of validation and test."),
]
_Out = Annotated[Path | None, typer.Option(help="Default: datasets/KIND.", file_okay=False)]
_Replace = Annotated[bool, typer.Option("--replace", help="Replace the export in that folder.")]
_StatsOnly = Annotated[bool, typer.Option("--stats-only", help="Count, and write nothing.")]


@app.command()
def sft(
    context: typer.Context,
    task: flags.TaskFlag = None,
    episodes: _Size = 100,
    split: _Splits = None,
    seed: flags.SeedFlag = 0,
    level: flags.LevelFlag = None,
    instances: flags.InstancesFlag = None,
    data: flags.DataFlag = None,
    include_fixed: flags.FixedFlag = False,
    file_format: Annotated[
        Literal["separate", "unified", "chat"],
        typer.Option("--format", help="A row a reply, by task or together; or a row an episode."),
    ] = "unified",
    sources: Annotated[
        list[str] | None,
        typer.Option("--from", help="A run's folder, or journal. Default: play the reference."),
    ] = None,
    min_score: Annotated[float, typer.Option(help="The least that --from takes.")] = SUCCESS,
    out: _Out = None,
    replace: _Replace = False,
    stats_only: _StatsOnly = False,
    ray: flags.RayFlag = None,
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Write the reference's episodes, or stored ones that scored high."""
    from deskwork.datasets import demonstrations
    from deskwork.datasets.rows import split_sizes
    from deskwork.datasets.sft import export_sft
    from deskwork.evaluation import select_tasks
    from deskwork.evaluation.stored import read_stored

    if sources and ray:
        raise typer.BadParameter("--from reads in one process, so it takes no --ray.")
    if sources and instances:
        raise typer.BadParameter("Give either --from or --instances.")
    launcher, sizes = flags.launcher_of(context, family), split_sizes(episodes, split)
    folder = None if stats_only else out or Path("datasets", "sft")
    named = task or ["all"]
    with flags.cluster_at(ray) as cluster:
        # One process, with a progress bar: a plug-in need not survive pickling.
        workers = cluster or ProcessWorkers(1)
        if sources:
            stored = chain.from_iterable(map(read_stored, sources))
            shown = demonstrations.stored_demonstrations(
                stored, launcher, named, list(sizes), data, min_score, include_fixed, level
            )
        elif instances:
            listed = _learnable(instances, launcher, context.params)
            shown = demonstrations.demonstrations_of(listed, len(listed), launcher, workers)
        else:
            tasks = select_tasks(
                named, launcher, data, training=True, include_fixed=include_fixed, level=level
            )
            shown = demonstrations.reference_demonstrations(
                tasks, sizes, launcher, data, seed, workers
            )
        export = export_sft(shown, folder, file_format, replace)
    _report(export, folder, as_json)


@app.command()
def grpo(
    context: typer.Context,
    task: flags.TaskFlag = None,
    episodes: _Size = 100,
    split: _Splits = None,
    seed: flags.SeedFlag = 0,
    level: flags.LevelFlag = None,
    instances: flags.InstancesFlag = None,
    data: flags.DataFlag = None,
    include_fixed: flags.FixedFlag = False,
    num_candidates: Annotated[int, typer.Option(min=2, help="Replies in each group.")] = 4,
    mock: Annotated[
        bool, typer.Option("--mock", help="Call no model: group the reference with cheats.")
    ] = False,
    model: flags.ModelFlag = None,
    base_url: flags.BaseUrlFlag = None,
    temperature: flags.TemperatureFlag = 0.8,
    max_tokens: flags.MaxTokensFlag = None,
    context_tokens: flags.ContextFlag = None,
    timeout: flags.TimeoutFlag = None,
    param: flags.ParamFlag = None,
    concurrency: flags.ConcurrencyFlag = 8,
    file_format: Annotated[
        Literal["separate", "unified"], typer.Option("--format", help="By task, or together.")
    ] = "unified",
    out: _Out = None,
    replace: _Replace = False,
    stats_only: _StatsOnly = False,
    ray: flags.RayFlag = None,
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Write groups of scored candidates. Run again, it goes on where it stopped."""
    from deskwork.datasets.grpo import export_grpo, split_plans
    from deskwork.datasets.rows import split_sizes
    from deskwork.evaluation import Plan, select_tasks

    if mock and model:
        raise typer.BadParameter("Give either --mock or --model.")
    options = {"temperature": temperature, "context_tokens": context_tokens}
    agent = (
        None if mock else flags.chat_agent(model, base_url, max_tokens, timeout, param, **options)
    )
    launcher = flags.launcher_of(context, family)
    if instances:
        plans = [Plan.of_instances(_learnable(instances, launcher, context.params), launcher)]
    else:
        tasks = select_tasks(
            task or "all", launcher, data, training=True, include_fixed=include_fixed, level=level
        )
        plans = split_plans(tasks, split_sizes(episodes, split), launcher, data=data, seed=seed)
    folder = None if stats_only else out or Path("datasets", "grpo")
    with flags.cluster_at(ray) as workers:
        exporting = export_grpo(
            agent,
            plans,
            folder,
            candidates=num_candidates,
            per_task=file_format == "separate",
            replace=replace,
            concurrency=concurrency,
            workers=workers,
        )
        export = asyncio.run(exporting)
    _report(export, folder, as_json)


def _learnable(profile: str, launcher: Launcher, given: Mapping[str, Any]) -> list["Instance"]:
    from deskwork.evaluation import select_tasks
    from deskwork.evaluation.learnable import read_instances

    if given["split"] not in (None, "train"):
        raise typer.BadParameter("A profile's instances are all of train.", param_hint="--split")
    named = select_tasks(given["task"], launcher, given["data"]) if given["task"] else []
    return read_instances(profile, launcher, [task.id for task in named], given["level"])


def _report(export: "Export", folder: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(export)
    elif export.files:
        rows = [
            (
                task,
                split,
                tally.rows,
                tally.prompt_characters // tally.rows,
                tally.completion_characters // tally.rows,
                f"{tally.score_total / tally.rows:.3f}",
            )
            for task, splits in export.tasks.items()
            for split, tally in sorted(splits.items())
        ]
        print_table(("Task", "Split", "Rows", "Prompt chars", "Reply chars", "Score"), rows)
        if folder:
            typer.echo(f"\nWrote {sum(export.files.values())} rows to {folder}.")
    for line in export.notes:
        note(line)
    for reason, count in export.left_out.most_common(10):
        note(f"Left out {count}: {reason}")
    if export.without_spread:
        note(f"{export.without_spread} groups have no spread in score, and teach nothing.")
    if export.failed:
        raise InvalidRequestError(f"{export.failed} groups failed. Run again to retry them.")
    if not export.files:
        raise InvalidRequestError("No episode gave a row, so nothing was written.")
