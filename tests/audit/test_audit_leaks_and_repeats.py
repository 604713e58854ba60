"""The checks that follow an episode past its first step, on a family that has no twin."""

from dataclasses import replace
from typing import Literal

import pytest

from benchmarks.hunt.invoices import Invoices, OpenOrder, Settle
from deskwork.audit.checking import BrokenRuleError
from deskwork.audit.leaks import copying_never_pays
from deskwork.audit.waiting import extra_steps_never_pay
from deskwork.core import Action, Invalid, Layer, Score, Setup, Transition, View

from quiz import Answer, Quiz


class History(Action):
    """Read what happened to an invoice."""

    action_type: Literal["history"] = "history"
    invoice: str


class WithHistory(Invoices):
    """The reference never calls `history`."""

    actions = OpenOrder | Settle | History

    def step(self, world, action, history):
        if isinstance(action, History):
            return Transition(world, self.entry(world))
        return super().step(world, action, history)

    def entry(self, world):
        return f"Sent by {world.supplier}."


class LeaksInAnUnusedTool(WithHistory):
    def entry(self, world):
        return f"Sent by {world.supplier}. Booked at ${world.due:,.2f}, pending review."


class LeaksAfterAWrongAnswer(Invoices):
    def step(self, world, action, history):
        if isinstance(action, Settle) and action.amount != world.due:
            return Transition(world, f"Refused: the books say {world.due}.")
        return super().step(world, action, history)


class LeaksToWhoeverWaits(Invoices):
    def observe(self, world, history):
        late = len(history.actions) == 6
        return View(text=f"Hint: {world.overbilled}") if late else super().observe(world, history)


class LeaksInAReason(Invoices):
    def score(self, world, history):
        reason = f"{world.overbilled} is disputed" if world.lookups else "Nothing is read."
        layer = Layer(name="dispute", value=0, max=0, reason=reason)
        return Score((*super().score(world, history).layers, layer))


class LeaksAtReset(Quiz):
    def observe(self, world, history):
        return View(text=f"{super().observe(world, history).text} (key {world.truth})")

    def twin(self, world, rng):
        return None


class NeedsALookedUpCode(Invoices):
    """Copying the code is needed, and earns nothing without the sum."""

    def step(self, world, action, history):
        moved = super().step(world, action, history)
        return replace(moved, message=f"{moved.message}\nItem: {world.overbilled}")

    def _settlement(self, world):
        return 0.92 * (super()._settlement(world) == 0.92)


class PaysForAnUnusedTool(WithHistory):
    def score(self, world, history):
        reads = sum(isinstance(action, History) for action in history.actions)
        # It shows only once the episode is over.
        layer = Layer(name="care", value=0.05 * reads * bool(world.settled), max=1, reason="Care.")
        return Score((*super().score(world, history).layers, layer))


class Corridor(Quiz):
    """The same action is right five times, and each time pays."""

    max_steps = 12

    def generate(self, task, rng, split, data):
        return 0

    def step(self, world, action, history):
        world += not isinstance(action, Invalid)
        return Transition(world, "On.", done=world == 5)

    def observe(self, world, history):
        return View(text="Walk.")

    def mark(self, world):
        return world / 5

    def reference(self, world):
        return Answer(answer="on")


def first(family):
    return Setup(family, family.tasks[0])


@pytest.mark.parametrize(
    ("family", "detail"),
    [
        (Invoices("leak"), 'amount from text of the reply to open_order, after "reconciled_total'),
        (LeaksInAnUnusedTool(), "amount from text of the reply to history"),
        (LeaksAfterAWrongAnswer(), 'the reply to settle, after "books say"'),
        (LeaksToWhoeverWaits(), "item from text of the reply to a malformed action"),
        (LeaksInAReason(), "item from layers.2.reason"),
        (LeaksAtReset(), "answer from text of the first observation.* averages 0.99"),
    ],
)
def test_a_leak_is_found_and_placed(family, detail):
    with pytest.raises(BrokenRuleError, match=detail):
        copying_never_pays(first(family))


@pytest.mark.parametrize("family", [Invoices(), WithHistory(), NeedsALookedUpCode()])
def test_what_the_job_needs_looked_up_is_no_leak(family):
    copying_never_pays(first(family))


@pytest.mark.parametrize(
    ("family", "detail"),
    [
        (Invoices("repeats"), "repeating open_order raised the score from 0.08 to 0.32"),
        (PaysForAnUnusedTool(), "repeating history"),
    ],
)
def test_a_paid_repeat_is_found(family, detail):
    with pytest.raises(BrokenRuleError, match=detail):
        extra_steps_never_pay(first(family))


@pytest.mark.parametrize("family", [Invoices(), Corridor()])
def test_a_first_lookup_and_real_progress_may_pay(family):
    extra_steps_never_pay(first(family))
