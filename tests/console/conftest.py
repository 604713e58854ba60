"""A file's tests share their servers and their browser."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from deskwork.core import Catalog
from deskwork.families import BUILT_IN

from browsing import DESKTOP, KEY, Visitor, behind_proxy, console_at
from quiz import Quiz


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with console_at(tmp_path_factory.mktemp("home"), Catalog([*BUILT_IN, Quiz()])) as running:
        yield running


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    """As on a Space or a team's server: behind a proxy, with an admin key, and with no hints."""
    home = tmp_path_factory.mktemp("home")
    with console_at(home, wrap=behind_proxy, admin_key=KEY, hints=False) as running:
        yield running._replace(url=f"{running.url}/team/desk")


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = [
            "--test-third-party-cookie-phaseout",
            "--disable-features=ThirdPartyStoragePartitioning",
        ]
        yield playwright.chromium.launch(
            executable_path=chromium, args=flags, downloads_path=downloads
        )


@pytest.fixture
def visit(browser, downloads):
    """Each visitor has a browser profile of their own. None may call outside, or meet an error."""
    profiles, wrong = [], []

    def refuse(route):
        wrong.append(route.request.url)
        route.abort()

    def new_visitor(url, viewport=DESKTOP, **options):
        profiles.append(profile := browser.new_context(viewport=viewport, **options))
        profile.set_default_timeout(15_000)
        page = profile.new_page()
        page.route(lambda to: urlsplit(to).hostname not in ("127.0.0.1", "localhost"), refuse)
        page.on("pageerror", lambda error: wrong.append(error))
        page.goto(url)
        visitor = Visitor(page, downloads=downloads)
        if not url.endswith("/health"):
            visitor.settle()
        return visitor

    yield new_visitor
    for profile in profiles:
        profile.close()
    assert wrong == []
