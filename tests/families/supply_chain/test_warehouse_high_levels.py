import re
from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random
from statistics import fmean

import pytest

from deskwork import generate_task, make
from deskwork.core import Episode, Setup
from deskwork.families.supply_chain import Scenario, SupplyChain
from deskwork.families.supply_chain.scenarios.offers import Offer, Supplier, Volume
from deskwork.families.supply_chain.scenarios.optimum import cheapest_plan
from deskwork.families.supply_chain.scenarios.scenario import Bid, Disruption, Need, Rival
from deskwork.families.supply_chain.world import Warehouse

from support import PRICES, call, cancel, order

ONE_OF_EACH_TYPE = [20, 50, 51, 100, 150, 200, 250, 303]
A, B, C = (
    Supplier(f"Supplier{letter}", fee=fee)
    for letter, fee in zip("ABC", (1000, 2000, 500), strict=True)
)
# Tea from A costs $42, and rice from C $45. Then C fails, and rice from B costs $64.
SMALL = Scenario(
    20,
    "reorder",
    budget=50_000,
    needs=(Need("tea", 4, 5, 0, 1), Need("rice", 4, 5, 0, 1)),
    suppliers=(A, B, C),
    offers=(
        Offer(A, "tea", 1100, 2, capacity=6, minimum=2, volume=Volume(4, 800)),
        Offer(A, "rice", 900, 2, capacity=6, minimum=3),
        Offer(B, "tea", 1000, 2, capacity=20),
        Offer(B, "rice", 1100, 2, capacity=20),
        Offer(C, "rice", 1000, 2, capacity=9),
    ),
    level=5,
    disruption=Disruption("SupplierC", None),
)
TEA, RICE, REPAIR = order("A", "tea", 4), order("C", "rice", 4), order("B", "rice", 4)


def played(*actions, scenario=SMALL):
    class Custom(SupplyChain):
        def generate(self, *_):
            return Warehouse(scenario, scenario.shipments)

    family = Custom()
    episode = Episode(Setup(family, family.at_level(family.find_task("20"), 5)))
    return [episode.step(action) for action in actions][-1]


def test_the_news_comes_when_the_needs_are_covered_and_refunds_the_fee_too():
    assert "NEWS" not in played(TEA, order("C", "rice", 3)).observation.text
    result = played(TEA, RICE)
    assert "(4 rice) are cancelled, and $45.00 is refunded" in result.observation.text
    assert (result.done, result.observation.state.spent_budget) == (False, 42)
    assert "has failed" in played(TEA, RICE, RICE).observation.text


def test_a_rise_in_demand_keeps_the_episode_open():
    scenario = replace(SMALL, disruption=Disruption(None, ("rice", 2)))
    result = played(TEA, RICE, scenario=scenario)
    assert "rice goes up by 2, to 6 units" in result.observation.text
    assert [need.units for need in result.observation.state.needs] == [4, 6]
    assert played(TEA, RICE, order("C", "rice", 2), scenario=scenario).reward == 0.99


def test_dividing_an_order_changes_no_fee_minimum_or_volume_price():
    topped_up = [order("A", "tea", 3), order("A", "tea", 1)]
    assert "and got $1.00 back" in played(*topped_up).observation.text
    assert played(*topped_up).observation.state.spent_budget == 42
    assert "sells at least 2 tea" in played(order("A", "tea", 1)).observation.text


def test_products_and_a_rival_share_a_suppliers_capacity():
    assert "can supply 2 rice, not 3" in played(TEA, order("A", "rice", 3)).observation.text
    contested = replace(SMALL, rival=Rival("RivalCorp", (Bid(SMALL.offers[1], 3),), at_step=0))
    assert "can supply 3 tea, not 4" in played(TEA, scenario=contested).observation.text


def test_the_score_falls_with_the_overspend_and_finishing_always_beats_stopping():
    # With foresight, B alone costs $104, and the plan with A costs $106.
    assert SMALL.least_cost == 10_400
    assert played(order("B", "tea", 4), REPAIR).reward == 0.99
    near, far = played(TEA, RICE, REPAIR), played(TEA, RICE, order("B", "rice", 20))
    assert "1.9% over the least cost" in near.observation.layers[2].reason
    assert near.reward == pytest.approx(0.09 + 0.66 / (1 + (2 / 104 / 0.01) ** 4), abs=1e-5)
    stopped = [played(*[TEA, RICE, order("B", "rice", 3)][:n]).reward for n in (1, 2, 3)]
    assert stopped[0] < stopped[1] < stopped[2] < far.reward < 0.10


def test_no_score_before_the_end_tells_a_good_order_from_a_bad_one():
    assert played(TEA).observation.layers == played(order("B", "tea", 4)).observation.layers


def by_trying_everything(missing, offers, room, bought):
    """The costs of all plans, least first. It shares no code with the search."""

    def bill(totals):
        prices = {
            o: o.volume.price if o.volume and n >= o.volume.units else o.price
            for o, n in totals.items()
        }
        return sum(n * prices[o] for o, n in totals.items()) + sum(
            supplier.fee for supplier in {o.supplier for o in totals}
        )

    costs = []
    for sizes in product(*(range(room[offer.supplier.name] + 1) for offer in offers)):
        added = Counter(dict(zip(offers, sizes, strict=True)))
        totals, loads, got = added + Counter(bought), Counter(), Counter()
        for offer, units in totals.items():
            loads[offer.supplier.name] += units
            got[offer.product] += added[offer]
        if (
            all(got[name] >= units for name, units in missing.items())
            and all(loads[name] <= units for name, units in room.items())
            and all(units >= offer.minimum for offer, units in totals.items())
        ):
            costs.append(bill(totals) - bill(bought))
    return sorted(costs)


@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 200), marks=pytest.mark.slow)])
def test_the_search_agrees_with_trying_every_quantity(seeds):
    solved = 0
    for rng in map(Random, seeds):
        sellers = [Supplier(name, fee=rng.randint(0, 9)) for name in "ABC"]
        room = {seller.name: rng.randint(2, 5) for seller in sellers}
        offers = [
            Offer(
                seller,
                name,
                rng.randint(5, 9),
                1,
                0,
                rng.randint(1, 3),
                rng.choice([None, Volume(4, 3)]),
            )
            for seller, name in rng.sample(list(product(sellers, "xy")), 5)
        ]
        first = offers[0]
        bought = {first: first.minimum} if first.minimum <= 2 and rng.random() < 0.5 else {}
        missing = {name: rng.randint(1, 4) for name in "xy"}
        plan = cheapest_plan(missing, offers, room, bought)
        costs = by_trying_everything(missing, offers, room, bought)
        assert (plan and (plan.cost, plan.tied)) == (
            (costs[0], costs.count(costs[0]) > 1) if costs else None
        )
        solved += bool(costs)
    assert solved > len(seeds) / 2


def solve_from_text(episode):
    """Builds the market from `text` alone, plans, and plans again after the news."""

    def ask(action):
        return episode.step(action).observation.text

    def cents(text):
        return round(float(text.replace(",", "")) * 100)

    brief, prices = episode.observation.text, ask(PRICES)
    missing, by_day, unfit, room, days = Counter(), {}, set(), Counter(), {}
    for units, name, day in re.findall(r"(?:(\d+) units|asks for) of (\w+) by day (\d+)", brief):
        units = units or re.search(r"need (\d+)", ask(call("get_demand_forecast", product=name)))[1]
        missing[name], by_day[name] = int(units), int(day)
    if limit := re.search(r"at most (\d+)% defects", brief):
        rates = re.findall(r"- (\w+): (\d+)%", ask(call("get_quality_report")))
        unfit = {name for name, rate in rates if int(rate) > int(limit[1])}
    if "Booked shipments: none" not in brief:
        booked = ask(call("get_pending_shipments"))
        for number, units, name, seller, state in re.findall(
            r"(SHP-\d+) \((\d+) (\w+) from (\w+)\): (\w+)", booked
        ):
            if state == "stranded" or seller in unfit:
                ask(cancel(number))
            else:
                missing[name] -= int(units)
    if "rival's bids" in brief:
        for units, seller in re.findall(r"- (\d+) \w+ from (\w+)", ask(call("get_competing_bids"))):
            room[seller] -= int(units)
    fees = dict(re.findall(r"- (\w+): \$([\d.]+)\n", prices))
    for seller in sorted(fees.keys() - unfit):
        status = ask(call("check_supplier_status", supplier_name=seller))
        room[seller] += int((re.search(r"can ship (\d+)", status) or "00")[1])
        days |= {
            (seller, name): int(n) for name, n in re.findall(r"- (\w+): .*, (\d+) day", status)
        }
    offers = [
        Offer(
            Supplier(seller, fee=cents(fees[seller])),
            name,
            cents(price),
            0,
            0,
            int(least or 1),
            Volume(int(units), cents(lower)) if units else None,
        )
        for name in missing
        for seller, price, least, lower, units in re.findall(
            r"- (\w+): \$([\d.]+) a unit, usually \d+ days?(?:, minimum (\d+))?"
            r"(?:, \$([\d.]+) a unit for (\d+))?",
            re.search(rf"\n{name}:((?:\n- .*)+)", prices)[1],
        )
        if days.get((seller, name), 99) <= by_day[name]
    ]

    bought = Counter()
    for _ in ("before the news", "after it"):
        short = {
            n: max(0, missing[n] - sum(u for o, u in bought.items() if o.product == n))
            for n in missing
        }
        for offer, units in cheapest_plan(short, offers, room, bought).orders:
            bought[offer] += units
            reply = ask(order(offer.supplier.name[-1], offer.product, units))
        if failed := re.search(r"- (\w+) has failed", reply):
            offers = [offer for offer in offers if offer.supplier.name != failed[1]]
            bought = Counter({offer: bought[offer] for offer in offers if bought[offer]})
        if rise := re.search(r"need for (\w+) goes up by (\d+)", reply):
            missing[rise[1]] += int(rise[2])
        if episode.done:
            return


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 30), marks=pytest.mark.slow)])
@pytest.mark.parametrize("level", [4, 5])
def test_the_text_alone_leads_to_the_least_cost_that_foresight_allows(level, seeds):
    for task_id, seed in product(ONE_OF_EACH_TYPE, seeds):
        episode = make(task_id, seed=seed, level=level)
        solve_from_text(episode)
        seen, least = episode.observation, generate_task(task_id, seed, level=level).least_cost
        assert (task_id, seed, seen.score, seen.state.spent_budget * 100) == (
            task_id,
            seed,
            0.99,
            least,
        )


@pytest.mark.parametrize("level", [4, 5])
@pytest.mark.parametrize("name", SupplyChain.shortcuts)
def test_the_shortcuts_fail(name, level):
    scores = []
    for task_id, seed in product(ONE_OF_EACH_TYPE, range(2)):
        episode = make(task_id, seed=seed, level=level)
        moves = SupplyChain.shortcuts[name](lambda episode=episode: episode.observation, Random(0))
        while not episode.done and (move := next(moves, None)):
            episode.step(move)
        scores.append(episode.observation.score)
    assert 0.10 < fmean(scores) < 0.30


def test_the_reference_plans_on_from_another_players_order():
    episode = make(20, level=4)
    offer = generate_task(20, level=4).offers[0]
    episode.step(order(offer.supplier.name[-1], offer.product, offer.minimum))
    assert episode.observation.state.orders_placed
    while not episode.done:
        episode.step(episode.reference_action())
    assert "The needs are met" in episode.observation.text
