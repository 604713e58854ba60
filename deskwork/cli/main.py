"""`deskwork`: all the commands under one name."""

from deskwork.cli import data, export, journal, train
from deskwork.cli.audit import audit
from deskwork.cli.eval import evaluate
from deskwork.cli.new import new
from deskwork.cli.output import new_app, run
from deskwork.cli.play import play
from deskwork.cli.replay import replay
from deskwork.cli.serve import serve
from deskwork.cli.tasks import tasks

app = new_app(help="Desk jobs for language models.", no_args_is_help=True)
for command in (serve, tasks, play, audit, new, replay):
    app.command()(command)
app.command("eval")(evaluate)
app.add_typer(data.app, name="data")
app.add_typer(export.app, name="export")
app.add_typer(train.app, name="train")
app.add_typer(journal.app, name="journal")


def main() -> None:
    run(app, prog_name="deskwork")
