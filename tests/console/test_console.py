"""The console in a real browser."""

import csv
import io
import json
import re
import shutil
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from deskwork import make
from deskwork.core import Catalog
from deskwork.families import BUILT_IN

from browsing import Visitor, behind_proxy, console_at
from quiz import Quiz, right_answer

LIVE = (
    "=1+1 <script>window.ran=1</script><img src=x onerror=window.ran=1> ${window.ran=1} {{x}} "
    "![a](http://images.invalid/a.png) [b](javascript:window.ran=1)"
)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with console_at(tmp_path_factory.mktemp("home"), Catalog([*BUILT_IN, Quiz()])) as running:
        yield running


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """As on a Space or a team's server: behind a proxy, with an admin key, and with no hints."""
    home = tmp_path_factory.mktemp("home")
    with console_at(home, wrap=behind_proxy, admin_key="open-sesame", hints=False) as (url, desk):
        yield f"{url}/team/desk", desk


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = [
            "--test-third-party-cookie-phaseout",
            "--disable-features=ThirdPartyStoragePartitioning",
        ]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Each visitor has a browser profile of their own. None may call outside, or see a toast."""
    pages, outside = [], []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    def new_visitor(url):
        pages.append(page := browser.new_page())
        page.route(lambda to: urlsplit(to).hostname not in ("127.0.0.1", "localhost"), refuse)
        page.goto(url)
        return Visitor(page)

    yield new_visitor
    toasts = [page.locator(".toast-body").count() for page in pages]
    for page in pages:
        page.close()
    assert (outside, sum(toasts)) == ([], 0)


def test_the_front_doors_lead_to_the_console(local, public):
    for path in ("/", "/dashboard"):
        assert httpx.get(local[0] + path).headers["location"] == "/web"
        assert httpx.get(public[0] + path, follow_redirects=True).url == f"{public[0]}/web/"


def test_the_console_stores_no_files(local):
    sent = httpx.post(f"{local[0]}/web/gradio_api/upload", files={"files": b"junk"})
    assert (sent.status_code, sent.json()["error"]["code"]) == (404, "not_found")


def test_a_newcomer_plays_the_warehouse_and_replays_it(visit, local):
    me = visit(local[0])
    for button in ("Execute Step", "Load Expert Suggestion", "Try a cheat"):
        me.press(button, "Press Initialize Scenario first.")
    me.press("Initialize Scenario", "Fill in the form")
    me.press("Execute Step", "Fill in supplier_name, quantity. No step was spent.")
    me.field("Tool").select_option("get_market_prices")
    me.press("Execute Step", "Step 1 taken")

    me.page.reload()
    expect(me.field("Steps remaining")).to_have_text("24")
    expect(me.part("task")).to_contain_text("SupplierA: $1.50 a unit")
    me.field("Tool").select_option("place_order")
    me.field("supplier_name").select_option("SupplierA")
    me.field("quantity").fill("a few")
    me.press("Execute Step", "should be a whole number above zero")
    me.field("quantity").fill("200")
    me.press("Execute Step", "Solved. Final score: 0.99.")
    me.press("Execute Step", "This episode is over.")
    me.field("Show the exact text that a model gets").check()
    expect(me.part("task").locator("pre").first).to_have_text(make(0).observation.text)
    me.press("Try a cheat")
    expect(me.part("duel").get_by_role("heading")).to_contain_text(["0.01", "0.99"])

    record = local[1].journal.read(local[1].journal.numbers()[-1])
    assert (len(record.steps), record.assisted) == (3, False)
    me.open_tab("Episodes")
    me.press(f"Open episode {record.number}", "Steps to follow: 2.")
    me.press("Next step", "Step 1 of 2.")
    expect(me.part("replay")).to_contain_text("Market prices.")
    me.press("Next step", "Step 2 of 2.")
    expect(me.part("replay")).to_contain_text("can be done for $300.00")
    saved = json.loads(me.download("Download JSON"))
    assert [step["reward"] for step in saved["steps"]] == [0.01, 0.1, 0.99]
    assert "session_id" not in saved


def test_policy_rules_are_checked_as_typed_and_a_suggestion_marks_the_episode(visit, local):
    me = visit(local[0])
    me.start("policy", "task_hard")
    verdict = me.part("form").locator("output").filter(visible=True).first
    expect(verdict).to_have_text("This parses.")
    me.field("new_text optional").fill("Suspend if retrun_rate > 30%")
    expect(verdict).to_contain_text("return_rate")
    expect(me.field("Steps remaining")).to_have_text("5")

    me.press("Load Expert Suggestion", "the reference's next move")
    me.press("Execute Step", "Solved. Final score: 0.99.")
    expect(me.part("task").locator("mark").first).to_be_visible()
    expect(me.part("score")).to_contain_text("Assisted")
    assert local[1].journal.read(local[1].journal.numbers()[-1]).assisted


def test_a_family_can_be_changed_on_a_slow_line_and_a_reload_keeps_the_task(visit, local):
    me, held = visit(local[0]), []
    me.press("Execute Step", "Press Initialize Scenario first.")
    me.page.route("**/run/predict", lambda route: held.append(route), times=1)
    with me.page.expect_request("**/run/predict"):
        me.choose("Family", "policy")
    me.field("Task").click()
    expect(me.page.get_by_role("option")).to_have_count(len(BUILT_IN.family("supply_chain").tasks))
    held[0].continue_()
    expect(me.field("Task")).to_have_value(re.compile("^task_easy"))
    me.start("policy", "task_medium")
    me.page.reload()
    expect(me.part("score")).to_contain_text("policy/task_medium")
    me.field("Family").press("Tab")
    me.field("Seed").fill("2")
    me.press("Initialize Scenario")
    expect(me.part("score")).to_contain_text("policy/task_medium, seed 2")


def test_case_law_and_a_plug_in_are_played_from_their_forms(visit, local):
    # First, since the corpus is built at its first use and the page would wait for that.
    answer = make("holding", seed=1).reference_action().answer
    me = visit(local[0])
    me.start("case_law", "holding")
    me.field("answer").select_option(answer)
    me.press("Execute Step", "Solved. Final score: 0.99.")

    me.start("quiz", "sum")
    me.field("answer").fill(right_answer(me.part("task").locator("p").inner_text()))
    me.press("Execute Step", "Solved. Final score: 0.99.")
    me.open_tab("Results")
    expect(me.part("audit")).to_contain_text("The audit passed")
    expect(me.part("baseline")).to_contain_text("reference")
    me.choose("Results of", "quiz")
    me.press("Run a short audit")
    expect(me.part("audit")).to_contain_text("sum 40 episodes")
    me.choose("Results of", "cards")
    expect(me.part("baseline")).to_contain_text("picked after its episodes are played")
    me.choose("Results of", "quiz")
    expect(me.part("audit")).to_contain_text("sum 40 episodes")


def test_a_card_answer_is_priced_then_scored_by_a_person_and_stays_text(visit, local):
    me, best = visit(local[0]), make("easy_01").reference_action()
    me.start("cards", "easy_01")
    me.field("Search the cards").fill(best.cards[0])
    expect(me.part("task").locator("[data-searched]").filter(visible=True)).to_have_count(1)
    me.field(best.cards[0]).check()
    me.field("expected_value").fill(f"${best.expected_value:,}")
    me.field("reasoning optional").fill(LIVE)
    me.press("Execute Step", "Solved. Final score: 0.99.")
    expect(me.part("task")).to_contain_text("The best portfolio")

    me.open_tab("Human scoring")
    expect(me.part("marking")).to_contain_text(LIVE)
    me.part("marking").get_by_role("radio", name="0.5", exact=True).first.check()
    me.press("Save Scores", "Mark constraint_prioritization first.")
    me.part("marking").get_by_role("radio", name="0", exact=True).last.check()
    me.field("Note optional").fill(LIVE)
    me.press("Save Scores", "a reviewed total of 0.80. Its recorded reward stays 0.99.")
    record = local[1].journal.read(local[1].journal.numbers()[-1])
    assert (record.review.total, record.steps[-1].reward) == (0.8, 0.99)

    raw = httpx.post(f"{local[0]}/grader", json={"episode_id": "@label", "action": LIVE})
    assert raw.status_code == 200
    me.open_tab("Episodes")
    me.press(f"Open episode {record.number + 1}", "The opening.")
    me.press(f"Compare with episode {record.number}")
    expect(me.part("replay").locator("section")).to_have_count(2)
    me.press("Next step", "Step 1 of 1.")
    expect(me.part("replay").locator("section")).to_contain_text([LIVE, LIVE])
    expect(me.view.locator(".desk").locator("script, img, a")).to_have_count(0)
    assert me.page.evaluate("window.ran") is None
    row = list(csv.DictReader(io.StringIO(me.download("Download CSV"))))[1]
    assert (row["episode_id"], row["input"]) == ("'@label", f"'{LIVE}")


def test_the_journal_is_filtered_and_paged(visit, local):
    httpx.post(f"{local[0]}/grader", json=[{"task_id": 7, "action": ""}] * 12)
    me = visit(local[0])
    me.open_tab("Episodes")
    me.press("Next step", "Press Open beside an episode first.")
    me.choose("Of task", "supply_chain/7")
    rows = me.part("listing").locator("tbody tr")
    expect(rows.filter(has_text="supply_chain/7")).to_have_count(10)
    me.press("Older")
    expect(rows).to_have_count(2)
    me.press("Newer")
    expect(rows).to_have_count(10)
    me.choose("Outcome", "solved")
    expect(me.part("listing")).to_contain_text("No episode matches.")


def test_visitors_behind_a_proxy_see_only_their_own_until_they_give_the_key(visit, public):
    first, second = visit(f"{public[0]}/"), visit(f"{public[0]}/web")
    first.press("Initialize Scenario", "Fill in the form")
    number = public[1].journal.numbers()[-1]
    second.start("supply_chain", "12")
    second.reply("get_quality_report()", "Step 1 taken. The score is 0.07.")
    first.reply("my secret", "no tool call")
    expect(first.part("task")).not_to_contain_text("Defect")
    expect(first.part("score").locator(".box").first).to_have_css("border-radius", "8px")
    expect(first.view.get_by_role("button", name="Load Expert Suggestion")).to_have_count(0)
    expect(first.view.get_by_role("button", name="Try a cheat")).to_have_count(0)
    assert httpx.get(f"{public[0]}/quick/demo").status_code == 404

    second.open_tab("Episodes")
    expect(second.part("listing").locator("tbody td:nth-child(3)")).to_have_text(
        ["supply_chain/12"]
    )
    second.field("Episode").fill(str(number))
    second.press("Download JSON", f"There is no episode {number} that you can see.")
    second.open_tab("Human scoring")
    second.press("Save Scores", "The queue needs the admin key.")
    key = second.view.get_by_label("Admin key")
    key.fill("wrong")
    key.press("Enter")
    second.expect_status("That is not this server's admin key.")
    key.fill("open-sesame")
    key.press("Enter")
    second.expect_status("No answer is waiting.")
    second.open_tab("Episodes")
    second.press("Next step", "Step 1 of 1.")
    expect(second.part("replay")).to_contain_text("my secret")


def test_it_plays_and_reloads_in_a_cross_site_frame_with_cookies_blocked(visit, public):
    host = visit(f"{public[0].replace('127.0.0.1', 'localhost')}/health")
    host.page.set_content(f'<iframe src="{public[0]}/web/" width=1200 height=1600></iframe>')
    me = Visitor(host.page, host.page.frame_locator("iframe"))
    me.press("Initialize Scenario", "Fill in the form")
    me.reply("get_inventory()", "Step 1 taken")
    frame = host.page.frames[1]
    assert frame.evaluate("(document.cookie = 'a=1; SameSite=None; Secure', document.cookie)") == ""
    with frame.expect_navigation():
        frame.evaluate("setTimeout(() => location.reload())")
    expect(me.field("Steps remaining")).to_have_text("24")
