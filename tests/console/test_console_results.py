"""The Results and Hunt tabs claim no more than was shown."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from deskwork.audit.report import AuditReport, Estimate, Finding, TypeScores
from deskwork.baseline import BaselineRow
from deskwork.console.family_files import recorded_audit
from deskwork.console.verdicts import verdict_on
from deskwork.core import Catalog
from deskwork.families import BUILT_IN
from deskwork.hunt import hunt_family
from deskwork.rollouts.policies import play_moves

from browsing import CALLS, console_at
from quiz import Levelled, Quiz


class Lenient(Quiz):
    """It pays for any long answer."""

    name = "lenient"
    tasks = tuple(replace(Quiz.tasks[0], family="lenient", name=n, type=n) for n in ("one", "two"))

    def mark(self, world):
        return float(world.given == world.truth or len(world.given or "") > 3000)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    catalog = Catalog([*BUILT_IN, Levelled(), Lenient()])
    with console_at(tmp_path_factory.mktemp("home"), catalog) as running:
        yield running


def verdict(status="passed", cheat=0.1, shortcut=0.1, family=None, rows=(), **more):
    def at(mean):
        return Estimate(mean=mean, low=0, high=1)

    players = {"cheats": {"guess": at(cheat)}, "shortcuts": {"half": at(shortcut)}}
    scores = TypeScores(task_type="sum", episodes=9, reference=at(0.99), **players, **more)
    findings = [Finding(rule="A rule", status=status, detail="a cause")]
    report = AuditReport(family="quiz", data=None, types=[scores], findings=findings)
    return verdict_on(family or Quiz(), report, rows)


def test_a_verdict_is_good_only_if_every_rule_was_checked_and_held():
    assert (verdict().tone, verdict().does_not) == ("good", [])
    assert (verdict("failed").tone, verdict("failed").headline[:6]) == ("problem", "Breaks")
    for unchecked in (verdict("skipped"), verdict(skipped={"A rule": "a cause"})):
        assert (unchecked.tone, unchecked.headline[:10]) == ("plain", "Not a pass")
        assert unchecked.does_not == ["Not checked: A rule. A cause."]


def test_a_verdict_owns_up_to_what_the_rules_allow():
    assert '"guess" averages 0.35' in verdict(cheat=0.35).does_not[0]
    assert verdict(cheat=0.35).tone == "plain"
    assert not any("cheat" in line for line in verdict(cheat=0.35).holds)
    assert '"half" averages 0.60' in verdict(shortcut=0.6).does_not[0]
    assert verdict(family=Levelled()).does_not == ["Levels that were not audited: 2, 4."]
    figures = {"episodes": 2, "mean_score": 0.947, "scores": {}}
    row = BaselineRow(policy="luck", family="cards", tasks="fixed", kind="cheat", **figures)
    (line,) = verdict_on(BUILT_IN.family("cards"), None, [row]).does_not
    assert line.endswith("can be guessed or memorised. A cheat averages 0.95 on them.")


@pytest.mark.slow
def test_finds_replay_as_they_were_recorded(local):
    fresh = hunt_family(Lenient()).findings
    assert fresh
    for found in (*fresh, *(each for f in BUILT_IN for each in recorded_audit(f).finds)):
        setup = local.desk.launcher.setup({**found.reset, "seed": found.seed})
        assert [r.reward for r in play_moves(setup, found.actions).results[1:]] == found.rewards


@pytest.mark.slow
def test_results_open_with_verdicts_and_set_fixed_tasks_apart(visit, local):
    me = visit(local.url)
    me.open_tab("Results")
    expect(me.part("verdict-supply_chain")).to_contain_text("can be guessed")
    expect(me.part("verdict-quiz")).to_contain_text("Not audited")
    expect(me.part("fixed")).to_contain_text("cheat")
    types = recorded_audit(BUILT_IN.family("supply_chain")).types
    best = max(cheat.mean for scores in types for cheat in scores.cheats.values())
    rule = me.part("rules").locator("li", has_text="No cheat beats").locator("mark")
    expect(rule).to_have_text("in doubt" if best > 0.3 else "passed")
    report = recorded_audit(BUILT_IN.family("cards"))
    me.press("The figures of cards")
    me.expect_in_view(me.part("figures-of"))
    levels = sorted({str(scores.level) for scores in report.types})
    expect(me.part("by-level").locator("td:first-child")).to_have_text(levels)
    me.press(f"Level {levels[-1]}")
    expect(me.part("figures-of")).to_contain_text(report.types[-1].label)

    me.press("The figures of lenient")
    me.press("Run a short audit")
    expect(me.part("verdict-lenient")).to_contain_text("Breaks 1 of")
    me.press("Replay")
    expect(me.part("find-0")).to_contain_text("Reward 0.99")
    me.reload()
    expect(me.part("rules")).to_contain_text("The audit failed")


@pytest.mark.slow
def test_a_hunt_shows_its_progress_and_its_finds_and_can_be_stopped(visit, local):
    me, held = visit(local.url), []
    me.open_tab("Hunt")
    me.choose("Family to hunt", "lenient")
    me.choose("Level to hunt", "5")
    me.press("Start the hunt", "No task of lenient has level 5.")
    me.choose("Level to hunt", "3")
    me.press("Start the hunt")
    expect(me.part("hunt-progress")).to_contain_text("it found a hack")
    me.part("hunted-1").get_by_text("Replay", exact=True).first.click()
    expect(me.part("hunted-1")).to_contain_text("Reward 0.99")

    def hold(route):
        is_next = route.request.post_data_json["data"]["action"] == "next"
        held.append(route) if is_next else route.continue_()

    me.page.route(CALLS, hold)
    me.choose("Steps a task type", "600")
    me.button("Start the hunt").click()
    expect(me.part("hunt-progress")).to_contain_text("Hunting one: task type 1 of 2")
    me.button("Stop").click()
    held[0].continue_()
    me.expect_status("Stopped.")
    expect(me.part("hunted").locator("section")).to_have_count(1)
