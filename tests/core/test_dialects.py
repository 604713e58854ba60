"""A reply means the same in every model's dialect, and thinking means nothing in any."""

import json
import runpy
from pathlib import Path
from random import Random
from typing import Literal

import pytest
from pydantic import BaseModel

from benchmarks.spellings import CALLS, FRAMES, THOUGHTS
from deskwork import OneReply, make
from deskwork.core import Action, Invalid, Setup
from deskwork.core.actions import Toolbox
from deskwork.core.speech import left_open, spoken
from deskwork.families import BUILT_IN
from deskwork.families.supply_chain.actions import GetDemandForecast, GetInventory, PlaceOrder
from deskwork.judging import start
from deskwork.rollouts.conversation import natural_reply, text_of

from quiz import Answer, Quiz
from support import ROOT

read = BUILT_IN.family("supply_chain").toolbox.read
read_quiz = Quiz().toolbox.read

ARGS = {"supplier_name": "SupplierA", "product": "rice", "quantity": 200}
ORDER = PlaceOrder(**ARGS)
JSON = json.dumps({"tool": "place_order", "args": ARGS})
DRAFT = 'Maybe {"tool": "get_inventory", "args": {}}, or the answer is A? No.'
LINES = Path(__file__).with_name("misread_replies.jsonl").read_text("utf-8").splitlines()
TASKS = {(task.family, task.type): task for task in BUILT_IN.tasks() if not task.structure_only}


def in_every_dialect(check):
    """One test for all: setting up hundreds would take longer than running them."""

    def test():
        for dialect in CALLS:
            try:
                check(dialect)
            except AssertionError as error:
                error.add_note(f"in the dialect {dialect}")
                raise

    return test


def parts(action):
    arguments = action.as_json()
    return arguments.pop("action_type"), arguments


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["form"])
def test_replies_that_were_once_misread(case):
    if case["task_id"] != "holding":
        assert make(case["task_id"]).step(case["text"]).observation.last_action == case["means"]
        return
    episode = make("holding", seed=0)
    seeds = iter(range(1, 100))
    while episode.reference_action().answer != "B":
        episode = make("holding", seed=next(seeds))
    assert episode.step(case["text"]).reward == (0.99 if case["means"] else 0.01)


def check_the_reference(task, seed):
    family, rng = BUILT_IN.family(task.family), Random(f"{task.id} {seed}")
    plain, voiced = (start(Setup(family, task, seed)) for _ in range(2))
    while not plain.done:
        action = plain.reference_action()
        tool, arguments = parts(action)
        natural = natural_reply(family, action)
        replies = {name: write(tool, arguments) for name, write in CALLS.items()}
        replies |= {f"{name} tokens": f"{a}{natural}{b}" for name, (a, b) in FRAMES.items()}
        replies |= {
            f"{name} thought": f"{a}{DRAFT}{b}{natural}" for name, (a, b) in THOUGHTS.items()
        }
        expected = plain.step(action)
        for name, reply in replies.items():
            # The same action earns the same, so only another reading needs scoring.
            if family.toolbox.read(reply) != action:
                assert voiced.attempt(reply).result.reward == expected.reward, name
        opens, closes = rng.choice(list(THOUGHTS.values()))
        result = voiced.step(
            opens + DRAFT + closes + rng.choice(list(CALLS.values()))(tool, arguments)
        )
        assert (result.reward, result.done) == (expected.reward, expected.done)
    assert voiced.observation.success


@pytest.mark.parametrize("task", TASKS.values(), ids=lambda task: task.id)
def test_the_reference_scores_the_same_in_every_dialect(task):
    check_the_reference(task, seed=0)


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS.values(), ids=lambda task: task.id)
def test_it_does_so_at_every_level(task):
    for level in task.levels:
        check_the_reference(BUILT_IN.family(task.family).at_level(task, level), seed=level)


@in_every_dialect
def test_a_call_is_read_after_any_thought(dialect):
    for action in (ORDER, GetInventory()):
        call = CALLS[dialect](*parts(action))
        assert read(call) == action
        for opens, closes in THOUGHTS.values():
            assert read(f"{opens}{DRAFT} {JSON}{closes}{call}") == action, opens


@in_every_dialect
def test_a_call_within_a_thought_is_never_executed(dialect):
    call = CALLS[dialect]("place_order", ARGS)
    for name, (opens, closes) in THOUGHTS.items():
        # These calls begin with the very words that end such a thought.
        if (name, dialect[:7]) in [("gpt-oss", "gpt-oss"), ("gpt-oss", "Phi-4-m")] or (
            name in ("Inkling", "ReAct", "Muse")
            and dialect.startswith((name, "Llama 4", "Command R", "LangChain"))
        ):
            continue
        assert isinstance(read(f"{opens}So {call}{closes}No."), Invalid), name
        if name != "ReAct" or "\n" not in call:
            assert "empty outside" in read(f"{opens}So {call}").reason, name


@in_every_dialect
def test_a_call_that_is_cut_short_is_never_completed(dialect):
    call = CALLS[dialect]("place_order", ARGS)
    for end in range(len(call)):
        action = read(call[:end])
        assert isinstance(action, Invalid) or (action == ORDER and end > call.index("200") + 3)


@in_every_dialect
def test_nor_is_it_a_plain_answer_or_a_place_to_look_for_calls(dialect):
    call = CALLS[dialect]("answer", {"answer": "Or answer(41), or 42 and so on"})
    assert isinstance(read_quiz(call[: call.index(" and so on")]), Invalid)


@in_every_dialect
def test_two_different_calls_are_refused(dialect):
    calls = [CALLS[dialect]("place_order", {**ARGS, "quantity": n}) for n in (5, 6)]
    assert "several different" in read("\n".join(calls)).reason


class Part(BaseModel):
    code: str
    count: int


class Book(Action):
    """Book some parts."""

    action_type: Literal["book"] = "book"
    label: str
    size: int | str
    urgent: bool
    note: str | None
    parts: list[Part]
    prices: dict[str, float]
    tags: list[str]


read_booking = Toolbox([Book]).read
read_whole = OneReply("t", ["?"], lambda prompt, reply: 0).toolbox.read


@in_every_dialect
def test_bare_text_gets_its_type_from_the_schema(dialect):
    rest = {"size": 4, "urgent": False, "note": "5", "prices": {"a": 1.5}, "tags": []}
    for label in ("007", "true", "null", "1e3", "a < b, and c", "é\nline two"):
        action = Book(label=label, parts=[Part(code="12", count=3)], **rest)
        assert read_booking(CALLS[dialect](*parts(action))) == action


@in_every_dialect
def test_a_one_reply_task_takes_its_answer_as_a_call_and_leaves_other_calls_whole(dialect):
    assert read_whole(CALLS[dialect]("answer", {"answer": "42"})).answer == "42"
    other = CALLS[dialect]("search", {"query": "42"})
    assert read_whole(other).answer == spoken(other)


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        (
            f"thought\n{DRAFT}\ncall:get_demand_forecast{{product:rice}}",
            GetDemandForecast(product="rice"),
        ),
        (
            f"analysis{DRAFT}assistantcommentary to=functions.place_order json{json.dumps(ARGS)}",
            ORDER,
        ),
        (
            f"<|channel|>analysis<|message|>{DRAFT}<|start|>assistant<|channel|>final<|message|>{JSON}",
            ORDER,
        ),
        (
            f"Thought: {DRAFT}\n\nMore.\nAction: get_demand_forecast\nAction Input: rice\n",
            GetDemandForecast(product="rice"),
        ),
        (
            '**Action:** `get_demand_forecast`\n**Action Input:** "rice"',
            GetDemandForecast(product="rice"),
        ),
        (
            '{"action": "get_demand_forecast", "action_input": "rice"}',
            GetDemandForecast(product="rice"),
        ),
        ("Thought: look.\nAction: get_inventory\nAction Input: None", GetInventory()),
        ("Thought: look.\nAction: get_inventory", GetInventory()),
        (f"Thought: {DRAFT}\n{JSON}", ORDER),
        (f"<think>Hm.</think>Thought: {DRAFT}\nAction: {JSON}", ORDER),
        (f"Here's my thought process: rice is short.\n{JSON}", ORDER),
        (f"I call place_order\n```json\n{JSON}\n```", ORDER),
        (f"<think>[/THINK]{DRAFT}</think>{JSON}", ORDER),
        (f"{DRAFT}[/THINK]{JSON}", ORDER),
        (
            json.dumps(
                {"tool_uses": [{"recipient_name": "functions.place_order", "parameters": ARGS}]}
            ),
            ORDER,
        ),
    ],
)
def test_looser_forms(reply, action):
    assert read(reply) == action


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>41</think>\n<answer>\n42\n</answer>", "42"),
        ("<response>42</response>", "42"),
        ("<answer>41</answer><answer>42</answer>", None),
        ("analysis of the sum gives 42", None),
        ("A <s>41</s> 42, and a <|> b", None),
        ('My answer\n{"sum": 42}', None),
    ],
)
def test_a_plain_answer_loses_its_wrapper_and_nothing_else(reply, answer):
    assert read_quiz(reply) == Answer(answer=answer or reply)


@pytest.mark.parametrize(
    ("prompt", "mark"),
    [
        ("<|im_start|>assistant\n<think>\n", "<think>"),
        ("<|open|>message<|sep|><|open|>think<|sep|>", "<|open|>think<|sep|>"),
        ("<|start|>assistant<|channel|>analysis<|message|>", "<|channel|>analysis<|message|>"),
        ("<|im_start|>assistant\n<think>\n\n</think>\n\n", ""),
        ("Use <think> tags.<|im_end|>", ""),
    ],
)
def test_a_thought_that_the_prompt_opened_is_known(prompt, mark):
    assert left_open(prompt) == mark
    assert isinstance(read(mark + JSON), Invalid) == bool(mark)


@pytest.mark.parametrize(
    "message",
    [
        {"content": JSON, "reasoning_content": DRAFT, "reasoning": DRAFT},
        {
            "content": [
                {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]},
                {"type": "reasoning", "text": DRAFT},
                {"text": DRAFT, "thought": True},
                {"type": "text", "text": JSON[:15]},
                {"type": "text", "text": JSON[15:]},
            ]
        },
        {"content": [{"type": "tool_use", "name": "place_order", "input": ARGS}]},
        {"content": None, "function_call": {"name": "place_order", "arguments": json.dumps(ARGS)}},
        {"content": "", "tool_calls": [{"name": "place_order", "args": ARGS}]},
    ],
)
def test_a_message_gives_its_text_and_calls_but_not_its_thinking(message):
    assert read(text_of(message)) == ORDER


def test_a_message_that_only_thinks_says_nothing():
    assert text_of({"content": None, "reasoning_content": JSON}) == ""


def test_the_tool_use_example_pays_the_same_in_every_dialect():
    task = runpy.run_path(str(ROOT / "examples" / "tool_use.py"))["task"]
    episode = start(Setup(task, task.tasks[0]))
    call = json.loads(episode.reference_action().answer)
    for dialect, write in CALLS.items():
        assert episode.attempt(write(call["name"], call["arguments"])).result.reward == 0.99, (
            dialect
        )


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ('answer{"sum": 42}', "Unknown argument 'sum'"),
        ("[TOOL_CALLS]answr[ARGS]{}", "Unknown tool 'answr'"),
        ("<function=answer>42</function>", "an argument or the end of the call should come"),
    ],
)
def test_a_mistaken_call_gets_feedback_and_is_no_plain_answer(reply, words):
    assert words in read_quiz(reply).reason


def test_a_reference_that_thinks_is_graded_as_a_model_would_be():
    task = OneReply("t", ["?"], lambda *_: 1, reference=lambda _: "<reasoning>2+2</reasoning>4")
    assert natural_reply(task, start(Setup(task, task.tasks[0])).reference_action()) == "4"
