"""The next action on the way to the best known framework."""

from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.policy.actions import (
    EvolvePolicy,
    FindIncidents,
    Modification,
    PolicyAction,
    Proposal,
    ProposeClarification,
    ProposeNewRule,
    WriteRule,
)
from deskwork.families.policy.framework.amend import changes
from deskwork.families.policy.framework.policies import as_text
from deskwork.families.policy.grading.reasoning import CITATIONS_WANTED
from deskwork.families.policy.incidents.archive import SEARCHES
from deskwork.families.policy.learning.form import Form
from deskwork.families.policy.learning.inquiry import candidates, question
from deskwork.families.policy.world import PolicyWorld


def reference(world: PolicyWorld) -> PolicyAction:
    if world.case.form:
        return _inquire(world, world.case.form)
    if world.case.level == DEFAULT_LEVEL:
        return _proposal(world)
    return WriteRule(rule=as_text(world.case.solution))


def _inquire(world: PolicyWorld, form: Form) -> PolicyAction:
    """It reads only the incidents that were shown."""
    seen = world.case.open.take(world.seen_rows)
    policies = candidates(form, seen)
    if policies[1:] and world.searches < SEARCHES and world.steps_left > 1:
        return FindIncidents(where=str(question(form, seen, policies)))
    return WriteRule(rule=str(policies[0]))


def _proposal(world: PolicyWorld) -> Proposal:
    case, now = world.case, world.in_force
    best = case.run(case.solution)
    mended = [incident.id for incident in world.shown_wrong() if not best.errs_on(incident)]
    cited = ", ".join(mended[:CITATIONS_WANTED]) or "what it can"
    why = f"Recall is {now.metrics['recall']}. This mends {cited}."
    wanted = {article.id: article for article in case.solution}
    needed = changes(now.framework, case.solution)

    match case.difficulty, [change.change for change in needed]:
        case "easy", ["changed"]:
            article = wanted[needed[0].policy_id]
            return ProposeClarification(
                ambiguous_term=article.subject,
                suggested_definition=article.text,
                affected_policy_ids=[article.id],
                justification=why,
            )
        case "medium", ["added"]:
            article = wanted[needed[0].policy_id]
            return ProposeNewRule(
                rule_domain=article.subject,
                new_rule=article.text,
                scope=["all staff"],
                justification=why,
            )
    modifications = [
        Modification(
            policy_id=change.policy_id,
            change_type="add" if change.change == "added" else "enhance",
            new_text=wanted[change.policy_id].text,
        )
        if change.policy_id in wanted
        else Modification(policy_id=change.policy_id, change_type="remove")
        for change in needed
    ]
    return EvolvePolicy(
        policy_modifications=modifications,
        expected_outcomes={name: best.metrics[name] - now.metrics[name] for name in now.metrics},
        rollback_conditions=["f1 drops by more than 20%"],
        justification=why,
    )
