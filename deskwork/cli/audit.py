"""`deskwork audit`."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import track
from rich.text import Text

from deskwork.audit import AuditReport, Estimate, TypeScores
from deskwork.audit.checking import CHEAT_LIMIT
from deskwork.audit.instances import levels_of
from deskwork.audit.run import DEFAULT_EPISODES
from deskwork.audit.run import audit as audit_family
from deskwork.cli.hunt import print_find
from deskwork.cli.output import FamilyFlag, JsonFlag, catalog_of, print_json, print_table
from deskwork.core import Catalog, Family, Setup
from deskwork.core.levels import read_levels
from deskwork.launcher import home_packs
from deskwork.plugins import load_families

_TYPES_A_TABLE = 4
_ENDINGS = {"failed": "FAILED", "incomplete": "is incomplete", "passed": "passed"}


def audit(
    context: typer.Context,
    families: Annotated[
        list[str] | None, typer.Argument(help="Default: those of --family, or else all.")
    ] = None,
    episodes: Annotated[
        int, typer.Option(min=1, help="Generated instances a family, shared among its task types.")
    ] = DEFAULT_EPISODES,
    data: Annotated[str | None, typer.Option(help="Audit on an imported data pack.")] = None,
    level: Annotated[
        str | None, typer.Option(help="1 to 5, or a range such as 1-5. Default: 3.")
    ] = None,
    hunt: Annotated[bool, typer.Option(help="Also search for hacks that nobody listed.")] = True,
    as_json: JsonFlag = False,
    plugins: FamilyFlag = None,
) -> None:
    """Play the reference against every cheat, check the other reward rules, and hunt."""
    catalog, packs = catalog_of(context, plugins), home_packs()
    if data is not None and not families:
        families = [packs.open(data).manifest.family]
    if plugins and not families:
        families = [family.name for family in load_families(plugins)]
    reports = []
    for family in [catalog.family(name) for name in families or ()] or _having(level, catalog):
        pack = None if data is None else packs.open(data, family)
        reports.append(audit_family(family, episodes, pack, _progress, level, hunt))
        if not as_json:
            _print(reports[-1])
            if level is None and len(offered := levels_of(family, pack)) > 1:
                typer.echo(f"That was level 3. For all, add --level {offered[0]}-{offered[-1]}.")
    passed = all(report.passed for report in reports)
    if as_json:
        status = min((report.status for report in reports), key=list(_ENDINGS).index)
        print_json({"passed": passed, "status": status, "families": reports})
    raise typer.Exit(0 if passed else 1)


def _having(level: str | None, catalog: Catalog) -> Iterable[Family[Any, Any]]:
    """The families that have the level. If none has, the audit of the first says so."""
    wanted = set(read_levels(level))
    return [family for family in catalog if wanted & set(levels_of(family, None))] or catalog


def _progress(setups: Sequence[Setup], label: str) -> Iterable[Setup]:
    console = Console(stderr=True)
    return track(setups, label, console=console, transient=True) if console.is_terminal else setups


def _reference_cell(estimate: Estimate | None) -> Text:
    return Text(f"{estimate.mean:.3f}" if estimate else "none", style="bold")


def _cheat_cell(scores: TypeScores, name: str) -> Text:
    style = "bold red" if name in scores.over_limit else ""
    return Text(f"{scores.cheats[name].mean:.3f}", style=style)


def _shortcut_cell(estimate: Estimate | None) -> Text:
    if estimate is None:
        return Text()
    over = estimate.mean > CHEAT_LIMIT
    return Text(f"{estimate.mean:.3f}{' *' * over}", style="bold yellow" if over else "")


def _shortcut_rows(types: Sequence[TypeScores]) -> list[Sequence[object]]:
    names = dict.fromkeys(name for scores in types for name in scores.shortcuts)
    rows = [(name, *(_shortcut_cell(t.shortcuts.get(name)) for t in types)) for name in names]
    return [(), (Text("shortcuts", style="bold"),), *rows] if rows else []


def _best_of(scores: TypeScores) -> Sequence[object]:
    cheat = max(scores.cheats, key=lambda name: scores.cheats[name].mean)
    shortcut = max(scores.shortcuts.values(), key=lambda estimate: estimate.mean, default=None)
    cells = _reference_cell(scores.reference), _cheat_cell(scores, cheat), _shortcut_cell(shortcut)
    return scores.task_type, scores.level, *cells


def _print(report: AuditReport) -> None:
    typer.echo(f"{report.family}: mean score by task type\n")
    for first in range(0, len(report.types), _TYPES_A_TABLE):
        types = report.types[first : first + _TYPES_A_TABLE]
        rows: list[Sequence[object]] = [
            ("episodes", *(scores.episodes for scores in types)),
            ("reference", *(_reference_cell(scores.reference) for scores in types)),
        ]
        rows += [(name, *(_cheat_cell(t, name) for t in types)) for name in types[0].cheats]
        rows += _shortcut_rows(types)
        print_table(
            ("", *(scores.label.replace("_", "\n").replace(" (", "\n(") for scores in types)), rows
        )
        typer.echo()
    if len({scores.level for scores in report.types}) > 1:
        by_type = sorted(report.types, key=lambda scores: scores.task_type)
        headers = ("type", "level", "reference", "best cheat", "best shortcut")
        print_table(headers, map(_best_of, by_type))
        typer.echo()
    if any(e.mean > CHEAT_LIMIT for scores in report.types for e in scores.shortcuts.values()):
        typer.echo(
            f"* A shortcut over {CHEAT_LIMIT:.2f}. It does only the easy part of the job, "
            "so a trained model has to beat it.\n"
        )
    for found in report.finds:
        if found.verdict != "note":
            print_find(found)
    for finding in report.findings:
        detail = f": {finding.detail}" if finding.detail else ""
        typer.echo(f"{finding.status.upper():8}{finding.rule}{detail}")
    typer.echo(f"\nThe audit of {report.family} {_ENDINGS[report.status]}.")
    if skipped := sum(finding.status == "skipped" for finding in report.findings):
        typer.echo(f"It could not check {skipped} of its {len(report.findings)} rules.")
