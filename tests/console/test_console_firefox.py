"""Playing and reviewing in the system's Firefox, which Playwright drives over WebDriver BiDi."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from test_console import (  # noqa: F401
    test_a_card_answer_is_priced_then_scored_by_a_person_and_stays_text,
    test_a_newcomer_plays_the_warehouse_and_replays_it,
    test_policy_case_law_and_a_plug_in_are_played_from_their_forms,
)
from test_console_play import test_a_double_click_orders_once  # noqa: F401
from test_console_reviews import (  # noqa: F401
    test_marks_outlast_another_tab_another_answer_and_a_reload,
    test_the_second_of_two_reviewers_is_told_and_nothing_is_lost,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser(downloads):
    firefox = shutil.which("firefox-esr") or pytest.skip("firefox-esr is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(
            channel="moz-firefox", executable_path=firefox, downloads_path=downloads
        )
