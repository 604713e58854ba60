"""Driving the console as a visitor does."""

import re
from contextlib import contextmanager
from typing import NamedTuple

import httpx
from playwright.sync_api import expect

from deskwork.app import create_app
from deskwork.server import Desk
from deskwork.settings import Settings

from support import eventually, serving

expect.set_options(timeout=15_000)

PHONE = {"width": 390, "height": 740}
DESKTOP = {"width": 1280, "height": 720}
KEY = "open-sesame"
LIVE = (
    "=1+1 <script>window.ran=1</script><img src=x onerror=window.ran=1> ${window.ran=1} {{x}} "
    "![a](http://images.invalid/a.png) [b](javascript:window.ran=1)"
)
CALLS = "**/component_server/"
_TABS = {
    "Play": "play",
    "Episodes": "episodes",
    "Human scoring": "scoring",
    "Results": "results",
    "Hunt": "hunt",
}
_IS_IN_VIEW = """(element) => {
  const { left, top, width, height } = element.getBoundingClientRect();
  const at = (down) => document.elementFromPoint(left + Math.min(width / 2, 20), top + down);
  return [4, Math.min(height - 16, 100)].every((down) => element.contains(at(Math.max(4, down))));
}"""


class Console(NamedTuple):
    url: str
    desk: Desk

    def post(self, path, body):
        return httpx.post(f"{self.url}{path}", json=body, verify=False).raise_for_status().json()

    def play(self, task_id, *actions, **keys):
        """An episode played over HTTP. Gives its number."""
        session = self.post("/reset", {"task_id": task_id, **keys})["metadata"]["session_id"]
        for action in actions:
            self.post("/step", {"action": action, "session_id": session})
        return self.desk.journal.numbers()[-1]

    def steps_in(self, number):
        return len(self.desk.journal.read(number).steps) - 1


@contextmanager
def console_at(home, catalog=None, wrap=lambda app: app, **flags):
    settings = Settings(port=0, home=home, store=None, **flags)
    app = create_app(settings, catalog)
    with serving(wrap(app), settings) as url:
        yield Console(url, app.state.desk)


def behind_proxy(app, prefix="/team/desk"):
    """What a proxy that strips a path prefix does, when it tells the app nothing of the prefix."""

    async def proxy(scope, receive, send):
        if scope["type"] == "http":
            if not scope["path"].startswith(f"{prefix}/"):
                await send({"type": "http.response.start", "status": 502})
                return await send({"type": "http.response.body"})
            path = scope["path"].removeprefix(prefix)
            headers = [*scope["headers"], (b"x-forwarded-for", b"203.0.113.7")]
            scope = {**scope, "path": path, "raw_path": path.encode(), "headers": headers}
        return await app(scope, receive, send)

    return proxy


class Visitor:
    """`view` is the page, or the frame that holds the console. Each move waits for its answer."""

    def __init__(self, page, view=None, downloads=None):
        self.downloads = downloads
        self.page = page
        self.view = view or page
        self.status = self.view.locator(".tab [role=status]").filter(visible=True)

    def part(self, name):
        return self.view.locator(f"#{name}")

    def field(self, label):
        return self.view.get_by_label(label, exact=True).filter(visible=True)

    def button(self, name):
        return self.view.get_by_role("button", name=name, exact=True)

    def settle(self):
        expect(self.view.locator(".tab[aria-busy=false]").filter(visible=True)).to_have_count(1)

    def press(self, name, expecting=None):
        self.button(name).first.click()
        self.settle()
        if expecting is not None:
            self.expect_status(expecting)

    def expect_status(self, text):
        expect(self.status).to_contain_text(text)
        expect(self.status).to_be_in_viewport(ratio=0.9)

    def expect_in_view(self, element):
        """Its first lines are in the window, with nothing over them."""
        assert element.evaluate(_IS_IN_VIEW)

    def choose(self, label, option):
        self.field(label).select_option(option)
        self.settle()

    def fill(self, **values):
        for name, value in values.items():
            box = self.part("form").locator(f"[name$='.{name}']").filter(visible=True).first
            is_list = box.evaluate("(box) => 'options' in box")
            box.select_option(value) if is_list else box.fill(value)

    def open_tab(self, name):
        self.view.get_by_role("tab", name=name).click()
        expect(self.view.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
        expect(self.part(_TABS[name])).to_be_visible()
        self.settle()

    def start(self, family, task, seed=1, level=None):
        self.choose("Family", family)
        self.field("Or a task's id").fill(str(task))
        self.field("Seed").fill(str(seed))
        if level:
            expect(self.field("Level").locator("option:disabled")).to_have_count(0)
            self.choose("Level", str(level))
        self.press("Initialize Scenario")
        expect(self.part("figures")).to_contain_text(re.compile(f"{family}/{task}.*, seed {seed}"))

    @property
    def episode(self):
        return int(re.search(r"Episode (\d+)", self.part("figures").inner_text())[1])

    def execute(self, tool, expecting, **values):
        self.choose("Tool", tool)
        self.fill(**values)
        self.press("Execute Step", expecting)

    def reply(self, text, expecting):
        self.field("Raw reply").check()
        self.field("A model's reply").fill(text)
        self.press("Send Reply", expecting)
        if self.field("Form").count():
            self.field("Form").check()

    def mark(self, *marks, note=None):
        for layer, mark in zip(self.part("marking").locator("fieldset").all(), marks, strict=False):
            layer.get_by_role("radio", name=mark, exact=True).check()
        if note is not None:
            self.field("Note optional").fill(note)

    def give_key(self, key):
        self.view.get_by_label("Admin key").fill(key)
        self.view.get_by_label("Admin key").press("Enter")
        self.settle()

    def reload(self):
        self.page.reload()
        self.settle()

    def download(self, button):
        """From the disk, since Firefox tells Playwright of no download."""
        before = set(self.downloads.iterdir())
        self.press(button)

        def saved():
            new = set(self.downloads.iterdir()) - before
            whole = (file for file in new if file.suffix not in (".part", ".crdownload"))
            return next((file for file in whole if file.stat().st_size), None)

        eventually(saved)
        return saved().read_text(encoding="utf-8-sig")
