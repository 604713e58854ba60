"""A model in this process as an agent: the calls of concurrent episodes are batched."""

import asyncio
from collections.abc import Callable, Sequence

from deskwork.rollouts.conversation import Message, Reply

Generate = Callable[[list[Sequence[Message]]], Sequence[str | Reply | Exception]]
"""A reply to each conversation. An exception in a reply's place fails that episode alone."""

_GATHER_SECONDS = 0.005


class BatchingAgent:
    """Runs `generate` in a thread, one batch at a time. Play `batch_size` episodes at once."""

    def __init__(self, generate: Generate, batch_size: int = 8) -> None:
        self._generate = generate
        self._batch_size = batch_size
        self._waiting: list[tuple[Sequence[Message], asyncio.Future[str | Reply]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def reply(self, messages: Sequence[Message]) -> str | Reply:
        pending: asyncio.Future[str | Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((messages, pending))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await pending

    async def _work(self) -> None:
        while self._waiting:
            await self._gather()
            self._waiting = [call for call in self._waiting if not call[1].done()]
            batch = self._waiting[: self._batch_size]
            del self._waiting[: self._batch_size]
            replies = await self._replies([messages for messages, _ in batch]) if batch else []
            for (_, pending), reply in zip(batch, replies, strict=True):
                if pending.done():
                    continue
                if isinstance(reply, Exception):
                    pending.set_exception(reply)
                else:
                    pending.set_result(reply)

    async def _gather(self) -> None:
        """Wait while calls keep coming: episodes that were just answered are about to ask again."""
        seen = 0
        while seen < len(self._waiting) < self._batch_size:
            seen = len(self._waiting)
            await asyncio.sleep(_GATHER_SECONDS)

    async def _replies(self, batch: list[Sequence[Message]]) -> Sequence[str | Reply | Exception]:
        try:
            replies = await asyncio.to_thread(self._generate, batch)
            if len(replies) != len(batch):
                raise ValueError(f"{len(replies)} replies to {len(batch)} conversations")
        except Exception as error:
            return [error] * len(batch)
        return replies
