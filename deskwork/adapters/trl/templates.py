"""Chat templates that TRL's tool loop can use."""

import warnings
from typing import Any

from deskwork.core.errors import InvalidRequestError


def with_tool_template(tokenizer: Any) -> Any:
    """The tokenizer, ready for `environment_factory`. Call this before loading any weights.

    TRL refuses a chat template that it does not know, but only once the model is loaded. A ChatML
    tokenizer, such as SmolLM2's, is given Qwen2.5's template instead. Any other is refused now.
    """
    from trl import chat_template_utils as known

    if known.supports_tool_calling(tokenizer) and _parses_calls(tokenizer, known):
        return tokenizer
    name = tokenizer.name_or_path
    if tokenizer.eos_token != "<|im_end|>" or "<|im_start|>" not in tokenizer.get_vocab():
        raise InvalidRequestError(
            f"TRL cannot call tools through the chat template of {name}. "
            "Use rollout_func, which needs no tool support in the template."
        )
    warnings.warn(
        f"TRL cannot call tools through the chat template of {name}, so Qwen2.5's replaces it. "
        "rollout_func would keep the model's own.",
        stacklevel=2,
    )
    tokenizer.chat_template = known.qwen2_5_chat_template
    return known.add_response_schema(tokenizer)


def _parses_calls(tokenizer: Any, known: Any) -> bool:
    if any(getattr(tokenizer, name, None) for name in ("response_template", "response_schema")):
        return True
    try:
        known.add_response_schema(tokenizer)
    except ValueError:
        return False
    return True
