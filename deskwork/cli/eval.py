"""`deskwork eval`."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from deskwork.baseline import FILE_NAME, read_table
from deskwork.cli import model_flags as flags
from deskwork.cli.output import FamilyFlag, JsonFlag, print_json, print_table
from deskwork.packs.progress import note

if TYPE_CHECKING:
    from deskwork.evaluation import Figures, Summary

_MOST_TASKS = 40


def _other(meaning: str, **limits: Any) -> Any:
    return typer.Option(help=meaning, rich_help_panel="Another OpenEnv server", **limits)


def evaluate(
    context: typer.Context,
    task: flags.TaskFlag = None,
    episodes: flags.EpisodesFlag = 20,
    repeats: Annotated[int, typer.Option(min=1, help="Plays of each instance, for pass^k.")] = 1,
    split: flags.SplitFlag = "test",
    seed: flags.SeedFlag = 0,
    level: flags.LevelFlag = None,
    data: flags.DataFlag = None,
    env_url: flags.EnvUrlFlag = None,
    reset: Annotated[
        list[str] | None,
        _other("A task's reset keys. Default: those that it lists.", metavar="JSON"),
    ] = None,
    rewards: Annotated[
        Literal["last", "sum"] | None, _other("How an episode is scored, if it does not say.")
    ] = None,
    max_steps: Annotated[int, _other("Ends an episode that it does not.", min=1)] = 30,
    model: flags.ModelFlag = None,
    base_url: flags.BaseUrlFlag = None,
    temperature: flags.TemperatureFlag = 0,
    max_tokens: flags.MaxTokensFlag = None,
    context_tokens: flags.ContextFlag = None,
    tools: flags.ToolsFlag = "auto",
    timeout: flags.TimeoutFlag = None,
    param: flags.ParamFlag = None,
    concurrency: flags.ConcurrencyFlag = 8,
    policy: Annotated[
        Literal["reference", "best-cheat"] | None, typer.Option(help="Play this, and no model.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Default: runs/MODEL.", file_okay=False)] = None,
    scale: Annotated[bool, typer.Option(help="Play the reference and the cheats too.")] = True,
    record: Annotated[bool, typer.Option("--record", help="Add the result to /baseline.")] = False,
    record_to: Annotated[
        Path | None, typer.Option(help="Record in this table, not the home's.", dir_okay=False)
    ] = None,
    ray: flags.RayFlag = None,
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Score a model. Run again, it goes on where it stopped and retries what failed."""
    from deskwork import evaluation
    from deskwork.cli.other_server import other_server, resets_on
    from deskwork.evaluation import recording
    from deskwork.evaluation.any_server import evaluate_on
    from deskwork.evaluation.folder import REPORT

    if policy and model:
        raise typer.BadParameter("Give either --policy or --model.")
    options = {"temperature": temperature, "tools": tools, "context_tokens": context_tokens}
    agent = policy or flags.chat_agent(model, base_url, max_tokens, timeout, param, **options)
    launcher = flags.launcher_of(context, family)
    table = record_to or (launcher.packs.home / FILE_NAME if record else None)
    if table:
        # A damaged table should show now, and not after the run.
        read_table(table)
    out = out or flags.default_folder(agent if isinstance(agent, str) else agent.model)
    if server := other_server(env_url, by_keys=bool(reset)):
        ours = {
            "--policy": policy,
            "--level": level,
            "--data": data,
            "--ray": ray,
            "--record": table,
        }
        if unfit := [flag for flag, given in ours.items() if given]:
            raise typer.BadParameter(f"{unfit[0]} needs a Deskwork server, and no --reset.")
        assert not isinstance(agent, str)
        resets, seeds = resets_on(server, reset, task), range(seed, seed + episodes)
        limits: dict[str, Any] = {"max_steps": max_steps, "concurrency": concurrency}
        summary = asyncio.run(
            evaluate_on(
                server, agent, resets, seeds, out, repeats=repeats, counting=rewards, **limits
            )
        )
    else:
        plan = evaluation.Plan.of(
            ",".join(task or ["all"]),
            episodes,
            split=split,
            level=level,
            data=data,
            repeats=repeats,
            seed=seed,
            launcher=launcher,
            on_server=env_url is not None,
        )
        with flags.cluster_at(ray) as workers:
            running = evaluation.evaluate(
                agent,
                plan,
                out,
                concurrency=concurrency,
                env_url=env_url,
                scale=scale,
                workers=workers,
            )
            summary = asyncio.run(running)
    if as_json:
        print_json(summary)
    else:
        _print(summary)
        typer.echo(f"\nThe report is {out / REPORT}")
    try:
        if table:
            note(f"Recorded {len(recording.record(out, summary, table))} rows in {table}.")
    finally:
        flags.tell_failures(summary.failures, summary.notes)


def _print(summary: "Summary") -> None:
    from deskwork.evaluation.report import score_text, share_text, span_text

    def cells(name: str, figures: "Figures") -> tuple[object, ...]:
        scale = (figures.best_cheat, figures.reference)
        return (
            name,
            f"{figures.episodes}/{figures.episodes + figures.failed}",
            score_text(figures.mean),
            span_text(figures),
            share_text(figures.success_rate),
            share_text(figures.malformed_share),
            *(score_text(each.mean if each else None) for each in scale),
        )

    shown = summary.tasks if len(summary.tasks) <= _MOST_TASKS else summary.families
    rows = [cells(name, figures) for name, figures in shown.items()]
    rows += [cells("all", summary.overall)] if len(shown) > 1 else []
    rows += [cells(f"{name} (structure only)", f) for name, f in summary.structure_only.items()]
    headers = ("Task", "Scored", "Mean", "95%", "Solved", "Invalid", "Cheat", "Ref.")
    print_table(headers, rows)
    if len(summary.overall.pass_k) > 1:
        chances = (f"pass^{k} {chance:.0%}" for k, chance in summary.overall.pass_k.items())
        typer.echo(f"\n{', '.join(chances)}")
