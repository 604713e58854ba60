"""Forms built from schemas alone, as a plug-in's are."""

from enum import Enum
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from deskwork import make
from deskwork.console.drawing import draw_task
from deskwork.console.family_files import guide_for
from deskwork.console.forms import Guide, arguments_of, form_of, read_entries
from deskwork.core import Action
from deskwork.core.errors import InvalidRequestError
from deskwork.families import BUILT_IN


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
    return type(action).model_validate(arguments_of(form, read_entries(submitted(form))))


def test_a_filled_form_gives_the_action_back():
    order = Order(
        size="large",
        count=3,
        level=2,
        urgent=False,
        tags=["a, b", "007"],
        parts=[Part(name="axle", spare=True, parts=[Part(name="nut")]), Part(name="no")],
        prices={"axle": 1.5},
        note="12",
    )
    assert round_trip(order, Guide()) == order


def test_a_new_form_keeps_the_defaults_and_asks_for_the_rest():
    form = form_of(Order, Guide())
    with pytest.raises(InvalidRequestError, match=r"Fill in size, count\. No step"):
        arguments_of(form, read_entries(submitted(form)))
    typed = [("order.size", "small"), ("order.count", "010"), ("order.prices", "axle: 2")]
    order = Order.model_validate(arguments_of(form, read_entries(submitted(form) + typed)))
    assert order == Order(size="small", count=10, prices={"axle": 2})


@pytest.mark.parametrize("task", [t.id for t in BUILT_IN.tasks() if "_0" not in t.name])
def test_the_reference_solves_every_task_through_its_forms(task):
    episode = make(task, seed=2)
    while not episode.done:
        episode.step(round_trip(episode.reference_action(), guide_for(episode.observation)))
        assert "<section" in draw_task(episode.observation, "")
    assert episode.observation.score == 0.99
