"""`deskwork train`."""

from typing import Annotated

import typer

from deskwork.cli import model_flags as shared
from deskwork.cli import train_flags as flags
from deskwork.cli.best_of_n import best_of_n
from deskwork.cli.main import new_app
from deskwork.cli.output import FamilyFlag, JsonFlag

app = new_app(help="Train a model, or sample it for its best.", no_args_is_help=True)


@app.command()
def sft(
    context: typer.Context,
    model: flags.Model,
    task: shared.TaskFlag = None,
    level: flags.Level = None,
    instances: shared.InstancesFlag = None,
    data: shared.DataFlag = None,
    seed: shared.SeedFlag = 0,
    include_fixed: shared.FixedFlag = False,
    env_url: shared.EnvUrlFlag = None,
    dataset: flags.Dataset = None,
    eval_dataset: flags.EvalDataset = None,
    max_samples: flags.MaxSamples = None,
    epochs: flags.Epochs = 1,
    batch_size: flags.BatchSize = 4,
    accumulation: flags.Accumulation = None,
    learning_rate: flags.LearningRate = None,
    trl: flags.Trl = None,
    lora_rank: flags.LoraRank = 16,
    precision: flags.Precision = "auto",
    load_in_4bit: flags.FourBit = False,
    max_tokens: flags.MaxTokens = 512,
    context_tokens: flags.Context = None,
    out: flags.Out = None,
    save_steps: flags.SaveSteps = 25,
    resume: flags.Resume = False,
    eval_only: flags.EvalOnly = False,
    eval_episodes: flags.EvalEpisodes = 100,
    eval_level: flags.EvalLevel = None,
    eval_batch_size: flags.EvalBatchSize = 16,
    merge: flags.Merge = True,
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Imitate the reference or a data set, and score the model before and after."""
    from deskwork.cli.train_actions import run_phases

    run_phases("sft", context.params)


@app.command()
def grpo(
    context: typer.Context,
    model: flags.Model,
    task: shared.TaskFlag = None,
    level: flags.Level = None,
    instances: shared.InstancesFlag = None,
    data: shared.DataFlag = None,
    seed: shared.SeedFlag = 0,
    include_fixed: shared.FixedFlag = False,
    env_url: shared.EnvUrlFlag = None,
    dataset: flags.Dataset = None,
    eval_dataset: flags.EvalDataset = None,
    max_samples: flags.MaxSamples = None,
    warm_up: flags.WarmUp = 0,
    warm_up_batch_size: flags.WarmUpBatchSize = None,
    group_size: flags.GroupSize = 4,
    temperature: flags.Temperature = 1.0,
    max_turns: flags.MaxTurns = None,
    epochs: flags.Epochs = 1,
    batch_size: flags.BatchSize = 4,
    accumulation: flags.Accumulation = None,
    learning_rate: flags.LearningRate = None,
    trl: flags.Trl = None,
    lora_rank: flags.LoraRank = 16,
    precision: flags.Precision = "auto",
    load_in_4bit: flags.FourBit = False,
    max_tokens: flags.MaxTokens = 512,
    context_tokens: flags.Context = None,
    out: flags.Out = None,
    save_steps: flags.SaveSteps = 25,
    resume: flags.Resume = False,
    eval_only: flags.EvalOnly = False,
    eval_episodes: flags.EvalEpisodes = 100,
    eval_level: flags.EvalLevel = None,
    eval_batch_size: flags.EvalBatchSize = 16,
    merge: flags.Merge = True,
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Learn from the reward of whole episodes, and score the model before and after."""
    from deskwork.cli.train_actions import run_phases

    run_phases("grpo", context.params)


@app.command()
def curriculum(
    context: typer.Context,
    model: flags.Model,
    plan: Annotated[str, typer.Option(help="A YAML file, or the shipped plan's name.")] = "legal",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and show the plan.")] = False,
    start_stage: Annotated[
        int | None, typer.Option(help="Skip the stages before it. A new run starts from --model.")
    ] = None,
    retries: Annotated[int | None, typer.Option(min=0, help="Instead of the plan's.")] = None,
    stage_hours: Annotated[float | None, typer.Option(help="Instead of the plan's.")] = None,
    data: shared.DataFlag = None,
    env_url: shared.EnvUrlFlag = None,
    lora_rank: flags.LoraRank = 16,
    precision: flags.Precision = "auto",
    load_in_4bit: flags.FourBit = False,
    max_tokens: flags.MaxTokens = 512,
    context_tokens: flags.Context = None,
    out: flags.Out = None,
    eval_batch_size: flags.EvalBatchSize = 16,
    merge: flags.Merge = True,
    family: FamilyFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Train in gated stages. Run again, it goes on where it stopped."""
    from deskwork.cli.train_actions import run_curriculum

    run_curriculum(context.params)


app.command("best-of-n")(best_of_n)
