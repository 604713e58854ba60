"""Evaluating a model on any OpenEnv server, reached as the hunt reaches it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from deskwork.core.errors import ConnectionLostError, InvalidRequestError, ServerFullError
from deskwork.evaluation.any_player import AnyPlayer
from deskwork.evaluation.concurrency import play_all
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.run import conclude, describe, run_folder
from deskwork.evaluation.summary import Summary
from deskwork.rollouts.any_server import AnyServer, Counting
from deskwork.rollouts.any_server.links import session_fields
from deskwork.rollouts.policies import Agent

Keys = Mapping[str, Any]


async def evaluate_on(
    server: AnyServer,
    agent: Agent,
    tasks: Sequence[Keys],
    seeds: range,
    out: Path | None = None,
    *,
    repeats: int = 1,
    counting: Counting | None = None,
    max_steps: int = 30,
    concurrency: int = 8,
) -> Summary:
    """Each of `tasks` is a task's reset keys. One that names no seed is played on all `seeds`."""
    notes = []
    if not (counting := counting or server.counting):
        counting = "last"
        notes.append("An episode's score is its last reward. --rewards sum adds them up instead.")
    if server.reward_range is None:
        notes.append("The server declares no range of rewards, so success means 0.85 or more.")
    resets: dict[tuple[str, int], Keys] = {}
    for keys in tasks:
        seeded = "seed" not in keys and await _takes_a_seed(server, keys, seeds[0])
        name = f"server/{' '.join(f'{key}={json.dumps(keys[key])}' for key in keys) or 'default'}"
        resets |= {(name, seed): {**keys, "seed": seed} if seeded else keys for seed in seeds}
    planned = [
        EpisodeResult(task_id=name, task_type=name, seed=seed, split="test", repeat=repeat)
        for name, seed in resets
        for repeat in range(repeats)
    ]
    settings = describe(agent, None) | {"rewards": counting, "max_steps": max_steps}
    settings["server"] = server.address.name
    with run_folder(out, settings) as folder:
        at_once = await _capacity(server, tasks[0], concurrency)
        if at_once < concurrency:
            notes.append(f"The server holds {at_once} at a time, so no more were played at once.")
        player = AnyPlayer(agent, server, resets, counting, max_steps)
        await play_all(player, folder.pending(planned), folder.keep, at_once)
        played = [folder.read(each.key) for each in planned]
        openings = {(each.task_id, each.turns[0]["content"]) for each in played if each.steps}
        if 0 < len(openings) < len({each.key[:2] for each in played if each.steps}):
            notes.append(
                f"Only {len(openings)} first observations differ, so the server may ignore the "
                "seed, and the intervals be too narrow."
            )
        return conclude(folder, planned, settings, notes, out)


async def _takes_a_seed(server: AnyServer, keys: Keys, seed: int) -> bool:
    """Keys that the server refuses either way raise now, before any model is called."""
    env = server.env()
    try:
        with suppress(InvalidRequestError):
            await env.reset(**keys, seed=seed)
            return True
        await env.reset(**keys)
        return False
    finally:
        await env.close()


async def _capacity(server: AnyServer, keys: Keys, most: int) -> int:
    """How many sessions the server holds at once. Plain HTTP with no session has one episode."""
    if server.routes and not session_fields(server.routes[1]):
        return 1
    async with AsyncExitStack() as stack:
        for held in range(most):
            env = server.env(patient=not held)
            stack.push_async_callback(env.close)
            try:
                # A refusal, too, comes from a session.
                with suppress(InvalidRequestError):
                    await env.reset(**keys)
            except (ServerFullError, ConnectionLostError):
                return max(1, held)
    return most
