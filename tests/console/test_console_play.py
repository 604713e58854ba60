"""The Play tab wastes no step, loses no draft, and shows what a click did."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from deskwork import make
from deskwork.console.chooser import generated_by_type
from deskwork.families import BUILT_IN

from browsing import CALLS, DESKTOP, PHONE, Visitor
from support import ROOT, call

pytestmark = pytest.mark.slow
both_widths = pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])


def small_order(task):
    """One unit of what the reference orders first."""
    episode = make(task, seed=0)
    while (action := episode.reference_action()).action_type != "place_order":
        episode.step(action)
    return {"supplier_name": action.supplier_name, "product": action.product, "quantity": "1"}


def test_a_double_click_orders_once(visit, local):
    me = visit(local.url)
    me.start("supply_chain", 220, seed=0)
    for steps, tool in enumerate(("place_order", "get_inventory"), 1):
        me.choose("Tool", tool)
        me.fill(**small_order(220) if steps == 1 else {})
        me.button("Execute Step").hover()
        for _ in range(2):
            me.page.mouse.down()
            me.page.mouse.up()
            me.page.wait_for_timeout(300)
        me.settle()
        me.expect_status(f"Step {steps} taken")
        assert local.steps_in(me.episode) == steps
    me.execute("place_order", "Fill in supplier_name")


def test_a_step_whose_answer_was_lost_is_not_taken_again(visit, local):
    me = visit(local.url)
    me.start("supply_chain", 220, seed=0)
    me.page.route(CALLS, lambda route: (route.fetch(), route.abort()), times=1)
    me.execute("place_order", "The server did not answer", **small_order(220))
    me.execute("place_order", "had already moved on, so no step was spent. Step 1 taken.")
    assert local.steps_in(me.episode) == 1


@both_widths
def test_a_rejected_order_is_named_and_the_newest_reply_is_in_view(visit, local, viewport):
    me = visit(local.url, viewport)
    me.start("supply_chain", 12)
    for number, tool in enumerate(("get_market_prices", "get_quality_report", "get_inventory"), 1):
        me.execute(tool, f"Step {number} taken")
    me.part("latest").get_by_text("Earlier replies").click()
    me.part("latest").locator(".scroll").last.evaluate("(box) => (box.scrollTop = 9999)")
    order = {"supplier_name": "SupplierA", "product": "vaccine_vial", "quantity": "5"}
    me.execute("place_order", "Step 4: Order REJECTED: SupplierA has", **order)
    me.expect_in_view(me.part("latest").locator(".verbatim").first)
    expect(me.part("latest").locator(".verbatim").first).to_contain_text("Order REJECTED")
    expect(me.field("quantity")).to_have_value("5")


def test_the_card_search_finds_what_the_tool_finds(visit, local):
    me = visit(local.url)
    me.start("cards", "easy_01")
    for query in ("no foreign fee", "grocery", "zzyzx"):
        reply = make("easy_01").step(call("search_cards", query=query)).observation.text
        me.field("Search the cards").fill(query)
        found = reply.rpartition("\n\n")[0].replace("### ", "")
        expect(me.part("task").locator("output")).to_have_text(found)
    assert (found.startswith("No card on offer matches"), local.steps_in(me.episode)) == (True, 0)
    me.execute("get_card", "Step 1 taken", card=make("easy_01").observation.cards[0].name)
    expect(me.part("play")).not_to_contain_text("##")
    expect(me.part("task")).to_contain_text("Recommend the cards that are worth the most")


def test_a_blank_label_or_a_rule_that_does_not_parse_spends_no_step(visit, local):
    me = visit(local.url)
    me.start("case_law", "entail")
    me.execute("answer", "Fill in Label. No step", Evidence="It says so.", Explanation="Plain.")
    assert local.steps_in(me.episode) == 0
    me.start("policy", "task_medium")
    rule = {"rule_domain": "pay", "new_rule": "Flag if colour is", "scope": "all"}
    me.execute("propose_new_rule", "Mend new_rule:", **rule, justification="It helps.")
    assert local.steps_in(me.episode) == 0


def test_a_suggestion_loads_again_over_an_edit(visit, local):
    me = visit(local.url)
    me.start("cards", "easy_01")
    me.press("Load Expert Suggestion")
    value = me.field("expected_value").input_value()
    me.fill(expected_value="5")
    me.part("form").get_by_role("checkbox", checked=True).first.click()
    me.choose("Tool", "get_card")
    me.press("Load Expert Suggestion", "The form holds the reference's next move.")
    expect(me.field("expected_value")).to_have_value(value)
    me.press("Execute Step", "Solved.")


@both_widths
def test_the_incidents_show_all_that_the_model_sees_and_sort(visit, local, viewport):
    me, seen = visit(local.url, viewport), make("task_easy", seed=1).observation
    me.start("policy", "task_easy")
    table = me.part("task").locator("table")
    given = next(line for line in seen.text.splitlines() if line.startswith("id|")).split("|")
    assert {*table.locator("th").all_text_contents(), "content"} == set(given)
    expect(table).to_contain_text(seen.data_corpus[-1].content)
    assert table.evaluate("({ parentNode: box }) => box.scrollWidth - box.clientWidth") == 0
    number = next(field.name for field in seen.fields if field.type == "number")
    column = table.locator(f"td[data-label={number}]")
    values = sorted(incident.attributes[number] for incident in seen.data_corpus)
    for expected in (values, values[::-1]):
        me.press(re.compile(rf"^{number.replace('_', '_ ?')}\W*$"))
        expect(column).to_have_text(list(map(str, expected)))
    me.press("type")
    types = sorted(incident.type for incident in seen.data_corpus)
    expect(table.locator("td[data-label=type]")).to_have_text(types)


def test_a_draft_outlasts_going_offline_and_a_reload(visit, local):
    me = visit(local.url)
    me.start("supply_chain", 1, seed=7)
    me.page.context.set_offline(True)
    me.execute("place_order", "What you typed is kept", supplier_name="SupplierA", quantity="1,034")
    me.page.wait_for_timeout(3000)
    me.page.context.set_offline(False)
    expect(me.field("quantity")).to_have_value("1,034")
    me.reload()
    expect(me.field("Seed")).to_have_value("7")
    me.field("quantity").press("Enter")
    me.expect_status("Step 1")
    assert local.desk.journal.read(me.episode).steps[1].input["args"]["quantity"] == "1034"


def test_a_duplicated_tab_has_an_episode_of_its_own(visit, local):
    me = visit(local.url)
    me.start("supply_chain", 0)
    me.execute("get_market_prices", "Step 1 taken")
    # A window that a page opens gets a copy of its storage, as a duplicated tab does.
    with me.page.expect_popup() as opened:
        me.page.evaluate("void open(location.href)")
    copy = Visitor(opened.value)
    copy.execute("get_inventory", "Step 2 taken")
    assert (copy.episode != me.episode, local.steps_in(me.episode)) == (True, 1)
    copy.start("supply_chain", 12)
    me.page.bring_to_front()
    me.execute("place_order", "Solved.", supplier_name="SupplierA", quantity="200")
    assert local.steps_in(copy.episode) == 0


def test_a_hint_counts_against_the_same_scenario_from_then_on(visit, local):
    me = visit(local.url)

    def assisted(*keys, **more):
        me.start(*keys, **more)
        shown = "Assisted" in me.part("figures").inner_text()
        assert local.desk.journal.read(me.episode).assisted == shown
        return shown

    assert not assisted("quiz", "sum", seed=1)
    me.press("Load Expert Suggestion")
    assert (assisted("quiz", "sum", seed=1), assisted("quiz", "sum", seed=2)) == (True, False)
    me.execute("answer", "Over, unsolved", answer="0")
    me.press("Try a cheat")
    assert not local.desk.journal.read(me.episode).assisted
    assert assisted("quiz", "sum", seed=2)
    assert not assisted("supply_chain", 0, seed=1)
    me.press("Try a cheat")
    assert assisted("supply_chain", 0, seed=2)
    me = visit(local.url)
    assert not assisted("quiz", "sum", seed=1)


def test_the_picker_offers_levels_and_generated_tasks_and_takes_a_typed_id(visit, local):
    me = visit(local.url)
    me.field("Or a task's id").press_sequentially("3")
    me.field("Or a task's id").press("Enter")
    expect(me.part("figures")).to_contain_text("supply_chain/3, seed 0")
    offered = me.field("Task").locator("optgroup[label^=Generated] option")
    types = {task.type for task in BUILT_IN.family("supply_chain").generated_tasks()}
    assert {text.partition(":")[0] for text in offered.all_text_contents()} == types
    task = offered.last.get_attribute("value")
    me.choose("Task", task)
    me.choose("Level", "5")
    me.press("Initialize Scenario")
    expect(me.part("figures")).to_contain_text(f"{task} (level 5)")
    me.choose("Task", "supply_chain/0")
    expect(me.field("Level").locator("option:not(:disabled)")).to_have_text("3 only")
    me.press("Initialize Scenario")
    expect(me.part("figures")).to_contain_text("supply_chain/0, seed 0")
    me.field("Or a task's id").fill("nought")
    me.press("Initialize Scenario", "nought")


def test_a_family_can_be_changed_on_a_slow_line_under_a_busy_sign(visit, local):
    me, held = visit(local.url), []
    me.page.route(CALLS, lambda route: held.append(route), times=1)
    me.field("Family").select_option("policy")
    me.field("Seed").fill("2")
    me.button("Initialize Scenario").click()
    expect(me.part("play").get_by_text("Working…")).to_be_visible()
    held[0].continue_()
    expect(me.part("figures")).to_contain_text("policy/task_easy, seed 2")
    expect(me.part("play").get_by_text("Working…")).to_be_hidden()


def test_tools_that_a_task_refuses_are_not_offered(visit, local):
    me = visit(local.url)
    for family, task, tool, offered in (
        ("case_law", "holding", "search_cases", False),
        ("case_law", "retrieval", "search_cases", True),
        ("supply_chain", 0, "reroute_shipment", False),
        ("supply_chain", 5, "reroute_shipment", True),
    ):
        me.start(family, task)
        assert (tool in me.field("Tool").locator("option").all_text_contents()) == offered


@both_widths
def test_the_money_table_and_a_cheat_come_into_view(visit, local, viewport):
    me = visit(local.url, viewport)
    me.start("supply_chain", 0)
    me.press("Try a cheat", "The cheat scores 0.01. The reference scores 0.99.")
    me.expect_in_view(me.part("duel"))
    me.start("cards", "easy_01")
    me.expect_in_view(me.part("task"))
    me.press("Load Expert Suggestion")
    me.press("Execute Step", "Final score: 0.99.")
    me.expect_in_view(me.part("task").locator(".money").first)


@pytest.mark.parametrize("family", [family.name for family in BUILT_IN])
def test_the_lowest_and_highest_levels_are_solved_through_the_page(visit, local, family):
    me, task = visit(local.url), [*generated_by_type(BUILT_IN.family(family)).values()][-1]
    for level in (1, 5):
        me.start(family, task.name, level=level)
        expect(me.part("figures")).to_contain_text(f"level {level}")
        while me.button("Execute Step").count():
            me.press("Load Expert Suggestion")
            me.press("Execute Step", re.compile(r"^(Step \d+|Solved)"))
        me.expect_status("Solved.")


def test_a_data_pack_is_offered_for_its_family_and_played(visit, local):
    pack = local.desk.settings.home / "packs" / "mine"
    shutil.copytree(ROOT / "tests" / "formats" / "policy-pack-1", pack)
    me = visit(local.url)
    expect(me.field("Data pack").locator("option")).to_have_text(["built in"])
    me.choose("Family", "policy")
    me.choose("Data pack", "mine")
    me.press("Initialize Scenario", "Fill in the form")
    expect(me.part("figures")).to_contain_text("on mine.")
    me.start("supply_chain", 0)
    assert local.desk.journal.read(me.episode).data is None
