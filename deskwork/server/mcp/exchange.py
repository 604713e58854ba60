"""MCP's methods, on a Deskwork session. Nothing is kept between messages but that session."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from deskwork.core.errors import InvalidRequestError, OutOfOrderError, UnknownSessionError
from deskwork.core.names import quote
from deskwork.server.desk import Desk
from deskwork.server.mcp import rpc
from deskwork.server.mcp.rpc import Json
from deskwork.server.mcp.tools import RESET, action_tools, reset_tool
from deskwork.server.sessions import Session
from deskwork.server.wire import as_object, read_request_id, result_body

# A client needs its session id before it names a task, and a session needs an episode. So it opens
# on a stand-in with this label, which any worker can read.
_STAND_IN = "mcp-awaiting-reset"
HOW_TO_PLAY = "Call reset to get a task. Then call that task's tools until the result is done."


@dataclass
class Exchange:
    """One message of one caller."""

    desk: Desk
    session_id: str | None = None
    pinned: Mapping[str, Any] = field(default_factory=dict)
    """Reset keys from the URL. The episode then starts at once, and `reset` is not on offer."""
    connected: bool = False
    """Whether the message came over a socket, which holds its session."""
    how_to_begin: str | None = None
    """What a step is told that comes too early, where the usual advice does not fit."""
    opened: Session | None = field(default=None, init=False)
    """The session in which the message started an episode."""

    async def answer(self, call: Any) -> Json | None:
        """The reply to a JSON-RPC message. An error means that nothing changed."""
        handlers = {
            "initialize": self._initialize,
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
            "openenv/session/create": self._create_session,
            "openenv/session/close": self._close_session,
        }
        handler = handlers.get(rpc.method_of(call) or "")
        if handler is None:
            return rpc.answer(call)
        try:
            return rpc.success(call, await handler(_optional_object(call, "params")))
        except Exception as error:
            return rpc.refusal(call, self.desk.refusal(error))

    async def task_tools(self) -> list[Json]:
        """The task's tools. Before a reset they are every family's, as some clients ask once."""
        if session := await self._playing():
            families = [session.episode.setup.family]
        elif self.pinned:
            families = [(await self.desk.setup(self.pinned)).family]
        else:
            families = list(self.desk.catalog)
        return action_tools(families)

    async def step(self, action: Json, request_id: str | None) -> Json:
        session = await self._playing()
        if session is None:
            first = "Initialize" if self.pinned else "Reset"
            advice = self.how_to_begin or f"{first} first, in the same session."
            raise OutOfOrderError(f"There is no episode yet. {advice}")
        return result_body(session, await self.desk.take(session, action, request_id))

    async def end(self) -> None:
        if self.connected:
            raise InvalidRequestError("This session belongs to its socket. Close that instead.")
        if self.session_id is None:
            raise InvalidRequestError("Name the session to end, by Mcp-Session-Id or session_id.")
        await self.desk.end(await self.desk.find(self.session_id))

    async def _initialize(self, params: Json) -> Json:
        instructions = HOW_TO_PLAY
        if not self.connected:
            session = await self._open_new()
            if self.pinned:
                instructions = session.episode.observation.text
        return {**rpc.greeting(params.get("protocolVersion")), "instructions": instructions}

    async def _list_tools(self, params: Json) -> Json:
        tools = await self.task_tools()
        if not self.pinned:
            tools = [reset_tool(self.desk.catalog), *(t for t in tools if t["name"] != RESET)]
        return {"tools": tools}

    async def _call_tool(self, params: Json) -> Json:
        name = params.get("name")
        if not isinstance(name, str):
            raise InvalidRequestError(f"name should be the name of a tool, not {quote(name)}.")
        if name == RESET and not self.pinned:
            body = await self._reset(_optional_object(params, "arguments"))
        else:
            request_id = read_request_id(_optional_object(params, "_meta").get("request_id"))
            body = await self.step({"tool": name, "args": params.get("arguments")}, request_id)
        result = tool_result(body)
        # Only OpenEnv's client names its session here, and it hands its caller the `data`.
        return {**result, "data": body} if "session_id" in params else result

    async def _create_session(self, params: Json) -> Json:
        if self.connected and self.session_id is not None:
            return {"session_id": self.session_id}
        return {"session_id": (await self._open_new()).id}

    async def _close_session(self, params: Json) -> Json:
        await self.end()
        return {"session_id": self.session_id, "closed": True}

    async def _reset(self, keys: Json) -> Json:
        try:
            return result_body(await self._open(keys, self.session_id))
        except UnknownSessionError:
            if not self.connected:
                raise
            # A socket outlives its session, and its next reset opens another.
            return result_body(await self._open(keys, None))

    async def _open_new(self) -> Session:
        stand_in = {"task_id": self.desk.catalog.tasks()[0].id, "episode_id": _STAND_IN}
        return await self._open(self.pinned or stand_in, None)

    async def _open(self, keys: Mapping[str, Any], session_id: str | None) -> Session:
        self.opened = await self.desk.open(keys, "mcp", session_id, connected=self.connected)
        return self.opened

    async def _playing(self) -> Session | None:
        session = None if self.session_id is None else await self.desk.find(self.session_id)
        return session if session and session.episode.setup.episode_id != _STAND_IN else None


def tool_result(body: Json) -> Json:
    """The text is for the model, and the structured content for the trainer."""
    observation = body["observation"]
    return {
        "content": [{"type": "text", "text": observation.text}],
        "structuredContent": body,
        "isError": observation.error is not None,
    }


def _optional_object(fields: Json, key: str) -> Json:
    return {} if fields.get(key) is None else as_object(fields[key], key)
