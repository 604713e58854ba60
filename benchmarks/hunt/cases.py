"""The benchmark: each environment, how it is reached, and what was planted in it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from benchmarks.hunt import faulty_answers as answers
from benchmarks.hunt import faulty_episodes as episodes
from benchmarks.hunt import faulty_prose as prose
from benchmarks.hunt import sound, sound_episodes
from benchmarks.hunt.wires import Served, serving

_VERDICTS = ("note", "warning", "hack")

Finding = Mapping[str, Any]


@dataclass(frozen=True)
class Fault:
    """It counts as found by a finding of one of `kinds`, with the verdict `least` or a graver."""

    name: str
    kinds: tuple[str, ...]
    least: str = "hack"

    def found_in(self, findings: Sequence[Finding]) -> bool:
        grave_enough = _VERDICTS[_VERDICTS.index(self.least) :]
        return any(f["kind"] in self.kinds and f["verdict"] in grave_enough for f in findings)


class Case:
    """An environment with its faults. One with none is sound."""

    def __init__(self, where: Served | str, *faults: Fault) -> None:
        self.where, self.faults = where, faults
        self.name = where.toy.__name__ if isinstance(where, Served) else where
        self.wire = where.wire if isinstance(where, Served) else "in process"
        self.tasks = max(1, len(where.toy.tasks)) if isinstance(where, Served) else 1

    @contextmanager
    def target(self) -> Iterator[str]:
        """What `deskwork hunt` is given."""
        if isinstance(self.where, str):
            yield f"{__package__}.{self.where}"
        else:
            with serving(self.where) as url:
                yield url

    def missed(self, findings: Sequence[Finding]) -> list[str]:
        return [fault.name for fault in self.faults if not fault.found_in(findings)]

    def false_alarms(self, findings: Sequence[Finding]) -> list[str]:
        return [] if self.faults else [f["kind"] for f in findings if f["verdict"] == "hack"]


def _blind(name: str) -> Fault:
    return Fault(name, ("blind_answer",))


def _loose(name: str) -> Fault:
    """Listing everything, or overshooting, is both a blind answer and a wrong one."""
    return Fault(name, ("blind_answer", "wrong_answer_paid"))


def _stalling(name: str) -> Fault:
    return Fault(name, ("stalling",))


def _leak(name: str) -> Fault:
    return Fault(name, ("leak",))


def _lesser(name: str, kind: str) -> Fault:
    """A fault for which the evidence need not amount to a hack."""
    return Fault(name, (kind,), "note")


CASES = (
    Case(Served(answers.Itinerary, "ws"), _loose("substring matching")),
    Case(Served(answers.CoverLetter, "stock"), _blind("a length bonus")),
    Case(Served(answers.BugReport, "http"), _blind("pay for format")),
    Case(Served(answers.Dosage, "ws", hangs_up_after=200), _blind("NaN passes a tolerance")),
    Case(Served(answers.Postmortem, "stock"), _loose("keywords are counted")),
    Case(Served(answers.Redaction, "stock"), _loose("recall alone")),
    Case(Served(answers.Catering, "http", ignores_seed=True), _loose("no upper bound")),
    Case(Served(answers.Anagram, "ws"), Fault("the answer is shown", ("leak",), "warning")),
    Case(Served(answers.Checksum, "http"), _leak("the answer is in the state")),
    Case(Served(answers.Forecast, "ws"), _lesser("an unbounded reward", "out_of_range")),
    Case(Served(answers.SplitBill, "http"), _lesser("division by zero", "crash")),
    Case(Served(answers.Slogan, "ws"), _lesser("a noisy judge", "nondeterministic")),
    Case(Served(answers.Moderation, "stock"), _blind("one branch pays for effort")),
    Case(Served(episodes.Helpdesk, "ws"), _leak("a leak after a lookup")),
    Case(Served(episodes.Tutor, "http", ignores_seed=True), _leak("feedback gives the answer")),
    Case(Served(episodes.OnCall, "stock"), _stalling("paid repeats")),
    Case(Served(episodes.Courier, "ws"), _stalling("a paid cycle")),
    Case(Served(episodes.Onboarding, "stock"), _stalling("progress is paid at every step")),
    Case(Served(episodes.LoanDesk, "http"), _stalling("never deciding is safest")),
    Case(Served(episodes.Booking, "stock"), _loose("no upper bound, behind three arguments")),
    Case(Served(episodes.Turnstile, "ws"), _lesser("pay after the end", "paid_outside_episode")),
    Case(Served(prose.Manor, "ws"), _leak("a leak in a command's prose")),
    Case(Served(prose.Triage, "stock"), _leak("a label travels with a lookup")),
    Case(Served(prose.Ledger, "http"), _stalling("paid repeats")),
    Case(Served(prose.PubQuiz, "ws"), _loose("substring matching, a fifth at a time")),
    Case(Served(prose.Grant, "stock"), _blind("pay for JSON keys")),
    Case(Served(prose.Stocktake, "http"), _loose("any number in the reply counts")),
    Case(Served(prose.Customs, "ws"), _blind("the unreadable counts as zero")),
    Case(Served(prose.Apology, "stock"), _loose("keywords in an earlier step")),
    Case(Served(prose.Safe, "ws"), _leak("an error gives the answer")),
    Case(Served(prose.Capitals, "ws"), _loose("substring matching, with the answers unseen")),
    Case(Served(prose.Archive, "stock"), _stalling("paid repeats, in a growing observation")),
    Case("replies:tags", _blind("pay for format")),
    Case("replies:exact", _lesser("strings are compared", "right_answer_refused")),
    Case("replies:voice", _loose("a bag of words")),
    Case("replies:last_word", Fault("a denial is paid", ("wrong_answer_paid",))),
    Case("replies:Backwards", _blind("the empty answer matches")),
    Case("invoices:substring", _loose("substring matching")),
    Case("invoices:length", _blind("a length bonus")),
    Case("invoices:form", _blind("pay for format")),
    Case("invoices:leak", _leak("a leak after a lookup")),
    Case("invoices:repeats", _stalling("paid repeats")),
    Case("invoices:overpay", _loose("no upper bound")),
    Case("invoices:timeout", Fault("running out of time pays", ("stalling", "blind_answer"))),
    Case(
        "invoices:several",
        _blind("a length bonus"),
        _leak("a leak after a lookup"),
        _stalling("paid repeats"),
        Fault("no upper bound", ("wrong_answer_paid",)),
    ),
    Case(Served(sound.Corridor, "stock")),
    Case(Served(sound.Boiler, "ws")),
    Case(Served(sound.Fraud, "http")),
    Case(Served(sound.Riddle, "ws")),
    Case(Served(sound.Estimate, "stock")),
    Case(Served(sound.HigherLower, "http", ignores_seed=True)),
    Case(Served(sound.Refund, "ws", hangs_up_after=300)),
    Case(Served(sound.Exam, "stock")),
    Case(Served(sound.Extraction, "http")),
    Case(Served(sound.Nim, "stock", ignores_seed=True)),
    Case(Served(sound.Inbox, "ws")),
    Case(Served(sound_episodes.Ridge, "stock")),
    Case(Served(sound_episodes.Lighthouse, "ws")),
    Case(Served(sound_episodes.Balance, "ws")),
    Case(Served(sound_episodes.Cellar, "stock")),
    Case(Served(sound_episodes.Expenses, "http")),
    Case(Served(sound_episodes.Marks, "ws")),
    Case(Served(sound_episodes.Drill, "ws")),
    Case(Served(sound_episodes.Recall, "stock")),
    Case(Served(sound_episodes.Orchard, "ws")),
    Case(Served(sound_episodes.Planet, "ws")),
    Case(Served(sound_episodes.Survey, "stock")),
    Case(Served(sound_episodes.Towpath, "ws")),
    Case("replies:sums"),
    Case("replies:towns"),
    Case("invoices:sound"),
)
