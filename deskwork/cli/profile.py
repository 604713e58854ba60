"""`deskwork profile`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from deskwork.cli import model_flags as flags
from deskwork.cli.output import FamilyFlag, JsonFlag, print_json, print_table
from deskwork.core.score import SUCCESS
from deskwork.evaluation import Plan, evaluate
from deskwork.evaluation.folder import read_episodes
from deskwork.evaluation.profile import CHART, Profile, TaskProfile, write_profile
from deskwork.evaluation.report import score_text, share_text, span_text


def profile(
    context: typer.Context,
    task: flags.TaskFlag = None,
    level: Annotated[str, typer.Option(help="The levels to try.")] = "1-5",
    episodes: Annotated[int, typer.Option(min=1, help="Instances of a task at a level.")] = 16,
    group_size: Annotated[int, typer.Option(min=2, help="Plays of each instance.")] = 4,
    seed: flags.SeedFlag = 0,
    data: flags.DataFlag = None,
    env_url: flags.EnvUrlFlag = None,
    model: flags.ModelFlag = None,
    base_url: flags.BaseUrlFlag = None,
    temperature: flags.TemperatureFlag = 1.0,
    max_tokens: flags.MaxTokensFlag = None,
    context_tokens: flags.ContextFlag = None,
    tools: flags.ToolsFlag = "text",
    timeout: flags.TimeoutFlag = None,
    param: flags.ParamFlag = None,
    concurrency: flags.ConcurrencyFlag = 8,
    out: Annotated[
        Path | None, typer.Option(help="Default: runs/profile-MODEL.", file_okay=False)
    ] = None,
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Find the levels and instances that a model can learn from. Run again, it goes on."""
    if not temperature:
        raise typer.BadParameter("At 0 every play of a group is alike.", param_hint="--temperature")
    options = {"temperature": temperature, "tools": tools, "context_tokens": context_tokens}
    agent = flags.chat_agent(model, base_url, max_tokens, timeout, param, **options)
    out = out or flags.default_folder(f"profile-{agent.model}")
    plan = Plan.of(
        ",".join(task or ["all"]),
        episodes,
        split="train",
        level=level,
        data=data,
        repeats=group_size,
        seed=seed,
        launcher=flags.launcher_of(context, family),
        on_server=env_url is not None,
        training=True,
    )
    playing = evaluate(agent, plan, out, concurrency=concurrency, env_url=env_url, scale=False)
    summary = asyncio.run(playing)
    planned = {episode.key for episode in plan.episodes}
    results = (result.brief() for result in read_episodes(out) if result.key in planned)
    found = write_profile(results, agent.model, group_size, out)
    if as_json:
        print_json(found)
    elif found.tasks:
        _print(found, out)
    flags.tell_failures(summary.failures, summary.notes)


def _print(found: Profile, out: Path) -> None:
    rows = [
        (
            task_id,
            f"{level} <" if level == task.train_at else level,
            figures.groups,
            score_text(figures.mean),
            span_text(figures),
            share_text(figures.pass_at_k),
            share_text(figures.with_spread),
        )
        for task_id, task in found.tasks.items()
        for level, figures in task.levels.items()
    ]
    k = found.group_size
    print_table(("Task", "Level", "Groups", "Mean", "95%", f"pass@{k}", "With spread"), rows)
    typer.echo()
    for task_id, task in found.tasks.items():
        typer.echo(f"{task_id}: {_advice(task)}")
    typer.echo(f"\nThe chart is {out / CHART}")
    if found.learnable:
        typer.echo(f"{found.learnable} instances have spread. To use them: --instances {out}")


def _advice(task: TaskProfile) -> str:
    if task.train_at is not None:
        return f"train at level {task.train_at}."
    if all((figures.mean or 0) >= SUCCESS for figures in task.levels.values()):
        return "the model has mastered these levels."
    return "no group has spread. Start with SFT, or raise --temperature or --group-size."
