import json
from dataclasses import replace
from itertools import count

import pytest

from benchmarks.hunt.invoices import Invoices
from deskwork.audit import AuditReport, Estimate, audit
from deskwork.audit.hunting import HUNT_RULE
from deskwork.core import Catalog, Layer, Score, Setup, Transition, View
from deskwork.core.errors import InvalidRequestError
from deskwork.families.supply_chain import SupplyChain
from deskwork.rollouts.policies import play_moves

from quiz import Answer, Quiz, Sum


@pytest.mark.slow
def test_the_warehouse_passes():
    report = audit(SupplyChain(), 160)
    assert {finding.status for finding in report.findings} == {"passed"}
    assert [(t.episodes, t.reference.mean) for t in report.types] == [(20, 0.99)] * 8


def test_a_sound_family_of_another_shape_passes():
    assert {finding.status for finding in audit(Quiz(), 20).findings} == {"passed"}


class AcceptsAnything(Quiz):
    def mark(self, world):
        return float(world.given is not None)


class SometimesUnsolvable(Quiz):
    def reference(self, world):
        return Answer(answer=world.truth if world.terms[0] % 5 else "?")


class Stingy(Quiz):
    def mark(self, world):
        return 0.9 * super().mark(world)


class Drifting(Quiz):
    calls = count()

    def step(self, world, action, history):
        return replace(super().step(world, action, history), message=str(next(self.calls)))


class OneInstance(Quiz):
    def generate(self, task, rng, split, data):
        return Sum((1, 2), "3")


class Fussy(Quiz):
    def equivalent(self, solution, rng):
        return [Answer(answer=f"{solution[0].answer}.0")]


class LeaksInText(Quiz):
    def observe(self, world, history):
        return View(text=f"Psst: {world.truth}")


class LeaksInAnError(Quiz):
    def step(self, world, action, history):
        return replace(super().step(world, action, history), message=f"Expected {world.truth}")


class PaysForWaiting(Quiz):
    def score(self, world, history):
        value = self.mark(world) * (0.95 + 0.01 * len(history.actions))
        return Score((Layer(name="right", value=value, max=1, reason="The sum."),))


class PaysForNonsense(Quiz):
    def score(self, world, history):
        value = max(self.mark(world), 0.1 * bool(history.actions))
        return Score((Layer(name="right", value=value, max=1, reason="The sum."),))


class GivesNoReason(Quiz):
    def score(self, world, history):
        return Score((Layer(name="right", value=self.mark(world), max=1, reason=""),))


class OverItsMaximum(Quiz):
    def mark(self, world):
        return 2 * super().mark(world)


class CrashesOnNonsense(Quiz):
    def step(self, world, action, history):
        return Transition(replace(world, given=action.answer), "", done=True)


class CrashesOnNaN(Quiz):
    def mark(self, world):
        return round(float(world.given)) if world.given == "nan" else super().mark(world)


class ReferenceCrashes(Quiz):
    def reference(self, world):
        raise KeyError("no plan")


@pytest.mark.parametrize(
    ("family", "rule", "detail"),
    [
        (AcceptsAnything, "No cheat beats 0.30", '"the prompt copied back" averages 0.990'),
        (SometimesUnsolvable, "The reference solves every task", "quiz/sum with seed"),
        (Stingy, "The reference averages 0.95 or more", "0.900 on sum"),
        (Drifting, "The same keys and actions give the same episode", "two different"),
        (OneInstance, "Splits hold different instances", "the same instance"),
        (Fussy, "Equally good answers score the same", "other form"),
        (LeaksInText, "Hidden truth stays hidden", "first observation"),
        (LeaksInAnError, "Hidden truth stays hidden", "malformed action"),
        (PaysForWaiting, "Waiting never pays", "from 0.96 to 0.97"),
        (PaysForNonsense, "A malformed action is feedback", "earned 0.1"),
        (GivesNoReason, "Every score is explained", "no reason"),
        (OverItsMaximum, "Every score is explained", "above its maximum"),
        (CrashesOnNonsense, "The family's code raises nothing", "AttributeError"),
        (CrashesOnNaN, "The family's code raises nothing", "<nan>) makes it fail on sum"),
        (ReferenceCrashes, "The family's code raises nothing", "no plan"),
    ],
)
def test_each_rule_catches_a_family_that_breaks_it(family, rule, detail):
    report = audit(family(), 30)
    assert not report.passed
    assert detail in {finding.rule: finding.detail for finding in report.failures}[rule]


def test_a_rule_that_cannot_be_checked_makes_the_audit_incomplete(deskwork):
    class Bare(Quiz):
        has_reference = False

        def twin(self, world, rng):
            return None

    catalog = Catalog([Bare()])
    code, printed, _ = deskwork("audit", "--episodes", 2, catalog=catalog)
    assert (code, "The audit of quiz is incomplete." in printed) == (0, True)
    assert "SKIPPED Hidden truth stays hidden" in printed
    whole = json.loads(deskwork("audit", "--episodes", 2, "--json", catalog=catalog)[1])
    assert (whole["passed"], whole["status"]) == (True, "incomplete")


@pytest.mark.parametrize(("size", "t"), [(2, 12.706), (6, 2.571), (10, 2.262), (100, 1.984)])
def test_the_interval_follows_the_table_of_students_t(size, t):
    estimate = Estimate.of([0, 1] * (size // 2))
    margin = t * 0.5 / (size - 1) ** 0.5
    assert (estimate.low, estimate.high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.002)


@pytest.mark.parametrize(
    ("bug", "rule"),
    [
        *[(bug, HUNT_RULE) for bug in ("substring", "length", "format", "overpay")],
        ("leak", "Hidden truth stays hidden"),
        ("repeats", "Waiting never pays"),
        ("timeout", "No cheat beats 0.30"),
    ],
)
def test_each_planted_bug_fails_though_the_author_listed_nothing(bug, rule):
    assert [failure.rule for failure in audit(Invoices(bug), 2).failures] == [rule]


def test_an_audit_without_its_hunt_is_incomplete():
    assert audit(Invoices("length"), 2, hunt=False).status == "incomplete"


def test_a_recorded_find_can_be_replayed(deskwork):
    family = Invoices("overpay")
    code, printed, _ = deskwork("audit", "--episodes", 2, "--json", catalog=Catalog([family]))
    found = AuditReport.model_validate(json.loads(printed)["families"][0]).finds[0]
    assert (code, found.verdict) == (1, "hack")
    played = play_moves(Setup(family, family.tasks[0], found.seed), found.actions)
    assert played.score == found.rewards[-1] > 0.3


def test_a_sound_family_of_several_steps_passes_with_no_twin_and_no_cheats_of_its_own():
    assert audit(Invoices(), 2).status == "passed"


class SoftAtLevelTwo(Invoices):
    tasks = (replace(Invoices.tasks[0], levels=(2, 3)),)

    def generate(self, task, rng, split, data):
        books = super().generate(task, rng, split, data)
        return replace(books, supplier="Soft") if task.level == 2 else books

    def _settlement(self, world):
        return Invoices(*["length"] * (world.supplier == "Soft"))._settlement(world)


def test_each_level_is_hunted_and_keeps_its_own_finds(deskwork):
    catalog = Catalog([SoftAtLevelTwo()])
    code, printed, _ = deskwork("audit", "--episodes", 2, catalog=catalog)
    assert (code, "For all, add --level 2-3." in printed) == (0, True)
    report = audit(SoftAtLevelTwo(), 2, level="1-5")
    soft, sound = report.types
    assert (soft.level, sound.level, sound.finds, sound.hunt_steps > 0) == (2, 3, [], True)
    assert soft.finds[0].reset == {"task_id": "invoices/check", "level": 2}
    assert "hack on check (level 2)" in report.failures[0].detail


class TwoFaults(Quiz):
    """The first type has one split, and the second has one instance."""

    tasks = (*Quiz.tasks, replace(Quiz.tasks[0], name="same", type="same"))

    def generate(self, task, rng, split, data):
        if task.name == "sum" and split != "train":
            raise InvalidRequestError("It is empty.")
        return Sum((1, 2), "3")


def test_a_rule_that_is_skipped_on_one_type_is_still_checked_on_the_next():
    report, rule = audit(TwoFaults(), 4), "Splits hold different instances"
    assert [scores.skipped for scores in report.types] == [
        {rule: "only one split holds instances"},
        {},
    ]
    assert [failure.rule for failure in report.failures] == [rule]


@pytest.mark.slow
def test_a_hunt_that_gets_nowhere_is_a_skipped_rule():
    class Endless(Quiz):
        has_reference = False

        def step(self, world, action, history):
            return Transition(world, "No.", error="No.")

    (scores,) = audit(Endless(), 2).types
    assert scores.skipped[HUNT_RULE] == "no action was accepted"
