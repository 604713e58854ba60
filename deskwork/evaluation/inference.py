"""The run behind `inference.py`: a block of log lines for each task, within one deadline."""

import asyncio
import sys
from collections.abc import Sequence

from deskwork.client import DeskworkEnv
from deskwork.core import Catalog, StepResult
from deskwork.core.errors import DeskworkError
from deskwork.evaluation.log_lines import end_line, start_line, step_line
from deskwork.evaluation.model_settings import InferenceSettings
from deskwork.families import BUILT_IN
from deskwork.launcher import Launcher, home_packs
from deskwork.rollouts.environments import Env, LocalEnv, host_at
from deskwork.rollouts.loop import Trajectory, stream
from deskwork.rollouts.policies import Agent, model
from deskwork.rollouts.refusals import AccessError, UnsupportedRequestError

_SEED = 0


async def run_inference(
    tasks: Sequence[str], settings: InferenceSettings, catalog: Catalog | None = None
) -> bool:
    """Play `tasks`, or each family's showcase. Tells whether every episode reached its end.

    A project with an environment of its own passes its `catalog`.
    """
    agent = settings.agent()
    tasks = tasks or [task.id for family in catalog or BUILT_IN for task in family.showcase_tasks()]
    name = "+".join(family.name for family in catalog) if catalog else "deskwork"
    deadline = asyncio.get_running_loop().time() + settings.deadline_seconds
    env: Env = LocalEnv()
    stopped: str | None = None
    try:
        env = _environment(settings, catalog)
    except Exception as error:
        stopped = f"The environment did not start: {error}"

    complete = True
    try:
        for task in tasks:
            print(start_line(task, name, settings.model_name), flush=True)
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
                    if limit.expired() or isinstance(error, AccessError | UnsupportedRequestError):
                        stopped = f"Not reached. {failure}"
            if failure is not None:
                complete = False
                print(f"Task {task} failed. {failure}", file=sys.stderr, flush=True)
            print(end_line(results), flush=True)
    finally:
        await env.close()
        await agent.close()
    return complete


def _environment(settings: InferenceSettings, catalog: Catalog | None) -> Env:
    if settings.local_image_name and not settings.env_base_url:
        return DeskworkEnv.from_docker_image(settings.local_image_name)
    launcher = Launcher(catalog, home_packs()) if catalog else None
    return host_at(settings.env_base_url, launcher).env()


async def _play(env: Env, agent: Agent, task: str, results: list[StepResult]) -> None:
    """Print each step as it happens. `results` keeps those made before a failure."""
    first = await env.reset(task, seed=_SEED, reward_mode="progress")
    async for reply, result in stream(model(agent), env.step, Trajectory([first])):
        results.append(result)
        print(step_line(reply, result), flush=True)
