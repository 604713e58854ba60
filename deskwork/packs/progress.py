"""Progress of long jobs, on standard error so that `--json` stays clean."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that a terminal does not obey them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def note(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def progress_bar(in_bytes: bool = False) -> "Progress":
    """Drawn only on a terminal, and wiped when done."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn() if in_bytes else progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
