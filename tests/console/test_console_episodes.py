"""The Episodes tab: the journal, and the runs in the home."""

import csv
import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from browsing import KEY, PHONE
from support import LOOK, ROOT, SOLUTIONS, order

pytestmark = pytest.mark.slow


def browsing(visit, url, *options):
    me = visit(url, *options)
    me.open_tab("Episodes")
    return me


def column(me, number):
    return me.part("listing").locator(f"tbody td:nth-child({number})")


def listed(me):
    return list(csv.DictReader(io.StringIO(me.download("Download the list"))))


def test_every_episode_has_exactly_one_outcome(visit, local):
    solved = local.play(1, *SOLUTIONS[1])
    untouched, ran_out = local.play(1), local.play(1, *[LOOK] * 25)
    high = local.play(1, order("A", "canned_soup", 149))
    # A policy episode goes on until 0.9, so it can stand above 0.85 and be unfinished.
    local.desk.journal._run("UPDATE steps SET score = 0.87 WHERE episode = ?", high)
    me = browsing(visit, local.url)
    me.field("Of task").fill("1")
    me.choose("Outcome", "solved")
    expect(column(me, 1)).to_have_text([str(solved)])
    me.choose("Outcome", "unsolved")
    expect(column(me, 1)).to_have_text(list(map(str, (high, ran_out, untouched))))
    me.choose("Only", "unfinished")
    expect(column(me, 4)).to_have_text(["unsolved Unfinished"] * 2)


def test_the_list_is_filtered_sorted_counted_and_saved_and_a_reload_keeps_it(visit, local):
    for units in (*range(300, 190, -10), 1):
        local.play(2, order("C", "coffee_beans", units))
    me = browsing(visit, local.url, PHONE)
    me.field("Of task").fill("supply_chain/2")
    expect(me.part("listing")).to_contain_text("1 to 10 of 12 episodes")
    me.press("Next page")
    expect(column(me, 1)).to_have_count(2)
    me.press("Score")
    expect(column(me, 3).first).to_have_text("0.99")
    scores = [float(row["score"]) for row in listed(me)]
    assert (len(scores), scores) == (12, sorted(scores, reverse=True))

    me.field("Score to").fill("high")
    me.expect_status("A score is a number such as 0.5")
    me.field("Score to").fill("0.9")
    me.field("Score from").fill(str(scores[4]))
    expect(me.part("listing")).to_contain_text("1 to 4 of 4 episodes")
    me.reload()
    expect(me.field("Score to")).to_have_value("0.9")
    assert [float(row["score"]) for row in listed(me)] == scores[1:5]
    me.part("listing").get_by_text("Open").first.click()
    expect(me.part("replay")).to_contain_text("supply_chain/2")
    me.expect_in_view(me.part("replay").locator("section"))


def test_a_download_is_of_the_open_episode_which_closes_with_the_key(visit, public):
    shown, other = public.play(0), public.play(1)
    me = browsing(visit, f"{public.url}/")
    me.give_key(KEY)
    for clear in ("", "wrong"):
        me.press(f"Open episode {shown}")
        me.field("Episode number").fill(str(other))
        assert json.loads(me.download("Download JSON"))["number"] == shown
        me.give_key(clear)
        expect(me.part("replay")).to_be_empty()
        expect(me.part("listing")).to_contain_text("No episode matches.")
        me.give_key(KEY)


def test_evaluation_runs_and_training_rollouts_open(visit, local, deskwork):
    home, rollouts = local.desk.settings.home, "runs/grpo-tiny/grpo/rollouts"
    shutil.copytree(ROOT / "tests" / "formats" / "run-1", home / "old")
    words = ("--policy", "reference", "--task", "quiz", "--episodes", 12, "--out", home / rollouts)
    # Playwright's event loop has this thread.
    with ThreadPoolExecutor() as thread:
        assert thread.submit(deskwork, "eval", *words).result()[0] == 0
    first = json.loads((file := home / rollouts / "episodes.jsonl").read_text().splitlines()[0])
    failure = {"code": "timeout", "message": "The model never answered."}
    failed = {"seed": 99, "status": "failed", "score": None, "success": None, "failure": failure}
    with file.open("a") as lines:
        lines.write(json.dumps(first | failed | {"update": 7}) + "\n")

    me = browsing(visit, local.url)
    me.choose("Recorded in", rollouts)
    expect(me.part("listing")).to_contain_text("1 to 10 of 13 episodes")
    assert [(r["outcome"], r["score"]) for r in listed(me)[:2]] == [
        ("failed", ""),
        ("solved", "0.99"),
    ]
    expect(column(me, 8).first).to_have_text("update 7")
    me.press("Open episode 13")
    me.press("Last step")
    expect(me.part("replay")).to_contain_text("The model never answered.")
    me.choose("Outcome", "solved")
    expect(me.part("listing")).to_contain_text("of 12 episodes")
    me.press("Open episode 12")
    expect(me.part("replay")).to_contain_text("What is")
    me.choose("Outcome", "")
    me.choose("Recorded in", "old")
    expect(me.part("replay")).to_be_empty()
    expect(column(me, 1)).to_have_count(1)

    file.write_text("not an episode\n")
    me.choose("Recorded in", rollouts)
    me.expect_status("is not an episode")
