"""The command line of `inference.py`."""

import asyncio
from typing import Annotated

import typer

from deskwork.cli.output import run_alone
from deskwork.evaluation.inference import run_inference
from deskwork.evaluation.model_settings import InferenceSettings


def inference(
    tasks: Annotated[list[str] | None, typer.Argument(help="Default: the fixed tasks.")] = None,
) -> None:
    """Play tasks with the model that API_BASE_URL, MODEL_NAME and API_KEY or HF_TOKEN name.

    Episodes run on the server at ENV_BASE_URL, in the image LOCAL_IMAGE_NAME, or in process.
    """
    complete = asyncio.run(run_inference(tasks or [], InferenceSettings.load()))
    raise typer.Exit(0 if complete else 1)


def main() -> None:
    run_alone(inference)
