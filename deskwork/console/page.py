"""The console's tabs, put together."""

import gradio as gr

from deskwork.console.drawing import draw, panel
from deskwork.console.episodes import Episodes
from deskwork.console.hunting import Hunting
from deskwork.console.play import Play
from deskwork.console.results import Results
from deskwork.console.scoring import Scoring
from deskwork.server import Desk


def build_page(desk: Desk) -> gr.Blocks:
    with gr.Blocks(title="Deskwork", analytics_enabled=False, fill_width=True) as blocks:
        panel("masthead", draw("masthead"))
        with gr.Tabs():
            for screen in (Play, Episodes, Scoring, Results, Hunting):
                screen(desk).lay_out()
        if desk.settings.admin_key is not None:
            gr.Textbox(
                label="Admin key",
                info="Opens the whole journal, the scoring queue and the hunt. Play needs none.",
                type="password",
                elem_id="admin-key",
                interactive=True,
            )
        blocks.load(None, js="() => deskwork.reopen()")
    page: gr.Blocks = blocks
    return page
