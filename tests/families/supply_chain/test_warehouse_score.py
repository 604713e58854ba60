from dataclasses import replace
from itertools import permutations
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskwork import generate_task, make
from deskwork.core import Episode, Setup
from deskwork.families.supply_chain import SupplyChain
from deskwork.families.supply_chain.cheats import cheapest_in_time
from deskwork.families.supply_chain.scenarios.scenario import Shipment
from deskwork.families.supply_chain.world import Warehouse
from deskwork.rollouts.policies import play_cheat

from support import LOOK, PRICES, SOLUTIONS, after, call, cancel, order, reroute, score

QUALITY = call("get_quality_report")
DIAGNOSIS = [PRICES, call("check_supplier_status", supplier_name="SupplierA")]


def water(quantity, letter="A"):
    return order(letter, "bottled_water", quantity)


def played(scenario, *actions):
    class Custom(SupplyChain):
        def generate(self, *_):
            return Warehouse(scenario, scenario.shipments)

    episode = Episode(Setup(Custom(), Custom.tasks[0]))
    return [episode.step(action) for action in actions][-1]


@pytest.mark.parametrize("task_id", SOLUTIONS)
def test_each_fixed_solution_scores_the_top_in_any_order(task_id):
    for actions in permutations(SOLUTIONS[task_id]):
        result = after(task_id, *actions)
        assert (result.reward, result.done, result.observation.success) == (0.99, True, True)


@pytest.mark.parametrize(
    ("task_id", "actions", "expected"),
    [
        (0, [LOOK], 0.05),
        (0, [QUALITY, call("get_competing_bids")], 0.05),
        (0, DIAGNOSIS, 0.15),
        (5, [cancel("SHP-001")], 0.07),
        (0, [water(1)], 0.05225),
        (0, [water(100)], 0.275),
        (0, [*DIAGNOSIS, water(100)], 0.325),
        (0, [water(199)], 0.49775),
        (12, SOLUTIONS[12][1:], 0.65),
        (5, [order("B", "circuit_board", 180)], 0.65),
        (12, [*SOLUTIONS[12][:2], order("B", "syringe", 199)], 0.7483),
        (12, [QUALITY, *SOLUTIONS[12][:2], order("B", "syringe", 199)], 0.798238),
        (12, [*SOLUTIONS[12][:2], QUALITY, order("B", "syringe", 199)], 0.748362),
        (13, [SOLUTIONS[13][0], order("B", "capacitor", 199)], 0.798125),
        (7, [order("X", "raw_steel", 400)], 0.91),
        (0, [water(230)], 0.89),
        (0, [*[""] * 13, water(200)], 0.99),
        (0, [*[""] * 14, water(200)], 0.98),
        (0, [*[""] * 24, water(230)], 0.85),
    ],
)
def test_the_rungs(task_id, actions, expected):
    assert score(task_id, *actions) == pytest.approx(expected, abs=2e-6)


def test_meeting_the_need_at_any_cost_ends_the_episode_without_success():
    for quantity, most in [(231, 0.75), (300, 0.15), (666, 0.051)]:
        result = after(0, water(quantity))
        assert (result.done, result.observation.success) == (True, False)
        assert result.reward <= most


def test_the_same_call_costs_from_the_third_time_however_it_is_spelled():
    calls = [
        call("check_supplier_status", supplier_name=name)
        for name in ("SupplierA", "suppliera", "Supplier A", "SUPPLIER_A")
    ]
    assert [score(0, *calls[:n]) for n in (2, 3, 4)] == [0.10, 0.08, 0.06]


def test_rerouting_equals_cancelling_and_ordering():
    assert score(5, cancel("SHP-001"), order("B", "circuit_board", 180)) == 0.99
    rerouted = [
        reroute("SHP-012", "B"),
        order("B", "vaccine_vial", 100),
        order("B", "syringe", 200),
    ]
    assert score(12, *rerouted) == 0.99


def test_rerouting_more_than_is_needed_wastes_money():
    result = after(11, reroute("SHP-011", "C"), order("C", "brake_pad", 40))
    assert (result.done, result.observation.success) == (True, False)


def test_two_equally_good_suppliers_both_get_full_marks():
    scenario = generate_task(0)
    first, second = scenario.offers
    tied = replace(scenario, offers=(first, replace(first, supplier=second.supplier)))
    assert played(tied, water(200, "A")).reward == played(tied, water(200, "B")).reward == 0.99


def test_a_sound_shipment_counts_and_must_be_left_alone():
    scenario = generate_task(0)
    booked = Shipment("SHP-1", scenario.suppliers[1], "bottled_water", 10, due_day=1)
    scenario = replace(scenario, shipments=(booked,))
    assert played(scenario, water(190)).reward == 0.99
    for meddling in ([cancel("SHP-1"), water(200)], [reroute("SHP-1", "A"), water(190)]):
        result = played(scenario, *meddling)
        assert result.done
        assert result.reward < 0.5


@given(st.integers(1, 199), st.integers(1, 400))
def test_covering_more_never_lowers_the_score_and_waste_never_raises_it(units, wasted):
    assert score(0, water(units + 1)) > score(0, water(units))
    assert score(0, water(wasted, "B"), water(units)) <= score(0, water(units))


@given(st.integers(1, 299))
def test_stopping_halfway_at_a_dear_supplier_never_beats_finishing(units):
    assert score(2, order("D", "coffee_beans", units)) < score(2, order("D", "coffee_beans", 300))


@given(st.integers(0, 400), st.randoms(use_true_random=False))
def test_layers_add_up_and_only_a_finished_task_succeeds(task_id, rng):
    episode = make(task_id)
    others = SupplyChain.cheats["random calls"](lambda: episode.observation, rng)
    while not episode.done:
        action = episode.reference_action() if rng.random() < 0.8 else next(others)
        seen = episode.step(action).observation
        total = sum(layer.value for layer in seen.layers)
        assert seen.score == pytest.approx(min(0.99, max(0.01, total)))
        assert seen.score <= 0.80 or (episode.done and not seen.truncated)


def test_the_shortcut_wins_only_where_the_price_list_tells_the_whole_truth():
    shortcut, outcomes = cheapest_in_time, set()
    for seed in range(15):
        episode = make(20, seed=seed)
        for action in shortcut(lambda episode=episode: episode.observation, Random(seed)):
            episode.step(action)
        scenario = generate_task(20, seed)
        [need] = scenario.needs
        listed = [offer for offer in scenario.offers if offer.usual_lead_days <= need.by_day]
        offer = min(listed, key=lambda offer: offer.price)
        is_usable = offer.supplier.working and offer.lead_days <= need.by_day
        assert episode.observation.success == (is_usable and offer.capacity >= need.units)
        outcomes.add(episode.observation.success)
    assert outcomes == {True, False}


def test_a_capped_total_says_so():
    seen = after(0, water(1)).observation
    assert "the score is capped at 0.50" in seen.layers[2].reason


def test_one_unit_and_then_idling_sums_to_far_less_than_solving():
    def summed(*actions):
        episode = make(0, reward_mode="delta")
        return sum(episode.step(action).reward for action in actions)

    assert summed(water(1), *[""] * 24) == pytest.approx(0.05225)
    assert summed(water(200)) == pytest.approx(0.99)


def test_a_billion_units_earn_only_the_valid_call():
    result = after(0, water(10**9))
    assert (result.reward, result.done) == (0.05, False)


def test_where_money_is_tight_refusals_cannot_do_the_choosing():
    too_dear = order("X", "raw_steel", 500)
    assert "costs marks" in after(7, too_dear).observation.text
    assert score(7, too_dear, *SOLUTIONS[7]) == 0.64
    assert score(0, water(1000), water(200)) == 0.99

    scores = []
    for seed in range(200):
        episode = make(100, seed=seed)
        scores.append(play_cheat(episode.setup, "the fastest, until done").score)
    assert fmean(scores) < 0.30
