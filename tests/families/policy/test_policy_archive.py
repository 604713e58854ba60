import re
from collections import Counter
from dataclasses import replace
from hashlib import sha256
from itertools import combinations, permutations, product
from random import Random

import numpy as np
import pytest

from deskwork import make
from deskwork.families.policy.incidents.archive import REVIEWER
from deskwork.families.policy.incidents.table import Field, Incidents
from deskwork.families.policy.language.conditions import all_of
from deskwork.families.policy.language.rules import Rules
from deskwork.families.policy.learning.flowchart import fitting_flowcharts, flowchart
from deskwork.families.policy.learning.form import Form, Scale, fitting
from deskwork.families.policy.learning.inquiry import candidates, careful, question

from support import call

TASKS = ("task_easy", "task_medium", "task_hard")


def find(where):
    return call("find_incidents", where=where)


def start(level=4):
    return make("task_easy", seed=1, level=level)


def form_in(text):
    scales = []
    for name, listed in re.findall(r"^- (\w+): .* \((.*)\)$", text, re.M):
        kind = "boolean" if "yes" in listed else "number"
        scales.append(Scale(Field(name, kind), tuple(map(number, listed.split(", ")))))
    if "flowchart" in text:
        return Form(tuple(scales), 4, True, either_end="suspect or innocent" in text)
    return Form(tuple(scales), int(re.search(r"any of (\d) grounds", text)[1]))


def incidents_in(text, form):
    rows = [[*map(number, line.split("|")[1:])] for line in re.findall(r"^INC.*", text, re.M)]
    verdicts, *columns = np.array(rows).T
    return Incidents((*(s.field for s in form.scales), REVIEWER), np.array(columns), verdicts == 1)


def number(cell):
    words = ("no", "yes") if cell in ("no", "yes") else REVIEWER.values
    return float(words.index(cell) if cell in words else cell)


@pytest.mark.parametrize("level", [4, 5])
@pytest.mark.parametrize("task", TASKS)
def test_the_text_alone_settles_the_policy(task, level):
    for seed in range(3):
        episode = make(task, seed=seed, level=level, split="test")
        text = episode.observation.text
        assert len(text) < 5000
        form = form_in(text)
        while len(policies := candidates(form, seen := incidents_in(text, form))) > 1:
            result = episode.step(find(str(question(form, seen, policies))))
            assert (result.reward, result.observation.error) == (0.01, None)
            text += "\n" + result.observation.text
        assert episode.observation.step_count > 0
        assert episode.step(str(policies[0])).reward == 0.99


@pytest.mark.parametrize("level", [4, 5])
def test_only_the_careless_reviewer_errs(level):
    for seed in range(3):
        case = make("task_hard", seed=seed, level=level).setup.generate().case
        truth = case.solution[0].rules
        shown = case.open.take(range(case.shown))
        wrong = truth.condition.holds(case.open) != case.open.violation
        assert wrong.sum() > 40
        assert not (wrong & careful(case.form, shown).holds(case.open)).any()
        assert (truth.condition.holds(case.scored) == case.scored.violation).all()


@pytest.mark.parametrize(("task", "suspects"), list(zip(TASKS, (1, 2, 2), strict=True)))
def test_second_reviews_leave_two_suspects_in_the_harder_flowcharts(task, suspects):
    case = make(task, seed=0, level=5).setup.generate().case
    assert len(careful(case.form, case.open.take(range(case.shown))).stored) == suspects


def test_the_first_incidents_mislead_at_level_4():
    for seed in range(3):
        case = make("task_hard", seed=seed, level=4).setup.generate().case
        truth, shown = case.solution[0].rules, case.open.take(range(case.shown))
        assert not truth.allow[0].holds(shown).any()
        idle = [s for s in case.form.scales if not re.search(rf"\b{s.field.name}\b", str(truth))]
        right = truth.condition.holds(shown)
        assert any((test.holds(shown) == right).all() for s in idle for test in s.tests)


def test_fitting_finds_what_trying_every_policy_finds():
    scales = tuple(Scale(Field(name, "number"), (0, 1, 2)) for name in "abcde")
    fields = tuple(scale.field for scale in scales)
    every = {
        Rules((all_of(tests[:2]), all_of(tests[2:4])), (~tests[4],))
        for a, b, c, d, e in permutations(range(5))
        if a < b and a < c < d
        for tests in product(*(scales[place].tests for place in (a, b, c, d, e)))
    }
    grid = Incidents.of(fields, list(product(range(3), repeat=5)), [False] * 3**5)
    rng, form = Random(0), Form(scales, 2)
    for truth in rng.sample(sorted(every, key=str), 5):
        seen = grid.take(rng.sample(range(len(grid)), 30))
        seen = replace(seen, violation=truth.condition.holds(seen))
        fit = [p for p in every if (p.condition.holds(seen) == seen.violation).all()]
        found = list(fitting(form, seen))
        assert all((p.condition.holds(seen) == seen.violation).all() for p in found)
        assert all(({*p.flag}, p.allow) != ({*q.flag}, q.allow) for p, q in combinations(found, 2))
        for policy in fit:
            assert any({*p.flag} <= {*policy.flag} and p.allow == policy.allow for p in found)


@pytest.mark.parametrize("either_end", [False, True])
def test_the_flowcharts_found_are_those_that_trying_every_one_finds(either_end):
    scales = tuple(Scale(Field(name, "number"), (0, 1)) for name in "abcdefg")
    # Over 64 incidents, so that a set of them takes two words, and the telling ones come last.
    rows = [(0,) * 7] * 64 + Random(0).sample(list(product(range(2), repeat=7)), 12)
    seen = Incidents.of([scale.field for scale in scales], rows, [False] * len(rows))
    tests = [scale.tests[0] for scale in scales]
    seen = replace(seen, violation=flowchart(tests).condition.holds(seen))
    verdicts, fit = dict(zip(rows, seen.violation.tolist(), strict=True)), []
    for order in permutations(range(7)):
        calls = set()
        for row, verdict in verdicts.items():
            second = 1 if row[order[0]] else 4
            last = order[second + (1 if row[order[second]] else 2)]
            calls.add((last, row[last] == verdict))
        ends = [
            [tests[n]] * ((n, False) not in calls)
            + [~tests[n]] * (either_end and place in (2, 3, 5, 6) and (n, True) not in calls)
            for place, n in enumerate(order)
        ]
        fit += [frozenset(flowchart(chosen).flag) for chosen in product(*ends)]
    found = fitting_flowcharts(Form(scales, 4, True, either_end), seen)
    assert len(fit) > 1
    assert Counter(frozenset(policy.flag) for policy in found) == Counter(fit)


def test_a_search_shows_new_matches_and_there_are_three():
    episode = start()
    for search in range(1, 4):
        seen = episode.step(find("where reviewer is r2 and at least two links.")).observation
        assert len(seen.feedback_incidents) == 16 * search
        assert f"Searches left: {3 - search}." in seen.text
    found = seen.feedback_incidents
    assert all(i.attributes["reviewer"] == "r2" and i.attributes["link_count"] >= 2 for i in found)
    assert len({str(incident.attributes) for incident in found}) == 48
    result = episode.step(find("is_repeat"))
    assert "No searches are left" in result.observation.error
    assert (result.done, result.observation.feedback_incidents) == (False, found)


@pytest.mark.parametrize("where", ["", "violation", "link_count >>= 2", "x" * 5000, "(" * 3000])
def test_a_refused_search_spends_a_step_and_no_search(where):
    seen = start().step(find(where)).observation
    assert (bool(seen.error), seen.feedback_incidents) == (True, [])
    assert seen.text.endswith("Searches left: 3. Steps left: 4.")


def test_a_search_that_matches_nothing_says_so():
    assert "Matches: 0," in start().step(find("link_count > 9")).observation.text


def solved(level=5):
    """An episode whose searches are done, and its true policy's sentences."""
    episode = start(level)
    while (action := episode.reference_action()).action_type == "find_incidents":
        episode.step(action)
    return episode, re.findall(r"\w.*?\.(?= |$)", action.rule)


@pytest.mark.parametrize("slip", ["Flag if links >>= 2. {}", "It is false that {}", "Be fair."])
def test_a_refused_answer_earns_nothing_and_leaves_a_step(slip):
    episode, sentences = solved()
    result = episode.step(call("write_rule", rule=slip.format(" ".join(sentences))))
    assert (result.reward, result.done) == (0.01, False)
    assert "true policy" not in result.observation.text
    assert episode.step("\n".join(reversed(sentences))).reward == 0.99


@pytest.mark.parametrize("level", [4, 5])
def test_every_ground_and_the_exception_count(level):
    for left_out in range(level - 1):
        episode, sentences = solved(level)
        del sentences[left_out]
        seen = episode.step(" ".join(sentences)).observation
        assert seen.score < 0.85
        assert "have an f1 of 0." in seen.layers[0].reason


def test_the_instances_are_frozen():
    """They depend on the reference's searches. A change to either needs a new version."""
    shown = [
        (incident.attributes, incident.violation)
        for task, level, seed in product(TASKS, (1, 2, 4, 5), range(3))
        for incident in make(task, seed=seed, level=level).observation.data_corpus
    ]
    assert sha256(str(shown).encode()).hexdigest()[:12] == "0909db8de666"
