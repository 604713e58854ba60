"""The names in play, for each built-in family's forms. Only the observation is read."""

from collections.abc import Callable, Iterable
from typing import Any

from deskwork.console.forms import Guide
from deskwork.core import Observation
from deskwork.families.policy import PolicyView, check_rule


def guide_for(seen: Observation) -> Guide:
    make = _GUIDES.get(seen.family)
    return make(seen) if make else Guide()


def rule_problem(seen: Observation, text: str) -> str | None:
    return check_rule(text, seen.fields) if isinstance(seen, PolicyView) else None


def _named(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


def _warehouse(seen: Any) -> Guide:
    state = seen.state
    suppliers = _named(state.suppliers)
    return Guide(
        tool="place_order" if state.difficulty == "easy" else "get_market_prices",
        options={
            "supplier_name": suppliers,
            "new_supplier": suppliers,
            "product": _named(need.product for need in state.needs),
            "shipment_id": _named(each.shipment_id for each in state.pending_shipments),
        },
        suggestions={"quantity": [str(need.units) for need in state.needs if need.units]},
    )


def _policy(seen: Any) -> Guide:
    ids, rule = _named(policy.id for policy in seen.current_policies), seen.example_rule
    change = {"policy_id": next(iter(ids), ""), "change_type": "enhance", "new_text": rule}
    examples: dict[str, dict[str, Any]] = {
        "propose_clarification": {"suggested_definition": rule},
        "propose_new_rule": {"new_rule": rule},
        "evolve_policy": {"policy_modifications": [change]},
    }
    return Guide(
        tool=dict(zip(("easy", "medium", "hard"), examples, strict=True))[seen.info.difficulty],
        options={
            "affected_policy_ids": ids,
            "integration_points": ids,
            "policy_id": ids,
            "expected_outcomes": _named(seen.system_metrics),
        },
        suggestions={"ambiguous_term": [], "rule_domain": []},
        examples=examples,
        rules=frozenset({"suggested_definition", "new_rule", "new_text"}),
        glossary={f.name: f"{', '.join(f.values) or f.type}. {f.description}" for f in seen.fields},
    )


def _cards(seen: Any) -> Guide:
    cards = _named(card.name for card in seen.cards)
    return Guide(
        tool="submit_recommendation",
        options={"cards": cards, "card": cards, "housing_option": _named(seen.housing_options)},
    )


def _case_law(seen: Any) -> Guide:
    text: Any = {"type": "string"}
    match seen.task_id.partition("/")[2]:
        case "holding":
            letters = {k: f"{k}. {option}" for k, option in zip("ABCD", seen.options, strict=True)}
            return Guide("answer", {"answer": letters})
        case "retrieval":
            cases = {c.id: f"{c.id}: {c.name}" for c in (*seen.candidates, *seen.search_results)}
            return Guide("answer", {"answer": cases}, {"answer": {"type": "array", "items": text}})
        case "entail":
            parts = {"Label": {"enum": seen.options}, "Evidence": text, "Explanation": text}
        case "summarise":
            parts = dict.fromkeys(("Issue", "Rule", "Application", "Conclusion"), text)
        case _:
            return Guide("answer")
    shape = {"type": "object", "properties": parts, "required": list(parts)}
    return Guide("answer", shapes={"answer": shape})


_GUIDES: dict[str, Callable[[Any], Guide]] = {
    "supply_chain": _warehouse,
    "policy": _policy,
    "cards": _cards,
    "case_law": _case_law,
}
