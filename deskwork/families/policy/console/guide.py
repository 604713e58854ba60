"""The names in play, for the forms."""

from typing import Any

from deskwork.core.guide import Guide, as_options
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.policy.language.rules import check_rule
from deskwork.families.policy.tasks import tools_at


def guide(seen: Any) -> Guide:
    ids, rule = as_options(policy.id for policy in seen.current_policies), seen.example_rule
    change = {"policy_id": next(iter(ids), ""), "change_type": "enhance", "new_text": rule}
    examples: dict[str, dict[str, Any]] = {
        "propose_clarification": {"suggested_definition": rule},
        "propose_new_rule": {"new_rule": rule},
        "evolve_policy": {"policy_modifications": [change]},
    }
    own = dict(zip(("easy", "medium", "hard"), examples, strict=True))[seen.info.difficulty]
    return Guide(
        tool=own if seen.level == DEFAULT_LEVEL else tools_at(seen.level)[0],
        options={
            "affected_policy_ids": ids,
            "integration_points": ids,
            "policy_id": ids,
            "expected_outcomes": as_options(seen.system_metrics),
        },
        suggestions={"ambiguous_term": [], "rule_domain": []},
        examples=examples,
        rules=frozenset({"suggested_definition", "new_rule", "new_text", "rule"}),
        revised=True,
        check=lambda text: check_rule(text, seen.fields),
        glossary={f.name: f"{', '.join(f.values) or f.type}. {f.description}" for f in seen.fields},
    )
