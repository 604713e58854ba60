"""The base class of a user's own adapter, and how one becomes a family."""

import random
import re
from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from statistics import fmean
from typing import Any

from deskwork.adapters.mint.lookup import sample_behind
from deskwork.adapters.mint.text import Text, Verbatim
from deskwork.core.errors import InvalidRequestError
from deskwork.one_reply import OneReply, Reward


class RLAdapter:
    """A reward in either of two forms. Write one, and the other follows.

    - `__call__(prompt, response)`, with a list of `prompts`. Both arguments are strings that also
      have `to_ints()`, whether the caller gave text or tokens.
    - `build_dataset`, `make_prompt` and `compute_reward`, as in Mint's quickstart.

    Called directly, its score and metadata come back unchanged. Served as a family, the score is
    mapped from `score_range` to 0.01..0.99.
    """

    name: str | None = None
    """The family's name. Default: the class's, in snake case."""
    prompts: Sequence[str] = ()
    score_range: tuple[float, float] = (0, 1)
    timeout: float = 30
    version: int = 1
    tokenizer: Any = None
    model_name: str | None = None

    def __init__(self, tokenizer: Any = None, model_name: str | None = None) -> None:
        if tokenizer is not None:
            self.tokenizer = tokenizer
        self.model_name = model_name or self.model_name

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "__call__" in vars(cls):
            cls.__call__ = _on_text(cls.__call__)  # type: ignore[method-assign]

    def __call__(self, prompt: Any, response: Any) -> Reward:
        self._check_form()
        sample = sample_behind(Text.of(prompt, self.get_tokenizer), self._samples_by_text)
        return Reward(self.compute_reward(Text.of(response, self.get_tokenizer), sample))

    def get_tokenizer(self) -> Any:
        """The one given, or that of `model_name` from Transformers, or None."""
        if self.tokenizer is None and self.model_name:
            from transformers import AutoTokenizer

            self.tokenizer = AutoTokenizer.from_pretrained(self.model_name)
        return self.tokenizer

    def get_model_info(self) -> dict[str, Any]:
        model_name = self.model_name or getattr(self.tokenizer, "name_or_path", None)
        return {"name": self._name, "model_name": model_name, "score_range": self.score_range}

    def build_dataset(self) -> list[Any]:
        """The samples of one training step."""
        return list(self.prompts)

    def make_prompt(self, sample: Any, tokenizer: Any) -> list[int]:
        return list(tokenizer.encode(sample))

    def compute_reward(self, response: str, sample: Any) -> float:
        self._check_form()
        return self(self._text_of(sample), response).score

    def evaluate(self, step: int, rewards: list[float], num_datums: int) -> None:
        """Report on a training step."""
        mean = f"{fmean(rewards):.3f}" if rewards else "none"
        print(f"Step {step}: mean reward {mean}, {num_datums} datums")

    def reference(self, sample: Any) -> str:
        """Optional: a response that earns full marks, for the audit."""
        raise NotImplementedError

    def as_family(self) -> OneReply:
        self._check_form()
        if not self._samples:
            raise InvalidRequestError(f"{type(self).__name__} needs prompts or build_dataset().")

        def reward(sample: Any, reply: str) -> Any:
            if self._defines("compute_reward"):
                return self.compute_reward(reply, sample)
            return self(self._text_of(sample), reply)

        return OneReply(
            self._name,
            self._samples,
            reward,
            score_range=self.score_range,
            timeout=self.timeout,
            reference=self.reference if self._defines("reference") else None,
            text=self._text_of,
            description=(type(self).__doc__ or f"The task of {self._name}.").strip().split("\n")[0],
            version=self.version,
        )

    @property
    def _name(self) -> str:
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(self).__name__)
        return self.name or words.lower().removesuffix("_adapter")

    @cached_property
    def _samples(self) -> list[Any]:
        """Seeded, since quickstart adapters draw from `random` and all workers must agree."""
        state = random.getstate()
        random.seed(0)
        try:
            return list(self.build_dataset())
        finally:
            random.setstate(state)

    @cached_property
    def _samples_by_text(self) -> dict[str, Any]:
        return {self._text_of(sample).strip(): sample for sample in self._samples}

    def _text_of(self, sample: Any) -> str:
        verbatim = Verbatim()
        tokens = self.make_prompt(sample, verbatim)
        # An adapter may ignore the tokenizer that it is handed, and use its own.
        return (
            verbatim.decode(tokens) if verbatim.used else str(Text.of(tokens, self.get_tokenizer))
        )

    def _defines(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(RLAdapter, method)

    def _check_form(self) -> None:
        if not (self._defines("__call__") or self._defines("compute_reward")):
            raise InvalidRequestError(f"{type(self).__name__} needs __call__ or compute_reward.")


def _on_text(call: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(call)
    def wrapped(self: RLAdapter, prompt: Any, response: Any, *more: Any, **options: Any) -> Any:
        def readable(given: Any) -> Any:
            # A reward of the tokens alone needs no tokenizer.
            if not isinstance(given, str) and self.get_tokenizer() is None:
                return given
            return Text.of(given, self.get_tokenizer)

        return call(self, readable(prompt), readable(response), *more, **options)

    return wrapped
