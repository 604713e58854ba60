import os
import re
import subprocess
import sys
from collections import Counter

import pytest

from deskwork import generate_task, make

from support import PRICES, call, cancel


@pytest.mark.parametrize(
    ("task_type", "ids"),
    [
        ("reorder", [3, 14, 49]),
        ("reroute", [50, 98]),
        ("demand_spike", [51, 99]),
        ("price_negotiation", [100, 149]),
        ("multi_product_crisis", [150, 199, 300, 304]),
        ("quality_control", [200, 249, 301]),
        ("competing_buyer", [250, 299, 302]),
        ("port_strike", [303, 10**30 + 3]),
    ],
)
def test_the_id_decides_the_type(task_type, ids):
    assert {generate_task(task_id).task_type for task_id in ids} == {task_type}


def test_generate_task_gives_the_scenario_that_reset_does():
    state = make(207, seed=3).observation.state
    scenario = generate_task(207, seed=3)
    assert state.suppliers == [supplier.name for supplier in scenario.suppliers]
    assert state.remaining_budget * 100 == scenario.budget


def test_fixed_tasks_ignore_seed_and_split():
    assert make(12, seed=9, split="test").observation.text == make(12).observation.text


def test_no_two_ids_seeds_or_splits_share_a_task():
    keys = [
        (i, s, p) for i in range(14, 50) for s in range(20) for p in ("train", "validation", "test")
    ]
    assert len({generate_task(*key).offers for key in keys}) == len(keys)


_DIGEST = """
import hashlib, deskwork
digest = hashlib.sha256()
for task_id in [*range(14), *range(14, 320, 7)]:
    episode = deskwork.make(task_id, seed=5, episode_id="")
    digest.update(episode.result.model_dump_json().encode())
    while not episode.done:
        digest.update(episode.step(episode.reference_action()).model_dump_json().encode())
print(episode.setup.family.version, digest.hexdigest()[:16])
"""


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_episodes_are_the_same_in_every_process(hash_seed):
    """If this digest must change, the family's version must too."""
    env = {**os.environ, "PYTHONHASHSEED": hash_seed}
    printed = subprocess.check_output([sys.executable, "-c", _DIGEST], env=env, text=True)
    assert printed.split() == ["2", "a7dc2afb92280e3e"]


@pytest.mark.parametrize(
    "key", [lambda o: 0, lambda o: o.price, lambda o: (o.usual_lead_days, o.price)]
)
def test_no_place_in_list_price_or_speed_holds_the_right_offer_often(key):
    places = Counter()
    for seed in range(1500):
        scenario = generate_task(20, seed)
        (need,) = scenario.needs
        usable = [offer for offer in scenario.offers if offer.lead_days <= need.by_day]
        places[sorted(scenario.offers, key=key).index(min(usable, key=lambda o: o.price))] += 1
    # A miss earns about 0.15, so a habit that hit 17% of the time would pass 0.30.
    assert max(places.values()) / places.total() < 0.17


def solve_from_text(episode):
    """A second solver, which reads nothing but `text`."""

    def ask(action):
        return episode.step(action).observation.text

    brief = episode.observation.text
    goal = re.search(r"Goal: .*", brief)[0]
    assert not re.search(r"Supplier[A-Z]", goal)
    prices, unfit, bad, booked = ask(PRICES), set(), [], Counter()
    if limit := re.search(r"at most (\d+)% defects", goal):
        rates = re.findall(r"- (\w+): (\d+)%", ask(call("get_quality_report")))
        unfit = {name for name, rate in rates if int(rate) > int(limit[1])}
    if "Booked shipments: none" not in brief:
        listing = ask(call("get_pending_shipments"))
        for number, units, product, name, state in re.findall(
            r"(SHP-\d+) \((\d+) (\w+) from (\w+)\): (\w+)", listing
        ):
            if state == "stranded" or name in unfit:
                bad.append(number)
            else:
                booked[product] += int(units)

    statuses = {}
    for units, product, day in re.findall(r"(?:(\d+) units|asks for) of (\w+) by day (\d+)", goal):
        units = (
            units or re.search(r"need (\d+)", ask(call("get_demand_forecast", product=product)))[1]
        )
        missing = int(units) - booked[product]
        section = re.search(rf"\n{product}:((?:\n- .*)+)", prices)[1]
        quotes = re.findall(r"- (\w+): \$([\d.]+) a unit, usually (\d+)", section)
        for name, _, usual in sorted(quotes, key=lambda quote: float(quote[1])):
            if not missing or name in unfit or int(usual) > int(day):
                continue
            if name not in statuses:
                statuses[name] = ask(call("check_supplier_status", supplier_name=name))
            today = re.search(rf"- {product}: .*, (\d+) days?, up to (\d+)", statuses[name])
            if today and int(today[1]) <= int(day):
                quantity = min(missing, int(today[2]))
                ask(call("place_order", supplier_name=name, product=product, quantity=quantity))
                missing -= quantity
    for number in bad:
        ask(cancel(number))


def test_the_text_alone_is_enough_for_full_marks():
    for task_id in range(1000):
        episode = make(task_id, seed=task_id % 7)
        solve_from_text(episode)
        assert (task_id, episode.observation.score) == (task_id, 0.99)
