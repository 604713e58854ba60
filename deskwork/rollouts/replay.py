"""Taking an episode's stored actions again, and finding what is no longer the same."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from deskwork.core import Episode, RawAction, StepResult
from deskwork.core.episode import UNASKED, Turn
from deskwork.core.versions import Changes
from deskwork.rollouts.loop import Trajectory, play
from deskwork.rollouts.policies import scripted
from deskwork.store import StepRecord

Attempt = Callable[[Episode, RawAction, Any], Awaitable[Turn]]


@dataclass(frozen=True, slots=True)
class Recorded:
    """A stored step, or the reset. An exported row keeps no score, error or verdict."""

    input: Any
    text: str
    score: float | None = None
    error: str | None = None
    done: bool | None = None
    verdict: Any = UNASKED

    @classmethod
    def of(cls, step: StepRecord) -> Self:
        return cls(step.input, step.text, step.score, step.error, step.done, step.verdict)


class Mismatch(NamedTuple):
    kind: Literal["ending", "scores", "wording"]
    step: int
    detail: str

    def is_explained_by(self, changes: Changes) -> bool:
        """A corrected score may also change what is said of it, and when the episode ends."""
        return "scores" in changes or self.kind in changes


async def _attempt(episode: Episode, action: RawAction, verdict: Any) -> Turn:
    return episode.attempt(action, verdict)


async def replay(
    episode: Episode, records: Sequence[Recorded], attempt: Attempt = _attempt
) -> tuple[Trajectory, list[Mismatch]]:
    """Take those steps of `records` that `episode` has not. A stored verdict is not asked again."""
    taken = len(episode.history.actions)

    async def step(action: RawAction) -> StepResult:
        verdict = records[len(episode.history.actions) + 1].verdict
        return episode.commit(await attempt(episode, action, verdict))

    policy = scripted(record.input for record in records[taken + 1 :])
    trajectory = await play(policy, step, Trajectory([episode.result]))
    return trajectory, list(_mismatches(trajectory.results, records[taken:]))


def _mismatches(results: Sequence[StepResult], records: Sequence[Recorded]) -> Iterator[Mismatch]:
    for result, record in zip(results, records, strict=False):
        seen, number = result.observation, result.observation.step_count
        if record.score not in (None, seen.score):
            detail = f"Step {number} scored {record.score}, and now scores {seen.score}."
            yield Mismatch("scores", number, detail)
        if record.done not in (None, result.done):
            now = "now ends" if result.done else "no longer ends"
            yield Mismatch("ending", number, f"The episode {now} at step {number}.")
        errors_agree = record.score is None or _same(seen.error, record.error)
        if not (_same(seen.text, record.text) and errors_agree):
            which = f"observation after step {number}" if number else "first observation"
            yield Mismatch("wording", number, f"The {which} differs.")
    if len(results) < len(records):
        yield Mismatch("ending", number, f"The episode now ends before step {number + 1}.")


def _same(ours: str | None, stored: str | None) -> bool:
    """The journal cannot keep half of an emoji."""
    return (ours or "").encode(errors="replace") == (stored or "").encode(errors="replace")
