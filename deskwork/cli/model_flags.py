"""The flags that `eval`, `export` and `best-of-n` share."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from pydantic_core import from_json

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
_OUR_FIELDS = ("model", "messages", "tools", "stream")


def _flag(panel: str, meaning: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=meaning, rich_help_panel=panel, **limits)


TaskFlag = Annotated[
    list[str] | None,
    _flag(_TASKS, "Ids, ranges (50-99), families or all, with commas. Default: all."),
]
EpisodesFlag = Annotated[int, _flag(_TASKS, "Distinct instances of each generated task.", min=1)]
SplitFlag = Annotated[Split, _flag(_TASKS, "Splits hold disjoint instances.")]
SeedFlag = Annotated[int, _flag(_TASKS, "The first seed.", min=0)]
LevelFlag = Annotated[str | None, _flag(_TASKS, "1 to 5, or a range such as 1-3. Default: 3.")]
InstancesFlag = Annotated[
    str | None, _flag(_TASKS, "A profile's folder: take its learnable instances.", metavar="DIR")
]
DataFlag = Annotated[str | None, _flag(_TASKS, "An imported data pack.")]
EnvUrlFlag = Annotated[str | None, _flag(_TASKS, "A server to play on. Default: play in process.")]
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
ParamFlag = Annotated[
    list[str] | None,
    _flag(_MODEL, "Another field of the chat request. null leaves one out.", metavar="NAME=JSON"),
]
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
    params: Sequence[str] | None,
    **options: Any,
) -> "ChatAgent":
    """What the flags leave out comes from the variables of `inference.py`, but for the model."""
    from deskwork.evaluation.model_settings import InferenceSettings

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
    return settings.agent(params=dict(map(_read_param, params or ())), **options)


def _read_param(given: str) -> tuple[str, Any]:
    """A word that is not JSON is a string, since shells eat the quotes of `effort="low"`."""
    name, equals, value = given.partition("=")
    if not (name and equals) or name in _OUR_FIELDS:
        problem = f"Deskwork sets {name} itself." if name and equals else "Write it as NAME=JSON."
        raise typer.BadParameter(problem, param_hint="--param")
    try:
        return name, from_json(value, allow_inf_nan=False)
    except ValueError as error:
        if value.lstrip().startswith(("{", "[", '"')):
            raise typer.BadParameter(
                f"{name} is not JSON: {error}.", param_hint="--param"
            ) from None
        return name, value


def tell_failures(failures: Mapping[str, int], notes: Sequence[str]) -> None:
    """On standard error. Ends the command with status 1 if there is any failure."""
    from deskwork.evaluation.concurrency import NOT_TRIED

    for line in notes:
        note(line)
    causes = {text: count for text, count in failures.items() if not text.startswith(NOT_TRIED)}
    for message, count in list(causes.items())[:_MOST_FAILURES]:
        note(f"{count} failed: {message}")
    if untried := sum(failures.values()) - sum(causes.values()):
        note(f"The run stopped there, and {untried} more were not tried.")
    if failures:
        note("No failed episode is in a mean. Once the cause is mended, the same command goes on.")
        raise typer.Exit(1)
