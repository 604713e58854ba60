"""The console's tabs, put together."""

import gradio as gr

from deskwork.console.drawing import draw, panel
from deskwork.console.episodes import Episodes
from deskwork.console.play import Play
from deskwork.console.results import Results
from deskwork.console.scoring import Scoring
from deskwork.server import Desk


def build_page(desk: Desk) -> gr.Blocks:
    with gr.Blocks(title="Deskwork", analytics_enabled=False, fill_width=True) as blocks:
        panel("masthead", draw("masthead"))
        key = gr.Textbox(
            label="Admin key",
            info="Opens the whole journal and the scoring queue. Play needs none.",
            type="password",
            visible=desk.settings.admin_key is not None,
            render=False,
        )
        with gr.Tabs():
            with gr.Tab("Play"):
                Play(desk, blocks.load)
            with gr.Tab("Episodes") as tab:
                Episodes(desk, key, tab)
            with gr.Tab("Human scoring") as tab:
                Scoring(desk, key, tab)
            with gr.Tab("Results") as tab:
                Results(desk, tab)
        key.render()  # type: ignore[no-untyped-call]
    page: gr.Blocks = blocks
    return page
