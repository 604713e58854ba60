"""Driving the console as a visitor does."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from deskwork.app import create_app
from deskwork.settings import Settings

from support import serving

expect.set_options(timeout=15_000)


@contextmanager
def console_at(home, catalog=None, wrap=lambda app: app, **flags):
    settings = Settings(port=0, home=home, store=None, **flags)
    app = create_app(settings, catalog)
    with serving(wrap(app), settings) as url:
        yield url, app.state.desk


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
    """`view` is the page, or the frame that holds the console."""

    def __init__(self, page, view=None):
        self.page = page
        self.view = view or page

    def part(self, name):
        return self.view.locator(f"#{name}")

    def field(self, label):
        return self.view.get_by_label(label, exact=True).filter(visible=True)

    def press(self, name, expecting=None):
        self.view.get_by_role("button", name=name, exact=True).click()
        if expecting is not None:
            self.expect_status(expecting)

    def expect_status(self, text):
        expect(self.view.get_by_role("status").filter(has_text=text)).to_be_visible()

    def choose(self, label, option):
        self.view.get_by_role("combobox", name=label, exact=True).click()
        self.view.get_by_role("option", name=option).first.click()

    def open_tab(self, name):
        self.view.get_by_role("tab", name=name).click()

    def start(self, family, task, seed=1):
        if self.field("Family").input_value() != family:
            before = self.field("Task").input_value()
            self.choose("Family", family)
            expect(self.field("Task")).not_to_have_value(before)
        self.field("Seed").fill(str(seed))
        self.choose("Task", re.compile(rf"^\W*{task}:"))
        self.press("Initialize Scenario")
        expect(self.part("score")).to_contain_text(f"{family}/{task}, seed {seed}")

    def reply(self, text, expecting):
        self.open_tab("Raw reply")
        self.field("A model's reply").fill(text)
        self.press("Send Reply", expecting)
        self.open_tab("Form")

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value.path().read_text(encoding="utf-8-sig")
