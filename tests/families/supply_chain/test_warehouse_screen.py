import pytest

from deskwork import generate_task, make
from deskwork.console.drawing import draw_task
from deskwork.console.family_files import guide_for


@pytest.mark.parametrize("task_id", [50, 51])
@pytest.mark.parametrize("level", range(1, 6))
def test_the_screen_offers_the_first_tool_and_shows_every_price_before_the_order(level, task_id):
    episode, replies = make(task_id, level=level), []
    briefing = episode.observation.text
    assert guide_for(episode.observation).tool == episode.reference_action().action_type
    while (action := episode.reference_action()).action_type != "place_order":
        replies.append(episode.step(action).observation.text)
    screen = draw_task(episode.observation, briefing, replies).partition('id="suppliers"')[2]
    for offer in generate_task(task_id, level=level).offers:
        assert offer.supplier.name in screen
        assert f"${offer.price // 100}" in screen


def test_the_supplier_table_takes_in_the_news():
    episode, replies = make(20, level=5), []
    while "NEWS" not in episode.observation.text:
        replies.append(episode.step(episode.reference_action()).observation.text)
    headers, rows = guide_for(episode.observation).notes(replies)
    failed = {row[0] for row in rows if row[headers.index("Status")] == "failed"}
    assert failed == {generate_task(20, level=5).disruption.failing}
