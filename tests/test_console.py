"""The console in a real browser."""

import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from deskwork.app import create_app
from deskwork.settings import Settings

from support import serving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    settings = Settings(port=0, home=tmp_path_factory.mktemp("home"), store=None)
    app = create_app(settings)
    with serving(app, settings) as url:
        yield url, app.state.desk


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, console):
    pages = []

    def new_visitor():
        pages.append(page := browser.new_page())
        page.route(lambda url: not url.startswith(console[0]), lambda route: route.abort())
        page.goto(console[0])
        return page

    yield new_visitor
    for page in pages:
        page.close()


def field(page, label):
    return page.get_by_label(label).first


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()


def test_the_front_doors_lead_to_the_console(console):
    for path in ("/", "/dashboard"):
        assert httpx.get(console[0] + path).headers["location"] == "/web"
    assert httpx.get(f"{console[0]}/web", follow_redirects=True).status_code == 200


def test_two_visitors_play_their_own_episodes(visit, console):
    first, second = visit(), visit()
    press(first, "Execute Step")
    expect(field(first, "Status")).to_have_value("Press Initialize Scenario first.")
    press(first, "Initialize Scenario")
    expect(field(first, "Steps left")).to_have_value("25")

    choose(second, "Task", "supply_chain/12")
    press(second, "Initialize Scenario")
    expect(field(second, "Steps left")).to_have_value("25")
    second.get_by_role("tab", name="Raw reply").click()
    field(second, "A model's reply").fill("<b id=live>x</b> get_quality_report()")
    press(second, "Send Reply")
    expect(field(second, "Reward")).to_have_value("0.07")

    choose(first, "Tool", "place_order")
    field(first, "supplier_name").fill("SupplierA")
    field(first, "product").fill("bottled_water")
    press(first, "Execute Step")
    expect(field(first, "Status")).to_have_value("Fill in quantity. No step was spent.")
    field(first, "quantity").fill("200")
    press(first, "Execute Step")
    expect(field(first, "Status")).to_have_value("Solved. Final score: 0.99.")
    expect(first.locator("#layers")).to_contain_text("least cost is $300.00")

    assert "Defect" not in field(first, "Replies, newest first").input_value()
    transcript = field(second, "Replies, newest first").input_value()
    assert ("bottled_water" in transcript, "<b id=live>" in transcript) == (False, True)
    expect(second.locator("#live")).to_have_count(0)
    journal = console[1].journal
    assert [len(journal.read(number).steps) for number in journal.numbers()] == [2, 2]
