import re
from collections import Counter

import pytest

from deskwork import generate_task, make
from deskwork.core import SYSTEM_PROMPT

from support import PRICES, call

ONE_OF_EACH_TYPE = [20, 50, 51, 100, 150, 200, 250, 303]


def best_order(text):
    """What a careful reader makes of all that was shown."""
    product = re.search(r"Buy (?:the|\d+) (\w+)", text)[1]
    units = re.search(r"(?:Buy|you need) (\d+)", text)[1]
    day = int(re.search(r"by day (\d+)", text)[1])
    offers = re.findall(r"- (\w+): \$(\d+), (\d+) days?$", text, re.MULTILINE)
    _, name = min((int(price), name) for name, price, days in offers if int(days) <= day)
    return call("place_order", supplier_name=name, product=product, quantity=int(units))


@pytest.mark.parametrize("task_id", ONE_OF_EACH_TYPE)
@pytest.mark.parametrize("level", [1, 2])
def test_a_short_text_is_enough_for_full_marks(level, task_id):
    for seed in range(20):
        episode = make(task_id, seed=seed, level=level)
        text = episode.observation.text
        assert len(text) < 550
        if level == 2:
            text += "\n" + episode.step(re.search("First reply (.*)", text)[1]).observation.text
        result = episode.step(best_order(text))
        assert (result.reward, result.done) == (0.99, True)


def test_level_one_is_a_single_reply():
    episode = make(20, level=1)
    assert episode.state().max_steps == 1
    assert episode.prompt().messages() == [
        {"role": "system", "content": SYSTEM_PROMPT},
        {"role": "user", "content": episode.observation.text},
    ]
    result = episode.step("no idea")
    assert (result.reward, result.done, result.observation.truncated) == (0.01, True, True)


def test_level_two_spares_one_step_and_no_second_order():
    episode = make(50, level=2)
    assert [episode.step(PRICES).done for _ in range(3)] == [False, False, True]

    scenario = generate_task(50, level=2)
    [failed] = [supplier.name for supplier in scenario.suppliers if not supplier.working]
    refused = call(
        "place_order", supplier_name=failed, product=scenario.needs[0].product, quantity=1
    )
    result = make(50, level=2).step(refused)
    assert (result.reward, result.done) == (0.05, True)


def test_every_place_in_price_is_right_about_as_often():
    places = Counter()
    for seed in range(600):
        scenario = generate_task(20, seed, level=1)
        price = scenario.least_cost // scenario.needs[0].units
        places[sorted(offer.price for offer in scenario.offers).index(price)] += 1
    assert max(places.values()) / places.total() < 0.21
