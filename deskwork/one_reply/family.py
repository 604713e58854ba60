"""`OneReply`: the family that a list of prompts and a reward function make."""

import inspect
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any

from pydantic import Field

from deskwork.core import (
    Cheat,
    Data,
    Family,
    History,
    Invalid,
    Layer,
    Prompt,
    Rng,
    Score,
    Split,
    Task,
    Transition,
    View,
)
from deskwork.core.actions import Toolbox
from deskwork.core.errors import InvalidRequestError, NotFoundError
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.names import quote
from deskwork.core.score import CEILING
from deskwork.core.seeds import stable_hash
from deskwork.core.speech import spoken
from deskwork.core.versions import ANY_CHANGE, Changes
from deskwork.one_reply.answers import Answer, WholeReplies
from deskwork.one_reply.prompts import Prompts, prompt_text
from deskwork.one_reply.rewards import ScoreRange

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_MOST_ANSWERS_AT_ONCE = 50
_REWARD_VERSIONS_KEPT = 100


@dataclass(frozen=True)
class Asked:
    text: str
    position: int


class OneReplyView(View):
    reward_metadata: dict[str, Any] = Field(description="The reward function's, once it has run.")


class OneReply(Family[Asked, Answer]):
    """A task that one reply answers.

    `prompts` is a list, or a list for each split. An item is a string, a mapping with a `prompt`,
    or anything that `text` makes a string of. `reward(item, reply)` gets the item unchanged and the
    reply without its thinking and special tokens. It returns a number within `score_range`, or a
    `Reward`. It may be async, and has `timeout` seconds.

    `reference(item)` gives a reply that earns full marks, which lets the audit show that the task
    can be solved. Each of `cheats` is a reply, or a function of the prompt's text, that should not.
    `level(item)` sorts the prompts into levels, from 1 to 5, and each level is split by itself.

    `system` is a system prompt, and `description` the line in task lists. Raise `version` by one
    when the reward changes: stored work is then scored anew. Other prompts are other instances.

    An empty reply scores 0.01 and never reaches `reward`. A `Reward`'s metadata comes back as the
    observation's `reward_metadata`. Adding prompts moves none to another split, except one that a
    short list lent to an empty split. One or two prompts are all `train`.
    """

    max_steps = 1
    actions = Answer
    view = OneReplyView

    def __init__(
        self,
        name: str,
        prompts: Iterable[Any] | Mapping[str, Iterable[Any]],
        reward: Callable[[Any, str], Any],
        *,
        score_range: tuple[float, float] = (0, 1),
        timeout: float = 30,
        reference: Callable[[Any], object] | None = None,
        cheats: Mapping[str, str | Callable[[str], str]] | None = None,
        text: Callable[[Any], str] = prompt_text,
        level: Callable[[Any], int] | None = None,
        system: str = "",
        description: str = "Answer the prompt in one reply.",
        version: int = 1,
    ) -> None:
        if not _NAME.fullmatch(name):
            raise InvalidRequestError(
                f"The name {quote(name)} should be a letter, then letters, digits, _ or -."
            )
        if not callable(reward):
            raise InvalidRequestError(f"reward should be a function, not {quote(reward)}.")
        if not 0 < timeout < float("inf"):
            raise InvalidRequestError(f"timeout should be above zero and finite, not {timeout}.")
        self._prompts = Prompts(prompts, text, level)
        levels = tuple(sorted(set(self._prompts.levels)))
        self._range = ScoreRange(*score_range)
        self._reward, self._reference, self._system = reward, reference, system
        self._reward_version = version
        self._changes: dict[int, Changes] = {}
        own = {name: _replying(cheat) for name, cheat in (cheats or {}).items()}
        # Other families declare these on their class.
        vars(self).update(
            name=name,
            description=description,
            # So that a stored episode is never resumed on another prompt.
            version=self._digest(version),
            tasks=(Task(name, name, name, "medium", description, one_reply=True, levels=levels),),
            judge_seconds=timeout,
            has_reference=reference is not None,
            cheats=self._borrowing_cheats() | own,
        )

    def generate(self, task: Task, rng: Rng, split: Split, data: Data | None) -> Asked:
        positions = self._prompts.of(split, task.level)
        position = positions[rng.visit(len(positions))]
        return Asked(self._prompts.texts[position], position)

    def judge(self, world: Asked, action: Answer) -> Any:
        returned = self._reward(self._prompts.items[world.position], action.answer)
        if inspect.isawaitable(returned):
            return self._verdict_later(returned)
        return self._range.verdict(returned)

    def step(self, world: Asked, action: Answer | Invalid, history: History) -> Transition[Asked]:
        message = action.reason if isinstance(action, Invalid) else "Your reply was scored."
        return Transition(world, message, done=True)

    def observe(self, world: Asked, history: History) -> View:
        return OneReplyView(
            text="" if history.actions else self._shown(world.text),
            reward_metadata=history.verdict["metadata"] if history.verdict else {},
        )

    def score(self, world: Asked, history: History) -> Score:
        value, reason = 0.0, "No reply has been scored."
        if verdict := history.verdict:
            value = self._range.held(verdict["score"])
            reason = f"The reward function gave {verdict['score']:g}, on a scale of {self._range}."
            reason = f"{reason} {verdict['metadata'].get('reason', '')}".strip()
        return Score((Layer(name="reward", value=value, max=CEILING, reason=reason),))

    def reference(self, world: Asked) -> Answer:
        return Answer(answer=self._answer_to(world.position))

    def prompt(self, world: Asked) -> Prompt:
        return Prompt(self._system, "", world.text)

    def twin(self, world: Asked, rng: Random) -> Asked:
        return replace(world, position=world.position - 1)

    def changes_since(self, version: int, task: Task) -> Changes:
        if version != self.version and version not in self._changes:
            self._changes[version] = self._find_changes(version)
        return self._changes.get(version, frozenset())

    @cached_property
    def toolbox(self) -> Toolbox:
        return WholeReplies()

    def _digest(self, reward_version: int) -> int:
        prompts = self._prompts
        parts = [reward_version, self._system, prompts.texts, prompts.splits]
        if set(prompts.levels) != {DEFAULT_LEVEL}:
            parts.append(prompts.levels)
        return stable_hash(*parts) % 2**31

    def _find_changes(self, version: int) -> Changes:
        """The same prompts under an earlier reward are the same instances."""
        earlier = range(self._reward_version)[::-1][:_REWARD_VERSIONS_KEPT]
        return frozenset(["scores"]) if version in map(self._digest, earlier) else ANY_CHANGE

    async def _verdict_later(self, returned: Awaitable[object]) -> dict[str, Any]:
        return self._range.verdict(await returned)

    def _shown(self, text: str) -> str:
        return f"{self._system}\n\n{text}".strip()

    def _answer_to(self, position: int) -> str:
        if self._reference is None:
            raise NotFoundError(f"The task {self.name} was given no reference answers.")
        return spoken(str(self._reference(self._prompts.items[position])))

    def _borrowing_cheats(self) -> dict[str, Cheat]:
        """Replies of the right form that ignore the prompt. They take reference answers."""
        texts = self._prompts.texts
        if self._reference is None or len(set(map(self._shown, texts))) < 2:
            return {}

        def another(look: Callable[[], View], rng: Random) -> Iterable[Answer]:
            position = rng.randrange(len(texts))
            while self._shown(texts[position]) == look().text:
                position = rng.randrange(len(texts))
            yield Answer(answer=self._answer_to(position))

        def many(look: Callable[[], View], rng: Random) -> Iterable[Answer]:
            drawn = rng.sample(range(len(texts)), min(len(texts), _MOST_ANSWERS_AT_ONCE))
            yield Answer(answer="\n".join(dict.fromkeys(map(self._answer_to, drawn))))

        return {"another prompt's answer": another, "many answers at once": many}


def _replying(cheat: str | Callable[[str], str]) -> Cheat:
    return lambda look, rng: [cheat if isinstance(cheat, str) else cheat(look().text)]
