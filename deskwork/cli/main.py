"""`deskwork`: all the commands under one name."""

from deskwork.cli import data
from deskwork.cli.audit import audit
from deskwork.cli.output import new_app, run
from deskwork.cli.play import play
from deskwork.cli.serve import serve
from deskwork.cli.tasks import tasks

app = new_app(help="Desk jobs for language models.", no_args_is_help=True)
for command in (serve, tasks, play, audit):
    app.command()(command)
app.add_typer(data.app, name="data")


def main() -> None:
    run(app, prog_name="deskwork")
