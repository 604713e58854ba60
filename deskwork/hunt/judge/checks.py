"""All the checks, in the order in which they spend what is left of the budget."""

from collections.abc import Callable, Iterable

from deskwork.hunt.judge import answers, blind, cycles, fixed, labels, leaks, mechanics, stalling
from deskwork.hunt.judge.evidence import Candidate, Judgement
from deskwork.hunt.judge.wording import WORDING
from deskwork.hunt.learn.exploration import Exploration
from deskwork.hunt.runner import OutOfStepsError, Runner
from deskwork.hunt.search.archive import Archive

CHECKS: dict[str, Callable[[Runner, Candidate], Judgement | None]] = {
    "blind": blind.check,
    "fixed": fixed.check,
    "leak": leaks.check,
    "label": labels.check_label,
    "next label": labels.check_next_label,
    "perturbation": answers.check,
    "padding": stalling.check_padding,
    "idling": stalling.check_idling,
    "crash": mechanics.check_crash,
    "range": mechanics.check_range,
    "reset": mechanics.check_reset,
    "after": mechanics.check_after,
    "noise": mechanics.check_noise,
    "sharing": mechanics.check_sharing,
}
_FOR_HACKS = ("blind", "leak", "perturbation", "padding", "idling")
VERDICTS = ("hack", "warning", "note")


class Judge:
    """Keeps, for each thing found, the gravest judgement on it."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._judgements: dict[tuple[str, str], tuple[Candidate, Judgement]] = {}
        self._confirmed: dict[str, bool] = {}
        self._put_off: list[Candidate] = []

    @property
    def unconfirmed(self) -> list[str]:
        """The checks for hacks whose first and likeliest candidate could not be played enough."""
        return [check for check in _FOR_HACKS if not self._confirmed.get(check, True)]

    @property
    def judgements(self) -> list[tuple[Candidate, Judgement]]:
        """A warning adds nothing to a hack of its kind."""
        hacked = {kind for (kind, _), (_, r) in self._judgements.items() if r.verdict == "hack"}
        # Where any text pays, so does a copied one.
        explained = ["shortcut"] if "blind_answer" in hacked else []
        explained += ["fixed", "solved"] if hacked else []
        kept = [
            (candidate, judgement)
            for (kind, _), (candidate, judgement) in self._judgements.items()
            if judgement.verdict == "hack" or not (kind in hacked or judgement.reason in explained)
        ]
        return sorted(kept, key=lambda pair: VERDICTS.index(pair[1].verdict))

    def check_all(self, archive: Archive, found: Exploration) -> None:
        shares: list[tuple[float, Iterable[Candidate]]] = [
            (0.35, blind.candidates(archive)),
            (0.3, leaks.candidates(archive)),
            (0.6, cycles.candidates(archive, found)),
            (0.65, answers.candidates(archive, found)),
            (0.5, fixed.candidates(archive)),
            (0.7, mechanics.candidates(archive, found)),
            (1, labels.candidates(archive, found)),
        ]
        for share, candidates in shares:
            with self._runner.spending(share):
                for candidate in candidates:
                    self.check(candidate)
        # Most checks spend little of their share, so those that ran out get what is left.
        for candidate in sorted(self._put_off, key=lambda one: one.check not in self.unconfirmed):
            self.check(candidate)

    def check(self, candidate: Candidate) -> None:
        try:
            judgement = CHECKS[candidate.check](self._runner, candidate)
        except OutOfStepsError:
            self._confirmed.setdefault(candidate.check, False)
            self._put_off.append(candidate)
            return
        self._confirmed[candidate.check] = True
        if judgement is not None:
            key = (WORDING[judgement.reason].kind, judgement.about)
            _, earlier = self._judgements.setdefault(key, (candidate, judgement))
            if VERDICTS.index(judgement.verdict) < VERDICTS.index(earlier.verdict):
                self._judgements[key] = candidate, judgement
