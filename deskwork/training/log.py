"""What a phase's updates logged: progress lines, `history.json`, and a chart."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from deskwork.evaluation.files import write_text
from deskwork.training.chart import line_chart
from deskwork.training.folder import FORMAT, read_versioned

Update = dict[str, float]
"""One update's metrics, under TRL's names."""

_FILE = "history.json"
_FLAT = "frac_reward_zero_std"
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
            points = [(update["step"], update[metric]) for update in self.updates]
            write_text(folder / f"{metric}.svg", line_chart(metric, points))


def progress_line(update: Update, total: int) -> str:
    metric = _headline(update)
    line = f"update {update['step']:.0f}/{total}: {metric} {update[metric]:.3f}"
    return f"{line}, groups without spread {update[_FLAT]:.0%}" if _FLAT in update else line


def spread_warning(updates: Sequence[Update]) -> str | None:
    """Advice, if most of the latest groups gave all their completions the same reward."""
    latest = [update for update in updates[-_WINDOW:] if _FLAT in update]
    if not latest or (share := fmean(update[_FLAT] for update in latest)) <= 0.5:
        return None
    reward = fmean(update["reward"] for update in latest)
    advice = (
        "The model has mastered these tasks: choose harder ones."
        if reward > 0.85
        else "Start with SFT (--warm-up), or raise --temperature or --group-size."
    )
    return (
        f"Warning: {share:.0%} of the latest groups have no spread in reward, and teach nothing. "
        f"The mean reward is {reward:.2f}. {advice}"
    )


def _headline(update: Update) -> str:
    return "reward" if "reward" in update else "loss"
