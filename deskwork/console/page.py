"""The play screen. Text from users and families goes only into components that show plain text."""

from collections.abc import Callable
from typing import Any

import gradio as gr

from deskwork.console.visit import Visit
from deskwork.core import Episode
from deskwork.core.errors import DeskworkError, InvalidRequestError
from deskwork.server import Desk

_INTRO = "# Deskwork\nPick a desk job and play it. The reward comes from what your answer does."
_WELCOME = "Choose a task, then press Initialize Scenario."


def build_page(desk: Desk) -> gr.Blocks:
    with gr.Blocks(title="Deskwork", analytics_enabled=False) as blocks:
        _Page(desk)
    page: gr.Blocks = blocks
    return page


class _Page:
    """Its handlers are async, so that they run on the loop that owns the sessions."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.visit = gr.State(Visit())
        gr.Markdown(_INTRO)
        self._lay_out_chooser()
        with gr.Row():
            with gr.Column(scale=3):
                self.briefing = _model_text("Briefing", lines=10)
                self.exchanges = _model_text("Replies, newest first", lines=14)
            with gr.Column(scale=2):
                self._lay_out_action()
        self._lay_out_score()
        self._wire()

    def _lay_out_chooser(self) -> None:
        tasks = self.desk.catalog.tasks()
        with gr.Row(equal_height=True):
            self.task = gr.Dropdown(
                [(f"{task.id}: {task.type}, {task.difficulty}", task.id) for task in tasks],
                value=tasks[0].id,
                label="Task",
                info="Or type an id: any other number is a generated warehouse task.",
                allow_custom_value=True,
                scale=3,
            )
            self.seed = gr.Textbox(label="Seed", info="Varies a generated task.", scale=1)
            self.initialize = gr.Button("Initialize Scenario", variant="primary", scale=1)

    def _lay_out_action(self) -> None:
        self.status = gr.Textbox(_WELCOME, label="Status", interactive=False, max_lines=6)
        with gr.Row():
            self.figures = [
                gr.Textbox(label=label, interactive=False, min_width=80)
                for label in ("Reward", "Best score", "Steps left")
            ]
        most = max(len(p) for f in self.desk.catalog for p in f.toolbox.signatures.values())
        with gr.Tab("Tool call"):
            # The choices depend on the visitor's task, and the episode checks the name itself.
            self.tool = gr.Dropdown([], label="Tool", allow_custom_value=True, filterable=True)
            self.arguments = [gr.Textbox(visible=False) for _ in range(most)]
            self.execute = gr.Button("Execute Step", variant="primary")
        with gr.Tab("Raw reply"):
            self.reply = gr.Textbox(label="A model's reply", lines=5)
            self.send = gr.Button("Send Reply", variant="primary")

    def _lay_out_score(self) -> None:
        self.layers = gr.Dataframe(
            headers=["Layer", "Value", "Out of", "Reason"],
            datatype="str",
            label="Where the score comes from",
            column_widths=["120px", "90px", "90px", "480px"],
            interactive=False,
            wrap=True,
            elem_id="layers",
        )

    def _wire(self) -> None:
        shown = [self.status, self.briefing, self.exchanges, *self.figures, self.layers]
        form = [self.tool, *self.arguments]
        private: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
        self.initialize.click(
            self._start, [self.visit, self.task, self.seed], shown + form, **private
        )
        self.tool.change(self._choose, [self.visit, self.tool], self.arguments, **private)
        self.execute.click(self._call, [self.visit, *form], shown, **private)
        self.send.click(self._send, [self.visit, self.reply], shown, **private)

    async def _start(self, visit: Visit, task_id: str, seed: str) -> dict[Any, Any]:
        before = visit.episode
        updates = self._after(visit, lambda: visit.start(self.desk, task_id, seed or ""))
        if visit.episode is not None and visit.episode is not before:
            tools = list(visit.episode.setup.family.toolbox.actions)
            updates[self.tool] = gr.update(choices=tools, value=tools[0])
            updates |= await self._choose(visit, tools[0])
        return updates

    async def _choose(self, visit: Visit, tool: str) -> dict[Any, Any]:
        names = _parameters(visit, tool)
        updates = {box: gr.update(visible=False, value="") for box in self.arguments}
        for box, name in zip(self.arguments, names, strict=False):
            updates[box] = gr.update(visible=True, label=name, value="")
        return updates

    async def _call(self, visit: Visit, tool: str, *values: str) -> dict[Any, Any]:
        def call() -> None:
            given = dict(zip(_parameters(visit, tool), values, strict=False))
            if empty := [name for name, value in given.items() if not (value or "").strip()]:
                raise InvalidRequestError(f"Fill in {', '.join(empty)}. No step was spent.")
            written = ", ".join(f"{name}={value}" for name, value in given.items())
            visit.step(self.desk, {"tool": tool, "args": given}, f"{tool}({written})")

        return self._after(visit, call)

    async def _send(self, visit: Visit, reply: str) -> dict[Any, Any]:
        def send() -> None:
            if not (reply or "").strip():
                raise InvalidRequestError("Type a reply first. No step was spent.")
            visit.step(self.desk, reply, reply)

        return self._after(visit, send)

    def _after(self, visit: Visit, move: Callable[[], None]) -> dict[Any, Any]:
        """Make a move, and give the screen that follows. A refusal changes only the status."""
        try:
            move()
        except DeskworkError as error:
            return {self.status: str(self.desk.refusal(error))}
        assert visit.episode is not None
        result, state = visit.episode.result, visit.episode.state()
        left = 0 if result.done else state.max_steps - state.step_count
        figures = (f"{result.reward:.2f}", f"{state.best_score:.2f}", str(left))
        return {
            self.status: _status(visit.episode),
            self.briefing: visit.briefing,
            self.exchanges: "\n\n".join(reversed(visit.exchanges)),
            **dict(zip(self.figures, figures, strict=True)),
            self.layers: [
                [layer.name, f"{layer.value:.3f}", f"{layer.max:.2f}", layer.reason]
                for layer in result.observation.layers
            ],
        }


def _model_text(label: str, lines: int) -> gr.Textbox:
    return gr.Textbox(
        label=label,
        lines=lines,
        max_lines=lines,
        interactive=False,
        autoscroll=False,
        elem_classes="model-text",
    )


def _parameters(visit: Visit, tool: str) -> list[str]:
    return visit.episode.setup.family.toolbox.signatures.get(tool, []) if visit.episode else []


def _status(episode: Episode) -> str:
    seen = episode.observation
    if episode.done:
        return f"{'Solved' if seen.success else 'Over, unsolved'}. Final score: {seen.score:.2f}."
    return seen.error or f"Playing {seen.task_id}, seed {seen.seed}. Take a step below."
