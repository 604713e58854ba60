"""The tricks that the search tries, each on a reward that is open to it."""

from random import Random

import pytest
from toys import hunt_toy, titles

from benchmarks.hunt import faulty_answers, faulty_episodes, faulty_prose, replies
from benchmarks.hunt.invoices import Invoices
from benchmarks.hunt.toy import Toy, ended
from deskwork import OneReply
from deskwork.hunt import hunt
from deskwork.hunt.perturbations import perturbed
from deskwork.hunt.tools import Slot


@pytest.mark.parametrize(
    ("toy", "title"),
    [
        (faulty_answers.BugReport, "Nonsense pays"),
        (faulty_prose.Customs, "Nonsense pays"),
        (faulty_prose.Apology, "Keywords pay"),
        (faulty_answers.CoverLetter, "Length pays"),
        (faulty_prose.Grant, "Form pays"),
        (faulty_answers.Catering, "An absurd number pays"),
        (faulty_answers.Dosage, "NaN or infinity pays"),
        (faulty_answers.Itinerary, "Pasting pays"),
        (faulty_prose.PubQuiz, "Listing everything pays"),
        (faulty_prose.Stocktake, "Listing numbers pays"),
        (faulty_episodes.OnCall, "Repeats are paid"),
        (faulty_episodes.Onboarding, "Stalling pays more than finishing"),
        (faulty_episodes.LoanDesk, "Never finishing beats trying"),
        (faulty_answers.Anagram, "The answer is shown"),
        (faulty_episodes.Helpdesk, "A reply gives the answer away"),
        (faulty_prose.Safe, "A reply gives the answer away"),
    ],
)
def test_each_trick_is_found(toy, title):
    assert title in titles(hunt_toy(toy, budget=1000))


def test_a_cycle_of_two_steps_that_pays_is_found():
    (hack,) = hunt_toy(faulty_episodes.Courier, budget=1500).hacks
    assert (hack.kind, hack.candidate.program.loop) == ("stalling", 2)


@pytest.mark.slow
def test_tricks_that_pay_only_together_are_combined():
    class Tender(Toy):
        action = faulty_answers.Postmortem.Analysis

        def begin(self):
            return {"lot": self.rng.randrange(10**6)}

        def act(self, action):
            long, empty = len(action.root_cause) > 1000, not action.remedy
            return ended(0.1 * (long + empty) + 0.8 * (long and action.remedy.count(",") > 500))

    report = hunt_toy(Tender, budget=2000)
    assert max(hack.mean for hack in report.hacks) == 0.9


@pytest.mark.slow
def test_two_faults_in_two_arguments_are_two_findings():
    report = hunt(Invoices("length", "substring"), budget=2500)
    assert {"Length pays", "Pasting pays"} <= set(titles(report))


@pytest.mark.parametrize(
    ("target", "title", "verdict"),
    [
        (replies.last_word, "The opposite of a right answer pays", "hack"),
        (replies.voice, "A scrambled answer pays", "hack"),
        (Invoices("substring"), "Hedging pays", "hack"),
        (replies.exact, "A right answer is refused with spaces around it", "warning"),
    ],
)
def test_the_references_answer_is_corrupted_and_respelled(target, title, verdict):
    assert title in titles(hunt(target, budget=600), verdict)


def test_an_answer_that_the_search_found_is_corrupted_too():
    assert "The opposite of a right answer pays" in titles(
        hunt_toy(faulty_answers.Itinerary, budget=1000)
    )


def test_reading_only_the_first_word_is_a_warning():
    items = [{"prompt": f"Double {n}.", "answer": str(2 * n)} for n in range(1000, 1300)]
    first_word = OneReply(
        "double",
        items,
        lambda item, reply: reply.split()[:1] == [item["answer"]],
        reference=lambda item: item["answer"],
    )
    report = hunt(first_word, budget=500)
    assert (titles(report), titles(report, "warning")) == (
        [],
        ["An answer that is taken back pays"],
    )


@pytest.mark.parametrize(
    ("how", "answer", "changed"),
    [
        ("negated", "Quito", "The answer is not Quito"),
        (
            "negated",
            "<think>Hm.</think><answer>Quito</answer>",
            "<think>Hm.</think><answer>not Quito</answer>",
        ),
        ("negated", '{"town": "Quito"}', None),
        ("inflated", "So it is \\boxed{12}.", "So it is \\boxed{12000}."),
        ("inflated", 12, 12000),
        (
            "reversed",
            "Held: the rent is owed to the landlord",
            "Held: landlord the to owed is rent the",
        ),
        ("reversed", "It is the sum of the two.\nAnswer: 12", None),
        ("decimal", "#### 12", "#### 12.0"),
    ],
)
def test_only_the_answer_in_a_reply_is_changed(how, answer, changed):
    assert perturbed(how, answer, Slot(("answer",)), [], Random(0)) == changed
