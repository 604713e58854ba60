"""What the agent sees. Nothing here reads the scored incidents."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, Field, SkipValidation

from deskwork.core import Cell, History, View
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.score import FLOOR
from deskwork.core.task import Difficulty
from deskwork.families.policy.incidents.archive import SEARCHES
from deskwork.families.policy.incidents.table import FieldType
from deskwork.families.policy.score import score
from deskwork.families.policy.text.briefing import brief, example_rule
from deskwork.families.policy.world import Incident, PolicyWorld

_BOOKKEEPING = ("steps", "improvement_bonus")


class IncidentView(BaseModel):
    id: str
    content: str
    type: str
    attributes: SkipValidation[dict[str, Cell]]
    system_action: Literal["flagged", "allowed"] = Field(description="Under the rules in force.")
    violation: bool


class FieldView(BaseModel):
    name: str
    type: FieldType
    description: str
    values: list[str] = Field(description="What a category may hold.")


class PolicyText(BaseModel):
    id: str
    text: str


class PolicyOutcome(BaseModel):
    metric: str
    value: float
    target: float


class ChangeView(BaseModel):
    policy_id: str
    change: Literal["added", "changed", "removed", "rolled_back"]


class PolicyInfo(BaseModel):
    task_description: str
    difficulty: Difficulty
    best_score: float
    steps_remaining: int
    last_reward: float | None
    rewards_history: list[float]
    action_history: list[dict[str, Any]]


class PolicyView(View):
    data_corpus: list[IncidentView]
    feedback_incidents: list[IncidentView] = Field(description="All that steps have added so far.")
    fields: list[FieldView]
    current_policies: list[PolicyText]
    system_metrics: dict[str, float]
    policy_outcomes: list[PolicyOutcome]
    identified_issues: list[str]
    example_rule: str = Field(description="Valid on these fields, and no hint at the answer.")
    last_changes: list[ChangeView]
    info: PolicyInfo


def observe(world: PolicyWorld, history: History, tools: str) -> PolicyView:
    case, metrics = world.case, world.in_force.metrics
    corpus = _incidents(world, case.corpus)
    return PolicyView(
        text=_standing(world) if world.steps else brief(case, tools),
        data_corpus=corpus,
        feedback_incidents=_incidents(world, world.feedback),
        fields=[
            FieldView(name=f.name, type=f.type, description=f.description, values=list(f.values))
            for f in case.open.fields
        ],
        current_policies=[PolicyText(id=a.id, text=a.text) for a in world.in_force.framework],
        system_metrics=dict(metrics),
        policy_outcomes=[
            PolicyOutcome(metric=name, value=metrics[name], target=target)
            for name, target in case.targets.items()
        ],
        identified_issues=_issues(corpus),
        example_rule=example_rule(case.open.fields),
        last_changes=[
            ChangeView(policy_id=c.policy_id, change=c.change) for c in world.last_changes
        ],
        info=PolicyInfo(
            task_description=case.goal,
            difficulty=case.difficulty,
            best_score=max(history.scores, default=FLOOR),
            steps_remaining=world.steps_left,
            last_reward=history.rewards[-1] if history.rewards else None,
            rewards_history=list(history.rewards),
            action_history=[action.as_json() for action in history.actions],
        ),
    )


def _incidents(world: PolicyWorld, incidents: Iterable[Incident]) -> list[IncidentView]:
    return [
        IncidentView(
            id=incident.id,
            content=incident.content,
            type=incident.type,
            attributes=dict(incident.attributes),
            system_action="flagged" if world.in_force.flagged[incident.row] else "allowed",
            violation=incident.violation,
        )
        for incident in incidents
    ]


def _issues(corpus: list[IncidentView]) -> list[str]:
    missed = [i.id for i in corpus if i.violation and i.system_action == "allowed"]
    wronged = [i.id for i in corpus if not i.violation and i.system_action == "flagged"]
    kinds = {"Violations that are allowed": missed, "Flagged, but no violation": wronged}
    return [f"{kind}: {', '.join(ids)}." for kind, ids in kinds.items() if ids]


def _standing(world: PolicyWorld) -> str:
    if world.case.level != DEFAULT_LEVEL and not world.closed:
        searches = f"Searches left: {SEARCHES - world.searches}. " if world.case.form else ""
        return f"{searches}Steps left: {world.steps_left}."
    result = score(world)
    reasons = [layer.reason for layer in result.layers if layer.name not in _BOOKKEEPING]
    return f"Score {result.total:.2f}. {' '.join(reasons)} Steps left: {world.steps_left}."
