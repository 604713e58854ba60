from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskwork import make
from deskwork.families.policy import check_rule
from deskwork.families.policy.incidents.table import Field, Incidents
from deskwork.families.policy.language.conditions import Compare, Empty, OneOf, all_of, any_of
from deskwork.families.policy.language.rules import read_rules
from deskwork.families.policy.language.tokens import RuleError

NUMBERS = ("insult_count", "prior_warnings", "return_rate", "account_age_days", "freq_$", "over")
FIELDS = (
    *(Field(name, "number") for name in NUMBERS),
    Field("is_targeted", "boolean"),
    Field("is_verified", "boolean"),
    Field("channel", "category", values=("dm", "reply", "news feed", "none")),
)


def read(text):
    return str(read_rules(text, FIELDS))


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (
            "Flag if insult_count >= 2 and (is_targeted or prior_warnings > 0)",
            "insult_count >= 2 and (is_targeted or prior_warnings > 0)",
        ),
        (
            'Harassment means insult count is at least 2 and channel is one of "dm", "reply".',
            'insult_count >= 2 and channel is one of "dm", "reply"',
        ),
        (
            "Suspend when return_rate is above 30% and account_age_days is under 30, unless "
            "is_verified.",
            "return_rate > 0.3 and account_age_days < 30 and not is_verified",
        ),
        ("Flag if `freq_$` > .5 or `over` over 1,000", "`freq_$` > 0.5 or `over` > 1000"),
        ("Flag if return_rate >= 7%", "return_rate >= 0.07"),
        ("Flag if channel is dm or news_feed", 'channel is one of "dm", "news feed"'),
        ("Flag if channel not in ['dm', 'reply']", 'channel is not one of "dm", "reply"'),
        ("Flag if channel is none", 'channel is "none"'),
        ("Flag if the seller is not verified", "not is_verified"),
        ("Flag if is_verified == False", "not is_verified"),
        ("Flag unless is_verified.", "not is_verified"),
        ("Posts are allowed only if is_verified.", "not is_verified"),
        ("Staff must not post when is_targeted.", "is_targeted"),
        ("Approved posts are flagged when is_targeted.", "is_targeted"),
        ("If return_rate exceeds 0.3, then suspend the seller.", "return_rate > 0.3"),
        ("Remove a post when it has at least two prior warnings.", "prior_warnings >= 2"),
        ("Spam is defined as any post with no prior warnings.", "prior_warnings is 0"),
        ("2 <= insult_count", "insult_count >= 2"),
        ("Flag if insult_count is 2 or more", "insult_count >= 2"),
        ("Flag if insult_count between 1 and 3", "insult_count >= 1 and insult_count <= 3"),
        (
            "Flag if is_targeted or is_verified, and insult_count > 1",
            "(is_targeted or is_verified) and insult_count > 1",
        ),
        (
            "Flag if insult_count > 1 and either is_targeted or is_verified",
            "insult_count > 1 and (is_targeted or is_verified)",
        ),
        ("Flag if:\n- is_targeted and\n- is_verified\nThanks.", "is_targeted and is_verified"),
        (
            "High risk means return_rate > 30%. Suspend if high risk and not verified.",
            "return_rate > 0.3 and not is_verified",
        ),
        (
            "We don't like abuse. Flag if is_targeted. Our return rate is 30%. We remove posts "
            "when they hurt people. This means fewer appeals.",
            "is_targeted",
        ),
        ("Flag everything.", "true"),
    ],
)
def test_a_rule_is_read_as_it_was_meant_in_any_case(text, condition):
    assert read(text) == read(text.upper()) == f"Flag if {condition}."
    assert read(read(text)) == read(text)


@pytest.mark.parametrize("text", ["Allow if is_verified", "Do not flag posts when is_verified"])
def test_an_exception_is_no_rule_to_flag(text):
    assert read(text) == "Allow if is_verified."


@pytest.mark.parametrize(
    ("text", "feedback"),
    [
        (
            "Flag if insult_cnt >= 2",
            "(character 9): expected a field. The nearest is insult_count.",
        ),
        ("Flag if insult_count frobs 2", "At 'frobs' (character 22): expected a comparison"),
        ("Flag if insult_count is high", "expected a number"),
        ("Flag if insult_count > - 5", "expected a number"),
        ("Flag if insult_count > 2.5x", "expected"),
        ("Flag if insult_count > .5x", "expected a number"),
        ("Flag if " + "!" * 101 + "is_targeted", "as many negations"),
        ("Flag if (is_targeted", "or ')'."),
        ("Flag if insult_count >=", "At the end of the rule: expected a number."),
        ("Flag if channel is email", "Valid: dm, reply, news feed, none."),
        ("Flag if channel > 2", "cannot be more or less"),
        ("Flag if is_targeted. Flag if targetted.", "The nearest is is_targeted."),
        ("Be kind to one another.", "No sentence is a rule."),
        ("Flag if __import__('os').system('x')", "expected a field"),
        ("x" * 4001, "The limit is 4,000."),
        ("Flag if " + "is_targeted or " * 101, "up to 100 tests"),
    ],
)
def test_feedback_says_where_and_what_was_expected(text, feedback):
    with pytest.raises(RuleError) as error:
        read(text)
    assert feedback in str(error.value)


def test_definitions_cannot_multiply_a_rule():
    doubling = "".join(f"T{n + 1} means t{n} or not t{n}. " for n in range(60))
    with pytest.raises(RuleError, match="up to 100 tests"):
        read(f"T0 means is_targeted. {doubling}")


def test_deep_nesting_is_read_without_recursion():
    assert read(f"Flag if {'(' * 1500}is_targeted{')' * 1500}") == "Flag if is_targeted."
    assert read(f"Flag if {'not ' * 99}is_targeted") == "Flag if not is_targeted."


def test_tests_that_name_no_field_count_towards_the_limit():
    with pytest.raises(RuleError, match="up to 100 tests"):
        read(f"Flag if {'(dm or(dm and' * 260} dm{')' * 520}")


@pytest.mark.parametrize(
    "run", [*"\n(\"'`\u201c\u20181$-!,*", "1,", "un", "either ", "if a,", "\n- ", "is "]
)
def test_a_run_of_one_thing_is_no_rule(run):
    with pytest.raises(RuleError):
        read(f"Flag if {run * 4000}"[:4000])


def test_a_printed_rule_reads_back_whatever_its_fields_are_called():
    """Data packs store their rules as text."""
    numbers = [
        Field(name, "number") for name in ("days", "count", "links", "age", "twenty", "hours")
    ]
    flags = [Field(name, "boolean") for name in ("smoker", "unpaid", "paid", "report", "never")]
    kinds = [Field(name, "category", values=("a", "in", "smoker", "1")) for name in ("type", "to")]
    checks = [Compare(field, ">=", 2) for field in numbers] + [OneOf(f, (1,)) for f in flags]
    checks += [OneOf(field, stored) for field in kinds for stored in ((0,), (1, 2), (0, 2, 3))]
    checks += [Empty(field) for field in (numbers[0], flags[0], kinds[0])]
    checks += [~check for check in checks]
    rng = Random(0)
    for _ in range(400):
        rule = any_of(all_of(rng.sample(checks, rng.randint(1, 2))) for _ in range(3))
        assert read_rules(f"Flag if {rule}.", (*numbers, *flags, *kinds)).flag == (rule,)


def test_an_empty_value_meets_neither_a_test_nor_its_negation():
    fields = (Field("amount", "number"),)
    incidents = Incidents.of(fields, [[1], [9], [None]], [False] * 3)

    def flags(condition):
        return read_rules(f"Flag if {condition}", fields).condition.holds(incidents).tolist()

    assert flags("amount > 5") == [False, True, False]
    assert flags("not amount > 5") == flags("amount is not 9") == [True, False, False]
    assert flags("amount is empty") == [False, False, True]


def test_check_rule_works_from_an_observation_or_its_json():
    seen = make("task_easy", seed=0).observation
    for fields in (seen.fields, seen.model_dump(mode="json")["fields"]):
        assert check_rule(seen.example_rule, fields) is None
        assert "The nearest is insult_count" in check_rule("Flag if insults_count > 1", fields)


PIECES = (
    "flag allow if when means unless and or not is either ( ) , . ; : - ` \" ' >= < = 2 30% 1e999 "
    ".5x $ one of between empty true no then insult_count is_targeted channel dm \n \u0130 \u0663"
)


@settings(max_examples=150)
@given(st.text() | st.lists(st.sampled_from(PIECES.split(" ")), max_size=14).map(" ".join))
def test_any_text_is_a_rule_or_gets_feedback(text):
    for attempt in (text, f"Flag if {text}", f"Flag if channel is {text}"):
        try:
            rules = read_rules(attempt, FIELDS)
        except RuleError as error:
            feedback = str(error)
        else:
            feedback = None
        assert feedback or rules.flag or rules.allow


# Each test, as it may be said and as it may be denied.
SPELLINGS = [
    (
        [
            "insult_count >= 2",
            "INSULT COUNT is at least 2.0",
            "insult_count > 1",
            "2<=insult_count",
        ],
        ["insult_count < 2", "insult count is at most 1", "not insult_count >= 2"],
    ),
    (["is_targeted", "is targeted is true", "`is_targeted` = yes"], ["is_targeted is false"]),
    (
        ['channel is one of "dm", "reply"', "(channel is reply or channel = 'DM')"],
        ['channel is one of "feed", "group"', "channel is not in (dm, reply)"],
    ),
    (["prior_warnings > 0", "prior warnings is not 0"], ["prior_warnings = 0"]),
]
TREES = st.recursive(
    st.sampled_from(range(len(SPELLINGS))),
    lambda parts: st.tuples(st.booleans(), parts, parts),
    max_leaves=5,
)


def said(tree, rng, denied=False):
    """One of the many ways to write `tree`, by De Morgan's laws and the order of its parts."""
    if rng.random() < 0.25:
        return f"not ({said(tree, rng, not denied)})"
    if isinstance(tree, int):
        return rng.choice(SPELLINGS[tree][denied])
    every, *parts = tree
    left, right = rng.sample(parts, 2)
    if every != denied and rng.random() < 0.3:
        return f"({said(left, rng, denied)}, unless {said(right, rng, not denied)})"
    joiner = "and" if every != denied else "or"
    return f"({said(left, rng, denied)} {joiner} {said(right, rng, denied)})"


@settings(max_examples=40)
@given(TREES, st.integers(0, 5), st.integers().map(Random))
def test_equivalent_rules_score_the_same(tree, seed, rng):
    best = make("task_easy", seed=seed).reference_action()
    # Joined to the solution, so that scores are off the floor and can differ.
    solution = best.suggested_definition.partition(" means ")[2].rstrip(".")

    def result(opening):
        text = f"{opening} ({solution}) or (report_count > 7 and {said(tree, rng)})."
        action = best.model_copy(update={"suggested_definition": text})
        seen = make("task_easy", seed=seed).step(action).observation
        assert seen.error is None
        return seen.score, seen.layers[0].value, seen.system_metrics

    assert result("Flag if") == result("As agreed. The term means")
