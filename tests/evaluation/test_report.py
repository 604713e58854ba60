import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from deskwork.core import Layer
from deskwork.evaluation.causes import cause_of
from deskwork.evaluation.results import EpisodeResult, Step

from endpoint import completion, scripted, solving

MARKUP = "</script><img src=x onerror=window.ran=1><script>window.ran=1</script>"
FINE = Step(input="", score=0.01)
REFUSED = FINE.model_copy(update={"error": "No."})
UNREADABLE = REFUSED.model_copy(update={"malformed": True})
CUT_OFF = UNREADABLE.model_copy(update={"cut_off": True})


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([FINE, FINE, CUT_OFF], "cut off"),
        ([UNREADABLE, UNREADABLE, REFUSED], "unreadable"),
        ([REFUSED, FINE], "refused"),
        ([UNREADABLE, FINE, FINE], "lost most on cost"),
    ],
)
def test_a_slip_that_was_put_right_is_not_the_cause(steps, cause):
    layers = [
        Layer(name="form", value=0, max=0.1, reason=""),
        Layer(name="cost", value=0.4, max=0.9, reason=""),
    ]
    keys = {"task_id": "a/b", "seed": 0, "split": "test", "task_type": "b", "status": "ok"}
    assert cause_of(EpisodeResult(**keys, steps=steps, layers=layers, success=False)) == cause


def test_a_cause_leads_to_its_transcripts_in_a_browser(deskwork, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")

    cut_off = completion("1", finish_reason="length", tokens=(10, 512))

    def answer(request):
        if len(model.requests) <= 104:
            return solving(request)
        return MARKUP if len(model.requests) <= 107 else cut_off

    with scripted(answer) as model:
        flags = ("--task", "sum", "--episodes", 109, "--concurrency", 1, "--no-scale")
        deskwork("eval", *model.flags, *flags, "--model", MARKUP, "--out", tmp_path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("#causes td:first-child")).to_have_text(
            ["lost most on right", "cut off"]
        )
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#count")).to_have_text("51 to 100 of 109")
        page.get_by_role("link", name="lost most on right").click()
        expect(page.locator("#count")).to_have_text("1 to 3 of 3")
        page.get_by_label("Seed or last reply").fill("seed 105,")
        page.locator("summary").click()
        expect(page.locator("pre.assistant")).to_have_text(MARKUP)
        expect(page.locator("pre.user").first).to_have_text(
            model.requests[105]["messages"][1]["content"]
        )
        expect(page.locator("h1")).to_have_text(MARKUP)
        assert page.evaluate("window.ran") is None
