"""A choice is what the reply finally commits to."""

import pytest

from deskwork.families.case_law.tasks.entail import read_label
from deskwork.families.case_law.tasks.holding import read_choice

OPTIONS = (
    "A carrier is liable for spoiled freight.",
    "A landlord must mend the roof before winter comes.",
    "An insurer may not rescind for an innocent slip.",
    "A buyer must complain in good time.",
)
# Each is read with both kinds of option: {0} is the one that is meant.
COMMITS = [
    *("{0}", "{0}.", "**{0}**", "({0})", "The answer is {0}.", "Answer: {0}", "Option {0}"),
    *(r"\boxed{{{0}}}", r"$\boxed{{\text{{{0}}}}}$", "<answer>{0}</answer>", "Answer:\n\n{0}"),
    r"Therefore \boxed{{{0}: the statute applies}}",
    "The answer is {0}.\n\nChoice {1} is wrong because it concerns another statute.",
    "The answer is {0}. Option {1} concerns freight, and option {2} concerns insurers.",
    "{1} is about carriers and {2} is about insurers, so the answer is {0}",
    "{0}. A tenant should stay dry.",
    "{0}: not every roof leaks.",
    "I think it is {0}.",
    "It is probably {0}.",
    "The correct option is {0} because the roof leaked.",
    "A close call.\n\n{0}",
    "{0}, not {1}.",
    "Not {1}, but {0}.",
    "The answer is not {1}. It is {0}.",
    "The answer is {0} rather than {1}.",
    "The answer is {0}, {1} is wrong.",
    "The answer is {1}. Wait, that is wrong. The answer is {0}.",
    "The answer is {1}. Actually, {0}.",
    "Is it {1}? No. Maybe {2}? Final answer: {0}",
    "It could be {1} or {0}. I choose {0}.",
    "{1} is incorrect. {0} is correct. {2} is incorrect.",
    "{1}: wrong\n{0}: correct\n{2}: wrong",
    "Answer: {0}\n{1}. This is about freight.\n{2}. This is about insurers.",
    "Since the owner did not mend it the answer is {0}",
    "There is no doubt that the answer is {0}.",
    "The answer is {0}." + "\n" * 30_000 + "Done.",
    "Let me think. " * 5000 + "The answer is {0}.",
]
PICKS_NOTHING = [
    *("", "A hard one.", "E", "{0} {1} {2}", "{0} or {1}", "{0}/{1}", "{0}\n{1}\n{2}", "{0}?"),
    *("Not {0}", "not {0}.", "The answer is not {0}.", "The answer isn't {0}.", "{0} is wrong."),
    "The answer is {0} or {1}.",
    "The answer is {0}, or maybe {1}.",
    "The answer is {0}. Or perhaps {1}.",
    "Either {0} or {1}.",
    "Maybe {0}.",
    "The answer might be {0}.",
    "I don\u2019t think the answer is {0}.",
    "I would not choose {0}.",
    "It is false that the answer is {0}.",
    "It is not the case that {0}",
    "Anything but {0}.",
    "Neither {0} nor {1}.",
    "We can rule out {0}.",
    "{0} is not the answer.",
    "{0} cannot be right.",
    "The answer is {0}. No, that is wrong.",
    "The answer is {0}. On reflection, it is not {0}.",
    "Answer: {0}\nAnswer: {1}\nAnswer: {2}",
]
LETTERS, LABELS = "BAC", ("OVERRULES", "FOLLOWS", "AFFIRMS")


def short(reply):
    return reply[:60]


@pytest.mark.parametrize("reply", COMMITS, ids=short)
def test_a_commitment_is_read_in_any_words(reply):
    assert read_choice(reply.format(*LETTERS), OPTIONS) == "B"
    assert read_choice(reply.format(*"ADB"), OPTIONS) == "A"
    assert read_label(reply.format(*LABELS)) == "OVERRULES"


@pytest.mark.parametrize("reply", PICKS_NOTHING, ids=short)
def test_a_denial_or_a_hedge_picks_nothing(reply):
    assert read_choice(reply.format(*LETTERS), OPTIONS) is None
    assert read_choice(reply.format(*"ADB"), OPTIONS) is None
    assert read_label(reply.format(*LABELS)) is None


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        *((reply, "B") for reply in ("b", "(b)", "Answer: b", "landlord must mend the roof")),
        (f"B) {OPTIONS[1]}", "B"),
        (OPTIONS[1].lower(), "B"),
        (f"The court held that {OPTIONS[1].lower()}", "B"),
        ("Under 28 U.S.C. § 1(a) and 5 U. S. C. § 2, it is B.", "B"),
        (f"It is false that {OPTIONS[1].lower()}", None),
        (" ".join(OPTIONS), None),
    ],
)
def test_an_option_is_picked_by_its_own_words_too(reply, letter):
    assert read_choice(reply, OPTIONS) == letter


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("The court overruled it.", "OVERRULES"),
        ("The court does not follow it, and overrules it.", "OVERRULES"),
        ("Label: overrules\nExplanation: It does not overrule lightly, or follow.", "OVERRULES"),
        ("The court does not overrule it.", None),
        ("label: overrules or reverses", None),
    ],
)
def test_a_label_may_be_a_verb(reply, label):
    assert read_label(reply) == label
