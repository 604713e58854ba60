"""The command line of `inference.py`."""

import asyncio
from typing import Annotated

import typer

from deskwork.cli.output import run_alone
from deskwork.evaluation.inference import run_inference
from deskwork.evaluation.model_settings import InferenceSettings
from deskwork.plugins import OneFamily


def inference(
    context: typer.Context,
    tasks: Annotated[list[str] | None, typer.Argument(help="Default: the fixed tasks.")] = None,
) -> None:
    """Play tasks with the model that API_BASE_URL, MODEL_NAME and API_KEY or HF_TOKEN name.

    Episodes run on the server at ENV_BASE_URL, in the image LOCAL_IMAGE_NAME, or in process.
    """
    catalog = OneFamily(context.obj) if context.obj else None
    complete = asyncio.run(run_inference(tasks or [], InferenceSettings.load(), catalog))
    raise typer.Exit(0 if complete else 1)


def main(family: str | None = None) -> None:
    """With `family`, as `module:object`, that family is played alone."""
    run_alone(inference, obj=family)
