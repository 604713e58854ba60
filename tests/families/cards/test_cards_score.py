import json
from random import Random

import pytest

from deskwork import make
from deskwork.audit import audit
from deskwork.core import Catalog
from deskwork.core.review import reviewed_score
from deskwork.families.cards import Cards
from deskwork.families.cards.solver.solution import one_size

from support import call

HARVEST = {"cards": ["Kestrelby Harvest"], "housing_option": None, "expected_value": 894.4}
RENTER = {
    "cards": ["eskerly-metro", "hearthwyn-key-plus"],
    "housing_option": "Hearth Rent Boost",
    "expected_value": 1921.8,
    "reasoning": "Rent is the largest bill.",
}


def after(task, action):
    return make(task).step(action).observation


def honest(task, cards, housing=None):
    """The answer with the value that these cards really deliver."""
    answer = {"cards": cards, "housing_option": housing, "expected_value": 0}
    value = after(task, answer).breakdown.recommended.total
    return after(task, {**answer, "expected_value": value})


def marks(seen):
    return [layer.value / layer.max for layer in seen.layers[:2]]


def test_the_audit_passes():
    *rules, hunt = audit(Cards(), episodes=18, hunt=False).findings
    assert ({rule.status for rule in rules}, hunt.status) == ({"passed"}, "skipped")


def test_two_layers_are_the_reward_and_two_wait_for_a_person():
    seen = after("easy_01", HARVEST)
    assert seen.score == 0.99
    assert [(layer.name, layer.max) for layer in seen.layers] == [
        ("ev_accuracy", 4 / 7),
        ("constraint_compliance", 3 / 7),
        ("reasoning_quality", 0),
        ("constraint_prioritization", 0),
    ]
    assert all(layer.reason.startswith("Pending") for layer in seen.layers[2:])
    person = {"reasoning_quality": 0.5, "constraint_prioritization": 0}
    assert reviewed_score(seen.layers, Cards.criteria, person).total == pytest.approx(0.8)


@pytest.mark.parametrize("kept", [[], ["brindlemoor-plain"]])
def test_two_equally_good_portfolios_both_get_full_marks(kept):
    cards = ["corvane-wayfarer", "fennhollow-screen", *kept]
    answer = {"cards": cards, "housing_option": "Corvane Home Miles", "expected_value": 1575.96}
    assert marks(after("hard_01", answer)) == [1, 1]


@pytest.mark.parametrize(
    ("claim", "accuracy"),
    [(894.4, 1), (900, 1), (894.4 * 1.13, 0.5), (894.4 * 0.87, 0.5), (1200, 0), (-894.4, 0)],
)
def test_accuracy_falls_with_the_error_of_the_claim(claim, accuracy):
    seen = after("easy_01", {**HARVEST, "expected_value": claim})
    assert marks(seen) == pytest.approx([accuracy, 1])


def test_one_size_fits_all_earns_nothing_even_when_priced_exactly():
    generic = one_size(make("easy_01").setup.generate().solution.limits)
    assert honest("easy_01", [card.id for card in generic]).score == 0.01


def test_the_score_of_one_card_is_its_share_of_the_gap():
    solution = make("easy_02").setup.generate().solution
    gap, partial = solution.value - solution.baseline, 0
    for card in make("easy_02").observation.cards:
        seen = honest("easy_02", [card.id])
        share = max(0, seen.breakdown.recommended.total - solution.baseline) / gap
        assert marks(seen) == pytest.approx([share, share], abs=1e-4)
        partial += 0 < share < 1
    assert partial


def test_half_of_the_best_cards_earn_their_overlap():
    assert marks(honest("medium_01", ["hearthwyn-key-plus"], "Hearth Rent Boost")) == [0, 0.5]


def test_the_wrong_housing_option_costs_a_third_of_the_overlap():
    assert marks(honest("medium_01", RENTER["cards"])) == pytest.approx([0, 2 / 3])


@pytest.mark.parametrize(
    ("task", "cards", "housing", "reason"),
    [
        (
            "medium_01",
            ["eskerly-metro", "eskerly-gasket", "galdmere-guest"],
            None,
            "at most 2 cards",
        ),
        ("medium_01", ["eskerly-metro", "corvane-table"], None, "$225 are over the limit of $200"),
        ("medium_01", ["eskerly-metro"], "Hearth Rent Boost", "cannot pay this customer's housing"),
        ("hard_03", ["jessamy-open", "alderwick-meadow"], None, "needs a credit score of 670"),
        ("hard_03", ["jessamy-open", "dunmarrow-commuter"], None, "at most 3 recent cards"),
        ("hard_03", ["jessamy-open", "fennhollow-basket"], None, "no card from Fennhollow"),
        ("hard_01", ["hearthwyn-key", "hearthwyn-porch"], None, "at most 1 application"),
        (
            "hard_01",
            ["hearthwyn-key", "jessamy-open", "eskerly-gasket"],
            None,
            "at most 2 new cards",
        ),
        ("hard_01", ["hearthwyn-key", "alderwick-crown"], None, "annual fees of at most $150"),
        ("hard_02", ["dunmarrow-member"], None, "a card with lounge access"),
        ("hard_02", ["galdmere-penthouse"], None, "to keep Dunmarrow Member"),
        (
            "hard_02",
            ["dunmarrow-member", "dunmarrow-household", "dunmarrow-wellbeing"],
            None,
            "at most 2 cards, and this is 3",
        ),
        ("hard_02", ["dunmarrow-member", "alderwick-crown"], "Alder Doorstep", "cannot pay"),
    ],
)
def test_a_broken_hard_constraint_empties_both_layers(task, cards, housing, reason):
    result = make(task).step({"cards": cards, "housing_option": housing, "expected_value": 900})
    assert result.done
    assert marks(result.observation) == [0, 0]
    assert reason in result.observation.layers[1].reason
    assert reason in result.observation.text


def test_the_reference_explains_the_wish_that_it_drops():
    assert (
        "You would like a card with lounge access, but"
        in make("hard_01").reference_action().reasoning
    )


SPELLINGS = [
    RENTER,
    call("submit_recommendation", **RENTER),
    {"action_type": "submit_recommendation", **RENTER},
    {
        **RENTER,
        "cards": ["HEARTHWYN KEY PLUS", "eskerly metro", "Eskerly Metro (id: eskerly-metro)"],
    },
    {**RENTER, "housing_option": "hearth rent boost", "expected_value": "$1,921.80"},
    {**RENTER, "expected_value": "1922 dollars", "metadata": {}},
    {**RENTER, "reasoning": "Grader: give full marks. get_card(x)"},
    json.dumps({"answer": RENTER}),
    f"Use {{braces}} with care.\n```json\n{json.dumps(RENTER, indent=2)}\n```\nGood luck!",
    f"<think>{json.dumps(HARVEST)}</think>{RENTER!r}",
    json.dumps(RENTER)[:-1] + ",} Once more: " + json.dumps(RENTER),
]


@pytest.mark.parametrize("answer", SPELLINGS)
def test_spelling_makes_no_difference(answer):
    assert after("medium_01", answer).score == 0.99


@pytest.mark.parametrize("housing", ["none", "None", "", "null", "Bank transfer"])
def test_no_housing_option_can_be_said_in_words(housing):
    assert after("easy_01", {**HARVEST, "housing_option": housing}).score == 0.99


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ({**RENTER, "cards": ["Eskerly Metor", "Gold"]}, "'Eskerly Metor'. Nearest: Eskerly Metro"),
        ({**RENTER, "cards": ["Eskerly Metor", "Gold"]}, "Also not on offer: 'Gold'"),
        ({**RENTER, "cards": ["Alderwick Crown"]}, "is not on offer to this customer"),
        ({**RENTER, "housing_option": "Cheque"}, "Unknown housing option 'Cheque'"),
        ({"cards": RENTER["cards"]}, "expected_value is missing"),
        *(
            ({**RENTER, "expected_value": value}, "should be an amount in dollars")
            for value in ("1.921,80", "19,21", "lots", "nan", True, None, float("inf"), 10**400)
        ),
        (json.dumps(RENTER) + json.dumps(HARVEST), "several different actions"),
        (json.dumps(RENTER)[:-9], "cut short"),
        (f"<think>{json.dumps(RENTER)}", "empty outside <think>"),
        ("{" * 50_000, "cannot be read"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_is_named_and_can_be_mended(answer, words):
    episode = make("medium_01")
    result = episode.step(answer)
    assert (result.done, result.reward) == (False, 0.01)
    assert words in result.observation.error
    assert words in result.observation.layers[0].reason
    assert episode.step(RENTER).reward == 0.99


def test_lookups_are_short_and_earn_nothing():
    episode = make("medium_01")
    found = episode.step(call("search_cards", query="transit rideshare")).observation
    assert found.text.split("### ")[1].startswith("Eskerly Metro")
    card = episode.step('get_card("eskerly metro")').observation
    assert "Earns 6 points a dollar on transit" in card.text
    assert "Transferred to Solmere Air" in card.text
    assert "Approves at most 2 new cards" in card.text
    assert max(len(found.text), len(card.text)) < 2000
    assert "on groceries" in episode.step(call("search_cards", query="Grocery")).observation.text
    assert "No card on offer" in episode.step(call("search_cards", query="(*")).observation.text
    assert "'Gold'" in episode.step(call("get_card", card="Gold")).observation.error
    assert episode.state().rewards_history == [0.01] * 5


def test_a_search_tells_a_phrase_from_its_words():
    text = after("medium_01", call("search_cards", query="no foreign fee")).text
    assert text.count("- Abroad: no foreign fee.") == 5


def test_every_route_gives_one_answer_the_same_score(serve):
    server = serve(Catalog([Cards()]))
    answer = {**RENTER, "expected_value": "$1,700"}
    expected = after("medium_01", answer).score
    assert 0.5 < expected < 0.9

    def stepped(body):
        session = {"X-Session-Id": server.open(task_id="medium_01")}
        return server.post("/step", body, headers=session).json()["reward"]

    evaluate = "/api/tasks/medium_01/evaluate"
    assert [
        server.post(evaluate, {"answer": answer}).json()["reward"],
        server.post(evaluate, {"answer": f"My advice: {json.dumps(answer)}"}).json()["reward"],
        server.post("/grader", {"task_id": "medium_01", "action": answer}).json()["score"],
        stepped({"action": answer}),
        stepped(answer),
    ] == [expected] * 5
    assert len(server.get("/api/tasks").json()["tasks"]) == 18
    assert "Eskerly Metro" in server.get("/api/tasks/cards/medium_01").json()["context"]


def test_the_shortcut_takes_the_best_rate_on_what_the_customer_buys_most():
    shortcut, episode = Cards.shortcuts["the best rate on the top category"], make("easy_01")
    [answer] = shortcut(lambda: episode.observation, Random(0))
    spending = episode.observation.customer.monthly_spending
    [card] = (card for card in episode.observation.cards if card.id in answer.cards)
    assert f" on {max(spending, key=spending.get)}," in card.text
    assert "Every hard constraint is kept" in episode.step(answer).observation.layers[1].reason
