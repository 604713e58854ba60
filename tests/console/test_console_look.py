"""Every screen can be read, light and dark, on a desktop and on a phone."""

import pytest
from playwright.sync_api import expect

from browsing import DESKTOP, PHONE

pytestmark = pytest.mark.slow

# WCAG's contrast ratio, with each colour laid over those behind it.
TOO_FAINT = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const behind = (e) =>
    e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  const light = (colours) => {
    for (canvas.fillStyle of ["#fff", ...colours]) canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => v / 255)
      .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const ratio = (back, front) =>
    Math.exp(Math.abs(Math.log(light(back) / light([...back, front]))));
  return [...document.querySelectorAll("body *:not(:disabled, option)")].filter((e) => {
    const style = getComputedStyle(e), hint = e.placeholder && getComputedStyle(e, "::placeholder");
    const hasText = [...e.childNodes].some((node) => node.nodeType == 3 && node.data.trim());
    const isBox = e.matches("select, textarea, input:not([type])");
    return e.checkVisibility() && (
      ((hasText || isBox) && ratio(behind(e), style.color) < 4.5)
      || (hint && ratio(behind(e), hint.color) < 4.5)
      || (e.matches(".primary") && ratio(behind(e.parentElement), style.backgroundColor) < 2.5));
  }).map((e) => e.outerHTML.slice(0, 120));
}"""
TOO_WIDE = """() => [...document.querySelectorAll(".desk :is(td, button, .number, .figure, .box)")]
  .filter((e) => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth)
  .map((e) => e.outerHTML.slice(0, 120))"""


def tour(me):
    """Stops at every screen."""
    yield "welcome"
    me.start("supply_chain", 220, seed=0)
    me.execute("get_market_prices", "Step 1 taken")
    me.execute("check_supplier_status", "Step 2 taken", supplier_name="SupplierU")
    me.execute("place_order", "Fill in")
    yield "warehouse"
    me.press("Try a cheat")
    yield "cheat"
    for family, task in (("policy", "task_easy"), ("case_law", "holding")):
        me.start(family, task)
        yield family
    me.start("cards", "easy_01")
    me.part("form").get_by_role("checkbox").first.check()
    me.execute("submit_recommendation", "Final score", expected_value="300", reasoning="It fits.")
    yield "cards"
    number = me.episode
    me.open_tab("Human scoring")
    me.mark("1", "0.5", note="Short.")
    me.press("Save Scores", "reviewed total")
    yield "scoring"
    me.open_tab("Episodes")
    me.press(f"Open episode {number}")
    me.press(f"Compare with episode {number - 3}")
    me.press("Last step")
    yield "episodes"
    me.open_tab("Results")
    yield "results"
    me.open_tab("Hunt")
    me.choose("Family to hunt", "quiz")
    me.press("Start the hunt")
    expect(me.part("hunt-progress")).to_contain_text("The hunt is over")
    yield "hunt"


@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "dark"), (PHONE, "light")])
def test_text_has_contrast_and_nothing_lies_off_to_the_side(visit, local, viewport, scheme):
    me = visit(local.url, viewport, color_scheme=scheme)
    expect(me.page.locator("body.dark")).to_have_count(int(scheme == "dark"))
    for screen in tour(me):
        faults = me.page.evaluate(TOO_FAINT), me.page.evaluate(TOO_WIDE)
        assert faults == ([], []), screen
