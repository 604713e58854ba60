"""The policies in force, and what they decide together."""

from dataclasses import dataclass

import numpy as np

from deskwork.families.policy.incidents.table import Incidents, Mask
from deskwork.families.policy.language.conditions import Condition, any_of
from deskwork.families.policy.language.rules import Rules


@dataclass(frozen=True, slots=True)
class Article:
    """One policy. With no rule that flags, its subject is left to the staff's own calls."""

    id: str
    subject: str
    text: str
    rules: Rules
    proposed: bool = False
    """Whether the agent added it."""


Framework = tuple[Article, ...]


def article_id(number: int) -> str:
    return f"POL-{number:03}"


def written(number: int, subject: str, verb: str, condition: Condition) -> Article:
    text = f"{subject[0].upper()}{subject[1:]}. {verb} if {condition}."
    return Article(article_id(number), subject, text, Rules((condition,)))


def as_text(framework: Framework) -> str:
    """The rules alone, as they were compiled."""
    return " ".join(str(article.rules) for article in framework)


def decide(framework: Framework, incidents: Incidents) -> Mask:
    """What is flagged. An exception binds its own policy, or all if that flags nothing itself."""
    flagged = np.zeros(len(incidents), dtype=bool)
    general: list[Condition] = []
    for article in framework:
        rules = article.rules
        if rules.flag:
            flagged |= rules.condition.holds(incidents)
        elif article.subject in incidents.calls and not article.proposed:
            flagged |= incidents.calls[article.subject] & (~any_of(rules.allow)).holds(incidents)
        else:
            general += rules.allow
    return flagged & (~any_of(general)).holds(incidents)
