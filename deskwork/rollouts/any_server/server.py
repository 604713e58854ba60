"""What a server says about itself. Only a few known routes are asked: others may cost money."""

import asyncio
import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

from deskwork.core.errors import ConnectionLostError, UnauthorizedError
from deskwork.rollouts.any_server.env import AnyEnv, Counting
from deskwork.rollouts.any_server.links import (
    Address,
    HttpLink,
    SocketLink,
    action_field,
    session_fields,
)
from deskwork.rollouts.any_server.openapi import (
    Route,
    alternatives,
    as_dict,
    as_list,
    find_route,
    inlined,
)

TASK_KEYS = ("task_id", "task_name", "task", "dataset_name")
_MODES: dict[str, Counting] = {"progress": "last", "last": "last", "delta": "sum", "sum": "sum"}


@dataclass(frozen=True)
class ListedTask:
    name: str | int
    key: str | None
    """The reset key that takes the name, where the server says so."""
    entry: Mapping[str, Any]


@dataclass(frozen=True)
class AnyServer:
    address: Address
    action_schema: dict[str, Any]
    """With no `$ref` left in it. It is empty where the server describes no action."""
    metadata: Mapping[str, Any]
    tasks: list[ListedTask]
    routes: tuple[Route, Route, Route | None] | None
    """Those of reset, step and state, for a server with no `/ws`."""

    @property
    def counting(self) -> Counting | None:
        """How the server says that an episode's rewards are counted."""
        return counting_of(self.metadata.get("reward_mode"))

    @property
    def reward_range(self) -> tuple[float, float] | None:
        given = self.metadata.get("reward_range")
        ends = as_list([given.get("min"), given.get("max")] if isinstance(given, dict) else given)
        if len(ends) != 2 or not all(type(e) in (int, float) and math.isfinite(e) for e in ends):
            return None
        return (ends[0], ends[1]) if ends[0] < ends[1] else None

    def env(
        self, counting: Counting | None = None, max_steps: int = 100, patient: bool = True
    ) -> AnyEnv:
        """A new session. Scores count the last reward, unless told or declared otherwise."""
        link = HttpLink(self.address, *self.routes) if self.routes else SocketLink(self.address)
        counting = counting or self.counting or "last"
        return AnyEnv(link, self.action_schema, counting, max_steps, patient)


def counting_of(reward_mode: object) -> Counting | None:
    return _MODES.get(str(reward_mode))


async def discover(where: str | Address, api_key: str | None = None) -> AnyServer:
    """`api_key` is sent only to a server that calls itself Deskwork, or asks for a key."""
    address = Address(where) if isinstance(where, str) else where
    async with address.client() as client:
        status, about = await address.request(client, "GET", "/metadata")
        if api_key and (status == 401 or b'"deskwork"' in about[:200]):
            address.headers = {**address.headers, "X-API-Key": api_key}
            client.headers.update(address.headers)
        document = as_dict(await _ask(address, client, "/openapi.json"))
        metadata = as_dict(await _ask(address, client, "/metadata"))
        schemas = as_dict(await _ask(address, client, "/schema"))
        listing = await _listing(address, client, document)
    reset = find_route(document, "reset", "post", "get")
    step = find_route(document, "step", "post")
    schema = as_dict(schemas.get("action") or schemas.get("action_schema"))
    schema, routes = inlined(schema, schema), None
    if not await _has_socket(address):
        if reset is None or step is None:
            raise ConnectionLostError(
                f"{address.name} is no OpenEnv server: it has no /ws, "
                "and no /openapi.json that describes a reset and a step."
            )
        routes = reset, step, find_route(document, "state", "get")
        described = _action_in(step)
        schema = described if described.get("properties") or not schema else schema
    tasks = _tasks(listing, reset.fields if reset else {}, routes is not None)
    return AnyServer(address, schema, metadata, tasks, routes)


async def _ask(address: Address, client: httpx.AsyncClient, path: str, body: Any = None) -> Any:
    status, text = await address.request(client, "POST" if body else "GET", path, json=body)
    if status == 401:
        raise UnauthorizedError(f"{address.name} wants a key. Set DESKWORK_API_KEY.")
    with suppress(ValueError, RecursionError):
        return json.loads(text) if status == 200 else None
    return None


async def _listing(address: Address, client: httpx.AsyncClient, document: dict[str, Any]) -> Any:
    route = find_route(document, "tasks", "get")
    listing = await _ask(address, client, route.path if route and not route.places else "/tasks")
    if listing is None and "/list_environments" in as_dict(document.get("paths")):
        for name in as_list(await _ask(address, client, "/list_environments"))[:1]:
            path = f"/{quote(str(name), safe='')}/tasks"
            listing = await _ask(address, client, path, {"split": "train"})
    return listing


async def _has_socket(address: Address) -> bool:
    """Some hand-written servers have a `/ws` of their own dialect, so it must answer as OpenEnv."""
    link = SocketLink(address)
    try:
        socket = await link.open()
        await socket.send('{"type": "state"}')
        async with asyncio.timeout(min(address.timeout, 15)):
            return "type" in as_dict(address.decoded(await socket.recv()))
    except Exception:
        return False
    finally:
        await link.close()


def _action_in(step: Route) -> dict[str, Any]:
    if envelope := action_field(step):
        schema = as_dict(step.body_fields[envelope])
    elif step.body is None or step.body_fields:
        own = {key: value for key, value in step.fields.items() if key not in session_fields(step)}
        schema = {**alternatives(step.body or {})[0], "properties": own}
    else:
        schema = dict(step.body)
    return {**schema, "description": f"{schema.get('description', '')}\n{step.description}".strip()}


def _tasks(listing: Any, reset_fields: Mapping[str, Any], by_http: bool) -> list[ListedTask]:
    declared = next((key for key in TASK_KEYS if key in reset_fields), None)
    if isinstance(listing, dict):
        listing = listing.get("tasks", listing)
    if isinstance(listing, dict):
        listing = [{"id": name, **as_dict(entry)} for name, entry in listing.items()]
    if not listing and declared and by_http:
        members = alternatives(as_dict(reset_fields[declared]))
        listing = [name for member in members for name in as_list(member.get("enum"))]
    tasks = []
    for item in as_list(listing):
        entry = item if isinstance(item, dict) else {"id": item}
        for field in (declared, *TASK_KEYS, "id", "name"):
            if field and type(entry.get(field)) in (str, int):
                key = declared or (field if field in TASK_KEYS else None)
                tasks.append(ListedTask(entry[field], key, entry))
                break
    return tasks
