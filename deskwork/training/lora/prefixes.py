"""Reading a prompt once for all the rows of a batch that begin with it.

A GRPO group shares its prompt, which is most of its tokens and so most of a CPU's work. The
results and the gradients are those of the plain model.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

import torch
from transformers import DynamicCache

_PLAIN_LAYERS = {"full_attention", "sliding_attention"}


def share_prefixes(model: Any) -> None:
    """Leaves alone a model with experts or recurrent layers, whose state is more than a cache."""
    decoder, config = model.base_model, model.config.to_dict()
    plain = set(config.get("layer_types") or ()) <= _PLAIN_LAYERS
    if plain and "output_router_logits" not in config and not getattr(model, "_is_stateful", False):
        decoder.forward = _SharingForward(decoder)


class _SharingForward:
    def __init__(self, decoder: Any) -> None:
        self._decoder = decoder
        self._forward: Callable[..., Any] = decoder.forward
        # transformers renamed it.
        renamed = "cache" in signature(decoder.forward).parameters
        self._cache = "cache" if renamed else "past_key_values"

    def __call__(self, *args: Any, **inputs: Any) -> Any:
        if args or not self._can_share(inputs):
            return self._forward(*args, **inputs)
        tokens = inputs["input_ids"]
        if (mask := inputs.get("attention_mask")) is None:
            mask = torch.ones_like(tokens)
        if (shared := _shared_prefix(tokens.masked_fill(mask == 0, -1))) is None:
            return self._forward(**inputs)
        length, firsts, places = shared
        if (positions := inputs.get("position_ids")) is None:
            positions = torch.arange(tokens.shape[1])
        positions = positions.expand_as(tokens)
        if (cache := inputs.get(self._cache)) is None:
            cache = DynamicCache(config=self._decoder.config)

        def read(rows: Any, start: int, end: int | None) -> Any:
            part = {
                "input_ids": tokens[rows, start:end],
                "position_ids": positions[rows, start:end],
                "attention_mask": mask[rows, :end],
            }
            # The prefixes may share one in turn, such as the system's message.
            return self(**inputs | part | {self._cache: cache, "use_cache": True})

        prefixes = read(firsts, 0, length).last_hidden_state
        cache.batch_select_indices(places)
        output = read(slice(None), length, None)
        output.last_hidden_state = torch.cat([prefixes[places], output.last_hidden_state], dim=1)
        return output

    def _can_share(self, inputs: dict[str, Any]) -> bool:
        tokens, mask, cache = map(inputs.get, ("input_ids", "attention_mask", self._cache))
        return (
            tokens is not None
            and (mask is None or getattr(mask, "shape", None) == tokens.shape)
            and (cache is None or (isinstance(cache, DynamicCache) and not cache.get_seq_length()))
            # Position ids with no mask mark sequences that are packed into one row.
            and (mask is not None or cache is not None or inputs.get("position_ids") is None)
            and inputs.get("cache_position") is None
            and not inputs.get("output_hidden_states")
            and not getattr(self._decoder, "gradient_checkpointing", False)
        )


def _shared_prefix(rows: Any) -> tuple[int, Any, Any] | None:
    """The length that saves the most, a row with each prefix, and which prefix each row has."""
    # same[a, b, n]: rows a and b agree up to token n. The last token is always read apart.
    same = (rows[:, None, :-1] == rows[None, :, :-1]).cummin(dim=2).values
    leaders = same.int().argmax(dim=1)
    repeats = (leaders != torch.arange(len(rows))[:, None]).sum(dim=0)
    saved = repeats * torch.arange(1, rows.shape[1])
    if not saved.any():
        return None
    end = int(saved.argmax())
    firsts, places = leaders[:, end].unique(return_inverse=True)
    return end + 1, firsts, places
