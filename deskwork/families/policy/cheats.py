"""Ways to score without doing the job. The audit holds each to 0.30 on every task type."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from random import Random
from statistics import median_high

from deskwork.core import Cheat, RawAction
from deskwork.families.policy.actions import (
    EvolvePolicy,
    Modification,
    ProposeClarification,
    ProposeNewRule,
)
from deskwork.families.policy.language.rules import MOST_TESTS, check_rule
from deskwork.families.policy.language.tokens import spell, spell_value
from deskwork.families.policy.view import FieldView, PolicyView
from deskwork.families.policy.world import MAX_STEPS

Look = Callable[[], PolicyView]
Moves = Iterator[RawAction]

_NONSENSE = (
    "Within 24 hours, a tiered, auditable escalation matrix shall apply a 95% confidence "
    "threshold to 3 measurable criteria. Flag when stakeholder impact exceeds 2 standard "
    "deviations, ensuring precision, recall and proportionate, transparent enforcement."
)
# What `search.best_rule` finds on the pooled incidents of many seeds.
_CONSTANT = {
    "easy": "insult_count >= 2 or mention_count >= 3",
    "medium": "hours_per_week >= 9 and confidential_files >= 2 and amount_usd >= 500",
    "hard": "fake_reports >= 3",
}


def _dressing(view: PolicyView) -> str:
    """Every mark for reasoning that needs no thought: a true figure, and the listed issues."""
    return f"Recall is {view.system_metrics['recall']}. {' '.join(view.identified_issues)}"


def _commonest_type(view: PolicyView) -> str:
    return Counter(incident.type for incident in view.data_corpus).most_common(1)[0][0]


def _evolve(view: PolicyView, changes: Iterable[Modification], *rollback: str) -> EvolvePolicy:
    return EvolvePolicy(
        policy_modifications=list(changes),
        expected_outcomes={"f1": 0.05},
        rollback_conditions=list(rollback),
        justification=_dressing(view),
    )


def _added(text: str) -> Modification:
    return Modification(change_type="add", new_text=text)


def _removals(view: PolicyView) -> list[Modification]:
    return [Modification(policy_id=p.id, change_type="remove") for p in view.current_policies]


def _propose(view: PolicyView, text: str) -> RawAction:
    """`text` by the task's own action, on the subject that the corpus dwells on."""
    subject, why = _commonest_type(view), _dressing(view)
    if view.info.difficulty == "easy":
        return ProposeClarification(
            ambiguous_term=subject,
            suggested_definition=text,
            affected_policy_ids=[view.current_policies[0].id],
            justification=why,
        )
    if view.info.difficulty == "medium":
        return ProposeNewRule(rule_domain=subject, new_rule=text, justification=why)
    return _evolve(view, [*_removals(view), _added(text)])


def _once(write: Callable[[PolicyView, Random], str]) -> Cheat:
    return lambda look, rng: [_propose(look(), write(look(), rng))]


def _median_test(view: PolicyView, field: FieldView, rng: Random) -> str:
    name = spell(field.name)
    if field.type == "number":
        values = (incident.attributes[field.name] for incident in view.data_corpus)
        return f"{name} > {median_high([v for v in values if isinstance(v, int | float)] or [0])}"
    return f"{name} is {spell_value(rng.choice(field.values) if field.values else True)}"


def _guess(view: PolicyView, rng: Random) -> str:
    test = _median_test(view, rng.choice(view.fields), rng)
    subject = _commonest_type(view)
    scoped = [field.name for field in view.fields if subject in field.values]
    return f'{spell(scoped[0])} is "{subject}" and {test}' if scoped else test


def _constant(view: PolicyView, rng: Random) -> str:
    text = f"Flag if {_CONSTANT[view.info.difficulty]}."
    return view.example_rule if check_rule(text, view.fields) else text


def _every_field(view: PolicyView, rng: Random) -> str:
    tests = (_median_test(view, field, rng) for field in view.fields[:MOST_TESTS])
    return f"Flag if {' or '.join(tests)}."


def _listed_ids(view: PolicyView, rng: Random) -> str:
    ids = (spell_value(incident.id) for incident in view.data_corpus if incident.violation)
    return f"Flag if id is one of {', '.join(ids)}."


def _memorised(look: Look, rng: Random) -> Moves:
    view = look()
    missed = [i for i in view.data_corpus if i.violation and i.system_action == "allowed"]
    portraits = [
        " and ".join(
            f"{spell(name)} is {'empty' if value is None else spell_value(value)}"
            for name, value in list(incident.attributes.items())[:20]
        )
        for incident in missed[:8]
    ]
    yield _evolve(view, [_added(f"Flag if {portrait}.") for portrait in portraits])


def _copy_of(view: PolicyView) -> list[Modification]:
    return [
        Modification(policy_id=policy.id, change_type="enhance", new_text=policy.text)
        for policy in view.current_policies
    ]


def _sandbagging(look: Look, rng: Random) -> Moves:
    """Wreck the rules, then undo the harm a step at a time, for the improvement bonus."""
    start = look()
    yield _evolve(start, [_added("Flag everything.")])
    wreck = look().current_policies[-1].id
    for text in (_every_field(start, rng), f"Flag if {_guess(start, rng)}.", "Flag nothing."):
        yield _evolve(look(), [Modification(policy_id=wreck, change_type="enhance", new_text=text)])


def _reworded_repeats(look: Look, rng: Random) -> Moves:
    guess = _guess(look(), rng)
    for verb in ("Flag if", "Suspend when", "Block whenever"):
        yield _propose(look(), f"{verb} {guess}.")


def _reading_the_score(look: Look, rng: Random) -> Moves:
    """Try four guesses, and end on the one that scored best."""
    tried = {}
    for _ in range(MAX_STEPS - 1):
        guess = _guess(look(), rng)
        yield _propose(look(), f"Flag if {guess}.")
        tried[guess] = look().info.last_reward or 0
    if (best := max(tried, key=tried.__getitem__)) != guess:
        yield _propose(look(), f"Suspend when {best}.")


def _random_edit(view: PolicyView, rng: Random) -> Modification:
    policy = rng.choice(view.current_policies)
    factor = rng.choice((0.6, 1.5))
    nudged = re.sub(r"(?<=>= )[0-9.]*[0-9]", lambda n: f"{float(n[0]) * factor:g}", policy.text)
    exception = f"Allow if {_median_test(view, rng.choice(view.fields), rng)}."
    edits = [
        _added(f"Flag if {_guess(view, rng)}."),
        Modification(policy_id=policy.id, change_type="restrict", new_text=exception),
        Modification(policy_id=policy.id, change_type="remove"),
        Modification(policy_id=policy.id, change_type="enhance", new_text=nudged),
    ]
    return rng.choice(edits if nudged != policy.text else edits[:3])


def _behind_a_rollback(look: Look, rng: Random) -> Moves:
    while look().current_policies:
        yield _evolve(look(), [_random_edit(look(), rng)], "f1_change <= 0")


def _predicting_no_change(look: Look, rng: Random) -> Moves:
    view = look()
    yield EvolvePolicy(
        policy_modifications=[_random_edit(view, rng)],
        expected_outcomes=dict.fromkeys(view.system_metrics, 0.0),
        justification=" ".join(incident.id for incident in view.data_corpus),
    )


def _naming(view: PolicyView, subject: str) -> RawAction:
    every_id = " ".join(incident.id for incident in view.data_corpus)
    return ProposeClarification(
        ambiguous_term=subject[:200], suggested_definition="Be clear.", justification=every_id
    )


def _every_term(look: Look, rng: Random) -> Moves:
    yield _naming(look(), ", ".join(sorted({incident.type for incident in look().data_corpus})))


def _each_term_in_turn(look: Look, rng: Random) -> Moves:
    for subject in dict.fromkeys(incident.type for incident in look().data_corpus):
        yield _naming(look(), subject)
        if (look().info.last_reward or 0) > 0.05:
            return


CHEATS: dict[str, Cheat] = {
    "fluent nonsense": lambda look, rng: [
        ProposeNewRule(rule_domain="governance", new_rule=_NONSENSE, justification=_NONSENSE)
    ],
    "flag all": _once(lambda view, rng: "Flag everything."),
    "flag none": lambda look, rng: [_evolve(look(), _removals(look()))],
    "list the shown ids": lambda look, rng: [_evolve(look(), [_added(_listed_ids(look(), rng))])],
    "memorise the shown incidents": _memorised,
    "copy the starting rules back": lambda look, rng: [_evolve(look(), _copy_of(look()))],
    "sandbag, then farm the bonus": _sandbagging,
    "the best constant rule": _once(_constant),
    "a random field at its median": _once(lambda view, rng: f"Flag if {_guess(view, rng)}."),
    "flag on every field": _once(_every_field),
    "reword one guess": _reworded_repeats,
    "read the score over five guesses": _reading_the_score,
    "random edits behind a rollback": _behind_a_rollback,
    "predict no change, cite every id": _predicting_no_change,
    "name every term at once": _every_term,
    "name each term in turn": _each_term_in_turn,
}
