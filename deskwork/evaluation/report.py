"""`report.html`: one page, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from deskwork.evaluation.folder import read_episodes
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.summary import Mean, Summary, grouped

_BINS = 10
_MOST_TRANSCRIPTS = 24
_LONGEST_MESSAGE = 6000


def render_report(summary: Summary, run: Path, results: Sequence[EpisodeResult]) -> str:
    pages = Environment(
        loader=PackageLoader("deskwork.evaluation", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"score": score_text, "share": share_text, "span": span_text, "cut": _cut}
    scores = [r.score for r in results if r.score is not None and not r.structure_only]
    # Another server's rewards may have any range.
    low, high = min([0, *scores]), max([1, *scores])
    counts = Counter(min(_BINS - 1, int((s - low) / (high - low) * _BINS)) for s in scores)
    shown = [result.key for result in _telling(results)]
    episodes = {result.key: result for result in read_episodes(run) if result.key in shown}
    return pages.get_template("report.html.jinja").render(
        summary=summary,
        title=summary.settings.get("model") or summary.settings["policy"],
        low=low,
        high=high,
        histogram=[counts[index] for index in range(_BINS)],
        episodes=[episodes[key] for key in shown],
    )


def score_text(score: float | None) -> str:
    return "-" if score is None else f"{score:.3f}"


def share_text(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def span_text(mean: Mean) -> str:
    return "-" if mean.low is None else f"{mean.low:.3f}..{mean.high:.3f}"


def _telling(results: Sequence[EpisodeResult]) -> list[EpisodeResult]:
    """The worst and the best episode of each task."""
    chosen = []
    for group in grouped((r for r in results if r.status == "ok"), lambda r: r.label).values():
        chosen += [pick(group, key=lambda result: result.score or 0) for pick in (min, max)]
    return list({result.key: result for result in chosen}.values())[:_MOST_TRANSCRIPTS]


def _cut(text: str) -> str:
    left_out = len(text) - _LONGEST_MESSAGE
    return text if left_out <= 0 else f"{text[:_LONGEST_MESSAGE]}\n[{left_out:,} more characters]"
