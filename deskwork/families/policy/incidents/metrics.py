"""How well a set of decisions does. Every metric runs from 0 to 1."""

from collections.abc import Mapping

import numpy as np

from deskwork.families.policy.incidents.table import Incidents, Mask

REVENUE = "monthly_sales_usd"
Metrics = Mapping[str, float]


def f1(flagged: Mask, violation: Mask) -> float:
    caught = np.count_nonzero(flagged & violation)
    return _share(2 * caught, np.count_nonzero(flagged) + np.count_nonzero(violation))


def to_beat(flagged: Mask, violation: Mask) -> float:
    """The best F1 of the starting rules, flagging all, and flagging none (which is 0)."""
    return max(f1(flagged, violation), f1(np.ones_like(violation), violation))


def measure(flagged: Mask, incidents: Incidents, marketplace: bool) -> dict[str, float]:
    bad, good = incidents.violation, ~incidents.violation
    caught, queue, violations = (int(np.count_nonzero(m)) for m in (flagged & bad, flagged, bad))
    recall = _share(caught, violations)
    false_positive_rate = _share(queue - caught, len(incidents) - violations)
    metrics = {
        "precision": _share(caught, queue),
        "recall": recall,
        "false_positive_rate": false_positive_rate,
        "f1": f1(flagged, bad),
    }
    if marketplace:
        revenue = np.nan_to_num(incidents.columns.get(REVENUE, np.ones(len(incidents)))).clip(0)
        metrics |= {
            "fraud_detection_rate": recall,
            # The mean of the fraud caught and the good sellers left alone.
            "seller_trust_score": (recall + 1 - false_positive_rate) / 2,
            # The share of flags beyond the number of violations.
            "review_queue_overload": _share(max(0, queue - violations), queue),
            # The flagged share of good sellers' sales, or with no such column of good rows.
            "legitimate_revenue_lost": _share(revenue[flagged & good].sum(), revenue[good].sum()),
        }
    return {name: round(value, 3) for name, value in metrics.items()}


def _share(part: float | np.integer, whole: float | np.integer) -> float:
    return float(part / whole) if whole else 0.0
