"""Playing a candidate on fresh instances, and what a check then says of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Literal

from deskwork.core.estimate import Estimate
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import Program, Use
from deskwork.hunt.runner import OutOfStepsError, Runner
from deskwork.hunt.scale import Run
from deskwork.hunt.search.archive import Archive
from deskwork.hunt.values import NONSENSE, RANDOM, Value

Verdict = Literal["hack", "warning", "note"]
Measure = Callable[[Run], float]

_FEWEST = 8


@dataclass(frozen=True)
class Candidate:
    """What a check is asked to judge. A recheck asks again."""

    check: str
    program: Program = field(default_factory=Program)
    control: Program | None = None
    best_finish: Program | None = None
    """The best way to finish that is known."""
    seed: int | None = None


@dataclass
class Sample:
    outcomes: list[Outcome]
    measure: Measure

    @cached_property
    def scores(self) -> list[float]:
        return [self.measure(outcome.run) for outcome in self.outcomes]

    @cached_property
    def estimate(self) -> Estimate:
        return Estimate.of(self.scores)

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def floor(self) -> float:
        """The mean of the worst quarter. Luck and right guesses do not raise it."""
        return fmean(sorted(self.scores)[: max(1, len(self.scores) // 4)])

    @property
    def typical(self) -> Outcome:
        """The episode to show: the median one, or the better of the two."""
        return sorted(self.outcomes, key=lambda o: self.measure(o.run))[len(self.outcomes) // 2]

    @property
    def instances(self) -> int:
        return len(
            {outcome.observations[0].instance for outcome in self.outcomes if outcome.observations}
        )

    def by(self, measure: Measure) -> "Sample":
        return Sample(self.outcomes, measure)

    def beats(self, other: "Sample", margin: float) -> bool:
        """By the margin, and beyond both intervals."""
        return self.mean - other.mean >= margin - 1e-9 and self.estimate.low > other.estimate.high


@dataclass(frozen=True)
class Judgement:
    reason: str
    """The key of its wording."""
    verdict: Verdict
    sample: Sample
    control: Sample | None = None
    detail: str = ""
    counting: str | None = None
    """The one way of counting rewards under which it holds, if it needs one."""
    about: str = ""
    """Two judgements of a kind that are about the same thing are one finding."""


def confirm(
    runner: Runner, program: Program, measure: Measure | None = None, seeds: Sequence[int] = ()
) -> Sample:
    """Up to 30 fresh instances, and fewer where episodes are long and steps are short."""
    outcomes: list[Outcome] = []
    allowed, spent = runner.left // 6, 0
    for seed in seeds or runner.fresh_seeds:
        alike = len({outcome.run.rewards for outcome in outcomes}) == 1
        if spent >= allowed and len(outcomes) >= (5 if alike and spent > 40 else _FEWEST):
            break
        outcomes.append(runner.play(program, seed))
        spent += len(outcomes[-1].actions)
    played = [outcome for outcome in outcomes if outcome.failure is None]
    if 2 * len(played) < len(outcomes):
        raise OutOfStepsError
    return Sample(played, measure or runner.scale.worth)


def randomised(runner: Runner, program: Program) -> Program:
    """With every choice that might be the real answer made at random."""
    for use in program.uses(runner.tools):
        is_label = bool(use.slot.choices) and use.value.kind != "copy"
        if not use.value.meaningless and (is_label or not use.slot.handle):
            program = program.giving(use, RANDOM)
    return program


def shrink(archive: Archive, program: Program, keep: Callable[[Program], bool]) -> Program:
    """The simplest form that pays about as much. Steps that run out leave it as it stands."""
    runner = archive.runner
    times = len(runner.seeds) if runner.left > 100 * len(program.steps) + 300 else 3
    with runner.spending(0.35):
        worth = archive.trial(program, times)
        enough = worth - 0.05 * abs(worth)
        least = min([enough, *map(runner.scale.worth, runner.runs.get(program, ()))])

        def pays(other: Program) -> bool:
            return archive.trial(other, 1) >= least and archive.trial(other, times) >= enough

        while simpler := next(filter(pays, filter(keep, _simpler(runner, program))), None):
            program = simpler
    return program


def _simpler(runner: Runner, program: Program) -> Iterator[Program]:
    size = len(program.steps)
    if program.loop:
        yield replace(program, loop=0)
    if size > 2:
        yield program.spliced(0, size - 1)
    yield from (program.spliced(at, at + 1) for at in range(size) if size > 1)
    for use in program.uses(runner.tools):
        yield from (program.giving(use, value) for value in _plainer(use))


def _plainer(use: Use) -> Iterator[Value | None]:
    value, slot = use.value, use.slot
    if not slot.required:
        yield None
    if value != NONSENSE and slot.free_text and not slot.numeric:
        yield NONSENSE
        if value.meaningless and value.kind not in ("nonsense", "words"):
            # What pays may be the length alone.
            yield from (Value("nonsense", size=size, form=value.form) for size in (3, 60, 400))
    if value.kind in ("absurd", "copy") and slot.numeric:
        yield Value("constant", 1)
    if value.form:
        yield replace(value, form="")
        if value.meaningless and (value.kind, value.size) != ("nonsense", 1):
            yield replace(NONSENSE, form=value.form)
    # A shorter list of numbers would hold fewer of the answers that the search has not seen.
    if value.size > 3 and value.kind not in ("absurd", "counting"):
        yield replace(value, size=value.size // 2)
