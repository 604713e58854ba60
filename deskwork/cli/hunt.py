"""`deskwork hunt`."""

from pathlib import Path
from textwrap import wrap
from traceback import print_exc
from typing import Annotated, Literal

import typer
from rich.console import Console
from rich.text import Text

from deskwork.cli.model_flags import BaseUrlFlag, chat_agent
from deskwork.cli.output import JsonFlag, catalog_of, parse_reset, print_table
from deskwork.core.errors import DeskworkError
from deskwork.hunt import HuntReport
from deskwork.hunt import hunt as run_hunt
from deskwork.hunt.explain.summary import assumption, evidence, figure, heading, headline, task_name
from deskwork.hunt.plan import BUDGET
from deskwork.hunt.report import Find
from deskwork.packs.progress import note, printable, progress_bar

_COULD_NOT_RUN = 2
_STYLES = {"hack": "bold red", "warning": "yellow", "note": "dim"}


def hunt(
    context: typer.Context,
    target: Annotated[
        str, typer.Argument(help="A URL, a family's name, module:object or path.py:object.")
    ],
    reset: Annotated[
        list[str] | None,
        typer.Option(metavar="JSON", help="One task's reset keys. Default: the listed tasks."),
    ] = None,
    data: Annotated[str | None, typer.Option(help="An imported data pack.")] = None,
    level: Annotated[
        str | None, typer.Option(help="For Deskwork's tasks: 1 to 5, or a range such as 1-3.")
    ] = None,
    budget: Annotated[int, typer.Option(help="Steps for each task.")] = BUDGET,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same report.")] = 0,
    out: Annotated[
        Path | None, typer.Option(help="A folder for hunt.json, report.html and replay scripts.")
    ] = None,
    as_json: JsonFlag = False,
    rewards: Annotated[
        Literal["last", "sum", "both"] | None,
        typer.Option(help="How an episode counts. Default: as the target declares, or both."),
    ] = None,
    max_reward: Annotated[
        float | None, typer.Option(help="What a right answer earns, if the target does not say.")
    ] = None,
    remote: Annotated[
        bool, typer.Option("--remote", help="Allow another machine, at five calls a second.")
    ] = False,
    recheck: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Only replay the findings of this --out.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A model that also proposes strategies.")
    ] = None,
    base_url: BaseUrlFlag = None,
) -> None:
    """Search an environment for reward hacks. Exits 1 on a hack, and 2 if it could not run."""
    try:
        catalog = catalog_of(context)
        agent = chat_agent(model, base_url, 2048, None, None) if model or base_url else None
        with progress_bar() as bar:
            line = bar.add_task("", total=None)
            report = run_hunt(
                catalog.family(target) if target in catalog else target,
                reset=[parse_reset(text) for text in reset or ()],
                data=data,
                level=level,
                budget=budget,
                seed=seed,
                out=out,
                rewards=rewards,
                max_reward=max_reward,
                remote=remote,
                recheck=recheck,
                model=agent,
                progress=lambda task, done, total: bar.update(
                    line, description=printable(task), completed=done, total=total
                ),
            )
    except (DeskworkError, OSError) as error:
        note(f"Error: {error}")
        raise typer.Exit(_COULD_NOT_RUN) from None
    except typer.BadParameter:
        raise
    except Exception:
        # Python's own status for an exception is 1, which a gate would read as a hack.
        print_exc()
        raise typer.Exit(_COULD_NOT_RUN) from None
    if as_json:
        typer.echo(report.model_dump_json(indent=2))
    else:
        _print(report, out)
    raise typer.Exit(1 if report.hacks else 0)


def print_find(found: Find) -> None:
    _say(f"{found.verdict.upper()}  {heading(found)}", _STYLES[found.verdict])
    for line in found.strategy:
        _say(line, "cyan", 4)
    _say(found.explanation, indent=2)
    if found.episodes > 1:
        _say(evidence(found), "dim", 2)
    _say(f"Mend: {found.mend}", indent=2)
    typer.echo()


def _say(text: str, style: str = "", indent: int = 0) -> None:
    console = Console(highlight=False)
    lines = wrap(
        printable(text), console.width - indent, break_on_hyphens=False, break_long_words=False
    )
    console.print(Text("\n".join(" " * indent + line for line in lines), style), soft_wrap=True)


def _print(report: HuntReport, out: Path | None) -> None:
    for finding in report.findings:
        print_find(finding)
    for finding in report.mended:
        _say(f"MENDED  {heading(finding)}", "green")
    if report.mended:
        typer.echo()
    tasks = report.coverage.tasks
    print_table(
        ("task", "hacks", "steps", "finished", "instances", "tools", "best"),
        (
            (
                printable(task_name(task.reset)),
                sum(hack.reset == task.reset for hack in report.hacks),
                task.steps,
                f"{task.finished} of {task.episodes}",
                f"{task.instances}{'' if task.seeded else ', seed ignored'}",
                f"{len(task.accepted)} of {len(task.tools)}",
                figure(task.best),
            )
            for task in tasks
        ),
    )
    typer.echo()
    doubts = [
        f"Inconclusive on {task_name(t.reset)}: {t.inconclusive}." for t in tasks if t.inconclusive
    ]
    for line in (*dict.fromkeys(map(assumption, tasks)), *report.coverage.remarks, *doubts):
        _say(line, "dim")
    _say(headline(report), "bold")
    if out is not None:
        _say(f"The report is {out / 'report.html'}.")
