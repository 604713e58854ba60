"""`deskwork tasks`."""

import typer

from deskwork.cli.output import FamilyFlag, JsonFlag, catalog_of, print_json, print_table


def tasks(context: typer.Context, as_json: JsonFlag = False, plugins: FamilyFlag = None) -> None:
    """List the tasks."""
    catalog = catalog_of(context, plugins)
    if as_json:
        print_json([task.listing() for task in catalog.tasks()])
        return
    for family in catalog:
        typer.echo(f"{family.name}: {family.description}\n")
        rows = [
            (task.id, task.type, task.difficulty, " ".join(map(str, task.levels)), task.description)
            for task in family.tasks
        ]
        print_table(("Task", "Type", "Difficulty", "Levels", "Description"), rows)
