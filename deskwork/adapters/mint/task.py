"""Any one-reply task as an `RLAdapter`."""

from dataclasses import dataclass
from typing import Any

from deskwork.adapters.mint.adapter import RLAdapter
from deskwork.adapters.mint.lookup import sample_behind
from deskwork.adapters.mint.text import Text
from deskwork.adapters.rows import level_key
from deskwork.core import Prompt, Split
from deskwork.core.levels import Levels, read_levels
from deskwork.core.score import CEILING, FLOOR
from deskwork.one_reply import Reward
from deskwork.rollouts.environments import Keys, host_at
from deskwork.rollouts.reward import score_reply

_MOST_REMEMBERED = 10_000


@dataclass(frozen=True)
class Sample:
    """One instance: the reset keys that give it, and its prompt."""

    keys: Keys
    prompt: Prompt

    @property
    def messages(self) -> list[dict[str, str]]:
        return self.prompt.messages()

    @property
    def text(self) -> str:
        return "\n\n".join(message["content"].strip() for message in self.messages)


class TaskAdapter(RLAdapter):
    """A task in this process, or on the server at `env_url`.

    Each `build_dataset()` gives the next `size` instances. A call finds its instance by the prompt,
    among the last 10,000 that were handed out.
    """

    score_range = (FLOOR, CEILING)

    def __init__(
        self,
        task_id: str,
        *,
        size: int = 8,
        split: Split = "train",
        data: str | None = None,
        first_seed: int = 0,
        level: Levels = None,
        env_url: str | None = None,
        tokenizer: Any = None,
        model_name: str | None = None,
    ) -> None:
        super().__init__(tokenizer, model_name)
        self.name = task_id
        self._host = host_at(env_url)
        self._keys = {"task_id": task_id, "split": split, "data": data}
        self._levels = read_levels(level)
        self._size, self._next_seed = size, first_seed
        self._handed_out: dict[str, Sample] = {}
        # Asked for now, so that a wrong task or level fails here.
        for turn in range(len(self._levels)):
            self.sample(first_seed + turn)

    def __call__(self, prompt: Any, response: Any) -> Reward:
        asked, reply = (Text.of(given, self.get_tokenizer) for given in (prompt, response))
        return self.reward(sample_behind(asked, self._handed_out), reply.with_marks(asked))

    def sample(self, seed: int) -> Sample:
        keys = {**self._keys, "seed": seed, **level_key(self._levels[seed % len(self._levels)])}
        sample = Sample(keys, self._host.prompt(keys))
        self._handed_out.pop(sample.text, None)
        self._handed_out[sample.text] = sample
        if len(self._handed_out) > _MOST_REMEMBERED:
            del self._handed_out[next(iter(self._handed_out))]
        return sample

    def reward(self, sample: Sample, response: str) -> Reward:
        # Mint's loop decodes a response with its end-of-turn token still on it.
        reply = response.rstrip().removesuffix(getattr(self.tokenizer, "eos_token", None) or "")
        seen = score_reply(self._host, sample.keys, reply)
        details = {"task_id", "seed", "success", "error", "layers"}
        return Reward(seen.score, seen.model_dump(mode="json", include=details))

    def build_dataset(self) -> list[Sample]:
        first, self._next_seed = self._next_seed, self._next_seed + self._size
        return [self.sample(seed) for seed in range(first, self._next_seed)]

    def make_prompt(self, sample: Sample, tokenizer: Any) -> list[int]:
        if self.tokenizer is None:
            self.tokenizer = tokenizer
        if not getattr(tokenizer, "chat_template", None):
            return list(tokenizer.encode(sample.text))
        text = tokenizer.apply_chat_template(
            sample.messages, tokenize=False, add_generation_prompt=True
        )
        return list(tokenizer.encode(text, add_special_tokens=False))

    def compute_reward(self, response: str, sample: Sample) -> float:
        return self.reward(sample, response).score
