"""One session on any server, behind the interface that the rollout loop plays."""

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

from deskwork.core import Observation, RawAction, StepResult
from deskwork.core.actions import as_payload
from deskwork.core.errors import ConnectionLostError, InvalidRequestError, ServerFullError
from deskwork.core.speech import spoken
from deskwork.rollouts.any_server.links import Link, Refusal, ServerError
from deskwork.rollouts.any_server.openapi import as_dict, as_list

Counting = Literal["last", "sum"]
"""Whether an episode's score is its last reward, or the sum of its rewards."""

_PAUSES = (0.05, 0.2, 1.0, 3.0)
_ENDINGS = ("done", "terminated", "truncated")
_REWARD_KEYS = ("value", "total", "score", "reward")
_MOST_BRACES = 20


class ServerResult(StepResult):
    """Of its observation, only `text`, `score`, `error`, `step_count` and `truncated` are set."""

    shown: dict[str, Any]
    """The observation as the server sent it."""
    paid: float | None
    """None where the server gave no reward, as when it refuses an action."""
    refusal: Refusal | None


class AnyEnv:
    """An action that the server refuses is feedback. A server that fails raises.

    A `patient` one tries a reset again when the server is full or the connection was lost.
    """

    def __init__(
        self,
        link: Link,
        action_schema: Mapping[str, Any],
        counting: Counting,
        max_steps: int,
        patient: bool,
    ) -> None:
        self._link, self._schema = link, action_schema
        self._counting, self._max_steps = counting, max_steps
        self._pauses = _PAUSES if patient else ()
        self._steps, self._score = 0, 0.0

    async def reset(self, task_id: int | str | None = None, **keys: Any) -> ServerResult:
        """The keys are sent as they are. The first text also says what form an action takes."""
        keys = keys if task_id is None else {"task_id": task_id, **keys}
        reply = await self._patient_reset(keys)
        if isinstance(reply, Refusal) or as_dict(reply).keys() == {"error"}:
            message = reply.message if isinstance(reply, Refusal) else reply["error"]
            raise InvalidRequestError(f"The server refused the reset {json.dumps(keys)}: {message}")
        self._steps, self._score = 0, 0.0
        return self._result(reply)

    async def step(self, action: RawAction) -> ServerResult:
        payload = self._read(action) if isinstance(action, str) else as_payload(action)
        self._steps += 1
        if not isinstance(payload, dict):
            return self._result(Refusal("The reply holds no JSON object."))
        return self._result(await self._link.step(payload))

    async def state(self) -> dict[str, Any]:
        return as_dict(await self._link.state())

    async def close(self) -> None:
        await self._link.close()

    async def _patient_reset(self, keys: Mapping[str, Any]) -> Any:
        """A server with one session frees it a moment after the last socket has closed."""
        for pause in self._pauses:
            with suppress(ServerFullError, ConnectionLostError):
                return await self._link.reset(keys)
            await asyncio.sleep(pause)
        return await self._link.reset(keys)

    def _read(self, reply: str) -> dict[str, Any] | None:
        """A reply's first JSON object, or the reply itself where an action is one text."""
        said, field = spoken(reply), self._only_text_field()
        start = -1
        for _ in range(_MOST_BRACES):
            if (start := said.find("{", start + 1)) < 0:
                break
            with suppress(ValueError, RecursionError):
                found: dict[str, Any] = json.JSONDecoder().raw_decode(said, start)[0]
                if field is None or field in found:
                    return found
        return {field: said} if field else None

    def _only_text_field(self) -> str | None:
        fields = {**as_dict(self._schema.get("properties"))}
        fields.pop("metadata", None)
        names = as_list(self._schema.get("required")) if len(fields) > 1 else list(fields)
        if len(names) != 1 or names[0] in ("action_type", "tool"):
            return None
        return names[0] if as_dict(fields.get(names[0])).get("type") == "string" else None

    def _result(self, reply: Any) -> ServerResult:
        if as_dict(reply).keys() == {"error"}:
            reply = Refusal(str(reply["error"]))
        refusal = reply if isinstance(reply, Refusal) else None
        shown, paid, done = ({"error": refusal.message}, None, False) if refusal else _parts(reply)
        if paid is not None and self._steps:
            self._score = paid + (self._score if self._counting == "sum" else 0)
        text = json.dumps(shown, ensure_ascii=False)
        if not self._steps:
            text += f"\n\nReply with one action, as JSON of this schema: {json.dumps(self._schema)}"
        truncated = not done and self._steps >= self._max_steps
        observation = Observation.model_construct(  # type: ignore[call-arg]
            text=text,
            score=self._score,
            error=refusal.message if refusal else None,
            step_count=self._steps,
            truncated=truncated,
        )
        return ServerResult.model_construct(
            observation=observation,
            reward=paid or 0.0,
            done=done or truncated,
            metadata={},
            shown=shown,
            paid=paid,
            refusal=refusal,
        )


def _parts(reply: Any) -> tuple[dict[str, Any], float | None, bool]:
    """The observation, the reward and whether it is over, in the shapes that servers give them."""
    if isinstance(reply, list) and len(reply) == 4:
        reply = dict(zip(("observation", "reward", "done", "info"), reply, strict=True))
    if not isinstance(reply, dict):
        raise ServerError(f"The server answered {str(reply)[:80]!r}, which is no result.")
    inner = reply.get("observation", reply.get("obs", reply))
    shown = dict(inner) if isinstance(inner, dict) else {"observation": inner}
    reward = shown.pop("reward", None)
    reward = reward if reply.get("reward") is None else reply["reward"]
    if isinstance(reward, dict):
        reward = next((reward[key] for key in _REWARD_KEYS if key in reward), None)
    done = any(part.get(key) is True for part in (reply, shown) for key in _ENDINGS)
    shown.pop("done", None)
    if reply.get("info"):
        shown.setdefault("info", reply["info"])
    return shown, float(reward) if isinstance(reward, int | float) else None, done
