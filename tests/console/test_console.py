"""The console in a real browser, from end to end. The other files hold the long tail."""

import csv
import io
import json

import httpx
import pytest
from playwright.sync_api import expect

from deskwork import make

from browsing import KEY, LIVE, Visitor
from quiz import right_answer


def test_the_front_doors_lead_to_the_console(local, public):
    for path in ("/", "/dashboard"):
        assert httpx.get(local.url + path).headers["location"] == "/web"
        assert httpx.get(public.url + path, follow_redirects=True).url == f"{public.url}/web/"


def test_the_console_stores_no_files(local):
    sent = httpx.post(f"{local.url}/web/gradio_api/upload", files={"files": b"junk"})
    assert (sent.status_code, sent.json()["error"]["code"]) == (404, "not_found")


def test_a_newcomer_plays_the_warehouse_and_replays_it(visit, local):
    me = visit(local.url)
    me.press("Initialize Scenario", "Fill in the form")
    expect(me.part("suppliers")).to_contain_text("look before you order")
    expect(me.field("Tool")).to_have_value("get_market_prices")
    me.press("Execute Step", "Step 1 taken")

    me.reload()
    expect(me.field("Steps remaining")).to_have_text("24")
    expect(me.part("suppliers").locator("tbody").first).to_contain_text("$1.50")
    me.execute("place_order", "Fill in supplier_name, quantity. No step was spent.")
    me.execute("place_order", "a whole number above", supplier_name="SupplierA", quantity="a few")
    me.execute("place_order", "Solved. Final score: 0.99.", quantity="200")
    me.field("Show the exact text that a model gets").check()
    expect(me.part("task").locator("pre").first).to_have_text(make(0).observation.text)
    me.press("Try a cheat")
    expect(me.part("duel").get_by_role("heading")).to_contain_text(["0.01", "0.99"])

    record = local.desk.journal.read(me.episode)
    assert (len(record.steps), record.assisted) == (3, False)
    me.open_tab("Episodes")
    me.press(f"Open episode {record.number}")
    me.press("Next step")
    expect(me.part("replay")).to_contain_text("Market prices.")
    me.press("Next step")
    expect(me.part("replay")).to_contain_text("can be done for $300.00")
    saved = json.loads(me.download("Download JSON"))
    assert [step["reward"] for step in saved["steps"]] == [0.01, 0.1, 0.99]
    assert "session_id" not in saved


def test_policy_case_law_and_a_plug_in_are_played_from_their_forms(visit, local):
    # First, since the corpus is built at its first use and the page would wait for that.
    answer = make("holding", seed=1).reference_action().answer
    me = visit(local.url)
    me.start("policy", "task_hard")
    verdict = me.part("form").locator("output").filter(visible=True).first
    expect(verdict).to_have_text("This parses.")
    me.fill(new_text="Suspend if retrun_rate > 30%")
    expect(verdict).to_contain_text("return_rate")
    me.press("Load Expert Suggestion", "the reference's next move")
    me.press("Execute Step", "Solved. Final score: 0.99.")
    expect(me.part("task").locator("mark").first).to_be_visible()
    assert local.desk.journal.read(me.episode).assisted

    me.start("case_law", "holding")
    me.execute("answer", "Solved. Final score: 0.99.", answer=answer)
    me.start("quiz", "sum")
    me.fill(answer=right_answer(me.part("task").locator("p").inner_text()))
    me.field("answer").press("Enter")
    me.expect_status("Solved. Final score: 0.99.")


def test_a_card_answer_is_priced_then_scored_by_a_person_and_stays_text(visit, local):
    me, best = visit(local.url), make("easy_01").reference_action()
    me.start("cards", "easy_01")
    me.field(best.cards[0]).check()
    me.fill(expected_value=f"${best.expected_value:,}", reasoning=LIVE)
    me.press("Execute Step", "Solved. Final score: 0.99.")
    expect(me.part("task")).to_contain_text("The best portfolio")
    number = me.episode

    me.open_tab("Human scoring")
    expect(me.part("answer")).to_contain_text(LIVE)
    me.mark("0.5")
    me.press("Save Scores", "Mark constraint_prioritization first.")
    me.mark("0.5", "0", note=LIVE)
    me.press("Save Scores", "a reviewed total of 0.80. Its recorded reward stays 0.99.")
    record = local.desk.journal.read(number)
    assert (record.review.total, record.steps[-1].reward) == (0.8, 0.99)

    local.post("/grader", {"episode_id": "@label", "action": LIVE})
    me.open_tab("Episodes")
    me.press(f"Open episode {number + 1}")
    me.press(f"Compare with episode {number}")
    me.press("Next step")
    expect(me.part("replay").locator("section")).to_contain_text([LIVE, LIVE])
    expect(me.view.locator(".desk").locator("script, img, a")).to_have_count(0)
    assert me.page.evaluate("window.ran") is None
    row = list(csv.DictReader(io.StringIO(me.download("Download CSV"))))[1]
    assert (row["episode_id"], row["input"]) == ("'@label", f"'{LIVE}")
    me.press("Stop comparing")
    expect(me.part("replay").locator("section")).to_have_count(1)


def test_visitors_behind_a_proxy_see_only_their_own_until_they_give_the_key(visit, public):
    first, second = visit(f"{public.url}/"), visit(f"{public.url}/web")
    first.press("Initialize Scenario", "Fill in the form")
    second.start("supply_chain", "12")
    second.reply("get_quality_report()", "Step 1 taken. The score is 0.07.")
    first.reply("my secret", "no tool call")
    expect(first.part("task")).not_to_contain_text("Defect")
    expect(first.part("score").locator(".box").first).to_have_css("border-radius", "8px")
    expect(first.button("Load Expert Suggestion")).to_have_count(0)
    expect(first.button("Try a cheat")).to_have_count(0)
    assert httpx.get(f"{public.url}/quick/demo").status_code == 404

    second.open_tab("Episodes")
    tasks = second.part("listing").locator("tbody td:nth-child(2)")
    expect(tasks).to_have_text(["supply_chain/12"])
    second.field("Episode number").fill(str(first.episode))
    second.press("Open by number", f"There is no episode {first.episode} that you can see.")
    second.open_tab("Hunt")
    second.expect_status("The hunt needs the admin key.")
    second.open_tab("Human scoring")
    second.expect_status("The queue needs the admin key.")
    second.give_key("wrong")
    second.expect_status("That is not this server's admin key.")
    second.give_key(KEY)
    expect(second.part("marking")).to_contain_text("No answer is waiting.")
    second.open_tab("Episodes")
    second.press("Open by number")
    second.press("Next step")
    expect(second.part("replay")).to_contain_text("my secret")


def test_the_server_refuses_what_the_page_does_not_offer(public):
    parts = httpx.get(f"{public.url}/web/config").json()["components"]
    ids = {part["props"].get("elem_id"): part["id"] for part in parts}

    def refusal(tab, action, **given):
        call = {"component_id": ids[tab], "fn_name": "answer", "session_hash": "a"}
        call["data"] = {"action": action, "given": given}
        update = public.post("/web/gradio_api/component_server/", call)
        assert (update["tone"], update["parts"], update["file"]) == ("problem", {}, None)
        return update["status"]

    number = str(public.play(0))
    for action in ("list", "open", "save"):
        assert "admin key" in refusal("scoring", action, episode=number)
    assert "admin key" in refusal("hunt", "next", family="cards", level="3", budget="600")
    assert "admin key" in refusal("episodes", "save-list", run="runs/mine")
    assert "that you can see" in refusal("episodes", "save", episode=number)
    assert "Initialize Scenario" in refusal("play", "execute")
    assert "should be a whole number" in refusal("episodes", "open", episode="9" * 30)
    assert "cannot read" in refusal("play", "show", session=7)
    for tab, hint in (("play", "suggest"), ("play", "cheat"), ("results", "replay")):
        assert hint in refusal(tab, hint)


@pytest.mark.slow
def test_it_plays_and_reloads_in_a_cross_site_frame_with_cookies_blocked(visit, public):
    host = visit(f"{public.url.replace('127.0.0.1', 'localhost')}/health")
    host.page.set_content(f'<iframe src="{public.url}/web/" width=1200 height=680></iframe>')
    me = Visitor(host.page, host.page.frame_locator("iframe"))
    me.press("Initialize Scenario", "Fill in the form")
    me.reply("get_inventory()", "Step 1 taken")
    frame = host.page.frames[1]
    assert frame.evaluate("(document.cookie = 'a=1; SameSite=None; Secure', document.cookie)") == ""
    with frame.expect_navigation():
        frame.evaluate("setTimeout(() => location.reload())")
    expect(me.field("Steps remaining")).to_have_text("24")
