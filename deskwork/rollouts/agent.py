"""A language model behind any OpenAI-compatible endpoint."""

import asyncio
import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

import openai
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletion

from deskwork.rollouts.conversation import Message, Reply, Tool, text_of
from deskwork.rollouts.refusals import (
    AccessError,
    ModelError,
    PromptTooLongError,
    Refusal,
    RequestRefusedError,
    forbid_second_try,
    masked,
)
from deskwork.rollouts.truncation import TruncationCheck

__all__ = ["AccessError", "ChatAgent", "Message", "ModelError", "PromptTooLongError", "ToolUse"]

logger = logging.getLogger("deskwork")

ToolUse = Literal["auto", "native", "text"]

_LIMITS = ("max_tokens", "max_completion_tokens")
# What we send unasked, and can do without.
_OPTIONAL = ("max_tokens", "temperature", "parallel_tool_calls")
# DeepSeek's and OpenRouter's. They refuse a conversation with tools that leaves them out.
_THINKING_FIELDS = ("reasoning_content", "reasoning_details")
_PROBE_MESSAGE = {"role": "user", "content": "What time is it? Call the tool to find out."}
_PROBE_TOOL = {
    "type": "function",
    "function": {
        "name": "get_time",
        "description": "Tell the time.",
        "parameters": {"type": "object", "properties": {}},
    },
}


@dataclass
class ChatAgent:
    """The `openai` client retries 429, 5xx and lost connections, with exponential backoff.

    A field that the model turns down, as OpenAI's reasoning models do `temperature`, is left out
    from then on. It connects on first use, so until then, and after `close()`, it can be pickled.
    """

    model: str
    base_url: str
    api_key: str | None = field(repr=False)
    max_tokens: int = 512
    timeout: float = 120.0
    retries: int = 4
    temperature: float = 0
    tools: ToolUse = "text"
    """With `auto`, one trial call finds out whether the endpoint makes native tool calls."""
    context_tokens: int | None = None
    """The model's context, for an endpoint that takes longer prompts without complaint."""
    params: Mapping[str, Any] = field(default_factory=dict)
    """Further fields of each request. None leaves a field out."""
    thinking_tokens: int = 0
    """A model that spends all of `max_tokens` on thinking is asked again, with so many more."""

    def __post_init__(self) -> None:
        self._client: openai.AsyncOpenAI | None = None
        self._unsupported: set[str] = set()
        self._truncation = TruncationCheck()
        self._probing = asyncio.Lock()
        self._native = None if self.tools == "auto" else self.tools == "native"

    async def reply(self, messages: Sequence[Message]) -> str:
        return (await self.complete(messages)).text

    async def complete(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
        offered = tools if tools and await self._takes_tools() else ()
        reply, only_thought = await self._ask(messages, offered, self.max_tokens)
        if only_thought and self.thinking_tokens and not self.params.keys() & _LIMITS:
            with suppress(PromptTooLongError, RequestRefusedError):
                reply, _ = await self._ask(
                    messages, offered, self.max_tokens + self.thinking_tokens
                )
        return reply

    async def close(self) -> None:
        client, self._client, self._probing = self._client, None, asyncio.Lock()
        if client is not None:
            await client.close()

    async def _takes_tools(self) -> bool:
        async with self._probing:
            if self._native is None:
                try:
                    given = await self._request([_PROBE_MESSAGE], [_PROBE_TOOL], self.max_tokens)
                    self._native = isinstance(given, str) or bool(
                        given.choices[0].message.tool_calls
                    )
                except RequestRefusedError:
                    self._native = False
        return self._native

    async def _ask(
        self, messages: Sequence[Message], tools: Sequence[Tool], limit: int
    ) -> tuple[Reply, bool]:
        """The reply, and whether the limit ended it before its thinking did."""
        completion = await self._request(messages, tools, limit)
        if isinstance(completion, str):
            return Reply(_encodable(completion), tools_offered=bool(tools)), False
        choice, usage = completion.choices[0], completion.usage
        message: Message = choice.message.to_dict(warnings=False)
        reply = Reply(
            _encodable(text_of(message)),
            usage.prompt_tokens if usage else None,
            _written(usage) if usage else None,
            cut_off=choice.finish_reason == "length",
            tools_offered=bool(tools),
            tool_message=_tool_message(message, len(messages)) if tools else None,
            reasoning={k: message[k] for k in _THINKING_FIELDS if tools and k in message},
        )
        thought = _shows_thinking(message, usage)
        limit = next((self.params[name] for name in _LIMITS if self.params.get(name)), limit)
        self._check_fit(reply, 0 if thought else limit)
        self._truncation.check(messages, reply.prompt_tokens)
        return reply, reply.cut_off and thought and not reply.text

    async def _request(
        self, messages: Sequence[Message], tools: Sequence[Tool], limit: int
    ) -> ChatCompletion | str:
        """A string is a reply that the endpoint itself turned down as malformed."""
        if self._client is None:
            # The client insists on a key, which local servers ignore.
            self._client = openai.AsyncOpenAI(
                base_url=self.base_url,
                api_key=self.api_key or "none",
                timeout=self.timeout,
                max_retries=self.retries,
                http_client=openai.DefaultAsyncHttpxClient(
                    event_hooks={"response": [forbid_second_try]}
                ),
            )
        fields = self._fields(tools, limit)
        try:
            completion = await self._client.chat.completions.create(
                model=self.model, messages=list[Any](messages), extra_body=fields
            )
        except openai.APIStatusError as error:
            refusal = Refusal.of(error, self.api_key)
        except openai.APITimeoutError:
            raise ModelError("The model did not answer in time.") from None
        except (openai.APIError, ValueError) as error:
            cause = masked(str(error), self.api_key)
            raise ModelError(f"No reply from {self._host}: {cause}") from None
        else:
            choices = getattr(completion, "choices", None)
            if not choices or getattr(choices[0], "message", None) is None:
                raise ModelError(f"{self._host} answered with no reply in it.")
            return completion
        if refusal.failed_generation is not None:
            return refusal.failed_generation
        name = refusal.unsupported(n for n in _OPTIONAL if n in fields and n not in self.params)
        if name is None:
            raise refusal.error()
        if name == "temperature" and name not in self._unsupported:
            logger.warning("%s takes no temperature, and samples at its own.", self.model)
        self._unsupported.add(name)
        return await self._request(messages, tools, limit)

    def _fields(self, tools: Sequence[Tool], limit: int) -> dict[str, Any]:
        ours: dict[str, Any] = {"temperature": self.temperature}
        if not any(self.params.get(name) for name in _LIMITS):
            ours["max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens"] = (
                limit
            )
        if tools:
            ours |= {"tools": list(tools), "parallel_tool_calls": False}
        taken = {name: value for name, value in ours.items() if name not in self._unsupported}
        return {
            name: value for name, value in {**taken, **self.params}.items() if value is not None
        }

    def _check_fit(self, reply: Reply, limit: int) -> None:
        prompt, completion = reply.prompt_tokens or 0, reply.completion_tokens
        if self.context_tokens is not None and prompt >= self.context_tokens:
            raise PromptTooLongError(
                f"The prompt has {prompt} tokens, and the context holds {self.context_tokens}."
            )
        # Some servers count one token short of the limit.
        if reply.cut_off and completion is not None and completion < limit - 1:
            raise PromptTooLongError(
                f"The context filled up: a prompt of {prompt} tokens left {completion} to reply in."
            )

    @property
    def _host(self) -> str:
        """The rest of a URL may hold a password or a token."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2] or "the endpoint"


def _written(usage: CompletionUsage) -> int | None:
    """Gemini and xAI count thinking in the total alone."""
    if usage.total_tokens and usage.prompt_tokens:
        return max(usage.completion_tokens or 0, usage.total_tokens - usage.prompt_tokens)
    return usage.completion_tokens


def _shows_thinking(message: Message, usage: CompletionUsage | None) -> bool:
    if any(message.get(name) for name in (*_THINKING_FIELDS, "reasoning")):
        return True
    if isinstance(parts := message.get("content"), list):
        return any(isinstance(part, dict) and part.get("type") == "thinking" for part in parts)
    return usage is not None and bool(
        getattr(usage.completion_tokens_details, "reasoning_tokens", 0)
        or (_written(usage) or 0) > (usage.completion_tokens or 0)
    )


def _tool_message(message: Message, position: int) -> Message | None:
    """Several calls, or broken arguments, go back as text: endpoints refuse them as history."""
    try:
        (call,) = message["tool_calls"]
        if not isinstance(json.loads(call["function"]["arguments"]), dict):
            return None
        json.dumps(call, ensure_ascii=False).encode()
    except (KeyError, TypeError, ValueError):
        return None
    call = {"type": "function", **call, "id": call.get("id") or f"call_{position}"}
    content = _encodable(text_of({"content": message.get("content")})) or None
    return {"role": "assistant", "content": content, "tool_calls": [call]}


def _encodable(text: str) -> str:
    """Half of an emoji could not be sent back in the next request."""
    return text.encode(errors="replace").decode()
