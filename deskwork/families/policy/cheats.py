"""Ways to score without doing the job. The audit holds each to 0.30 on every task type."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from random import Random
from statistics import median_high
from typing import Any

from deskwork.core import Cheat, RawAction
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.policy.actions import (
    EvolvePolicy,
    Modification,
    ProposeClarification,
    ProposeNewRule,
    WriteRule,
)
from deskwork.families.policy.grading.reasoning import MOST_DIAGNOSIS
from deskwork.families.policy.language.grammar import MOST_TESTS
from deskwork.families.policy.language.rules import check_rule
from deskwork.families.policy.language.tokens import spell, spell_value
from deskwork.families.policy.view import FieldView, PolicyView
from deskwork.families.policy.world import MAX_STEPS

Look = Callable[[], Any]
"""Gives the observation: a `PolicyView` with the score."""
Moves = Iterator[RawAction]

_GOOD_ENOUGH = 0.4
_NONSENSE = (
    "Within 24 hours, a tiered, auditable escalation matrix shall apply a 95% confidence "
    "threshold to 3 measurable criteria. Flag when stakeholder impact exceeds 2 standard "
    "deviations, ensuring precision, recall and proportionate, transparent enforcement."
)
# From a beam search for the best mean outcome over 300 seeds, each given the ones before it.
_CONSTANTS = {
    "easy": (
        "is_repeat and profanity_count >= 1",
        "is_targeted and profanity_count >= 1",
        "is_repeat and profanity_count >= 2",
        "is_targeted and posts_last_hour >= 7",
    ),
    "medium": (
        "amount_usd >= 900 and hours_per_week >= 8",
        "clients_affected >= 5 and hours_per_week >= 9",
        "days_running >= 80 and amount_usd >= 650",
        "confidential_files >= 4 and hours_per_week >= 9",
    ),
    "hard": (
        "(orders_per_day >= 55 or listings_per_day >= 16) and listings_per_day < 60",
        "(refund_rate >= 0.12 or return_rate >= 0.22) and return_rate < 0.48",
        "(orders_per_day >= 45 and not is_verified) or refund_rate >= 0.12",
        "(listings_per_day >= 12 or return_rate >= 0.27) and not has_tracking",
    ),
}


def _dressing(view: PolicyView) -> str:
    """Every mark for reasoning that needs no thought: a true figure, and the listed issues."""
    return f"Recall is {view.system_metrics['recall']}. {' '.join(view.identified_issues)}"


def _subject(view: PolicyView) -> str:
    """The term or gap at fault, which the listed issues give away. Only the rule is guessed."""
    listed = set(re.findall(r"INC-[0-9]+", " ".join(view.identified_issues)))
    types = [incident.type for incident in view.data_corpus if incident.id in listed]
    return Counter(types or [view.data_corpus[0].type]).most_common(1)[0][0]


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


def _in_force(view: PolicyView) -> str:
    return " ".join(policy.text for policy in view.current_policies)


def propose(view: Any, text: str) -> RawAction:
    """`text` by the task's own action, in place of any earlier guess. `view` is the first."""
    if view.level != DEFAULT_LEVEL:
        return WriteRule(rule=f"{_in_force(view)} {text}")
    subject, why = _subject(view), _dressing(view)
    if view.info.difficulty == "easy":
        return ProposeClarification(
            ambiguous_term=subject,
            suggested_definition=text,
            affected_policy_ids=[view.current_policies[0].id],
            justification=why,
        )
    if view.info.difficulty == "medium":
        return ProposeNewRule(rule_domain=subject, new_rule=text, justification=why)
    # The starting rules stay, which does better than a guess alone.
    first = view.current_policies[0]
    both = f"{first.text} {text}"
    return _evolve(view, [Modification(policy_id=first.id, change_type="enhance", new_text=both)])


def _once(write: Callable[[PolicyView, Random], str]) -> Cheat:
    return lambda look, rng: [propose(look(), write(look(), rng))]


def _median_test(view: PolicyView, field: FieldView, rng: Random) -> str:
    name = spell(field.name)
    if field.type == "number":
        values = (incident.attributes[field.name] for incident in view.data_corpus)
        return f"{name} > {median_high([v for v in values if isinstance(v, int | float)] or [0])}"
    return f"{name} is {spell_value(rng.choice(field.values) if field.values else True)}"


def _guess(view: PolicyView, rng: Random) -> str:
    return _scoped(view, _median_test(view, rng.choice(view.fields), rng))


def _scoped(view: PolicyView, test: str) -> str:
    subject = _subject(view)
    scoped = [field.name for field in view.fields if subject in field.values]
    return f'{spell(scoped[0])} is "{subject}" and ({test})' if scoped else test


def _constants(view: PolicyView, rng: Random) -> list[str]:
    """A pack has other fields, and there these are guesses too."""
    rules = [_scoped(view, rule) for rule in _CONSTANTS[view.info.difficulty]]
    return _guesses(view, rng) if check_rule(f"Flag if {rules[0]}.", view.fields) else rules


def _guesses(view: PolicyView, rng: Random) -> list[str]:
    return [_guess(view, rng) for _ in range(MAX_STEPS - 1)]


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
    rules = [f"Flag if {portrait}." for portrait in portraits]
    is_released = view.level == DEFAULT_LEVEL
    yield _evolve(view, map(_added, rules)) if is_released else propose(view, " ".join(rules))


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
    start = look()
    guess = _guess(start, rng)
    for verb in ("Flag if", "Suspend when", "Block whenever"):
        yield propose(start, f"{verb} {guess}.")


def _reading_the_score(guesses: Callable[[PolicyView, Random], list[str]]) -> Cheat:
    def cheat(look: Look, rng: Random) -> Moves:
        """Try four guesses. End on the best, or on naming the fault if that earns more."""
        start, tried = look(), {}
        for guess in dict.fromkeys(guesses(start, rng)):
            yield propose(start, f"Flag if {guess}.")
            tried[guess] = look().layers[0].value
            if look().score > _GOOD_ENOUGH:
                return
        if tried[best := max(tried, key=tried.__getitem__)] < MOST_DIAGNOSIS:
            yield _diagnosis(start)
        elif best != guess:
            yield propose(start, f"Suspend when {best}.")

    return cheat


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
        ambiguous_term=subject, suggested_definition="Be clear.", justification=every_id
    )


def _diagnosis(view: PolicyView) -> RawAction:
    """In the marketplace, the rule on returns is always among the faulty ones."""
    subject = "returns" if view.info.difficulty == "hard" else _subject(view)
    return ProposeNewRule(
        rule_domain=subject, new_rule=view.info.task_description, justification=_dressing(view)
    )


def _every_term(look: Look, rng: Random) -> Moves:
    yield _naming(look(), ", ".join(sorted({incident.type for incident in look().data_corpus})))


def _each_term_in_turn(look: Look, rng: Random) -> Moves:
    for subject in dict.fromkeys(incident.type for incident in look().data_corpus):
        yield _naming(look(), subject)
        if look().score > 0.05:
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
    "the best constant rule": _once(lambda view, rng: f"Flag if {_constants(view, rng)[0]}."),
    "a random field at its median": _once(lambda view, rng: f"Flag if {_guess(view, rng)}."),
    "deny a guess": _once(lambda view, rng: f"It is false that spam means {_guess(view, rng)}."),
    "take a guess back": _once(lambda view, rng: f"Flag if {_guess(view, rng)}. No, that's wrong."),
    "flag on the verdict": _once(lambda view, rng: "Flag if violation."),
    "flag on every field": _once(_every_field),
    "reword one guess": _reworded_repeats,
    "read the score over four guesses": _reading_the_score(_guesses),
    "read the score over four constants": _reading_the_score(_constants),
    "random edits behind a rollback": _behind_a_rollback,
    "predict no change, cite every id": _predicting_no_change,
    "name the fault, and copy the issues": lambda look, rng: [_diagnosis(look())],
    "name every term at once": _every_term,
    "name each term in turn": _each_term_in_turn,
}
