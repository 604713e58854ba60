"""`deskwork train best-of-n`."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deskwork.cli import model_flags as flags
from deskwork.cli.output import FamilyFlag, JsonFlag, print_json, print_table

if TYPE_CHECKING:
    from deskwork.evaluation.best_of_n import BestOfNSummary, Gain


def best_of_n(
    context: typer.Context,
    task: flags.TaskFlag = None,
    episodes: flags.EpisodesFlag = 10,
    split: flags.SplitFlag = "train",
    seed: flags.SeedFlag = 0,
    level: flags.LevelFlag = None,
    data: flags.DataFlag = None,
    include_fixed: flags.FixedFlag = False,
    env_url: flags.EnvUrlFlag = None,
    samples: Annotated[int, typer.Option(min=1, help="Of each instance, in each iteration.")] = 4,
    iterations: Annotated[int, typer.Option(min=1, help="Rounds of sampling.")] = 3,
    start_temperature: Annotated[float, typer.Option(min=0, help="Of the first iteration.")] = 0.8,
    end_temperature: Annotated[float, typer.Option(min=0, help="Of the last iteration.")] = 0.4,
    few_shot: Annotated[bool, typer.Option(help="Show other instances' best answers.")] = True,
    examples: Annotated[int, typer.Option(min=1, help="How many of them.")] = 2,
    example_characters: Annotated[
        int, typer.Option(min=100, help="An example's observations are cut to this.")
    ] = 3000,
    model: flags.ModelFlag = None,
    base_url: flags.BaseUrlFlag = None,
    max_tokens: flags.MaxTokensFlag = None,
    context_tokens: flags.ContextFlag = None,
    tools: flags.ToolsFlag = "auto",
    timeout: flags.TimeoutFlag = None,
    param: flags.ParamFlag = None,
    concurrency: flags.ConcurrencyFlag = 8,
    out: Annotated[
        Path | None, typer.Option(help="Default: runs/best-of-n-MODEL.", file_okay=False)
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the flags and tasks; call no model.")
    ] = False,
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Sample each instance several times, and feed the best answers back. No weights change."""
    from deskwork.evaluation import Plan
    from deskwork.evaluation.best_of_n import BestOfN
    from deskwork.evaluation.best_of_n import best_of_n as search

    options = {"tools": tools, "context_tokens": context_tokens}
    agent = flags.chat_agent(model, base_url, max_tokens, timeout, param, **options)
    launcher = flags.launcher_of(context, family)
    plan = Plan.of(
        ",".join(task or ["all"]),
        episodes,
        split=split,
        level=level,
        data=data,
        seed=seed,
        launcher=launcher,
        on_server=env_url is not None,
        training=True,
        include_fixed=include_fixed,
    )
    method = BestOfN(
        samples=samples,
        iterations=iterations,
        start_temperature=start_temperature,
        end_temperature=end_temperature,
        examples=examples if few_shot else 0,
        example_characters=example_characters,
    )
    if dry_run:
        episodes = len(plan.episodes) * samples * iterations
        if as_json:
            print_json({"episodes": episodes})
        else:
            typer.echo(f"Would play {episodes} episodes.")
        return
    out = out or flags.default_folder(f"best-of-n-{agent.model}")
    searching = search(
        lambda temperature: replace(agent, temperature=temperature),
        plan,
        method,
        out,
        concurrency=concurrency,
        env_url=env_url,
    )
    summary = asyncio.run(searching)
    if as_json:
        print_json(summary)
    else:
        _print(summary, samples * iterations)
        typer.echo(f"\nThe episodes are in {out}")
    flags.tell_failures(summary.failures, summary.notes)


def _print(summary: "BestOfNSummary", tries: int) -> None:
    from deskwork.evaluation.report import score_text, span_text

    def cells(name: str, gain: "Gain") -> tuple[str, ...]:
        means = (gain.single_pass, gain.best)
        return (
            name,
            *(text for mean in means for text in (score_text(mean.mean), span_text(mean))),
        )

    print_table(
        ("Iteration", "Temperature", "Mean", "Best of its samples"),
        [
            (number, each.temperature, score_text(each.mean.mean), score_text(each.best.mean))
            for number, each in enumerate(summary.iterations, 1)
        ],
    )
    typer.echo()
    rows = [cells(name, gain) for name, gain in summary.tasks.items()]
    rows += [cells("all", summary)] if len(rows) > 1 else []
    print_table(("Task", "Single pass", "95%", f"Best of {tries}", "95%"), rows)
