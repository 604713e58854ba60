"""Greedy replies from a model in this process, for evaluation."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from deskwork.adapters.transcript import reply_text
from deskwork.rollouts.agent import PromptTooLongError
from deskwork.rollouts.conversation import Message, Reply
from deskwork.training.backend import Adapter
from deskwork.training.lora.model import ModelFiles


class Replier:
    """The `generate` of a `BatchingAgent`."""

    def __init__(self, files: ModelFiles, adapter: Adapter, max_tokens: int) -> None:
        self._files = files
        self._adapter = adapter
        self._max_tokens = max_tokens

    def __call__(self, conversations: list[Sequence[Message]]) -> list[Reply | Exception]:
        prompts = [prompt_tokens(self._files.tokenizer, messages) for messages in conversations]
        room = self._files.context - self._max_tokens
        replies = iter(self._generate([prompt for prompt in prompts if len(prompt) <= room]))
        too_long = PromptTooLongError(
            f"The conversation passed {room} tokens, which leaves no room for a reply."
        )
        return [next(replies) if len(prompt) <= room else too_long for prompt in prompts]

    def unload(self) -> None:
        vars(self).pop("_model", None)

    @cached_property
    def _model(self) -> Any:
        """Loaded at the first call, of which a finished evaluation makes none."""
        return self._files.for_replies(self._adapter)

    def _generate(self, prompts: list[list[int]]) -> list[Reply]:
        if not prompts:
            return []
        tokenizer, model = self._files.tokenizer, self._model
        own = model.generation_config.eos_token_id
        ends = {tokenizer.eos_token_id, *(own if isinstance(own, list) else [own])} - {None}
        batch = tokenizer.pad({"input_ids": prompts}, return_tensors="pt").to(model.device)
        output = model.generate(
            **batch,
            max_new_tokens=self._max_tokens,
            do_sample=False,
            use_cache=True,
            eos_token_id=list(ends),
            pad_token_id=tokenizer.pad_token_id,
        )
        replies = []
        sampled = output[:, batch["input_ids"].shape[1] :].tolist()
        for prompt, tokens in zip(prompts, sampled, strict=True):
            end = next((index for index, token in enumerate(tokens) if token in ends), None)
            text = reply_text(tokenizer, tokens[:end], prompt).strip()
            length = len(tokens) if end is None else end + 1
            replies.append(Reply(text, len(prompt), length, cut_off=end is None))
        return replies


def prompt_tokens(tokenizer: Any, messages: Sequence[Message]) -> list[int]:
    encoded = tokenizer.apply_chat_template(
        list(messages), add_generation_prompt=True, return_dict=True
    )
    return list(encoded["input_ids"])
