"""Uvicorn's connections, with bounds on what a careless client can make them hold and do."""

import asyncio
import time
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

_MOST_QUEUED = 1000
_MOST_HEAD_BYTES = 2**16
# One read can bring 256 kB. As tiny frames or requests, that takes half a second to parse.
_HTTP_SLICE = 2**13
_SOCKET_SLICE = 2**11
_TURN_SECONDS = 0.001
_SERVICE_RESTART = 1012


class HttpProtocol(HttpToolsProtocol):
    _head_bytes: int | None = None
    """While a request's headers are arriving, about how many bytes they have taken."""

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def data_received(self, data: bytes) -> None:
        for start in range(0, len(data), _HTTP_SLICE):
            if not self.transport.is_closing() and self.transport.get_protocol() is self:
                self._parse(data[start : start + _HTTP_SLICE])

    def _parse(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > _MOST_HEAD_BYTES:
                self.send_400_response(f"The headers are over {_MOST_HEAD_BYTES} bytes.")
        # Uvicorn reads on after each response, however many requests still wait for theirs.
        if len(self.pipeline) > _MOST_QUEUED:
            self.pipeline.clear()
            self.transport.abort()


class SocketProtocol(WebSocketsSansIOProtocol):
    """Parses for a short time a turn of the loop, and stops reading only when messages pile up.

    When the server stops, it also lets a message that is being answered have its answer.
    """

    _answering = False
    _leaving = False
    _held_back = False
    _next_slice: asyncio.Handle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._unparsed = bytearray()
        # Or uvicorn would pause and resume the transport around every message.
        self.read_paused = True

    def start_keepalive(self) -> None:
        super().start_keepalive()
        # The handshake is over, and its headers would stay in memory for as long as the session.
        del self.request, self.response

    def data_received(self, data: bytes) -> None:
        self._unparsed += data
        self._read_on()

    def handle_ping(self) -> None:
        if self.writable.is_set():
            super().handle_ping()
        else:
            self.conn.data_to_send()

    def handle_cont(self, event: Frame) -> None:
        # The size limit counts a message's bytes, and not its fragments.
        if len(self.frames) > _MOST_QUEUED:
            self.frames = [b"".join(self.frames)]
        super().handle_cont(event)

    def shutdown(self) -> None:
        if self._answering and self.writable.is_set():
            self._leaving = True
        elif self.writable.is_set():
            super().shutdown()
        else:
            self.transport.abort()

    async def send(self, message: Any) -> None:
        await super().send(message)
        if self.close_sent:
            # The peer's reply to our close may lie behind messages that nobody will take.
            self._read_on()

    async def receive(self) -> Any:
        self._answering = False
        if not self.queue.empty():
            # Messages that were sent ahead take turns with other sessions'.
            await asyncio.sleep(0)
        if self._leaving and not self.disconnected:
            self.shutdown()
            return {"type": "websocket.disconnect", "code": _SERVICE_RESTART}
        message = await self.queue.get()
        if self._held_back:
            self._read_on()
        self._answering = message["type"] == "websocket.receive"
        return message

    def _read_on(self) -> None:
        if self._next_slice is not None:
            self._next_slice.cancel()
            self._next_slice = None
        stop = time.perf_counter() + _TURN_SECONDS
        while self._unparsed and not self._is_behind() and not self.transport.is_closing():
            super().data_received(bytes(self._unparsed[:_SOCKET_SLICE]))
            del self._unparsed[:_SOCKET_SLICE]
            if time.perf_counter() > stop:
                break
        if self.transport.is_closing():
            self._unparsed.clear()
            return
        behind = self._is_behind()
        if self._unparsed and not behind:
            self._next_slice = self.loop.call_soon(self._read_on)
        if self._held_back != (behind or bool(self._unparsed)):
            self._held_back = not self._held_back
            (self.transport.pause_reading if self._held_back else self.transport.resume_reading)()

    def _is_behind(self) -> bool:
        return self.queue.qsize() > 1 and not self.close_sent
