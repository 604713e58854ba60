"""`deskwork`: all the commands under one name. Each is imported when it runs."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

# The module of each has its name, and holds a function or an app.
COMMANDS = {
    "serve": ("serve", "Run the server, with the console at /web."),
    "tasks": ("tasks", "List the tasks."),
    "play": ("play", "Play a task in the terminal."),
    "audit": ("audit", "Check that a family's reward can be trusted."),
    "hunt": ("hunt", "Search any environment for reward hacks."),
    "new": ("new", "Start a family of your own."),
    "eval": ("evaluate", "Score a model."),
    "profile": ("profile", "Find the levels and instances that a model can learn from."),
    "compare": ("compare", "Say how much better one run is than another."),
    "replay": ("replay", "Score stored episodes again, and report any difference."),
    "data": ("app", "Download, import, list and move data packs."),
    "export": ("app", "Write data sets for training."),
    "train": ("app", "Train a model on the tasks."),
    "journal": ("app", "Look after the journal."),
}


class _LazyGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, (_, summary) in COMMANDS.items():
            self.commands[name] = TyperCommand(name, help=summary)
        self._listing = False

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self._listing = True
        super().format_help(ctx, formatter)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if self._listing or cmd_name not in COMMANDS:
            return super().get_command(ctx, cmd_name)
        found = getattr(import_module(f"deskwork.cli.{cmd_name}"), COMMANDS[cmd_name][0])
        parent = typer.Typer()
        if isinstance(found, typer.Typer):
            parent.add_typer(found, name=cmd_name)
        else:
            parent.command(cmd_name)(found)
        return typer.main.get_group(parent).commands[cmd_name]


def new_app(**options: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, **options)


def run(app: typer.Typer, **options: Any) -> None:
    """Run a command line, with errors as messages and not as tracebacks."""
    try:
        app(**options)
    except Exception as error:
        from deskwork.core.errors import DeskworkError

        if not isinstance(error, DeskworkError | OSError):
            raise
        typer.echo(f"Error: {error}", err=True)
        raise SystemExit(1) from None


app = new_app(cls=_LazyGroup, no_args_is_help=True)


@app.callback()
def _deskwork() -> None:
    """Desk jobs for language models."""


def main() -> None:
    run(app, prog_name="deskwork")
