"""The variables that name a model, and the choice of the key that its endpoint may be sent."""

from typing import Any
from urllib.parse import urlsplit

from pydantic import AliasChoices, Field, SecretStr
from pydantic_settings import SettingsConfigDict

from deskwork.core.errors import InvalidRequestError
from deskwork.rollouts.agent import ChatAgent
from deskwork.settings import FromEnvironment

_ROUTER = "https://router.huggingface.co/v1"
_THINKING_TOKENS = 7680
_NO_MODEL = (
    "No model to call. Either set HF_TOKEN (or API_KEY) to use Hugging Face's router, or set "
    "API_BASE_URL and MODEL_NAME to an OpenAI-compatible endpoint of your own. OPENAI_API_KEY is "
    "not sent to the router: for OpenAI, API_BASE_URL is https://api.openai.com/v1."
)
_NO_OPENAI_KEY = "Set OPENAI_API_KEY (or API_KEY) to call OpenAI. HF_TOKEN is not sent there."


class InferenceSettings(FromEnvironment):
    model_config = SettingsConfigDict(env_prefix="", protected_namespaces=())

    api_base_url: str = _ROUTER
    model_name: str = "Qwen/Qwen2.5-7B-Instruct"
    api_key: SecretStr | None = None
    hf_token: SecretStr | None = None
    openai_api_key: SecretStr | None = None
    env_base_url: str | None = None
    local_image_name: str | None = Field(
        None, validation_alias=AliasChoices("LOCAL_IMAGE_NAME", "IMAGE_NAME")
    )
    max_tokens: int = Field(512, gt=0)
    model_timeout_seconds: float = Field(120, gt=0)
    deadline_seconds: float = Field(18 * 60, gt=0)

    def agent(self, **options: Any) -> ChatAgent:
        """The model that these settings name. `options` are further fields of `ChatAgent`."""
        if "max_tokens" not in self.model_fields_set:
            options = {"thinking_tokens": _THINKING_TOKENS, **options}
        limits = self.max_tokens, self.model_timeout_seconds
        return ChatAgent(self.model_name, self.api_base_url, self._key(), *limits, **options)

    def _key(self) -> str | None:
        """Neither company gets the other's key. A key's prefix shows whose it is."""
        own, hugging_face, openai = (
            key.get_secret_value().strip() if key else ""
            for key in (self.api_key, self.hf_token, self.openai_api_key)
        )
        host = f".{urlsplit(self.api_base_url).hostname}".rstrip(".")
        if host.endswith((".huggingface.co", ".huggingface.cloud", ".hf.space")):
            key = own or hugging_face or (openai if openai.startswith("hf_") else "")
            if not key and host == ".router.huggingface.co":
                raise InvalidRequestError(_NO_MODEL)
        elif host.endswith(".openai.com"):
            key = own or openai or (hugging_face if hugging_face.startswith("sk-") else "")
            if not key:
                raise InvalidRequestError(_NO_OPENAI_KEY)
        else:
            key = own or hugging_face or openai
        return key or None
