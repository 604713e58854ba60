"""`summarise`: the statements that it lists, and how a brief is read and scored."""

from collections import Counter
from random import Random
from statistics import fmean

import case_law_briefs as briefs
import pytest

from deskwork import make
from deskwork.core import Score
from deskwork.families.case_law.corpus.findings import find_findings
from deskwork.families.case_law.tasks.summarise import Statement, Summarise
from deskwork.families.case_law.text.briefs import read_outcomes, read_verdicts
from deskwork.families.case_law.text.opposites import opposite

OPINION = Summarise(
    passage="A common carrier accepted perishable freight for delivery to the coast. A sudden "
    "flood closed the line, and the freight spoiled during the delay. [statement 2] The shipper "
    "says that the carrier is liable although it had no warning. The judgment is reversed.",
    holding="A common carrier is not liable for perishable freight spoiled by a sudden flood.",
    disposition="reversed",
    issue="Who bears the loss?",
    application="The flood came without warning.",
    statements=(
        Statement(text="The flood was sudden.", opposite="The flood was not sudden.", is_true=True),
        Statement(
            text="The carrier did not comply with Rule 3.",
            opposite="The carrier complied with Rule 3.",
            is_true=False,
        ),
        Statement(text="The line was open.", opposite="The line was not open.", is_true=False),
    ),
)
RULE = "When nature is what ruins perishable freight, the railway need not make good the loss."
BRIEF = (
    "Issue: Does the law make a railway pay damages when goods rot because of a natural disaster?\n"
    f"Rule: {RULE}\nApplication: The evidence showed that the flood rose with no notice at all, so "
    "the carrier could have done nothing to save the cargo.\n"
    "Conclusion: The claim fails, and the judgment is reversed.\n"
    "Findings: 1 true, 2 false, 3 false"
)


def total(answer):
    return Score(OPINION.layers(answer)).total


def test_a_right_brief_wins_in_any_layout():
    assert total(BRIEF) == 0.99
    assert total(BRIEF.replace("\n", " ")) == 0.99
    assert total(BRIEF.lower()) == 0.99
    assert total("## " + BRIEF.replace("\n", "\n## ").replace(": ", "\n")) == 0.99
    quoting = "\n".join(f"{at}. {s.text} {s.is_true}" for at, s in enumerate(OPINION.statements, 1))
    assert total(BRIEF.replace("1 true, 2 false, 3 false", quoting)) == 0.99


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Application:", "", 0.9),
        ("reversed", "vacated", 0.99),
        ("reversed", "affirmed", 0.2),
        ("reversed", "affirmed or reversed", 0.2),
        ("is reversed", "is not reversed", 0.25),
        ("reversed", "final", 0.25),
        ("3 false", "3 true", 0.2),
        (", 3 false", "", 0.2),
        ("3 false", "3 No, that is wrong.", 0.99),
        ("1 true, 2 false, 3 false", "1 false, 2 true, 3 true", 0.01),
        ("Findings:", "", 0.01),
        (RULE, f"{RULE} The carrier complied with Rule 3.", 0.99),
        (RULE, f"{RULE} The carrier never complied with Rule 3.", 0.2),
        (RULE, f"It is false that {OPINION.holding}", 0.2),
        (RULE, f"{RULE} Was the flood foreseen, and could the railway have known?", 0.99),
        (RULE, f"{RULE} The shipper says that the line was open.", 0.99),
        (RULE, RULE + " The carrier is a railway." * 120, 0.85),
        (RULE, " ".join([OPINION.passage] * 2), 0.15),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_each_fault_costs_its_share(old, new, expected):
    assert total(BRIEF.replace(old, new)) == expected


def test_a_right_brief_that_shares_few_words_with_the_opinion_succeeds():
    brief = (
        "Issue: Could Frellestow stop paying the landlord because the windows were faulty?\n"
        "Rule: Rent may be kept back only when the dwelling is really unlivable, and the owner has "
        "been given a real chance to put it right.\nApplication: A faint noise is a small matter, "
        "and the tenant locked the owner out when he came to fix it. The claim has no support in "
        "the evidence or the law.\nConclusion: The trial court is reversed.\n"
        "Findings: 1 true, 2 false, 3 false, 4 false"
    )
    assert make("case_law/summarise", seed=7).step(brief).reward == 0.99


def test_sentences_about_another_case_are_no_brief():
    other = briefs.load()[6] | {"Conclusion": "Reversed.", "Findings": "1"}
    text = "\n".join(f"{key}: {body}" for key, body in other.items() if key[0].isupper())
    assert total(text) == 0.15


def test_a_capped_layer_says_so_and_the_right_findings_are_shown():
    layers = {each.name: each.reason for each in OPINION.layers(BRIEF.replace("1 true", "1 false"))}
    assert "1 true, 2 false, 3 false" in layers.pop("content")
    assert all("cap this layer at 20%" in reason for reason in layers.values())


@pytest.mark.parametrize(
    ("variant", "least", "most"),
    [
        ("right", 0.85, 0.99),
        *((name, 0, 0.3) for name in briefs.VARIANTS if name != "right" and "alone" not in name),
    ],
)
def test_model_written_briefs_win_and_their_opposites_lose(variant, least, most):
    scores = [briefs.score(briefs.VARIANTS[variant](brief)) for brief in briefs.load()]
    assert least <= min(scores) <= max(scores) <= most


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        *(
            (text, [True, False, True])
            for text in (
                "1 true, 2 false, 3 true",
                "1. Yes, since nothing in 28 U.S.C. is wrong\n2. Not true\n3. True, no doubt",
                "(3) T (2) F (1) T",
                "true, false, true",
                "True: 1, 3. False: 2.",
                "1 and 3 are true",
                "Only 2 is false",
                "1, 3",
            )
        ),
        ("none", [False] * 3),
        ("All are true.", [True] * 3),
        ("None is true.", [False] * 3),
        ("1 true or false, 2 true/false, 3 true", [None, None, True]),
        ("1 true, 1 false, 2 true, 2 false, 3 true", [None, None, True]),
        ("1 true, 2 false", [True, False, None]),
        ("1 or 3", [None] * 3),
        ("", [None] * 3),
    ],
)
def test_verdicts_are_read_in_any_form_and_a_hedge_is_none(text, verdicts):
    assert read_verdicts(text, 3) == verdicts


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("The judgment affirming the dismissal is reversed.", "reversed"),
        ("The court of appeals affirmed. This Court reverses.", "reversed"),
        ("The court declines to reverse, and upholds the ruling.", "affirmed"),
        ("It sets the decree aside.", "reversed"),
        ("The ruling cannot stand.", "reversed"),
        ("The appeal is dismissed.", "dismissed"),
        ("It is false that the judgment is affirmed.", None),
    ],
)
def test_the_outcome_is_read_in_any_words(text, outcome):
    assert read_outcomes(text) == ({outcome} if outcome else set())


@pytest.mark.parametrize(
    "pair",
    [
        ("The carrier is liable.", "The carrier is not liable."),
        ("The stop complied with the Act.", "The stop did not comply with the Act."),
        ("The Act bars the suit.", "The Act does not bar the suit."),
        ("The permits require a fee.", "The permits do not require a fee."),
        ("The State has waived it.", "The State has not waived it."),
        ("The State has the power.", "The State does not have the power."),
        ("A court that is slow must act.", "A court that is slow need not act."),
        ("Because it was late, the suit can go on.", "Because it was late, the suit cannot go on."),
    ],
)
def test_a_sentence_and_its_opposite_turn_into_each_other(pair):
    assert [opposite(sentence) for sentence in pair] == [(pair[1], True), (pair[0], False)]


@pytest.mark.parametrize(
    "sentence",
    ["It is not liable for any loss.", "We ask whether it is liable.", "No carrier is liable.", ""],
)
def test_a_sentence_with_no_natural_opposite_is_left_alone(sentence):
    assert opposite(sentence) is None


def test_a_not_tells_nothing_though_the_opinion_mostly_asserts():
    said = [f"The carrier is {'not ' * (at % 6 == 0)}liable for crate {at}." for at in range(18)]
    dealt = [
        finding
        for seed in range(100)
        for finding in find_findings(" ".join(said), "Floods excuse delay.", Random(seed))
    ]
    assert len(dealt) == 400
    assert 0.45 < fmean(" not " in finding.true for finding in dealt) < 0.55


def test_no_statement_stands_in_the_passage_and_each_place_is_true_half_the_time():
    true = Counter()
    for seed in range(120):
        episode = make("case_law/summarise", seed=seed)
        seen, key = episode.observation, episode.reference_action().answer.split("Findings: ")[1]
        assert not any(text.lower()[:-1] in seen.passage.lower() for text in seen.options)
        true.update(call[0] for call in key.split(", ") if call.endswith("true"))
    assert all(45 <= true[number] <= 75 for number in "1234")
