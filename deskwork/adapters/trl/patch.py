"""What `GRPOTrainer` has no hook for, put around its private `_generate`."""

from typing import Any, TypeVar

from deskwork.adapters.transcript import reply_text

Trainer = TypeVar("Trainer")


def patch_trainer(trainer: Trainer) -> Trainer:
    """The same trainer, mended in three ways.

    - The candidates that vLLM sampled from under top-p or top-k reach the loss from `rollout_func`.
    - `log_completions` shows the prompt that `rollout_func` gave the model.
    - A reward function gets each reply with the special tokens that mark its thinking.
    """
    if not is_patched(trainer):
        vars(trainer)["_generate"] = _Generate(trainer)
    return trainer


def is_patched(trainer: Any) -> bool:
    return isinstance(vars(trainer).get("_generate"), _Generate)


class _Generate:
    def __init__(self, trainer: Any) -> None:
        self._trainer = trainer
        self._generate = trainer._generate

    def __call__(self, prompts: list[Any]) -> tuple[Any, ...]:
        contexts, replies, mask, completions, logprobs, candidates, extra, *rest = self._generate(
            prompts
        )
        if "episode_prompt" in extra:
            # TRL logs this very list, and gave `rollout_func` a copy.
            prompts[:] = extra.pop("episode_prompt")
            candidates = extra.pop("sampling_mask", None)
        elif mask is None:
            completions = list(map(self._with_marks, completions, replies, contexts))
        return contexts, replies, mask, completions, logprobs, candidates, extra, *rest

    def _with_marks(self, completion: Any, reply: list[int], context: list[int]) -> Any:
        text = reply_text(self._trainer.processing_class, reply, context)
        return text if isinstance(completion, str) else [{"role": "assistant", "content": text}]
