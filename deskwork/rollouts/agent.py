"""A language model behind any OpenAI-compatible endpoint."""

import json
from collections.abc import Sequence
from typing import Any

import openai

from deskwork.core.errors import DeskworkError

Message = dict[str, str]


class ModelError(DeskworkError):
    """The model gave no reply. The episode has failed; it has not scored low."""

    code = "model_error"


class AccessError(ModelError):
    """The endpoint refuses the key or wants payment, so no later call can work either."""

    code = "model_access"


class ChatAgent:
    """The `openai` client retries 429, 5xx and lost connections, with exponential backoff."""

    def __init__(
        self,
        model: str,
        base_url: str,
        api_key: str | None,
        max_tokens: int = 512,
        timeout: float = 120.0,
        retries: int = 4,
    ) -> None:
        self.model = model
        self._max_tokens = max_tokens
        self._api_key = api_key
        # The client insists on a key, which local servers ignore.
        self._client = openai.AsyncOpenAI(
            base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=retries
        )

    async def reply(self, messages: Sequence[Message]) -> str:
        try:
            completion = await self._client.chat.completions.create(
                model=self.model,
                messages=list[Any](messages),
                temperature=0,
                max_tokens=self._max_tokens,
            )
        except openai.APIStatusError as error:
            raise self._refused(error) from None
        except openai.APITimeoutError:
            raise ModelError("The model did not answer in time.") from None
        except (openai.APIError, ValueError) as error:
            raise ModelError(f"No reply from {self._client.base_url}: {error}") from None
        choices = getattr(completion, "choices", None)
        if not choices or choices[0].message is None:
            raise ModelError(f"{self._client.base_url} answered with no reply in it.")
        message = choices[0].message
        # Some servers lift a tool call out of the text, even when no tools were offered.
        calls = [json.dumps(call.to_dict()["function"]) for call in message.tool_calls or []]
        text = "\n".join([message.content or "", *calls]).strip()
        # Half of an emoji could not be sent back in the next request.
        return text.encode(errors="replace").decode()

    async def close(self) -> None:
        await self._client.close()

    def _refused(self, error: openai.APIStatusError) -> ModelError:
        if error.status_code == 401:
            return AccessError(
                "The endpoint refused the key (401). Check API_KEY, HF_TOKEN or OPENAI_API_KEY."
            )
        if error.status_code == 402:
            return AccessError(
                "The endpoint wants payment (402). Add credit, or point API_BASE_URL elsewhere."
            )
        # An endpoint may quote the request, key and all.
        detail = error.message.replace(self._api_key, "***") if self._api_key else error.message
        return ModelError(f"The endpoint answered {error.status_code}: {detail[:500]}")
