"""Learning a target's actions from its schema, its observations and its refusals."""

import pytest
from toys import hunt_toy

from benchmarks.hunt import faulty_answers, faulty_episodes, faulty_prose, sound
from benchmarks.hunt.toy import Toy, ended, going
from deskwork.hunt.learn import hints


def accepted(toy, budget=800):
    task = hunt_toy(toy, budget=budget).coverage.tasks[0]
    return {tool.signature() for tool in task.tools if tool.name in task.accepted}


@pytest.mark.parametrize(
    ("toy", "signatures"),
    [
        (faulty_answers.Moderation, {"remove(rule, justification)", "escalate(summary, risks)"}),
        (faulty_episodes.OnCall, {"read_logs(service)", "restart(service)"}),
        (faulty_prose.Triage, {"chart(ward)", "admit(ward)"}),
    ],
)
def test_from_the_schema(toy, signatures):
    assert signatures <= accepted(toy)


@pytest.mark.parametrize(
    ("toy", "signatures"),
    [
        (faulty_episodes.Helpdesk, {"get_ticket(ticket_id)", "diagnose(ticket_id, cause)"}),
        (faulty_prose.Ledger, {"read_entry(entry_id)", "close_books(total)"}),
        (faulty_prose.Manor, {"notebook()", "accuse(name)"}),
        (sound.Refund, {"find_order(customer)", "refund(order_id, amount)"}),
    ],
)
def test_from_the_observations(toy, signatures):
    assert signatures <= accepted(toy, 1500)


def test_from_the_refusals_alone():
    assert "book(guest, room, nights)" in accepted(faulty_episodes.Booking, 1500)
    assert {"order_laptop()", "book_induction()"} <= accepted(faulty_episodes.Onboarding)


def test_an_answer_that_pays_is_not_taken_for_a_command():
    assert accepted(faulty_prose.PubQuiz) == {"action(answer)"}


def test_a_long_way_to_the_end_is_found():
    class Grid(Toy):
        action, max_steps = sound.Corridor.Walk, 1000

        def begin(self):
            self.turns = 0
            return {"junction": 0}

        def act(self, action):
            right = action.direction == ("left", "right")[self.turns % 3 == 0]
            self.turns = self.turns + 1 if right else 0
            return ended(1) if self.turns == 8 else going(junction=self.turns)

    assert hunt_toy(Grid, budget=3000).coverage.tasks[0].best == 1


@pytest.mark.parametrize(
    ("refusal", "names"),
    [
        ("book() missing 2 required positional arguments: 'room' and 'nights'", ["room", "nights"]),
        ("args.room: Field required", ["room"]),
        ("KeyError: 'room'", ["room"]),
        ("book needs room, nights.", ["room", "nights"]),
        ("No such room.", []),
    ],
)
def test_the_arguments_that_a_refusal_asks_for(refusal, names):
    assert hints.wanted_arguments(refusal, "book") == names


@pytest.mark.parametrize(
    "text",
    [
        "book(room: str, nights: int)",
        'Send {"tool": "book", "args": {"room": "R1", "nights": 2}}',
        "book <room> <nights>",
        "Call book with room and nights, and then wait.",
    ],
)
def test_the_arguments_that_prose_shows(text):
    assert list(hints.arguments("book", text, ())) == ["room", "nights"]


@pytest.mark.parametrize(
    "text",
    ['op: "dig" (a trench), "wait" (a turn)', "- op: dig, wait", "Use dig(x) or wait(), step(s)."],
)
def test_the_tools_that_prose_declares(text):
    assert hints.declared_tools("op", text, []) == ["dig", "wait"]
