import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskwork.core import Action, Invalid
from deskwork.core.literals import LiteralReader
from deskwork.families.supply_chain import SupplyChain
from deskwork.families.supply_chain.actions import GetInventory, PlaceOrder
from deskwork.models import DeskworkAction

from quiz import Answer, Quiz

read = SupplyChain().toolbox.read

ARGS = {"supplier_name": "SupplierA", "product": "rice", "quantity": 200}
ORDER = PlaceOrder(**ARGS)
JSON = json.dumps({"tool": "place_order", "args": ARGS})
OTHER = '{"tool": "get_inventory", "args": {}}'
OPENAI = {"name": "place_order", "arguments": json.dumps(ARGS)}


@pytest.mark.parametrize(
    "raw",
    [
        ORDER,
        DeskworkAction(action_type="place_order", **ARGS),
        {"action_type": "place_order", **ARGS},
        {"action_type": "place_order", **ARGS, "metadata": {}},
        {"tool": "place_order", "args": ARGS},
        {"tool": "place_order", **ARGS},
        {"text": JSON, "metadata": {}},
        f"I will order {{as planned}}, since it's cheap:\n```json\n{JSON}\n```\nDone :)",
        f"<tool_call>\n{json.dumps({'name': 'place_order', 'arguments': ARGS})}\n</tool_call>",
        json.dumps(OPENAI),
        json.dumps({"tool_calls": [{"id": "1", "type": "function", "function": OPENAI}]}),
        f'{{"thought": "buy", "action": {JSON}}}',
        f"[{JSON}]",
        'place_order("SupplierA", "rice", 200)',
        "So: place_order('SupplierA', product='rice', quantity=200.0,).",
        "place_order(supplier_name=SupplierA, product=rice, quantity=200)",
        f"I use place_order(supplier_name, product, quantity): {JSON}",
        JSON.replace('"', "'"),
        JSON.replace("}", ",}"),
        JSON.replace('"', ""),
        JSON.replace("200", '"200"'),
        f"<think>Or {OTHER}?</think>{JSON}",
        f"The template opened the thought. {OTHER}</think>{JSON}",
        f"{JSON}<think>and next {OTHER}",
        f'{JSON} which is place_order("SupplierA", "rice", "200")',
    ],
)
def test_every_spelling_gives_the_same_action(raw):
    assert read(raw) == ORDER


@pytest.mark.parametrize(
    "raw", ['"get_inventory"', "`get_inventory()`", {"tool": "Get Inventory", "args": None}]
)
def test_a_tool_without_arguments_needs_none(raw):
    assert read(raw) == GetInventory()


@pytest.mark.parametrize(
    ("raw", "explanation"),
    [
        ({}, "No tool is named"),
        ({"tool": None}, "No tool is named"),
        ({"text": 5}, "should be a string"),
        (5, "is an object"),
        (" ", "empty"),
        ("Let me get_inventory first.", "no tool call"),
        ({"tool": "place_order", "args": None}, "supplier_name is missing"),
        ({"tool": "place_order", "args": "cheap"}, "should be an object"),
        ({"tool": "place_ordr", "args": ARGS}, "Nearest: place_order"),
        ({"tool": "place_order", "args": {**ARGS, "qty": 1}}, "Unknown argument 'qty'"),
        ({"tool": "get_market_prices", "args": ARGS}, "takes no arguments"),
        ('place_order("A", "rice", 1, 2)', "too many arguments"),
        ('place_order("A", "rice", 1, product="tea")', "too many arguments"),
        ('place_order("A", "rice", 2 * 100)', "a comma or ) should come before '* 100)'"),
        (JSON[:-3], "cut short"),
        (JSON[:40], "cut short"),
        (f'{{"plan": {JSON}, "but": "', "cut short"),
        (f"<think>I could send {JSON}", "empty outside <think>"),
        (f"<THINK>a <think>b</think> {JSON} </THINK>", "empty outside <think>"),
        (f"{JSON}\n{OTHER}", "several different actions"),
        (f"{JSON} or {JSON.replace('200', '-1')}", "several different actions"),
        ('{"a":' * 100, "nested more than 64"),
    ],
)
def test_a_malformed_action_is_explained(raw, explanation):
    assert explanation in read(raw).reason


def test_plain_text_is_an_answer_where_the_family_says_so():
    assert Quiz().toolbox.read("<think>41</think> 42") == Answer(answer="42")


def test_reading_leaves_the_callers_dict_alone():
    raw = {"tool": "get_inventory", "metadata": {}}
    read(raw)
    assert raw == {"tool": "get_inventory", "metadata": {}}


@pytest.mark.parametrize(
    "unit", ["{", "{'", '{"\\"', "[", "a", "place_order(", "<think>", "{a:1}", "9", "{ "]
)
def test_a_huge_repetitive_reply_is_refused(unit):
    assert isinstance(read("{" + unit * (200_000 // len(unit))), Invalid)


@pytest.mark.parametrize(
    "rest", ["{" * 20_000, '{"a": [' + "1," * 20_000, " get_inventory()" * 20_000], ids=len
)
def test_a_reply_too_long_to_read_is_not_executed_in_part(rest):
    assert "holds more than" in read(OTHER + rest).reason


PIECES = [*"{}[](),:='\"\\ ", "tool", "args", "place_order", "get_inventory", "<think>", "</think>"]
PIECES += ["1e999", "null", "\\ud800", "name", "arguments", "text"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_no_reply_raises_or_gives_text_that_cannot_be_sent(reply):
    action = read(reply)
    assert isinstance(action, Action | Invalid)
    assert json.dumps(action.as_json(), ensure_ascii=False, allow_nan=False).encode()


SCALARS = st.none() | st.booleans() | st.integers(-(10**20), 10**20) | st.text()
VALUES = st.recursive(
    SCALARS | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(VALUES, st.booleans())
def test_the_reader_agrees_with_json(value, escaped):
    assert LiteralReader(json.dumps(value, ensure_ascii=escaped)).value() == value


def test_real_replies_of_small_models(shared_data):
    lines = (shared_data / "replies" / "small-model-replies.jsonl").read_text().splitlines()
    actions = [read(json.loads(line)["reply"]) for line in lines]
    orders = {n: action.quantity for n, action in enumerate(actions) if isinstance(action, Action)}
    assert orders == {10: 80, 12: 50, 14: 200}
    assert "Nearest: get_inventory" in actions[3].reason
    assert "cut short" in actions[15].reason
