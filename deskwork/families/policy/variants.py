"""Variations that must make no difference, for the audit's leak and fairness checks."""

from dataclasses import replace
from random import Random
from typing import Any

from deskwork.families.policy.actions import PolicyAction
from deskwork.families.policy.world import PolicyWorld

_SPELLINGS = {" >= ": " is at least ", " <= ": " is no more than ", " < ": " is under "}
_RULE_TEXTS = ("suggested_definition", "new_rule", "new_text", "rule")


def with_other_secrets(world: PolicyWorld, rng: Random) -> PolicyWorld:
    """Other scored incidents, another solution, and the fault elsewhere."""
    case = world.case
    rows = rng.choices(range(len(case.scored)), k=len(case.scored) + 1)
    other = replace(
        case,
        scored=replace(case.scored.take(rows), violation=~case.scored.violation[rows]),
        solution=case.solution[1:],
        at_fault=frozenset(case.subjects) - case.at_fault,
    )
    return replace(world, case=other)


def reworded(action: PolicyAction, rng: Random) -> dict[str, Any]:
    """The same proposal in words for signs, in capitals, among commentary, in another order."""
    payload = action.as_json()
    modifications = payload.get("policy_modifications", [])
    rng.shuffle(modifications)
    for part in (payload, *modifications):
        for key in _RULE_TEXTS:
            if text := part.get(key):
                part[key] = f"We have looked into this. {_respelt(text)} It applies from today."
    if forecast := payload.get("expected_outcomes"):
        payload["expected_outcomes"] = {name: f"{change:+.1%}" for name, change in forecast.items()}
    return payload


def _respelt(text: str) -> str:
    if '"' not in text and "`" not in text:
        for sign, words in _SPELLINGS.items():
            text = text.replace(sign, words)
    return text.upper() if text.isascii() else text
