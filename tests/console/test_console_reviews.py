"""The Human scoring tab loses no reviewer's work."""

import json

import pytest
from playwright.sync_api import expect

from deskwork import make
from deskwork.families import BUILT_IN

from browsing import PHONE, console_at
from support import call

pytestmark = pytest.mark.slow


def best():
    return make("easy_01").reference_action().as_json()


def reviewer(visit, console, *options):
    me = visit(console.url, *options)
    me.open_tab("Human scoring")
    return me


def test_the_second_of_two_reviewers_is_told_and_nothing_is_lost(visit, local):
    number = local.play("easy_01", best())
    first, second = reviewer(visit, local), reviewer(visit, local)
    first.mark("1", "1", note="Clear.")
    second.mark("0", "0.25", note="Thin.")
    first.press("Save Scores", "reviewed total of 0.99")
    second.press("Save Scores", "Another review of this answer was saved first")
    expect(second.part("reviewed")).to_contain_text("Clear.")
    expect(second.field("Note optional")).to_have_value("Thin.")
    assert local.desk.journal.read(number).review.note == "Clear."
    second.page.wait_for_timeout(700)
    second.press("Save Correction", "reviewed total of")
    record = local.desk.journal.read(number)
    assert [each.note for each in (*record.earlier_reviews, record.review)] == ["Clear.", "Thin."]
    assert list(record.review.marks.values()) == [0, 0.25]


def test_a_review_saved_on_a_phone_is_confirmed_in_view(visit, local):
    older, newer = (local.play("easy_01", best()) for _ in range(2))
    me = reviewer(visit, local, PHONE)
    me.mark("1", "0.5")
    me.press("Save Scores", f"Episode {newer} has a reviewed total")
    me.expect_in_view(me.part("reviewed"))
    expect(me.part("answer")).to_contain_text(f"episode {newer}")
    me.press("Next answer")
    expect(me.part("answer")).to_contain_text(f"episode {older}")
    me.expect_in_view(me.part("answer"))
    expect(me.part("marking").get_by_role("radio", checked=True)).to_have_count(0)


def test_a_saved_review_is_shown_and_can_be_corrected(visit, local):
    number = local.play("easy_01", best())
    me = reviewer(visit, local)
    me.mark("0.5", "0", note="First look.")
    me.press("Save Scores")
    me.press("Next answer")
    me.part("list-Reviewed").click()
    expect(me.button(f"{number}: cards/easy_01, 0.80")).to_be_visible()

    me = visit(local.url)
    me.open_tab("Episodes")
    me.press(f"Open episode {number}")
    me.press("Last step")
    expect(me.part("replay")).to_contain_text("A person marked this 0.5 of 1")
    expect(me.part("replay")).not_to_contain_text("Pending")
    me.button("Correct the review").click()
    expect(me.field("Note optional")).to_have_value("First look.")
    me.mark("0.75", note="Second look.")
    me.press("Save Correction", "reviewed total of 0.85")
    history = me.part("reviewed").locator(".reviews li")
    expect(history).to_contain_text(["Second look.", "First look."])


def test_marks_outlast_another_tab_another_answer_and_a_reload(visit, local):
    older, newer = (local.play("easy_01", best()) for _ in range(2))
    me = reviewer(visit, local)
    me.mark("0.25", "1", note="Half done.")
    me.open_tab("Episodes")
    local.play("easy_01", best())
    me.open_tab("Human scoring")
    expect(me.field("Note optional")).to_have_value("Half done.")
    me.press(f"{older}: cards/easy_01")
    expect(me.field("Note optional")).to_have_value("")
    me.press(f"{newer}: cards/easy_01")
    me.reload()
    expect(me.field("Note optional")).to_have_value("Half done.")
    me.press("Save Scores", f"Episode {newer} has")
    assert list(local.desk.journal.read(newer).review.marks.values()) == [0.25, 1]


def test_the_reviewer_sees_reasoning_that_stood_outside_the_json(visit, local):
    answer = {name: best()[name] for name in ("cards", "expected_value")}
    reply = f"You spend most on food, so this card wins.\n{json.dumps(answer)}\nMind the fee."
    local.play("easy_01", {"text": reply})
    me = reviewer(visit, local)
    expect(me.part("answer")).to_contain_text(reply)
    me.field("Search the cards").fill("grocery")
    expect(me.part("marking").locator("output")).to_contain_text("Matches for 'grocery'")


def test_the_queue_is_counted_and_paged_and_holds_only_new_answers(visit, tmp_path):
    with console_at(tmp_path) as console:
        searches = [call("search_cards", query="fee")] * BUILT_IN.family("cards").max_steps
        console.play("easy_01", *searches[1:], best())
        for _ in range(11):
            last = console.play("easy_01", best())
        console.post("/fork", {"session_id": console.desk.journal.read(last).session_id})
        console.play("easy_01", *searches)
        console.play("easy_01", *[{"text": "Hm."}] * len(searches))
        me = reviewer(visit, console)
        expect(me.part("queue")).to_contain_text("1 to 10 of 12 answers")
        me.press("Next page")
        expect(me.part("queue").locator(".answers button")).to_have_count(2)
        me.press("1: cards/easy_01")
        me.mark("1", "1")
        me.press("Save Scores", "Episode 1 has")
        expect(me.part("queue")).to_contain_text("Waiting: 11")
