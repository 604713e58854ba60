"""The actions. Each docstring is the line that the model reads."""

import json
import re
from contextlib import suppress
from itertools import dropwhile, takewhile
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from deskwork.core import Action

_MOST_ITEMS = 20
_CHANGE = re.compile(r"([-+\u2212]?)\s?(\d*\.?\d+)\s?(%|pp|p?(?:oints?|ts?)|percent)?")
_RULE = re.compile(r"\b(?:flag|allow) (?:\w+ ){0,3}(?:if|when)\b|^\w+ ?[<>]=? ?[0-9]+\.?$", re.I)
_DOWN = re.compile(r"decreas|reduc|drop|fall|down|lower|declin")
_CHANGE_TYPES = {"delete": "remove", "new": "add", "tighten": "restrict", "narrow": "restrict"}
_CHANGE_TYPES |= dict.fromkeys(("modify", "update", "replace", "edit", "change"), "enhance")


def _unpacked(value: object) -> Any:
    """A list or an object that was sent as a JSON string."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _as_list(value: object) -> Any:
    value = _unpacked(value)
    if value is None or value == "":
        return []
    return value if isinstance(value, list | tuple) else [value]


def _as_names(value: object) -> Any:
    value = _unpacked(value)
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return _as_list(value)


def _as_text(value: object) -> Any:
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    return "" if value is None else str(value) if type(value) in (int, float) else value


def _as_change(value: object) -> Any:
    """0.05, "0.05", "+5%", 5 and "up 5 points" are one change, since metrics run from 0 to 1."""
    if isinstance(value, str) and len(found := _CHANGE.findall(value[:100].lower())) == 1:
        sign, digits, unit = found[0]
        down = sign in ("-", "\u2212") or _DOWN.search(value[:100].lower())
        value = float(digits) / (100 if unit else 1) * (-1 if down else 1)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= 100:
        raise ValueError('should be a change, such as 0.05 or "-5%"')
    return round(value / 100 if abs(value) > 1 else value, 6)


def _as_change_type(value: object) -> Any:
    word = value.strip().lower() if isinstance(value, str) else None
    return value if word is None else _CHANGE_TYPES.get(word, word)


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[str, Field(max_length=200), BeforeValidator(_as_text)]
Names = Annotated[list[Name], Field(max_length=_MOST_ITEMS), BeforeValidator(_as_names)]
Forecast = Annotated[
    dict[Name, Annotated[float, BeforeValidator(_as_change)]],
    Field(max_length=_MOST_ITEMS),
    BeforeValidator(lambda value: _unpacked(value) or {}),
]


class Modification(BaseModel):
    """`enhance` and `restrict` both put `new_text` in place of the policy's text."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    policy_id: Name = ""
    change_type: Annotated[
        Literal["enhance", "restrict", "add", "remove"], BeforeValidator(_as_change_type)
    ]
    new_text: Text = ""
    reason: Text = ""


class ProposeClarification(Action):
    """Define a term. The definition becomes the rule of the policy that uses it."""

    action_type: Literal["propose_clarification"] = "propose_clarification"
    ambiguous_term: Name
    suggested_definition: Text
    affected_policy_ids: Names = Field(default_factory=list)
    justification: Text
    think: Text = ""


class ProposeNewRule(Action):
    """Add a policy; the same rule_domain again replaces it. Only new_rule is executed."""

    action_type: Literal["propose_new_rule"] = "propose_new_rule"
    rule_domain: Name
    new_rule: Text
    scope: Names = Field(default_factory=list)
    integration_points: Names = Field(default_factory=list)
    justification: Text
    think: Text = ""


def _ask_for_a_forecast(schema: dict[str, Any]) -> None:
    """A call without one is still run, since only `task_hard` loses marks by it."""
    schema["required"].insert(1, "expected_outcomes")


class EvolvePolicy(Action):
    """Change several policies at once, and predict the result in expected_outcomes."""

    model_config = ConfigDict(json_schema_extra=_ask_for_a_forecast)

    action_type: Literal["evolve_policy"] = "evolve_policy"
    policy_modifications: Annotated[
        list[Modification], Field(max_length=_MOST_ITEMS), BeforeValidator(_as_list)
    ]
    expected_outcomes: Forecast = Field(
        default_factory=dict,
        description="How much each metric will change, such as 0.2 for recall. "
        "Without it, task_hard scores at most 0.5.",
    )
    rollback_conditions: Annotated[
        list[Text], Field(max_length=_MOST_ITEMS), BeforeValidator(_as_list)
    ] = Field(default_factory=list)
    justification: Text
    think: Text = ""


class WriteRule(Action):
    """Give your answer. It takes the place of every policy in force."""

    action_type: Literal["write_rule"] = "write_rule"
    rule: Text


class FindIncidents(Action):
    """Search the archive for incidents that meet a condition."""

    action_type: Literal["find_incidents"] = "find_incidents"
    where: Text


def read_plain(reply: str) -> dict[str, str] | None:
    """A reply's last rule, with the lines of rules just before it. Earlier ones are drafts."""
    bare = (line.replace("**", "").strip() for line in reversed(reply.splitlines()))
    lines = [line[1:-1] if line[0] == line[-1] in '"`' else line for line in bare if line]
    rules = list(takewhile(_RULE.search, dropwhile(lambda line: not _RULE.search(line), lines)))
    return {"action_type": "write_rule", "rule": "\n".join(reversed(rules))} if rules else None


Proposal = ProposeClarification | ProposeNewRule | EvolvePolicy
PolicyAction = Proposal | WriteRule | FindIncidents
