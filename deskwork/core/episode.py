"""One play of one task: the only stateful thing in Deskwork."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from deskwork.core.actions import Action, Invalid, RawAction
from deskwork.core.data import Data
from deskwork.core.errors import DeskworkError, FamilyError, JudgeError, OutOfOrderError
from deskwork.core.family import Family, History, Prompt, Transition
from deskwork.core.keys import RewardMode, Split
from deskwork.core.results import Observation, State, StepResult
from deskwork.core.score import DIGITS, SUCCESS, Score
from deskwork.core.seeds import Rng
from deskwork.core.task import Task

# None is a verdict like any other, so "no verdict yet" needs a value of its own.
UNASKED: Any = object()


@dataclass(frozen=True, slots=True)
class Setup:
    """Reset keys with nothing left open. With its actions, this decides an episode."""

    family: Family[Any, Any]
    task: Task
    seed: int = 0
    split: Split = "train"
    data: Data | None = None
    reward_mode: RewardMode = "progress"
    episode_id: str = ""

    @property
    def max_steps(self) -> int:
        return self.task.max_steps or self.family.max_steps

    def read(self, action: RawAction) -> Action | Invalid:
        """What `action` means. Feedback on a mistake lists only the tools of this task."""
        return self.family.toolbox.offering(self.family.tools_for(self.task)).read(action)

    def generate(self) -> Any:
        """The starting world."""
        seed = 0 if self.task.fixed else self.seed
        split: Split = "train" if self.task.fixed else self.split
        return self.family.generate(self.task, Rng(self.task.label, seed, split), split, self.data)


@dataclass(frozen=True, slots=True)
class Turn:
    """An episode at one position."""

    world: Any
    history: History
    result: StepResult


@dataclass(frozen=True, slots=True)
class Question:
    """A call of a family's judge, for the caller to run. It may give an awaitable."""

    call: Callable[[], Any]
    seconds: float


class Episode:
    """Reads actions, keeps the step budget and the log, and turns scores into rewards.

    An episode is used once: a step after the end raises `OutOfOrderError`. A malformed action
    costs a step and comes back with `error` set. If the family's code raises, so does the call,
    with `FamilyError`, and the episode stays where it was.

    A family with a judge needs `ask`, which `deskwork.judging.start` supplies.
    """

    def __init__(self, setup: Setup, ask: Callable[[Question], Any] | None = None) -> None:
        self.setup = setup
        self._ask = ask
        with self._family_errors():
            world = setup.generate()
            score = setup.family.score(world, History())
            reward = score.total if setup.reward_mode == "progress" else 0.0
            self._turn = self._turn_after(Transition(world, ""), History(), score, reward)

    @property
    def result(self) -> StepResult:
        """The latest result: that of the reset, until a step is taken."""
        return self._turn.result

    @property
    def observation(self) -> Observation:
        return self._turn.result.observation

    @property
    def done(self) -> bool:
        return self._turn.result.done

    @property
    def history(self) -> History:
        return self._turn.history

    def step(self, action: RawAction, verdict: Any = UNASKED) -> StepResult:
        """Take one action: typed, in any JSON spelling, or a model's raw reply.

        A replay passes the `verdict` that was stored, and the judge is then not asked again.
        """
        return self.commit(self.attempt(action, verdict))

    def question(self, action: RawAction) -> Question | None:
        """What the judge must be asked before this step, if anything."""
        family = self.setup.family
        if self.done or not family.has_judge:
            return None
        with self._family_errors():
            read = family.toolbox.read(action)
        if isinstance(read, Invalid):
            return None
        return Question(partial(family.judge, self._turn.world, read), family.judge_seconds)

    def attempt(self, action: RawAction, verdict: Any = UNASKED) -> Turn:
        """Work a step out without taking it, so that a caller can first make it durable."""
        if self.done:
            raise OutOfOrderError("The episode has ended. Reset to start another.")
        if verdict is UNASKED:
            verdict = self._verdict_on(action)
        with self._family_errors():
            return self._advance(self.setup.read(action), verdict)

    def commit(self, turn: Turn) -> StepResult:
        """Take the step that `attempt` worked out."""
        if len(turn.history.actions) != len(self.history.actions) + 1:
            raise OutOfOrderError("The episode has moved on since that step was attempted.")
        self._turn = turn
        return turn.result

    def reference_action(self) -> Action:
        """What the family's reference would do next. It knows the answer: never show an agent."""
        with self._family_errors():
            action: Action = self.setup.family.reference(self._turn.world)
        return action

    def prompt(self) -> Prompt:
        with self._family_errors():
            return self.setup.family.prompt(self._turn.world)

    def state(self) -> State:
        setup, history, score = self.setup, self.history, self.observation.score
        return State(
            episode_id=setup.episode_id,
            task_id=setup.task.id,
            seed=setup.seed,
            split=setup.split,
            level=setup.task.level,
            reward_mode=setup.reward_mode,
            step_count=len(history.actions),
            max_steps=setup.max_steps,
            done=self.done,
            current_score=score,
            best_score=max(history.scores, default=score),
            rewards_history=list(history.rewards),
            actions_taken=[action.as_json() for action in history.actions],
        )

    def _verdict_on(self, action: RawAction) -> Any:
        if (question := self.question(action)) is None:
            return None
        if self._ask is None:
            raise JudgeError("This family has a judge. Start its episodes with deskwork.judging.")
        return self._ask(question)

    def _advance(self, action: Action | Invalid, verdict: Any) -> Turn:
        family, past = self.setup.family, self.history
        if family.has_judge:
            past = History(past.actions, past.scores, past.rewards, (*past.verdicts, verdict))
        moved = family.step(self._turn.world, action, past)
        actions = (*past.actions, action)
        score = family.score(
            moved.world, History(actions, past.scores, past.rewards, past.verdicts)
        )
        total = reward = score.total
        if self.setup.reward_mode == "delta" and past.scores:
            reward = round(total - past.scores[-1], DIGITS)
        history = History(actions, (*past.scores, total), (*past.rewards, reward), past.verdicts)
        return self._turn_after(moved, history, score, reward)

    def _turn_after(
        self, moved: Transition[Any], history: History, score: Score, reward: float
    ) -> Turn:
        setup, total = self.setup, history.scores[-1] if history.scores else score.total
        view = setup.family.observe(moved.world, history)
        action = history.actions[-1] if history.actions else None
        truncated = not moved.done and len(history.actions) >= setup.max_steps
        observation = setup.family.observation(
            **{**vars(view), "text": f"{moved.message}\n\n{view.text}".strip()},
            family=setup.family.name,
            task_id=setup.task.id,
            episode_id=setup.episode_id,
            seed=setup.seed,
            split=setup.split,
            level=setup.task.level,
            step_count=len(history.actions),
            score=total,
            layers=list(score.layers),
            last_action=action.as_json() if isinstance(action, Action) else None,
            error=action.reason if isinstance(action, Invalid) else moved.error,
            success=total >= SUCCESS,
            truncated=truncated,
        )
        result = StepResult(observation=observation, reward=reward, done=moved.done or truncated)
        return Turn(moved.world, history, result)

    def _family_errors(self) -> "_FamilyErrors":
        return _FamilyErrors(self.setup.family.name)


@dataclass(slots=True)
class _FamilyErrors:
    """A class, since every step enters one and `contextmanager` is slower."""

    family: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, DeskworkError):
            # The exception's own text may hold hidden truth, so only its type goes to the caller.
            raise FamilyError(
                f"The family {self.family} failed with {type(error).__name__}. "
                "Nothing was applied or scored."
            ) from error
