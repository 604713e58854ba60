"""`--level auto`: each group is played where the model's recent groups have taught the most."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from deskwork.core import Rng
from deskwork.evaluation.profile import has_spread
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.summary import grouped
from deskwork.rollouts.instances import Instance

_WINDOW = 8
"""How many of the latest groups speak for a task at a level."""
_PASS_MARK = 0.6
_FEWEST_TO_PASS = 4


class AutoLevel:
    """Its state is the rollouts that it has been shown, so a resumed run rebuilds it from them."""

    def __init__(self, choices: Iterable[Instance]) -> None:
        """`choices` holds an instance of each task at each of its levels."""
        self._by_task: dict[str, list[Instance]] = defaultdict(list)
        for choice in sorted(choices, key=lambda each: each.level):
            self._by_task[choice.task_id].append(choice)
        self._recent: dict[str, deque[Sequence[float]]] = defaultdict(lambda: deque(maxlen=_WINDOW))

    def record(self, rollouts: Iterable[EpisodeResult]) -> None:
        for (_, label, _), group in grouped(
            rollouts, lambda r: (r.update, r.label, r.seed)
        ).items():
            self._recent[label].append([rollout.score or 0 for rollout in group])

    def choose(self, seed: int) -> Instance:
        """The same for the same seed, since a group may be shared among processes."""
        choices = [choice for levels in self._by_task.values() for choice in self._open(levels)]
        (chosen,) = Rng("auto", seed).choices(choices, list(map(self._weight, choices)))
        return chosen.model_copy(update={"seed": seed})

    def _open(self, levels: Sequence[Instance]) -> Iterator[Instance]:
        """A task's levels, up to the first that the model does not pass at present."""
        for choice in levels:
            yield choice
            groups = self._recent[choice.label]
            if len(groups) < _FEWEST_TO_PASS or fmean(map(fmean, groups)) < _PASS_MARK:
                return

    def _weight(self, choice: Instance) -> float:
        """Squared, so that a mastered or hopeless level is still tried, but seldom."""
        groups = self._recent[choice.label]
        return ((sum(map(has_spread, groups)) + 1) / (len(groups) + 1)) ** 2
