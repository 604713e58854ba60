import re

import pytest

from deskwork import make
from deskwork.audit import audit
from deskwork.families.policy import Policy
from deskwork.rollouts.conversation import natural_reply, tools_of

from support import call

TASKS = ("task_easy", "task_medium", "task_hard")


def test_the_audit_passes_at_the_other_levels():
    report = audit(Policy(), episodes=3, level="1-2,4-5", hunt=False)
    assert [f.rule for f in report.findings if f.status != "passed" and "hunt" not in f.rule] == []


def rules_that_fit(text):
    """Every rule of the stated form that parts the two lists of a short briefing."""
    bad, good = (
        [{name: int(n) for name, n in re.findall(r"(\w+) (\d)", row)} for row in rows[1:]]
        for rows in map(str.splitlines, text.split("\n\n")[1:3])
    )
    return [
        f"Flag if {name} {sign} {cut}."
        for name in bad[0]
        for sign, side in ((">=", 1), ("<=", -1))
        for cut in range(10)
        if all((side * row[name] >= side * cut) == (row in bad) for row in bad + good)
    ]


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("task", TASKS)
def test_exactly_one_rule_fits_a_short_briefing_and_it_is_right(task, level):
    for seed in range(20):
        episode = make(task, seed=seed, level=level)
        assert len(episode.observation.text) < 600
        (rule,) = rules_that_fit(episode.observation.text)
        assert natural_reply(Policy(), episode.reference_action()) == rule
        result = episode.step(rule)
        assert (result.reward, result.done) == (0.99, True)


def small():
    return make("task_easy", seed=1, level=1)


@pytest.mark.parametrize(
    "reply",
    [
        "mentions >= 8",
        "flag if mentions > 7",
        '"Flag if mentions >= 8."',
        "`Flag if mentions >= 8`",
        "The rule is: **Flag if mentions >= 8.**",
        "Flag if replies >= 1.\nNo, that flags too many.\n```\nFlag if mentions >= 8.\n```\nDone.",
        call("write_rule", rule="Flag posts with at least eight mentions."),
    ],
)
def test_a_rule_is_read_as_models_write_it(reply):
    assert small().step(reply).reward == 0.99


def test_a_near_miss_earns_part_and_the_opposite_nothing():
    assert 0.3 < small().step("Flag if mentions >= 7.").reward < 0.8
    for wrong in ("Flag if mentions < 8.", "Do not flag if mentions >= 8.", "Flag if replies >= 8"):
        assert small().step(wrong).reward == 0.01


def test_a_rule_that_is_read_is_final():
    result = small().step("Flag if replies >= 2")
    assert (result.done, result.observation.info.steps_remaining) == (True, 0)


@pytest.mark.parametrize("reply", ["Hello", "Flag if mentions >>= 8", "Flag if mentons >= 8 or"])
def test_a_refused_reply_earns_nothing_and_may_be_put_right(reply):
    episode = small()
    result = episode.step(reply)
    assert (result.reward, result.done) == (0.01, False)
    assert result.observation.error
    assert "true policy" not in result.observation.text
    assert episode.step("Flag if mentions >= 8.").reward == 0.99


def test_a_level_takes_only_the_tools_that_it_offers():
    assert [t["function"]["name"] for t in tools_of(Policy(), small().setup.task)] == ["write_rule"]
    proposal = call("propose_new_rule", rule_domain="", new_rule="Flag all.", justification="")
    assert "Level 1 does not take propose_new_rule" in small().step(proposal).observation.error
    released = make("task_easy", seed=1)
    before, result = released.observation, released.step("Flag if is_repeat.")
    assert "write_rule" not in before.text
    assert "Tools: propose_clarification" in result.observation.error
    assert (result.done, result.observation.current_policies) == (False, before.current_policies)
