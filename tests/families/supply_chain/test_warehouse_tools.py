import pytest

from deskwork import make

from support import LOOK, PRICES, SOLUTIONS, after, call, cancel, order, reroute


def standing(result):
    """Everything but the clock."""
    return result.observation.state.model_dump(exclude={"steps"}), result.observation.layers


@pytest.mark.parametrize("quantity", [0, -5, 2.5, "many", None, True, float("nan"), [1], "1e3"])
def test_a_bad_quantity_is_explained_and_changes_nothing(quantity):
    result = after(0, order("A", "bottled_water", quantity))
    assert result.observation.text.startswith("Order failed: quantity should be a whole number")
    assert result.observation.error
    assert standing(result) == standing(after(0))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (order("Q", "circuit_board", 5), "Order failed: Unknown supplier 'SupplierQ'"),
        (order("B", "gold", 5), "Order failed: Unknown product 'gold'. Valid: circuit_board."),
        (cancel("SHP-9"), "Order failed: Unknown shipment 'SHP-9'"),
        (reroute("SHP-001", "Q"), "Order failed: Unknown supplier"),
        (reroute("SHP-001", "A"), "Order failed: SHP-001 already comes from SupplierA"),
        (call("check_supplier_status", supplier_name=""), "Error: Unknown supplier"),
        (call("get_demand_forecast", product="gold"), "Error: Unknown product"),
    ],
)
def test_an_unknown_name_is_explained_and_changes_nothing(action, message):
    result = after(5, action)
    assert result.observation.text.startswith(message)
    assert result.observation.error
    assert standing(result) == standing(after(5))


@pytest.mark.parametrize("first", [cancel("SHP-001"), reroute("SHP-001", "B")])
@pytest.mark.parametrize("second", [cancel("SHP-001"), reroute("SHP-001", "B")])
def test_a_shipment_cannot_be_handled_twice(first, second):
    result = after(5, first, second)
    assert result.observation.text.startswith("Order failed: SHP-001 was already")
    assert standing(result) == standing(after(5, first))


@pytest.mark.parametrize(
    ("task_id", "action", "message"),
    [
        (12, order("A", "syringe", 5), "Order REJECTED: SupplierA has 35% defects"),
        (5, order("A", "circuit_board", 5), "Order failed: SupplierA has failed"),
        (11, reroute("SHP-011", "B"), "Order failed: SupplierB is on strike"),
        (10, order("B", "mask", 5), "Order failed: SupplierB does not sell mask"),
        (0, order("A", "bottled_water", 10**9), "Order failed: SupplierA can supply 2000"),
        (
            7,
            order("Y", "raw_steel", 481),
            "Order failed: 481 raw_steel from SupplierY cost $1,202.50",
        ),
    ],
)
def test_a_refused_deal_buys_nothing(task_id, action, message):
    result = after(task_id, action)
    assert result.observation.text.startswith(message)
    assert standing(result)[0] == standing(after(task_id))[0]


def test_the_state_follows_the_deals():
    seen = after(10, *SOLUTIONS[10][:2]).observation
    assert seen.text.startswith("SUCCESS")
    state = seen.state.model_dump()
    assert (state["spent_budget"], state["remaining_budget"]) == (875, 1125)
    assert [(o["product"], o["quantity"]) for o in state["orders_placed"]] == [("mask", 150)]
    assert [s["shipment_id"] for s in state["shipments_rerouted"]] == ["SHP-010"]
    assert (state["pending_shipments"], state["shipments_cancelled"]) == ([], [])
    assert state["inventory"] == {"mask": 10, "glove": 5, "sanitizer": 15}
    assert (state["task_id"], state["task_type"]) == (10, "multi_product_crisis")
    assert (state["difficulty"], state["steps"], state["max_steps"]) == ("hard", 2, 25)


def test_a_late_order_is_paid_for_and_covers_nothing():
    result = after(0, order("B", "bottled_water", 200))
    assert "too late for day 2" in result.observation.text
    assert (result.observation.state.spent_budget, result.done) == (240, False)


def test_only_the_status_check_shows_a_delay():
    assert "SupplierB: $0.60 a unit, usually 2 days" in after(1, PRICES).observation.text
    status = after(1, call("check_supplier_status", supplier_name="supplier b")).observation.text
    assert "delayed" in status
    assert "$0.60 a unit, 7 days" in status


def test_only_the_forecast_shows_a_spiked_need():
    others = [LOOK, PRICES, call("check_supplier_status", supplier_name="SupplierA"), ""]
    episode = make(6, episode_id="x")
    for result in [episode.result, *map(episode.step, others)]:
        assert "500" not in result.model_dump_json()
    seen = episode.step(call("get_demand_forecast", product="pain_reliever")).observation
    assert "you need 500 units" in seen.text
    assert seen.state.needs[0].units == 500


def test_the_rival_takes_the_capacity_at_zero_and_malformed_steps_count():
    episode = make(13)
    countdown = [episode.step("").observation.state.competing_bids_countdown for _ in range(7)]
    assert [c["semiconductor"] for c in countdown] == [5, 4, 3, 2, 1, 0, 0]
    assert "can supply 100" in episode.step(SOLUTIONS[13][0]).observation.text
    assert "has taken:\n- 400" in episode.step(call("get_competing_bids")).observation.text


def test_the_last_step_of_the_countdown_is_in_time_and_the_rival_gets_the_rest():
    seen = after(13, *[""] * 5, SOLUTIONS[13][0], call("get_competing_bids")).observation
    assert "has taken:\n- 200 semiconductor" in seen.text


def test_an_oversized_name_is_refused_and_not_kept():
    episode = make(50, seed=0)
    seen = episode.step({"tool": "check_supplier_status", "args": {"supplier_name": "x" * 90_000}})
    assert "at most 200 characters" in seen.observation.error
    assert len(repr(episode.history)) < 1000


def test_ten_thousand_calls_in_one_action_cost_one_step_and_get_a_short_reply():
    seen = make(0).step({"actions": [{"tool": "get_market_pricez"}] * 10_000}).observation
    assert (seen.step_count, seen.score) == (1, 0.01)
    assert "more than" in seen.error
    assert len(seen.text) < 2000
