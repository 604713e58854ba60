"""`deskwork play`."""

import sys
from typing import Annotated

import typer

from deskwork.cli.output import FamilyFlag, JsonFlag, catalog_of, print_json, print_table
from deskwork.judging import start
from deskwork.launcher import Launcher, home_packs

_HINT = 'Type one action a line, as JSON or as tool("argument"). Type quit to stop.'


def play(
    context: typer.Context,
    task: Annotated[str, typer.Argument(help="A task id, such as 0 or supply_chain/12.")],
    seed: Annotated[int | None, typer.Option(help="Varies a generated task.")] = None,
    split: Annotated[str | None, typer.Option(help="train, validation or test.")] = None,
    level: Annotated[int | None, typer.Option(help="1 to 5. Default: 3.")] = None,
    data: Annotated[str | None, typer.Option(help="An imported data pack.")] = None,
    as_json: JsonFlag = False,
    plugins: FamilyFlag = None,
) -> None:
    """Play a task in the terminal. With --json, print only the last result."""
    keys = {"task_id": task, "seed": seed, "split": split, "level": level, "data": data}
    episode = start(Launcher(catalog_of(context, plugins), home_packs()).setup(keys))

    def say(text: str, nl: bool = True) -> None:
        typer.echo(text, nl=nl, err=as_json)

    say(f"{episode.observation.text}\n\n{_HINT}")
    while not episode.done:
        say("\n> ", nl=False)
        line = sys.stdin.readline()
        if not line or line.strip() in ("quit", "exit"):
            break
        if line.strip():
            seen = episode.step(line).observation
            say(f"{seen.text}\nScore: {seen.score:.2f}")

    if as_json:
        print_json(episode.result)
        return
    seen = episode.observation
    say(f"\n{'Solved' if seen.success else 'Not solved'}. Final score: {seen.score:.2f}\n")
    rows = [(x.name, f"{x.value:.3f}", f"{x.max:.2f}", x.reason) for x in seen.layers]
    print_table(("Layer", "Value", "Maximum", "Reason"), rows)
