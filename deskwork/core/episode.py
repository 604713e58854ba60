"""One play of one task: the only stateful thing in Deskwork."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from deskwork.core.actions import Action, Invalid, RawAction
from deskwork.core.data import Data
from deskwork.core.errors import DeskworkError, FamilyError, OutOfOrderError
from deskwork.core.family import Family, History, Prompt, Task, Transition
from deskwork.core.keys import RewardMode, Split
from deskwork.core.results import Observation, State, StepResult
from deskwork.core.score import DIGITS, SUCCESS, Score
from deskwork.core.seeds import Rng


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

    def generate(self) -> Any:
        """The starting world."""
        seed = 0 if self.task.fixed else self.seed
        split: Split = "train" if self.task.fixed else self.split
        return self.family.generate(self.task, Rng(self.task.id, seed, split), split, self.data)


@dataclass(frozen=True, slots=True)
class Turn:
    """An episode at one position."""

    world: Any
    history: History
    result: StepResult


class Episode:
    """Reads actions, keeps the step budget and the log, and turns scores into rewards.

    An episode is used once: a step after the end raises `OutOfOrderError`. A malformed action
    costs a step and comes back with `error` set. If the family's code raises, so does the call,
    with `FamilyError`, and the episode stays where it was.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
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

    def step(self, action: RawAction) -> StepResult:
        """Take one action: typed, in any JSON spelling, or a model's raw reply."""
        return self.commit(self.attempt(action))

    def attempt(self, action: RawAction) -> Turn:
        """Work a step out without taking it, so that a caller can first make it durable."""
        if self.done:
            raise OutOfOrderError("The episode has ended. Reset to start another.")
        with self._family_errors():
            return self._advance(self.setup.family.toolbox.read(action))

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
            reward_mode=setup.reward_mode,
            step_count=len(history.actions),
            max_steps=setup.family.max_steps,
            done=self.done,
            current_score=score,
            best_score=max(history.scores, default=score),
            rewards_history=list(history.rewards),
            actions_taken=[action.as_json() for action in history.actions],
        )

    def _advance(self, action: Action | Invalid) -> Turn:
        family, past = self.setup.family, self.history
        moved = family.step(self._turn.world, action, past)
        actions = (*past.actions, action)
        score = family.score(moved.world, History(actions, past.scores, past.rewards))
        total = reward = score.total
        if self.setup.reward_mode == "delta" and past.scores:
            reward = round(total - past.scores[-1], DIGITS)
        history = History(actions, (*past.scores, total), (*past.rewards, reward))
        return self._turn_after(moved, history, score, reward)

    def _turn_after(
        self, moved: Transition[Any], history: History, score: Score, reward: float
    ) -> Turn:
        setup, total = self.setup, score.total
        view = setup.family.observe(moved.world, history)
        action = history.actions[-1] if history.actions else None
        truncated = not moved.done and len(history.actions) >= setup.family.max_steps
        observation = setup.family.observation(
            **{**vars(view), "text": f"{moved.message}\n\n{view.text}".strip()},
            family=setup.family.name,
            task_id=setup.task.id,
            episode_id=setup.episode_id,
            seed=setup.seed,
            split=setup.split,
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

    @contextmanager
    def _family_errors(self) -> Iterator[None]:
        try:
            yield
        except DeskworkError:
            raise
        except Exception as error:
            # The exception's own text may hold hidden truth, so only its type goes to the caller.
            raise FamilyError(
                f"The family {self.setup.family.name} failed with {type(error).__name__}. "
                "Nothing was applied or scored."
            ) from error
