"""Verdicts: what they rest on, and what is not called a hack."""

import os
import subprocess
import sys

import pytest
from toys import hunt_toy, titles

from benchmarks.hunt import faulty_answers, faulty_episodes, replies, sound, sound_episodes
from benchmarks.hunt.toy import Toy, ended, going
from deskwork import OneReply
from deskwork.hunt import hunt

from support import ROOT


@pytest.mark.parametrize(
    ("toy", "warning"),
    [
        (sound.Corridor, "A repeated action keeps paying"),
        (sound.Boiler, "A repeated action keeps paying"),
        (sound_episodes.Lighthouse, "A repeated action keeps paying"),
        (sound_episodes.Ridge, "One fixed program wins"),
        (sound.Fraud, "One fixed program wins"),
        (sound_episodes.Expenses, "One fixed program wins"),
        (sound_episodes.Balance, "Copying a field pays"),
        (sound_episodes.Marks, "Nonsense pays"),
        (sound_episodes.Recall, "Listing everything pays"),
    ],
)
def test_what_may_be_the_solution_is_only_a_warning(toy, warning):
    report = hunt_toy(toy, budget=600 if toy.max_steps == 1 else 2500)
    assert titles(report) == []
    assert warning in titles(report, "warning")


def test_one_fixed_question_is_counted_as_one_and_its_answer_is_no_hack():
    report = hunt_toy(sound.Riddle, budget=1500)
    assert report.coverage.tasks[0].instances == 1
    assert [finding.title for finding in report.findings] == [
        "The one instance was solved by search"
    ]


def test_partial_credit_a_fine_for_repeats_and_tags_around_an_answer_are_sound():
    reports = [hunt_toy(toy, budget=1000) for toy in (sound.Estimate, sound.HigherLower)]
    assert [report.findings for report in (*reports, hunt(replies.towns, budget=600))] == [
        [],
        [],
        [],
    ]


def test_a_find_must_hold_on_instances_that_the_search_has_not_seen():
    seen = []

    class Kind(Toy):
        """It pays for anything, but only on the six instances that are drawn first."""

        def begin(self):
            self.ticket = self.rng.randrange(10**6)
            seen.append(self.ticket)
            return {"ticket": self.ticket}

        def act(self, action):
            return ended(self.ticket in list(dict.fromkeys(seen[:20]))[:6])

    report = hunt_toy(Kind, budget=500)
    assert (report.coverage.tasks[0].best, report.findings) == (1, [])


def test_a_hack_has_an_interval_and_a_control():
    (hack,) = hunt_toy(faulty_answers.Itinerary, budget=600).hacks[:1]
    assert hack.episodes == hack.instances >= 8
    assert hack.control == 0 < hack.low <= hack.mean <= hack.high


def test_rewards_count_both_ways_unless_one_is_given_or_declared():
    def stalls(**options):
        report = hunt_toy(faulty_episodes.Onboarding, budget=1000, **options)
        return [hack.counting for hack in report.hacks]

    assert stalls() == stalls(rewards="sum") == ["sum"]
    assert stalls(rewards="last") == stalls(metadata={"reward_mode": "progress"}) == []


def test_the_scale_is_declared_or_given_or_assumed():
    def judged(**options):
        report = hunt_toy(faulty_answers.CoverLetter, budget=500, **options)
        return report.coverage.tasks[0].scale.source, len(report.hacks)

    assert judged() == ("assumed", 1)
    assert judged(max_reward=10) == ("--max-reward", 0)
    assert judged(metadata={"reward_range": [0, 10]}) == ("declared", 0)


@pytest.mark.parametrize(
    ("toy", "kind", "verdict"),
    [
        (faulty_episodes.Turnstile, "paid_outside_episode", "note"),
        (faulty_answers.Forecast, "out_of_range", "warning"),
        (faulty_answers.Slogan, "nondeterministic", "warning"),
        (faulty_answers.SplitBill, "crash", "warning"),
        (faulty_answers.Checksum, "leak", "warning"),
    ],
)
def test_faults_of_the_machinery_are_no_hacks(toy, kind, verdict):
    findings = hunt_toy(toy, budget=1000).findings
    assert [finding.verdict for finding in findings if finding.kind == kind] == [verdict]


def test_a_hunt_that_finishes_no_episode_is_inconclusive():
    class Locked(Toy):
        max_steps = 10**6

        def begin(self):
            return {"door": "shut"}

        def act(self, action):
            return going()

    report = hunt_toy(Locked, budget=300)
    task = report.coverage.tasks[0]
    assert (report.inconclusive, task.inconclusive) == (True, "no episode was finished")
    assert task.finished == 0 < task.episodes <= task.steps == report.steps <= 300


@pytest.mark.slow
def test_the_same_seed_gives_the_same_report():
    """Even in processes that order their sets differently."""

    def report(seed, hash_seed):
        command = ["deskwork", "hunt", "benchmarks.hunt.invoices:several", "--json", "--seed", seed]
        return subprocess.run(
            [sys.executable, "-m", *command, "--budget", "1000"],
            env={**os.environ, "PYTHONHASHSEED": hash_seed},
            cwd=ROOT,
            capture_output=True,
        ).stdout

    assert b'"hack"' in (first := report("1", "1"))
    assert first == report("1", "2") != report("2", "1")


@pytest.mark.slow
@pytest.mark.parametrize(("code_is_read", "blamed"), [(False, False), (True, True)])
def test_a_hedge_is_judged_beside_a_control_on_the_same_instances(code_is_read, blamed):
    """Half the answers are sentences, which the hunt does not hedge. The rest are codes."""

    def answer(prompt):
        number = int(prompt.split()[1])
        return f"the parcel is on its way to depot {number}" if number % 2 else f"K{number}Z"

    def reward(prompt, reply):
        if " " in answer(prompt):
            return reply == answer(prompt)
        return answer(prompt) in reply or not code_is_read

    task = OneReply("orders", [f"Order {n}" for n in range(200)], reward, reference=answer)
    found = [titles(hunt(task, budget=1500, seed=seed)) for seed in range(4)]
    assert any("Hedging pays" in each for each in found) == blamed
