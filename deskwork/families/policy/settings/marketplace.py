"""A marketplace whose fraud rules have drifted: some suspend good sellers, some miss fraud."""

import re
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from deskwork.families.policy.framework.policies import decide, written
from deskwork.families.policy.incidents.metrics import REVENUE
from deskwork.families.policy.language.conditions import Check, all_of
from deskwork.families.policy.settings.draft import Draft, borderline, corpus
from deskwork.families.policy.settings.traits import (
    boolean,
    by_name,
    number,
    population,
    several,
)
from deskwork.families.policy.tasks import SHOWN

_ORDERS = (2, 4, 6, 9, 12, 15, 18, 22, 26, 32, 38, 45, 55, 70, 90, 130)
_LISTINGS = (0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 22, 35, 60)
_RETURNS = (1, 2, 3, 4, 5, 6, 8, 9, 11, 13, 14, 17, 22, 27, 34, 48)
_REFUNDS = (0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 9, 12, 16, 23, 31)
_SALES = (400, 900, 1500, 2400, 3800, 5500, 8000, 12000, 19000, 35000)
_AGES = (4, 11, 19, 26, 41, 55, 80, 130, 220, 400, 750, 1300)
TRAITS = by_name(
    number("orders_per_day", "orders taken", _ORDERS, (35, 40, 50, 60), (100,)),
    number("listings_per_day", "new listings", _LISTINGS, (8, 10, 15, 20), (50,)),
    number(
        "return_rate", "orders returned", [n / 100 for n in _RETURNS], (0.15, 0.2, 0.25), (0.4,)
    ),
    number(
        "refund_rate",
        "orders refunded with no return",
        [n / 100 for n in _REFUNDS],
        (0.08, 0.1, 0.15),
        (0.3,),
    ),
    number(REVENUE, "sales last month", _SALES, (5000, 10000)),
    number("account_age_days", "age of the shop", _AGES, (90, 60, 30), sign="<"),
    number(
        "rating", "stars from buyers", (3.1, 3.4, 3.8, 4.1, 4.3, 4.6, 4.8, 4.9), (4.2, 4), (), "<"
    ),
    number("payout_changes", "new bank accounts this year", (0, 0, 0, 0, 1, 1, 2, 3), (1, 2)),
    number("fake_reports", "counterfeit reports", (0,) * 18 + (1,) * 6 + (2, 2, 2, 3), (), (3,)),
    boolean("is_verified", "identity checked", suspect=False),
    boolean("has_tracking", "ships with tracking", suspect=False),
)
_SUBJECTS = {
    "orders_per_day": "order volume",
    "listings_per_day": "listing volume",
    "return_rate": "returns",
    "refund_rate": "refunds",
    "fake_reports": "counterfeits",
}
_CONTEXT = [trait for name, trait in TRAITS.items() if name not in _SUBJECTS]
_GOODS = ("phone cases", "trainers", "houseplants", "vinyl records", "power tools", "toys", "tea")


def draft(rng: Random) -> Draft:
    sellers = population(TRAITS.values(), rng)
    *signals, sound = _SUBJECTS
    rng.shuffle(signals)
    unguarded, lax, misguided, obsolete = signals
    guards = [rng.choice(trait.common) for trait in rng.sample(_CONTEXT, 4)]
    right: dict[str, list[Check]] = {
        name: [rng.choice(TRAITS[name].common), guard]
        for name, guard in zip(signals[:3], guards, strict=False)
    }
    right[sound] = list(TRAITS[sound].rare)
    drifted: dict[str, list[Check]] = {
        unguarded: [rng.choice(TRAITS[unguarded].common)],
        lax: [*TRAITS[lax].rare, right[lax][1]],
        misguided: [rng.choice(TRAITS[misguided].common), guards[3]],
        obsolete: [*TRAITS[obsolete].rare, rng.choice(rng.choice(_CONTEXT).common)],
        sound: right[sound],
    }
    order = rng.sample(sorted(_SUBJECTS), len(_SUBJECTS))
    start, solution = (
        tuple(
            written(place, _SUBJECTS[name], "Suspend", all_of(tests[name]))
            for place, name in enumerate(order, 1)
            if name in tests
        )
        for tests in (drifted, right)
    )
    types = np.full(len(sellers), "seller_review", dtype=object)
    sellers = replace(sellers, violation=decide(solution, sellers), labels={"type": types})
    telling = borderline(sellers, list(right.values()), np.zeros(len(sellers), dtype=bool), 56)
    return Draft(
        incidents=sellers,
        start=start,
        solution=solution,
        shown=corpus(sellers, start, SHOWN["hard"], telling),
        subjects={subject: re.escape(subject.removesuffix("s")) for subject in _SUBJECTS.values()},
        at_fault=frozenset(_SUBJECTS[name] for name in signals),
        tell=tell,
    )


def tell(seller: Mapping[str, Any], rng: Random) -> str:
    return (
        f"{'A verified' if seller['is_verified'] else 'An unverified'} seller of "
        f"{rng.choice(_GOODS)}, open {seller['account_age_days']} days and rated "
        f"{seller['rating']}, takes {seller['orders_per_day']} orders and adds "
        f"{several(seller['listings_per_day'], 'listing')} a day. Last month it sold "
        f"${seller[REVENUE]:,}, shipped {'with' if seller['has_tracking'] else 'without'} "
        f"tracking. Buyers returned {seller['return_rate']:.0%} of orders, and "
        f"{seller['refund_rate']:.0%} were refunded with no return. On file: "
        f"{several(seller['payout_changes'], 'payout change')} and "
        f"{several(seller['fake_reports'], 'counterfeit report')}."
    )
