"""What a phase's updates logged: progress lines, `history.json`, and a chart."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from deskwork.evaluation.chart import line_chart
from deskwork.evaluation.files import write_text
from deskwork.training.folder import FORMAT, read_versioned

Update = dict[str, float]
"""One update's metrics, under TRL's names."""

_FILE = "history.json"
NO_SPREAD = "groups_without_spread"
"""Our own count: rounding makes TRL find a spread in eight scores of 0.99."""
_WINDOW = 5


class TrainingLog(BaseModel):
    format: int = FORMAT
    updates: list[Update] = []
    held_out: dict[str, float] = {}
    """TRL's metrics on `--eval-dataset`, after the last update."""

    @classmethod
    def read(cls, folder: Path) -> "TrainingLog":
        return read_versioned(folder / _FILE, cls)

    def write(self, folder: Path) -> None:
        write_text(folder / _FILE, self.model_dump_json(indent=1))
        if self.updates:
            metric = _headline(self.updates[0])
            write_text(folder / f"{metric}.svg", self._chart(metric))

    def _chart(self, metric: str) -> str:
        points = [(update["step"], update[metric]) for update in self.updates]
        window = max(4, len(points) // 8)
        smooth = [
            (step, fmean(value for _, value in points[max(0, index + 1 - window) : index + 1]))
            for index, (step, _) in enumerate(points)
        ]
        return line_chart(metric, "update", {f"mean of the last {window}": smooth}, points)


def progress_line(update: Update, total: int) -> str:
    metric = _headline(update)
    line = f"update {update['step']:.0f}/{total}: {metric} {update[metric]:.3f}"
    line += f", groups without spread {update[NO_SPREAD]:.0%}" if NO_SPREAD in update else ""
    return line + (f", mean level {update['level']:.1f}" if "level" in update else "")


def spread_warning(updates: Sequence[Update]) -> str | None:
    """Advice, if most of the latest groups gave all their completions the same reward."""
    latest = [update for update in updates[-_WINDOW:] if NO_SPREAD in update]
    if not latest or (share := fmean(update[NO_SPREAD] for update in latest)) <= 0.5:
        return None
    reward = fmean(update["reward"] for update in latest)
    advice = (
        "The model has mastered these tasks: choose harder ones, or a higher --level."
        if reward > 0.85
        else "Try a lower --level, start with SFT (--warm-up), or raise --temperature."
    )
    return (
        f"Warning: {share:.0%} of the latest groups have no spread in reward, and teach nothing. "
        f"The mean reward is {reward:.2f}. {advice}"
    )


def _headline(update: Update) -> str:
    return "reward" if "reward" in update else "loss"
