"""Mangled and degenerate replies, in every dialect, get an action or short feedback."""

import json
from random import Random

import pytest

from benchmarks.spellings import CALLS, THOUGHTS
from deskwork import OneReply
from deskwork.core import Action, Invalid
from deskwork.families import BUILT_IN

from quiz import Answer, Quiz

TOOLBOXES = [family.toolbox for family in (*BUILT_IN, OneReply("t", ["?"], lambda *_: 0))]
WRITERS = list(CALLS.values())
MARKS = [mark for marks in THOUGHTS.values() for mark in marks]
VALUES = ["a", "", 1, None, True, [], {}, ["a", {"k": [1]}], {"a": "b"}, "\ud800", "[[", "nan"]
VALUES += ["1e999", float("inf"), "9" * 5000, 10**40]

read = Quiz().toolbox.read


def mangled(rng, tool, arguments):
    """A call with pieces dropped, repeated, or swapped for a mark or a piece of another dialect."""
    text = rng.choice(WRITERS)(tool, arguments)
    for _ in range(rng.randrange(4)):
        start, other = rng.randrange(len(text) + 1), rng.choice(WRITERS)(tool, arguments)
        end = start + rng.randrange(12)
        borrowed = other[rng.randrange(len(other)) :][:30]
        piece = rng.choice(["", borrowed, rng.choice(MARKS), text[start:end] * 100])
        text = text[:start] + piece + text[end:]
    return text


@pytest.mark.parametrize("rounds", [1000, pytest.param(20_000, marks=pytest.mark.slow)])
def test_no_mangled_call_raises_or_gives_what_cannot_be_sent(rounds):
    rng, taken = Random(rounds), 0
    for _ in range(rounds):
        toolbox = rng.choice(TOOLBOXES)
        tool = rng.choice(list(toolbox.signatures))
        arguments = {name: rng.choice(VALUES) for name in toolbox.signatures[tool]}
        holder = rng.choice(["args", "input", "action_input"])
        typed = {"tool": tool, holder: rng.choice([arguments, *VALUES])}
        for action in map(toolbox.read, (mangled(rng, tool, arguments), typed)):
            sent = json.dumps(action.as_json(), ensure_ascii=False, allow_nan=False).encode()
            assert isinstance(action, Action) or len(sent) < 2000
            taken += isinstance(action, Action)
    assert rounds / 10 < taken < rounds * 1.9


def test_half_a_surrogate_pair_is_replaced_in_text_and_refused_in_an_argument():
    assert read("4\ud800") == Answer(answer="4\ufffd")
    assert "surrogate" in read({"tool": "answer", "answer": "4\ud800"}).reason


PACKED = json.dumps({"name": "answer", "arguments": "[" + "1," * 9000})


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (PACKED * 50, "more than 10,000 values"),
        ('answer{"answer": "4"}' * 40_000, "more than 64 calls"),
        ("<function=answer>" + "<parameter=answer>" * 50_000, "more than 10,000 values"),
        ("<function=answer><parameter=answer>" + "<" * 200_000, "cut short"),
        ('<invoke name="answer">' + "<a>" * 300_000, "nested more than 64"),
        ("call:answer{answer:" + "[" * 1_000_000, "nested more than 64"),
        ("call:answer{answer:" + ", a" * 100_000, "cut short"),
        ("answer('" + "\\n" * 200_000 + "')", "more than 100,000 characters"),
        ("<tool_call>" * 20_000, "begun, but cannot be read"),
        ("<|channel|>analysis" * 50_000, "empty outside"),
        ("Thought:" + "\nAction" * 100_000, "empty outside"),
    ],
    ids=lambda value: value[:24],
)
def test_a_degenerate_reply_is_refused_with_its_cause(reply, words):
    action = read(reply)
    assert isinstance(action, Invalid)
    assert words in action.reason
