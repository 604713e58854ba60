"""Why an endpoint gave no reply, read from the error bodies that providers really send."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import openai

from deskwork.core.errors import DeskworkError

# As vLLM, llama.cpp, TGI, OpenAI, Anthropic and Gemini word it.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|max(imum)?[ _]model[ _]len|(prompt|input) is too long"
    r"|tokens \+ `max_new_tokens`|`inputs` must have less than|input token count",
    re.IGNORECASE,
)
_UNSUPPORTED = re.compile(
    r"unsupported|not (be )?support|n't support|unrecognized|unknown|not permitted|deprecated",
    re.IGNORECASE,
)
# Groq's codes for a reply that it could not parse.
_MODELS_MISTAKES = ("tool_use_failed", "output_parse_failed")
# llama.cpp's words for the same. It quotes at most a fragment, which may start inside a thought.
_UNPARSED = ("Failed to parse input at pos", "The model produced output that does not match")
_LONGEST_TEXT = 500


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


class UnsupportedRequestError(RequestRefusedError):
    """The model, the route or a field is unknown there, so no later call can work either."""

    code = "request_unsupported"


@dataclass(frozen=True)
class Refusal:
    status: int
    text: str
    fields: Mapping[str, Any]
    """The error object, where the body has one."""

    @classmethod
    def of(cls, error: openai.APIStatusError, key: str | None) -> Self:
        body: Any = error.body
        while isinstance(body, list) and body:
            body = body[0]
        if isinstance(body, dict):
            body = body.get("error") or body
        fields = body if isinstance(body, dict) else {}
        text = str(fields.get("message") or fields.get("detail") or body or error.message)
        return cls(error.status_code, masked(text, key)[:_LONGEST_TEXT], fields)

    @property
    def failed_generation(self) -> str | None:
        """What the model wrote, if the fault is the model's own."""
        if self.fields.get("code") not in _MODELS_MISTAKES and not self.text.startswith(_UNPARSED):
            return None
        return str(self.fields.get("failed_generation") or "")

    def unsupported(self, names: Iterable[str]) -> str | None:
        """Which of these fields of the request the model does not take."""
        if self.status not in (400, 422) or not _UNSUPPORTED.search(self.text):
            return None
        return next((n for n in names if n == self.fields.get("param") or n in self.text), None)

    def error(self) -> ModelError:
        status, said = self.status, f"({self.status}): {self.text.rstrip('.')}."
        if status in (401, 403):
            return AccessError(
                f"The endpoint refused the key {said} Check API_KEY, HF_TOKEN or OPENAI_API_KEY, "
                "and that the key may use this model."
            )
        if status == 402 or self.fields.get("code") == "insufficient_quota":
            return AccessError(
                f"The endpoint wants payment {said} Add credit, or point API_BASE_URL elsewhere."
            )
        if status == 413 or _TOO_LONG.search(self.text):
            return PromptTooLongError(f"The prompt is too long for the model {said}")
        if status == 404:
            return UnsupportedRequestError(
                f"The endpoint has no such model or route {said} Check the model's name, and the "
                "base URL, which usually ends in /v1."
            )
        # llama.cpp turns tools down with a 500.
        refused = status in (400, 405, 422, 501) or (status == 500 and "tool" in self.text)
        if refused and self.fields.get("code") != "content_filter":
            ours = self.fields.get("param") not in (None, "messages") or _UNSUPPORTED.search(
                self.text
            )
            return (UnsupportedRequestError if ours else RequestRefusedError)(
                f"The endpoint refused the request {said} Change a field with --param NAME=JSON, "
                "leave one out with --param NAME=null, or try --tools text."
            )
        return ModelError(f"The endpoint answered {status}: {self.text}")


async def forbid_second_try(response: Any) -> None:
    """llama.cpp gives a malformed call a 500, and the client's retry would be a free new sample."""
    if response.status_code == 500:
        await response.aread()
        if any(words in response.text for words in _UNPARSED):
            response.headers["x-should-retry"] = "false"


def masked(text: str, key: str | None) -> str:
    """An endpoint may quote the request, key and all."""
    return text.replace(key, "***") if key else text
