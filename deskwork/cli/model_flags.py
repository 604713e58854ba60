"""The flags that `eval`, `export` and `best-of-n` share."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from deskwork.cli.output import catalog_of
from deskwork.core import Split
from deskwork.launcher import Launcher, home_packs
from deskwork.packs import Packs
from deskwork.packs.progress import note
from deskwork.packs.ray_workers import RayWorkers

if TYPE_CHECKING:
    from deskwork.rollouts.agent import ChatAgent

_MODEL, _TASKS = "The model", "The tasks"
_MOST_FAILURES = 5


def _flag(panel: str, meaning: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=meaning, rich_help_panel=panel, **limits)


TaskFlag = Annotated[
    list[str] | None,
    _flag(_TASKS, "Ids, ranges (50-99), families or all, with commas. Default: all."),
]
EpisodesFlag = Annotated[int, _flag(_TASKS, "Distinct instances of each generated task.", min=1)]
SplitFlag = Annotated[Split, _flag(_TASKS, "Splits hold disjoint instances.")]
SeedFlag = Annotated[int, _flag(_TASKS, "The first seed.", min=0)]
DataFlag = Annotated[str | None, _flag(_TASKS, "An imported data pack.")]
EnvUrlFlag = Annotated[str | None, _flag(_TASKS, "A Deskwork server. Default: play in process.")]
FixedFlag = Annotated[bool, _flag(_TASKS, "Also take the fixed tasks.", "--include-fixed")]
RayFlag = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Ray cluster.")
]

ModelFlag = Annotated[str | None, _flag(_MODEL, "Its name at the endpoint. Also MODEL_NAME.")]
BaseUrlFlag = Annotated[
    str | None,
    _flag(
        _MODEL, "An OpenAI-compatible endpoint. Also API_BASE_URL. The key is read from API_KEY."
    ),
]
TemperatureFlag = Annotated[float, _flag(_MODEL, "For sampling.", min=0)]
MaxTokensFlag = Annotated[int | None, _flag(_MODEL, "The longest reply. Default: 512.", min=1)]
ContextFlag = Annotated[
    int | None, _flag(_MODEL, "Fail longer prompts, if the endpoint does not refuse them.", min=1)
]
ToolsFlag = Annotated[
    Literal["auto", "native", "text"], _flag(_MODEL, "auto: native calls if the endpoint has them.")
]
TimeoutFlag = Annotated[float | None, _flag(_MODEL, "Seconds for one call. Default: 120.")]
ConcurrencyFlag = Annotated[int, _flag(_MODEL, "Episodes at a time.", min=1)]


def launcher_of(context: typer.Context, families: Sequence[str] | None) -> Launcher:
    # Absolute, since a Ray node works in another folder.
    return Launcher(catalog_of(context, families), Packs(home_packs().home.absolute()))


def cluster_at(address: str | None) -> AbstractContextManager[RayWorkers | None]:
    return nullcontext() if address is None else RayWorkers(address)


def default_folder(name: str) -> Path:
    return Path("runs", re.sub(r"[^\w.]+", "-", name).strip("-."))


def chat_agent(
    model: str | None,
    base_url: str | None,
    max_tokens: int | None,
    timeout: float | None,
    **options: Any,
) -> "ChatAgent":
    """What the flags leave out comes from the variables of `inference.py`, but for the model."""
    from deskwork.evaluation.inference import InferenceSettings

    settings = InferenceSettings.load(
        model_name=model,
        api_base_url=base_url,
        max_tokens=max_tokens,
        model_timeout_seconds=timeout,
    )
    if "model_name" not in settings.model_fields_set:
        raise typer.BadParameter("Name the model to call.", param_hint="--model")
    if not settings.api_base_url.startswith(("http://", "https://")):
        raise typer.BadParameter(
            "It should start with http:// or https://.", param_hint="--base-url"
        )
    return settings.agent(**options)


def tell_failures(failures: Mapping[str, int], notes: Sequence[str]) -> None:
    """On standard error. Ends the command with status 1 if there is any failure."""
    for line in notes:
        note(line)
    for message, count in list(failures.items())[:_MOST_FAILURES]:
        note(f"{count} failed: {message}")
    if failures:
        note(f"{sum(failures.values())} failed in all, and count in no mean. Run again to retry.")
        raise typer.Exit(1)
