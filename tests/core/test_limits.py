import json
import pickle
from typing import Literal

import pytest

from deskwork.core import Action, Name, ResetKeys
from deskwork.core.actions import Toolbox
from deskwork.core.errors import InvalidRequestError
from deskwork.core.limits import MAX_CALLS, MAX_NAME, MAX_TEXT


class Note(Action):
    """Keep a note."""

    action_type: Literal["note"] = "note"
    title: Name = ""
    body: str = ""
    tags: dict[str, list[int]] = {}  # noqa: RUF012


read = Toolbox([Note]).read
HUGE = "x" * 1_000_000


def note(**arguments):
    return {"tool": "note", "args": arguments}


def test_an_action_at_the_limits_is_taken():
    arguments = {"title": "t" * MAX_NAME, "body": "b" * (MAX_TEXT - MAX_NAME)}
    assert read(note(**arguments)) == Note(**arguments)
    assert read({"actions": [note()] * MAX_CALLS}) == Note()


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (note(title="t" * (MAX_NAME + 1)), "title should have at most 200 characters"),
        (note(title="t", body="b" * MAX_TEXT), "more than 100,000 characters"),
        (json.dumps(note(title=HUGE)), "more than 100,000 characters"),
        (note(tags={HUGE: []}), "more than 100,000 characters"),
        (note(tags={"k" * 90_000: "no list"}), "should be a valid list"),
        (note(tags={"a": [1] * 20_000}), "more than 10,000 values"),
        (note(**{f"a{n}": 1 for n in range(1000)}), "too many arguments"),
        (note(**{HUGE: 1}), "Unknown argument"),
        ({"tool": HUGE}, "Unknown tool"),
        ({"text": {str(n): [["y" * 99] * 9] * 9 for n in range(9)}}, "should be a string"),
        ({"actions": [{"tool": "notz"}] * 10_000}, "more than 10,000 values"),
        ({"actions": [{"tool": "notz"}] * 1000}, "more than 64 calls"),
        ("note() " * (MAX_CALLS + 1), "more than 64 calls"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_an_action_past_a_limit_gets_short_feedback(raw, words):
    refused = read(raw)
    assert words in refused.reason
    assert len(pickle.dumps(refused)) < 1000


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({f"k{n}": 1 for n in range(90_000)}, "more than 64 keys"),
        ({"data": HUGE}, "data should have at most 255 characters"),
    ],
)
def test_a_reset_past_a_limit_is_refused(keys, words):
    with pytest.raises(InvalidRequestError, match=words):
        ResetKeys.read(keys)
