"""A line of `episodes.jsonl`."""

from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from deskwork.core import Episode, Layer, Setup, StepResult, Task
from deskwork.core.actions import as_payload
from deskwork.core.errors import ChangedError, DeskworkError
from deskwork.rollouts.conversation import Conversation, Message, Reply
from deskwork.rollouts.instances import Instance
from deskwork.rollouts.loop import Move, Trajectory, action_of

FORMAT = 2

EpisodeKey = tuple[str, int, int]


class Step(BaseModel):
    input: Any
    """The reply, as the episode was given it."""
    score: float
    error: str | None = None
    malformed: bool = False
    """Whether no action could be read from the reply."""
    cut_off: bool = False
    verdict: Any = None

    @classmethod
    def of(cls, move: Move, result: StepResult, verdict: Any = None) -> Self:
        seen, given = result.observation, action_of(move)
        return cls(
            input=given if isinstance(given, str) else as_payload(given),
            score=seen.score,
            error=seen.error,
            malformed=seen.last_action is None,
            cut_off=isinstance(move, Reply) and move.cut_off,
            verdict=verdict,
        )


class Tokens(BaseModel):
    """As the endpoint counted them. Null where it gave no count."""

    prompt: int | None = None
    completion: int | None = None

    @classmethod
    def total(cls, counts: Iterable["Tokens"]) -> Self:
        known = [count for count in counts if count.prompt is not None]
        if not known:
            return cls()
        return cls(
            prompt=sum(count.prompt or 0 for count in known),
            completion=sum(count.completion or 0 for count in known),
        )

    @classmethod
    def of(cls, replies: Iterable[Reply]) -> Self:
        return cls.total(
            cls(prompt=r.prompt_tokens, completion=r.completion_tokens) for r in replies
        )


class Baselines(BaseModel):
    """What the reference and each cheat score on the same instance."""

    reference: float | None
    """None where the family knows no solution."""
    cheats: dict[str, float]


class Failure(BaseModel):
    code: str
    message: str

    @classmethod
    def of(cls, error: Exception) -> Self:
        if isinstance(error, DeskworkError):
            return cls(code=error.code, message=str(error))
        if isinstance(error, TimeoutError):
            return cls(code="timeout", message=str(error))
        return cls(code=DeskworkError.code, message=repr(error))


class EpisodeResult(Instance):
    format: int = FORMAT
    repeat: int = 0
    update: int | None = None
    """Of a rollout in training, the update that learnt from it."""
    task_type: str
    fixed: bool = False
    structure_only: bool = False
    status: Literal["ok", "failed"] = "failed"
    score: float | None = None
    success: bool | None = None
    failure: Failure | None = None
    layers: list[Layer] = Field(default_factory=list)
    steps: list[Step] = Field(default_factory=list)
    verdicts_kept: bool = True
    """False for an episode played on a server, whose journal has the judge's verdicts."""
    transcript: list[Message] = Field(default_factory=list)
    native_tools: bool = False
    """Whether the actions were offered as the endpoint's own tools."""
    tokens: Tokens = Tokens()
    scale: Baselines | None = None

    @classmethod
    def unplayed(cls, instance: Instance, task: Task, repeat: int = 0) -> Self:
        return cls(
            **instance.model_dump(),
            repeat=repeat,
            task_type=task.type,
            fixed=task.fixed,
            structure_only=task.structure_only,
        )

    @property
    def key(self) -> EpisodeKey:
        return (self.label, self.seed, self.repeat)

    @property
    def family(self) -> str:
        return self.task_id.partition("/")[0]

    @property
    def turns(self) -> list[Message]:
        """The transcript's own observations and replies, without the system's or the examples."""
        return self.transcript[-2 * len(self.steps) - 1 :]

    @property
    def replies(self) -> list[Reply]:
        """Of a planned episode, those that a model has already given, to be scored again."""
        return [Reply(step.input, cut_off=step.cut_off) for step in self.steps]

    def require_version(self, setup: Setup) -> None:
        """A result is stored under the planned version, so no other may score it."""
        if self.changes_in(setup):
            raise ChangedError(
                f"The run is on version {self.family_version} of {self.family}, "
                f"and this process has version {setup.family.version}."
            )

    def after(self, trajectory: Trajectory, opening: Conversation, episode: Episode | None) -> Self:
        """With what happened, whether the episode ended or failed. Only `episode` has verdicts."""
        chat = trajectory.conversation(opening)
        verdicts = chain(episode.history.verdicts if episode else (), repeat(None))
        happened = {
            "steps": list(map(Step.of, trajectory.moves, trajectory.results[1:], verdicts)),
            "transcript": chat.messages,
            "native_tools": self.native_tools or any(r.tools_offered for r in chat.replies),
            "tokens": Tokens.total([self.tokens, Tokens.of(chat.replies)]),
        }
        return self.model_copy(update=happened)

    def ended(self, result: StepResult, **fields: Any) -> Self:
        seen = result.observation
        outcome = {"score": seen.score, "success": seen.success, "layers": seen.layers}
        return self.model_copy(update={"status": "ok", **outcome, **fields})

    def failed(self, failure: Failure) -> Self:
        return self.model_copy(update={"status": "failed", "failure": failure})

    def brief(self) -> Self:
        """Without the texts, so that a long run's results fit in memory."""
        steps = [step.model_copy(update={"input": None, "verdict": None}) for step in self.steps]
        return self.model_copy(update={"transcript": [], "steps": steps})
