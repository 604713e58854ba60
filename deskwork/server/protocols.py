"""Uvicorn's connections, with bounds on what a careless client can make them hold."""

from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

_MOST_QUEUED = 1000
_MOST_HEAD_BYTES = 2**20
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
    """When the server stops, it also lets a message that is being answered have its answer."""

    _answering = False
    _leaving = False

    def start_keepalive(self) -> None:
        super().start_keepalive()
        # The handshake is over, and its headers would stay in memory for as long as the session.
        del self.request, self.response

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

    async def receive(self) -> Any:
        self._answering = False
        if self._leaving and not self.disconnected:
            self.shutdown()
            return {"type": "websocket.disconnect", "code": _SERVICE_RESTART}
        message = await super().receive()
        self._answering = message["type"] == "websocket.receive"
        return message
