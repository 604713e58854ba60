"""A company whose handbook has no rule for one of the new things that its staff do."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from deskwork.families.policy.framework.policies import Article, article_id, decide, written
from deskwork.families.policy.incidents.table import Field
from deskwork.families.policy.language.conditions import OneOf, all_of
from deskwork.families.policy.language.rules import Rules
from deskwork.families.policy.settings.draft import Draft, as_condition, borderline, corpus
from deskwork.families.policy.settings.traits import (
    Trait,
    boolean,
    by_name,
    category,
    conduct,
    number,
    population,
    several,
)
from deskwork.families.policy.tasks import SHOWN

# Each activity, with how it may be named and what an employee did.
_OLD = {
    "expenses": (r"expense", "ran up expenses on client visits"),
    "gifts": (r"\bgift", "was entertained by a supplier"),
    "overtime": (r"overtime", "booked overtime on a side project"),
    "travel": (r"travel", "added private days to business trips"),
}
_NEW = {
    "ai_tools": (r"\b(gen)?ai\b|artificial intel|chatgpt|\bllm|chatbot", "used an AI chatbot"),
    "gig_work": (r"\bgig|freelanc|moonlight|side (job|hustle)", "took freelance gigs"),
    "working_abroad": (r"abroad|overseas|nomad|remote work", "worked from another country"),
    "crypto_trading": (r"crypto", "traded crypto at work"),
    "streaming": (r"stream|influenc|content creat", "streamed their working day"),
    "meeting_recording": (r"recording|transcri|note.?tak", "had a bot record meetings"),
}
_STORIES = {activity: story for activity, (_, story) in (_OLD | _NEW).items()}
_AMOUNTS = (0, 20, 40, 75, 120, 180, 300, 450, 650, 900, 1400, 2500)
_DAYS = (1, 2, 4, 7, 10, 18, 25, 40, 55, 80, 120, 200)
TRAITS = by_name(
    number("hours_per_week", "time spent on it", range(1, 13), (7, 8, 9, 10)),
    number("amount_usd", "money involved", _AMOUNTS, (250, 400, 600, 750)),
    number("confidential_files", "files exposed", (0, 0, 0, 1, 1, 1, 2, 3, 4, 6), (2, 3, 4)),
    number("clients_affected", "clients it touched", (0, 0, 0, 1, 1, 1, 2, 3, 5, 8), (2, 3, 5)),
    number("days_running", "how long it has gone on", _DAYS, (30, 45, 60, 90)),
    number("prior_warnings", "earlier warnings", (0, 0, 0, 0, 1, 1, 2, 3), (1, 2)),
    number(
        "tenure_months", "time employed", (2, 4, 7, 10, 15, 20, 30, 42, 60, 96), (24, 12), (), "<"
    ),
    boolean("manager_approved", "the manager agreed", suspect=False),
    boolean("is_disclosed", "declared to HR", suspect=False),
    boolean("company_device", "done on company equipment"),
    category("department", "where they work", "sales", "finance", "engineering", "support"),
)
_LEADS = list(TRAITS.values())[:5]


def draft(rng: Random) -> Draft:
    new = rng.sample(sorted(_NEW), 4)
    # One new activity has its rule already and two need none, so novelty does not mark the gap.
    gap, covered = new[0], sorted([new[1], *rng.sample(sorted(_OLD), 2)])
    activities = sorted({*new, *covered})
    field = Field("activity", "category", "what the case is about", tuple(activities))
    mix = [gap] * 7 + new[2:] * 3 + covered * 4
    cases = population([Trait(field, tuple(map(activities.index, mix)), ()), *TRAITS.values()], rng)

    def about(activity: str) -> OneOf:
        return OneOf(field, (activities.index(activity),))

    context = list(TRAITS.values())
    start = tuple(
        written(place, _subject(activity), "Flag", all_of([about(activity), *tests]))
        for place, activity in enumerate(covered, 1)
        for tests in conduct(rng.choice(_LEADS), context, rng)[:1]
    )
    clauses = conduct(rng.choice(_LEADS), context, rng)
    rule = all_of([about(gap), as_condition(clauses)])
    added = Article(article_id(len(start) + 1), _subject(gap), f"Flag if {rule}.", Rules((rule,)))
    solution = (*start, added)
    types = np.array(activities, dtype=object)[cases.columns["activity"].astype(np.intp)]
    cases = replace(cases, violation=decide(solution, cases), labels={"type": types})
    telling = borderline(cases, clauses, ~about(gap).holds(cases), 14)
    decoys = np.flatnonzero(types == new[2])[: rng.randint(16, 22)].tolist()
    return Draft(
        incidents=cases,
        start=start,
        solution=solution,
        shown=corpus(cases, start, SHOWN["medium"], telling, *decoys),
        subjects={activity: pattern for activity, (pattern, _) in (_OLD | _NEW).items()},
        at_fault=frozenset([gap]),
        tell=tell,
    )


def tell(case: Mapping[str, Any], rng: Random) -> str:
    who = rng.choice(("An employee in", "A team member in", "Someone in"))
    device = "a company laptop" if case["company_device"] else "their own phone"
    money = f"${case['amount_usd']:,}" if case["amount_usd"] else "no money"
    return (
        f"{who} {case['department']}, here {case['tenure_months']} months, "
        f"{_STORIES[case['activity']]} for {several(case['hours_per_week'], 'hour')} a week, "
        f"and kept the records on {device}. "
        f"It began {several(case['days_running'], 'day')} ago, and involved "
        f"{money}, {several(case['clients_affected'], 'client')} and "
        f"{several(case['confidential_files'], 'confidential file')}. Their manager "
        f"{'had agreed' if case['manager_approved'] else 'had not agreed'}, and HR "
        f"{'was told' if case['is_disclosed'] else 'was not told'}. "
        f"They have {several(case['prior_warnings'], 'earlier warning')}."
    )


def _subject(activity: str) -> str:
    return activity.replace("ai_", "AI_").replace("_", " ")
