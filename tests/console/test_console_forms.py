"""Forms built from schemas alone, as a plug-in's are."""

from enum import Enum
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from deskwork import make
from deskwork.console.chooser import generated_by_type
from deskwork.console.drawing import draw_task
from deskwork.console.family_files import guide_for
from deskwork.console.forms import Guide, arguments_of, can_be_filled, form_of, read_entries
from deskwork.core import Action
from deskwork.core.errors import InvalidRequestError
from deskwork.families import BUILT_IN
from deskwork.families.supply_chain import generate_task

from support import PRICES, call, order


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


class Part(BaseModel):
    name: str
    spare: bool = False
    parts: list["Part"] = Field([])


class Order(Action):
    action_type: Literal["order"] = "order"
    size: Size
    count: int
    level: Literal[1, 2] = 1
    urgent: bool = True
    tags: list[str] = Field([])
    parts: list[Part] = Field([])
    prices: dict[str, float] = Field({})
    note: str | None = None


def submitted(field):
    """What a browser sends for a form that nobody has touched."""
    if field.kind in ("group", "rows"):
        return [entry for part in field.parts for entry in submitted(part)]
    if field.kind == "choices":
        return [(field.path, option) for option in field.value or ()]
    if field.kind == "flag":
        return [(field.path, "on")] if field.value else []
    return [(field.path, field.text)]


def round_trip(action, guide):
    form = form_of(type(action), guide, action.as_json())
    return type(action).model_validate(arguments_of(form, read_entries(submitted(form)), guide))


def test_a_filled_form_gives_the_action_back():
    filled = Order(
        size="large",
        count=3,
        level=2,
        urgent=False,
        tags=["a, b", "007"],
        parts=[Part(name="axle", spare=True, parts=[Part(name="nut")]), Part(name="no")],
        prices={"axle": 1.5},
        note="12",
    )
    assert round_trip(filled, Guide()) == filled


def test_a_new_form_keeps_the_defaults_and_asks_for_the_rest():
    form = form_of(Order, Guide())
    with pytest.raises(InvalidRequestError, match=r"Fill in size, count\. No step"):
        arguments_of(form, read_entries(submitted(form)))
    typed = [("order.size", "small"), ("order.count", "010"), ("order.prices", "axle: 2")]
    read = Order.model_validate(arguments_of(form, read_entries(submitted(form) + typed)))
    assert read == Order(size="small", count=10, prices={"axle": 2})


def test_a_row_that_is_begun_must_be_finished():
    form = form_of(Order, Guide())
    typed = [("order.size", "small"), ("order.count", "1"), ("order.parts.1.parts.0", "nut")]
    with pytest.raises(InvalidRequestError, match=r"Fill in name\. No step"):
        arguments_of(form, read_entries(typed))


@pytest.mark.parametrize(
    ("typed", "sent"),
    [("1,034", "1034"), ("-12,345.5", "-12345.5"), ("1,5", "1,5"), ("0,500", "0,500")],
)
def test_only_commas_between_thousands_are_dropped(typed, sent):
    entries = read_entries([("order.size", "small"), ("order.count", typed)])
    assert arguments_of(form_of(Order, Guide()), entries)["count"] == sent


def test_the_supplier_table_holds_what_the_replies_said_and_no_more():
    episode, replies = make(12), []

    def row_after(action):
        replies.append(episode.step(action).observation.text)
        headers, rows = guide_for(episode.observation).notes(replies)
        return dict(zip(headers, rows[0], strict=True))

    offer = generate_task(12).offers_of("vaccine_vial")[0]
    known = {"Supplier": "SupplierA", "Defects": f"{offer.supplier.defect_percent}%"}
    assert row_after(order("A", "vaccine_vial", 1)) == known
    known |= {"Product": "vaccine_vial", "Price": f"${offer.price / 100:.2f}"}
    known["Usual days"] = str(offer.usual_lead_days)
    assert row_after(PRICES) == known
    known |= {
        "Status": "healthy",
        "Days today": str(offer.lead_days),
        "Capacity": str(offer.capacity),
    }
    assert row_after(call("check_supplier_status", supplier_name="SupplierA")) == known


LISTED = [(task.id, 3) for task in BUILT_IN.tasks() if "_0" not in task.name]
LEVELLED = [
    pytest.param(task.id, level, marks=pytest.mark.slow)
    for family in BUILT_IN
    for task in generated_by_type(family).values()
    for level in {*task.levels} - {3}
]


@pytest.mark.parametrize(("task", "level"), LISTED + LEVELLED)
def test_the_reference_solves_every_task_through_the_forms_on_offer(task, level):
    episode, replies = make(task, seed=2, level=level), []
    while not episode.done:
        action, guide = episode.reference_action(), guide_for(episode.observation)
        assert action.action_type in episode.setup.family.tools_for(episode.setup.task)
        assert can_be_filled(type(action), guide)
        replies.append(episode.step(round_trip(action, guide)).observation.text)
        assert "<section" in draw_task(episode.observation, "", replies)
    assert episode.observation.score == 0.99
