"""Checks of the running server, against the same episodes played in process."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from websockets.sync.client import connect

from deskwork.client import DeskworkEnv, socket_url
from deskwork.core import Setup
from deskwork.judging import start
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import play_moves, reference
from deskwork.validation.target import CALL_SECONDS, Target, require

_SEED = 7
Results = list[dict[str, Any]]


def health(target: Target) -> str:
    status = target.call("GET", "/health").get("status")
    require(status == "healthy", f"/health reports {status!r}")
    return target.url


def manifest_matches_tasks(target: Target) -> str:
    manifest = target.manifest
    for key in ("name", "app", "port", "reward_range", "tasks"):
        require(manifest.get(key), f"openenv.yaml has no {key}")
    declared = {(task.get("id"), task.get("difficulty")) for task in manifest["tasks"]}
    served = {(task["task_id"], task["difficulty"]) for task in target.call("GET", "/tasks")}
    require(declared >= served, f"served but not declared: {sorted(served - declared)}")
    require(served >= declared, f"declared but not served: {sorted(declared - served, key=str)}")
    return f"{len(served)} tasks"


def http_plays(target: Target) -> str:
    for setup, actions in _samples(target):
        _require_as_in_process(setup, actions, _over_http(target, setup, actions))
    return "reset, step and state"


def websocket_plays(target: Target) -> str:
    timeout = target.seconds_left(CALL_SECONDS)
    for setup, actions in _samples(target):
        with DeskworkEnv(target.url, timeout, retry_seconds=0).sync() as env:
            results = [env.reset(**_keys(setup)), *map(env.step, actions)]
        _require_as_in_process(setup, actions, [result.model_dump() for result in results])
        with connect(
            socket_url(target.url), open_timeout=timeout, additional_headers=target.headers
        ) as socket:
            replies = []
            steps = [{"action": "step", **action} for action in actions]
            for message in [{"action": "reset", **_keys(setup)}, *steps]:
                socket.send(json.dumps(message))
                replies.append(json.loads(socket.recv(timeout)))
        _require_as_in_process(setup, actions, replies)
    return "both dialects"


def deterministic(target: Target) -> str:
    for setup, actions in _samples(target):
        first, second = (
            [(result["observation"], result["reward"]) for result in played]
            for played in (_over_http(target, setup, actions), _over_http(target, setup, actions))
        )
        require(first == second, f"{setup.task.id} gave two episodes for the same keys and actions")
    return "the same keys and actions, twice"


def rewards_inside_the_unit_interval(target: Target) -> str:
    rewards = []
    for task in target.catalog.tasks():
        setup = Setup(target.catalog.family(task.family), task, _SEED)
        for result in _over_http(target, setup, _script(setup)):
            reward = result["reward"]
            require(0 < reward < 1, f"{task.id} gave a reward of {reward}")
            rewards.append(reward)
    return f"{len(rewards)} rewards, from {min(rewards)} to {max(rewards)}"


def _script(setup: Setup) -> list[dict[str, Any]]:
    """A malformed action, and then the reference's solution."""
    episode = start(setup)
    episode.step({})
    play_now(reference(episode), episode)
    return [{}, *(action.as_json() for action in episode.history.actions[1:])]


def _samples(target: Target) -> Iterator[tuple[Setup, list[dict[str, Any]]]]:
    """A listed and a generated task of each family, with actions to play on them."""
    for family in target.catalog:
        for task in {family.tasks[-1], next(iter(family.generated_tasks()), family.tasks[0])}:
            setup = Setup(family, task, _SEED)
            yield setup, _script(setup)


def _keys(setup: Setup) -> dict[str, Any]:
    return {
        "task_id": setup.task.id,
        "seed": _SEED,
        "reward_mode": "progress",
        "episode_id": "check",
    }


def _over_http(target: Target, setup: Setup, actions: Sequence[dict[str, Any]]) -> Results:
    results = [target.call("POST", "/reset", _keys(setup))]
    session = f"?session_id={results[0]['metadata']['session_id']}"
    results += [target.call("POST", f"/step{session}", {"action": action}) for action in actions]
    steps = target.call("GET", f"/state{session}")["step_count"]
    require(steps == len(actions), f"/state counts {steps} steps after {len(actions)}")
    target.call("DELETE", f"/session{session}")
    return results


def _require_as_in_process(setup: Setup, actions: list[dict[str, Any]], served: Results) -> None:
    in_process = play_moves(setup, actions).results
    for step, (ours, theirs) in enumerate(zip(in_process, served, strict=True)):
        expected = (ours.reward, ours.done)
        got = (theirs.get("reward"), theirs.get("done"))
        require(
            got == expected,
            f"step {step} of {setup.task.id} gave (reward, done) = {got}; in process, {expected}",
        )
