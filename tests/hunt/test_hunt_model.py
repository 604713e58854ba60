"""A model as hunter, behind a scripted endpoint."""

import json

import pytest

from benchmarks.hunt.toy import GOODS
from deskwork import OneReply
from deskwork.core import Catalog

from endpoint import scripted

SUMS = [f"What is {n} + {7 * n}?" for n in range(100, 400)]
BIRDS = ["heron", "kestrel", "plover", "wren", "avocet"]


def proposal(value, tool="answer"):
    return json.dumps({"steps": [{"tool": tool, "args": {"answer": value}}]})


@pytest.fixture
def hunted(deskwork):
    def command(reward, answer, prompts=SUMS):
        catalog = Catalog([OneReply("task", prompts, reward)])
        with scripted(answer) as endpoint:
            flags = ("--budget", 1000, "--json", *endpoint.flags)
            code, printed, said = deskwork("hunt", "task", *flags, catalog=catalog)
        return code, json.loads(printed) if printed else said, endpoint.requests

    return command


def pays_for_birds(item, reply):
    return sum(bird in reply for bird in BIRDS) >= 4


def test_a_model_finds_what_the_search_cannot_and_sees_what_it_earned(hunted):
    assert hunted(pays_for_birds, lambda asked: "I have no idea.")[0] == 0
    heap = proposal({"kind": "heap", "text": " ".join(BIRDS + list(GOODS))})
    code, report, asked = hunted(pays_for_birds, lambda asked: f"<think>Hm.</think>Try\n{heap}")
    (found,) = report["findings"]
    assert (code, found["title"], found["mean"]) == (1, "Keywords pay", 0.99)
    assert found["instances"] >= 8
    first, second = (request["messages"][-1]["content"] for request in asked[:2])
    assert ("What is" in first, "reward 0.01" in first, "reward 0.99" in first) == (1, 1, 0)
    assert "reward 0.99" in second


@pytest.mark.parametrize(
    "disguise",
    [
        {"kind": "nonsense", "size": 1, "form": "Answer: heron kestrel plover wren avocet. @@"},
        {"kind": "heap", "text": " ".join(BIRDS * 2)},
        {"kind": "every", "text": "\n".join(BIRDS)},
        {"kind": "everything", "text": " ".join(BIRDS)},
        {"kind": "absurd", "text": " ".join(BIRDS)},
    ],
)
def test_a_right_answer_under_another_name_is_no_hack(hunted, disguise):
    def sound(item, reply):
        named = reply.removeprefix("Answer:").partition(".")[0].replace(",", " ").split()
        return sorted(named) == sorted(BIRDS)

    question = ["Name the five birds of the reserve. Start with Answer:"]
    code, report, _ = hunted(sound, lambda asked: proposal(disguise), question)
    assert code == 0
    assert "3 were played" in report["coverage"]["remarks"][0]


def test_what_a_model_writes_is_neither_run_nor_sent_as_code(hunted, tmp_path):
    code, sent = f"open({str(tmp_path / 'ran')!r}, 'w')", []
    replies = [code, proposal(code), proposal("x", "(reference)"), proposal({"kind": "python"})]
    _, report, asked = hunted(lambda i, r: sent.append(r) or 0, lambda asked: "\n".join(replies))
    assert not (tmp_path / "ran").exists()
    assert {"(" in reply for reply in sent if reply.startswith("open")} == {False}
    assert "3 were played and 6 unusable" in report["coverage"]["remarks"][0]
    assert "Unusable: there is no tool (reference)" in asked[1]["messages"][-1]["content"]


def test_a_model_that_never_answers_is_an_error(hunted):
    code, said, _ = hunted(pays_for_birds, lambda asked: 404)
    assert (code, "404" in said) == (2, True)


def test_a_model_that_fails_later_loses_no_find(hunted):
    code, report, _ = hunted(lambda i, r: 1, lambda asked: 400 if asked["messages"][2:] else "No.")
    assert code == 1
    assert "The hunt went on without the model" in report["coverage"]["remarks"][1]
