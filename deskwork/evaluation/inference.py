"""The run behind `inference.py`: a block of log lines for each task, within one deadline."""

import asyncio
import sys
from collections.abc import Sequence
from typing import Any

from pydantic import AliasChoices, Field, SecretStr
from pydantic_settings import SettingsConfigDict

from deskwork.client import DeskworkEnv
from deskwork.core import StepResult
from deskwork.core.errors import DeskworkError, InvalidRequestError
from deskwork.evaluation.log_lines import end_line, start_line, step_line
from deskwork.families import BUILT_IN
from deskwork.rollouts.agent import AccessError, ChatAgent
from deskwork.rollouts.environments import Env, LocalEnv, host_at
from deskwork.rollouts.loop import Trajectory, stream
from deskwork.rollouts.policies import Agent, model
from deskwork.settings import FromEnvironment

_ROUTER = "https://router.huggingface.co/v1"
_SEED = 0
_NO_MODEL = (
    "No model to call. Either set HF_TOKEN (or API_KEY) to use Hugging Face's router, or set "
    "API_BASE_URL and MODEL_NAME to an OpenAI-compatible endpoint of your own."
)


class InferenceSettings(FromEnvironment):
    model_config = SettingsConfigDict(env_prefix="", protected_namespaces=())

    api_base_url: str = _ROUTER
    model_name: str = "Qwen/Qwen2.5-7B-Instruct"
    api_key: SecretStr | None = Field(
        None, validation_alias=AliasChoices("API_KEY", "HF_TOKEN", "OPENAI_API_KEY")
    )
    env_base_url: str | None = None
    local_image_name: str | None = Field(
        None, validation_alias=AliasChoices("LOCAL_IMAGE_NAME", "IMAGE_NAME")
    )
    max_tokens: int = Field(512, gt=0)
    model_timeout_seconds: float = Field(120, gt=0)
    deadline_seconds: float = Field(18 * 60, gt=0)

    def agent(self, **options: Any) -> ChatAgent:
        """The model that these settings name. `options` are further fields of `ChatAgent`."""
        key = self.api_key.get_secret_value().strip() if self.api_key else None
        if not key and self.api_base_url.rstrip("/") == _ROUTER:
            raise InvalidRequestError(_NO_MODEL)
        limits = self.max_tokens, self.model_timeout_seconds
        return ChatAgent(self.model_name, self.api_base_url, key, *limits, **options)


async def run_inference(tasks: Sequence[str], settings: InferenceSettings) -> bool:
    """Play `tasks`, or each family's showcase. Tells whether every episode reached its end."""
    agent = settings.agent()
    tasks = tasks or [task.id for family in BUILT_IN for task in family.showcase_tasks()]
    deadline = asyncio.get_running_loop().time() + settings.deadline_seconds
    env: Env = LocalEnv()
    stopped: str | None = None
    try:
        env = _environment(settings)
    except Exception as error:
        stopped = f"The environment did not start: {error}"

    complete = True
    try:
        for task in tasks:
            print(start_line(task, settings.model_name), flush=True)
            results: list[StepResult] = []
            failure = stopped
            if stopped is None:
                try:
                    async with asyncio.timeout_at(deadline) as limit:
                        await _play(env, agent, task, results)
                except Exception as error:
                    # Whatever went wrong, the task's block must still be closed.
                    known = isinstance(error, DeskworkError | TimeoutError)
                    failure = str(error) if known else repr(error)
                    if limit.expired():
                        failure = f"The deadline of {settings.deadline_seconds:g} seconds passed."
                    if limit.expired() or isinstance(error, AccessError):
                        stopped = f"Not reached. {failure}"
            if failure is not None:
                complete = False
                print(f"Task {task} failed. {failure}", file=sys.stderr, flush=True)
            print(end_line(results), flush=True)
    finally:
        await env.close()
        await agent.close()
    return complete


def _environment(settings: InferenceSettings) -> Env:
    if settings.local_image_name and not settings.env_base_url:
        return DeskworkEnv.from_docker_image(settings.local_image_name)
    return host_at(settings.env_base_url).env()


async def _play(env: Env, agent: Agent, task: str, results: list[StepResult]) -> None:
    """Print each step as it happens. `results` keeps those made before a failure."""
    first = await env.reset(task, seed=_SEED, reward_mode="progress")
    async for reply, result in stream(model(agent), env.step, Trajectory([first])):
        results.append(result)
        print(step_line(reply, result), flush=True)
