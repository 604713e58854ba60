"""A language model behind any OpenAI-compatible endpoint."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessage

from deskwork.core.errors import DeskworkError
from deskwork.rollouts.conversation import Message, Reply, Tool, text_of

__all__ = ["AccessError", "ChatAgent", "Message", "ModelError", "PromptTooLongError", "ToolUse"]

ToolUse = Literal["auto", "native", "text"]

# As vLLM, llama.cpp, TGI, OpenAI and Anthropic word it.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|max(imum)?[ _]model[ _]len|(prompt|input) is too long"
    r"|tokens \+ `max_new_tokens`",
    re.IGNORECASE,
)
_PROBE_MESSAGE = {"role": "user", "content": "What time is it? Call the tool to find out."}
_PROBE_TOOL = {
    "type": "function",
    "function": {
        "name": "get_time",
        "description": "Tell the time.",
        "parameters": {"type": "object", "properties": {}},
    },
}


class ModelError(DeskworkError):
    """The model gave no reply. The episode has failed; it has not scored low."""

    code = "model_error"


class AccessError(ModelError):
    """The endpoint refuses the key or wants payment, so no later call can work either."""

    code = "model_access"


class PromptTooLongError(ModelError):
    """The conversation does not fit the model's context."""

    code = "prompt_too_long"


class RequestRefusedError(ModelError):
    """The endpoint is up, and will not take this request."""

    code = "request_refused"


@dataclass
class ChatAgent:
    """The `openai` client retries 429, 5xx and lost connections, with exponential backoff.

    It connects on first use, so until then, and after `close()`, it can be pickled.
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

    def __post_init__(self) -> None:
        self._client: openai.AsyncOpenAI | None = None
        self._probing = asyncio.Lock()
        self._native = None if self.tools == "auto" else self.tools == "native"

    async def reply(self, messages: Sequence[Message]) -> str:
        return (await self.complete(messages)).text

    async def complete(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
        offered = tools if tools and await self._takes_tools() else ()
        completion = await self._request(messages, offered)
        choice, usage = completion.choices[0], completion.usage
        reply = Reply(
            _encodable(text_of(choice.message.to_dict())),
            usage.prompt_tokens if usage else None,
            usage.completion_tokens if usage else None,
            cut_off=choice.finish_reason == "length",
            tools_offered=bool(offered),
            tool_message=_tool_message(choice.message, len(messages)) if offered else None,
        )
        self._check_fit(reply)
        return reply

    async def close(self) -> None:
        client, self._client, self._probing = self._client, None, asyncio.Lock()
        if client is not None:
            await client.close()

    async def _takes_tools(self) -> bool:
        async with self._probing:
            if self._native is None:
                try:
                    completion = await self._request([_PROBE_MESSAGE], [_PROBE_TOOL])
                    self._native = bool(completion.choices[0].message.tool_calls)
                except RequestRefusedError:
                    self._native = False
        return self._native

    async def _request(self, messages: Sequence[Message], tools: Sequence[Tool]) -> ChatCompletion:
        if self._client is None:
            # The client insists on a key, which local servers ignore.
            self._client = openai.AsyncOpenAI(
                base_url=self.base_url,
                api_key=self.api_key or "none",
                timeout=self.timeout,
                max_retries=self.retries,
            )
        try:
            completion = await self._client.chat.completions.create(
                model=self.model,
                messages=list[Any](messages),
                tools=list[Any](tools) or openai.omit,
                temperature=self.temperature,
                max_tokens=self.max_tokens,
            )
        except openai.APIStatusError as error:
            raise self._refused(error) from None
        except openai.APITimeoutError:
            raise ModelError("The model did not answer in time.") from None
        except (openai.APIError, ValueError) as error:
            raise ModelError(f"No reply from {self._host}: {self._masked(str(error))}") from None
        choices = getattr(completion, "choices", None)
        if not choices or getattr(choices[0], "message", None) is None:
            raise ModelError(f"{self._host} answered with no reply in it.")
        return completion

    def _check_fit(self, reply: Reply) -> None:
        prompt, completion = reply.prompt_tokens or 0, reply.completion_tokens
        if self.context_tokens is not None and prompt >= self.context_tokens:
            raise PromptTooLongError(
                f"The prompt has {prompt} tokens, and the context holds {self.context_tokens}."
            )
        # Some servers count one token short of the limit.
        if reply.cut_off and completion is not None and completion < self.max_tokens - 1:
            raise PromptTooLongError(
                f"The context filled up: a prompt of {prompt} tokens left {completion} to reply in."
            )

    def _refused(self, error: openai.APIStatusError) -> ModelError:
        status = error.status_code
        if status == 401:
            return AccessError(
                "The endpoint refused the key (401). Check API_KEY, HF_TOKEN or OPENAI_API_KEY."
            )
        if status == 402:
            return AccessError(
                "The endpoint wants payment (402). Add credit, or point API_BASE_URL elsewhere."
            )
        detail = self._masked(error.message)[:500]
        if status == 413 or _TOO_LONG.search(detail):
            return PromptTooLongError(f"The prompt is too long for the model ({status}): {detail}")
        # llama.cpp turns tools down with a 500.
        refused = status in (400, 404, 422, 501) or (status == 500 and "tool" in detail)
        kind = RequestRefusedError if refused else ModelError
        return kind(f"The endpoint answered {status}: {detail}")

    @property
    def _host(self) -> str:
        """The rest of a URL may hold a password or a token."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2] or "the endpoint"

    def _masked(self, text: str) -> str:
        """An endpoint may quote the request, key and all."""
        return text.replace(self.api_key, "***") if self.api_key else text


def _tool_message(message: ChatCompletionMessage, position: int) -> Message | None:
    """Several calls, or broken arguments, go back as text: endpoints refuse them as history."""
    if len(message.tool_calls or []) != 1:
        return None
    call: Any = (message.tool_calls or [])[0].to_dict()
    try:
        if not isinstance(json.loads(call["function"]["arguments"]), dict):
            return None
        json.dumps(call, ensure_ascii=False).encode()
    except (KeyError, TypeError, ValueError):
        return None
    call = {"type": "function", **call, "id": call.get("id") or f"call_{position}"}
    content = _encodable(message.content or "") or None
    return {"role": "assistant", "content": content, "tool_calls": [call]}


def _encodable(text: str) -> str:
    """Half of an emoji could not be sent back in the next request."""
    return text.encode(errors="replace").decode()
