"""Whether a table's tasks can be learnt. The target rule has seen the scored rows, and flatters."""

from collections.abc import Mapping

import numpy as np

from deskwork.core.score import SUCCESS
from deskwork.families.policy.imported.stored import Part
from deskwork.families.policy.incidents.metrics import f1, to_beat
from deskwork.families.policy.incidents.table import Incidents, Numbers
from deskwork.families.policy.language.conditions import Condition

_RESAMPLES = 1000


def prospects(
    parts: Mapping[str, Part], start: Condition, best: Condition, learnt: Condition
) -> dict[str, object]:
    """`learnt` was fitted to the first part's open rows, and has seen none that is scored."""
    gaps = {}
    for name, part in parts.items():
        low, high = _gap(part.scored, start, best)
        noise = _noise(part.scored, start, best)
        verdict = "exceeds" if high - low > noise else "is within"
        gaps[name] = (
            f"from f1 {low:.3f} to {high:.3f} on {len(part.scored)} rows, which {verdict} the "
            f"noise of {noise:.3f}"
        )
    scored = next(iter(parts.values())).scored
    low, high = _gap(scored, start, best)
    share = min(1, max(0, (f1(learnt.holds(scored), scored.violation) - low) / (high - low)))
    verdict = "can close the gap" if share >= SUCCESS else "cannot close the gap"
    advice = "" if share >= SUCCESS else ". More rows or columns may help"
    learner = f"{verdict}: a rule fitted to the open rows closes {share:.0%} of it{advice}"
    return {"gap": gaps, "a learner": learner}


def _gap(scored: Incidents, start: Condition, best: Condition) -> tuple[float, float]:
    return to_beat(start.holds(scored), scored.violation), f1(best.holds(scored), scored.violation)


def _noise(scored: Incidents, start: Condition, best: Condition) -> float:
    """Half the gap's 95% interval, by a paired bootstrap. Rows come in only eight kinds."""
    kinds = scored.violation + 2 * start.holds(scored) + 4 * best.holds(scored)
    shares = np.bincount(kinds, minlength=8) / len(scored)
    draws = np.random.default_rng(0).multinomial(len(scored), shares, _RESAMPLES)
    bad, by_start, by_best = (np.arange(8) >> bit & 1 for bit in range(3))

    def f1s(flagged: np.ndarray) -> Numbers:
        return np.asarray(2 * draws @ (flagged & bad) / np.maximum(1, draws @ (flagged + bad)))

    return float(1.96 * np.std(f1s(by_best) - np.maximum(f1s(by_start), f1s(np.ones_like(bad)))))
