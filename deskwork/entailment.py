"""The entailment model that `DESKWORK_JUDGE` names. It needs the `judge` extra."""

from functools import cached_property
from importlib.util import find_spec
from threading import Lock
from typing import Any

from deskwork.core.errors import JudgeError
from deskwork.core.names import quote

JUDGE_VARIABLE = "DESKWORK_JUDGE"
_LABELS = ("entailment", "contradiction")
_MOST_TOKENS = 512


class Entailment:
    """A model of the Hugging Face hub, or in a folder. It loads when it is first asked."""

    def __init__(self, name: str) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise JudgeError(
                f"{JUDGE_VARIABLE} needs the judge extra: pip install 'openenv-deskwork[judge]'"
            )
        self._name = name
        # A tokenizer cannot be shared between threads.
        self._lock = Lock()

    def support(self, premise: str, claim: str) -> float:
        """The chance that `premise` entails `claim`, less the chance that it contradicts it."""
        with self._lock:
            pair = {"text": premise, "text_pair": claim}
            found = self._classify(pair, top_k=None, truncation=True, max_length=_MOST_TOKENS)
        chances = {each["label"].lower(): float(each["score"]) for each in found}
        return chances["entailment"] - chances["contradiction"]

    @cached_property
    def _classify(self) -> Any:
        from transformers import pipeline

        try:
            classify = pipeline("text-classification", model=self._name, dtype="float32")
        except (OSError, ValueError) as error:
            raise JudgeError(f"The judge {quote(self._name)} cannot be loaded: {error}") from None
        if not {label.lower() for label in classify.model.config.label2id}.issuperset(_LABELS):
            raise JudgeError(
                f"The judge {quote(self._name)} is no entailment model: it needs the labels "
                f"{' and '.join(_LABELS)}."
            )
        return classify
