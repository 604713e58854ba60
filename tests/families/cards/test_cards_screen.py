"""What a person is shown and offered in the console, at each level."""

from html import unescape

import pytest

from deskwork import make
from deskwork.console.drawing import draw_task
from deskwork.console.family_files import guide_for


@pytest.mark.parametrize("level", [1, 2, 3, 4, 5])
def test_the_form_leads_through_the_solution_and_the_screen_ends_with_the_money(level):
    episode = make("cards/hard", level=level, seed=2)
    briefing = episode.observation.text
    while not episode.done:
        seen, arguments = episode.observation, episode.reference_action().as_json()
        guide, screen = guide_for(seen), unescape(draw_task(seen, briefing))
        assert guide.tool == arguments["action_type"]
        assert all(card.name in screen for card in seen.cards)
        assert ("Not asked yet" in screen) == (guide.tool == "ask_customer")
        assert ("Look up its issuer" in screen) == (
            guide.tool in ("ask_customer", "look_up_issuer")
        )
        for name in arguments.keys() & {"topic", "issuer", "card"}:
            assert arguments[name] in guide.options[name]
        episode.step(arguments)
    assert "The best portfolio" in draw_task(episode.observation, briefing)
