"""The flags of the commands that change weights."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer


def _panel(title: str) -> Any:
    def flag(meaning: str, *names: str, **limits: Any) -> Any:
        return typer.Option(*names, help=meaning, rich_help_panel=title, **limits)

    return flag


_model, _tasks, _training, _run = map(_panel, ("The model", "The tasks", "Training", "The run"))

Model = Annotated[str, _model("A Hub id, a model's folder, or an adapter's folder.")]
LoraRank = Annotated[int, _model("Of a new adapter.", min=1)]
Precision = Annotated[
    Literal["auto", "bfloat16", "float32"], _model("auto: bfloat16 if the hardware has it.")
]
FourBit = Annotated[bool, _model("QLoRA. Needs bitsandbytes.", "--load-in-4bit")]
MaxTokens = Annotated[int, _model("The longest reply.", min=1)]
Context = Annotated[int | None, _model("The longest episode. Default: the model's.", min=1)]

Level = Annotated[
    str | None, _tasks("1 to 5, a range such as 1-3, or auto to follow the model. Default: 3.")
]
Dataset = Annotated[str | None, _tasks("Train on this export, file or Hub id, not on live tasks.")]
EvalDataset = Annotated[str | None, _tasks("Report the loss or the reward on these rows.")]
MaxSamples = Annotated[
    int | None, _tasks("Instances or rows in all. Default: 1000, or the data set.", min=1)
]

Epochs = Annotated[float, _training("Passes over the samples.")]
BatchSize = Annotated[int, _training("Rows or completions in one forward pass.", min=1)]
Accumulation = Annotated[int | None, _training("Passes an update. SFT: 1, GRPO: 4.", min=1)]
LearningRate = Annotated[float | None, _training("SFT: 3e-4, GRPO: 2e-5.")]
Trl = Annotated[
    list[str] | None, _training("Another argument of TRL's config.", metavar="NAME=VALUE")
]
GroupSize = Annotated[int, _training("Completions of each instance.", min=2)]
Temperature = Annotated[float, _training("For sampling them.")]
MaxTurns = Annotated[int | None, _training("Score an episode after so many replies.", min=1)]
WarmUp = Annotated[int, _training("First run SFT on so many reference episodes.", min=0)]
WarmUpBatchSize = Annotated[int | None, _training("Of that SFT. Default: --batch-size.", min=1)]

Out = Annotated[Path | None, _run("Default: under runs/, by model and size.", file_okay=False)]
SaveSteps = Annotated[int, _run("Updates between checkpoints.", min=1)]
Resume = Annotated[bool, _run("Go on with the run in that folder.", "--resume")]
EvalOnly = Annotated[bool, _run("Train nothing: score the model and its run.", "--eval-only")]
EvalEpisodes = Annotated[int, _run("Test instances of each task. 0 skips the test.", min=0)]
EvalLevel = Annotated[str | None, _run("The test's levels. Default: --level, or 1-3 for auto.")]
EvalBatchSize = Annotated[int, _run("Episodes at a time in a test.", min=1)]
Merge = Annotated[bool, _run("Write a whole model, ready to serve.")]
