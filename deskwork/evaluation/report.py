"""`report.html`: one page, with nothing to fetch."""

import gzip
import json
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from deskwork.evaluation.causes import MEANINGS, SOLVED, cause_of, layer_that_lost_most
from deskwork.evaluation.concurrency import batches
from deskwork.evaluation.folder import read_episodes
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.summary import Mean, Summary, grouped

_BINS = 10
_MOST_EPISODES = 20_000
# Transcripts are packed together, since those of one task share most of their words.
_BATCH = 100
_LONGEST_MESSAGE = 30_000
_LONGEST_EXCERPT = 120


def render_report(summary: Summary, run: Path, results: Sequence[EpisodeResult]) -> str:
    pages = Environment(
        loader=PackageLoader("deskwork.evaluation", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"score": score_text, "share": share_text, "span": span_text}
    scores = [r.score for r in results if r.score is not None and not r.structure_only]
    # Another server's rewards may have any range.
    low, high = min([0, *scores]), max([1, *scores])
    counts = Counter(min(_BINS - 1, int((s - low) / (high - low) * _BINS)) for s in scores)
    by_cause = grouped(results, cause_of)
    causes = Counter({cause: len(group) for cause, group in by_cause.items()})
    left_out = max(0, len(results) - _MOST_EPISODES)
    script = files("deskwork.evaluation").joinpath("report.js").read_text("utf-8")
    return pages.get_template("report.html.jinja").render(
        summary=summary,
        title=summary.settings.get("model") or summary.settings["policy"],
        low=low,
        high=high,
        histogram=[counts[index] for index in range(_BINS)],
        causes=causes,
        unsolved=[
            (cause, count, MEANINGS.get(cause) or _example(by_cause[cause][0]))
            for cause, count in causes.most_common()
            if cause != SOLVED
        ],
        tasks=list(dict.fromkeys(result.label for result in results)),
        left_out=left_out,
        data=_listing(islice(read_episodes(run), left_out, None)),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def score_text(score: float | None) -> str:
    return "-" if score is None else f"{score:.3f}"


def share_text(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def span_text(mean: Mean) -> str:
    return "-" if mean.low is None else f"{mean.low:.3f}..{mean.high:.3f}"


def _example(result: EpisodeResult) -> str:
    layer = layer_that_lost_most(result)
    return f"For example: {layer.reason}" if layer else "The environment gives no reason."


def _listing(results: Iterable[EpisodeResult]) -> dict[str, Any]:
    """What `report.js` reads: a short row for each episode, and the transcripts packed."""
    rows, packed = [], []
    for batch in batches(results, _BATCH):
        for each in batch:
            reply = _text(each.steps[-1].input)[:_LONGEST_EXCERPT] if each.steps else ""
            # As text, since a seed may pass the integers that JavaScript keeps whole.
            rows.append(
                (each.label, str(each.seed), each.score, cause_of(each), each.update, reply)
            )
        transcripts = json.dumps(list(map(_transcript, batch))).encode()
        packed.append(b64encode(gzip.compress(transcripts, 6, mtime=0)).decode())
    return {"rows": rows, "batches": packed, "batchSize": _BATCH}


def _transcript(result: EpisodeResult) -> dict[str, Any]:
    turns = [
        (turn["role"], _cut(_text(turn.get("tool_calls") or turn["content"])))
        for turn in result.turns
    ]
    layers = [(layer.name, layer.value, layer.max, layer.reason) for layer in result.layers]
    return {"failure": result.failure and result.failure.message, "layers": layers, "turns": turns}


def _text(said: Any) -> str:
    return said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)


def _cut(text: str) -> str:
    left_out = len(text) - _LONGEST_MESSAGE
    return text if left_out <= 0 else f"{text[:_LONGEST_MESSAGE]}\n[{left_out:,} more characters]"
