"""The server behind a proxy, and on a network with no way out."""

import shutil
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import behind_proxy

PUBLIC = "https://desk.example.org/team/desk"


@pytest.mark.parametrize(
    ("method", "path", "meant"),
    [
        ("POST", "/mcp/?task_id=12", "/mcp?task_id=12"),
        ("GET", "/tasks/", "/tasks"),
        ("GET", "/docs/", "/docs"),
        ("GET", "/quiz/splits/", "/quiz/splits"),
    ],
)
def test_a_slash_too_many_keeps_the_callers_scheme_host_and_prefix(server, method, path, meant):
    response = server.call(method, path)
    assert response.status_code == 307
    assert urljoin(PUBLIC + path, response.headers["location"]) == PUBLIC + meant


def test_a_path_that_leads_nowhere_is_not_redirected(server):
    assert server.get("/nowhere/").status_code == 404


@pytest.mark.slow
def test_the_api_pages_work_with_no_internet_and_under_a_prefix(serve):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    url = f"{serve(wrap=behind_proxy).url}/team/desk"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.route(lambda asked: not asked.startswith(url), lambda route: route.abort())
        for path in ("/docs", "/redoc"):
            page.goto(url + path)
            expect(page.get_by_text("/quick/reset").first).to_be_attached()
