"""What a proposal does to the framework. It applies whole or not at all."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from deskwork.core.names import fold, unknown_name
from deskwork.families.policy.actions import (
    Modification,
    Proposal,
    ProposeClarification,
    ProposeNewRule,
)
from deskwork.families.policy.framework.policies import Article, Framework, article_id
from deskwork.families.policy.incidents.table import Field
from deskwork.families.policy.language.rules import Rules, read_rules
from deskwork.families.policy.language.tokens import RuleError


@dataclass(frozen=True, slots=True)
class Change:
    policy_id: str
    change: Literal["added", "changed", "removed", "rolled_back"]


def amend(framework: Framework, action: Proposal, fields: tuple[Field, ...]) -> Framework:
    """Raises `RuleError`, with feedback, if the proposal cannot be carried out."""
    if isinstance(action, ProposeClarification):
        return _clarify(framework, action, fields)
    if isinstance(action, ProposeNewRule):
        return _add_rule(framework, action, fields)
    if not action.policy_modifications:
        raise RuleError("policy_modifications is empty.")
    before = framework
    for number, modification in enumerate(action.policy_modifications, 1):
        try:
            framework = _modify(framework, modification, fields, before)
        except RuleError as error:
            raise RuleError(f"Modification {number}: {error}") from None
    return framework


def changes(before: Framework, after: Framework) -> tuple[Change, ...]:
    old, new = ({article.id: article for article in framework} for framework in (before, after))
    return tuple(
        Change(key, "added" if key not in old else "removed" if key not in new else "changed")
        for key in old | new
        if old.get(key) != new.get(key)
    )


def find_article(framework: Framework, name: str) -> Article | None:
    """By its id, in any spelling (`pol_1`, `1`), or by its subject."""
    number = re.fullmatch(r"(?:p|pol|policy)?([0-9]{1,6})", fold(name))
    wanted = fold(article_id(int(number[1])) if number else name)
    return next((a for a in framework if wanted in (fold(a.id), fold(a.subject))), None)


def _article(framework: Framework, name: str) -> Article:
    if article := find_article(framework, name):
        return article
    raise RuleError(unknown_name("policy", name, [article.id for article in framework]))


def _clarify(
    framework: Framework, action: ProposeClarification, fields: tuple[Field, ...]
) -> Framework:
    text, term = action.suggested_definition, action.ambiguous_term
    rules = read_rules(text, fields)
    users = [article for article in framework if fold(article.subject) == fold(term)]
    users = users or [_article(framework, name) for name in action.affected_policy_ids]
    if not users:
        return (*framework, Article(_free_id(framework), term, text, rules, proposed=True))
    return _rewritten(framework, users, text, rules)


def _add_rule(framework: Framework, action: ProposeNewRule, fields: tuple[Field, ...]) -> Framework:
    text, domain = action.new_rule, action.rule_domain
    rules = read_rules(text, fields)
    # A policy that has no rule yet takes this one. A starting rule is never lost by a name clash.
    same = [
        article
        for article in framework
        if fold(article.subject) == fold(domain) and (article.proposed or not article.rules.flag)
    ]
    if same:
        return _rewritten(framework, same, text, rules)
    return (*framework, Article(_free_id(framework), domain, text, rules, proposed=True))


def _modify(
    framework: Framework, change: Modification, fields: tuple[Field, ...], before: Framework
) -> Framework:
    if change.change_type == "remove":
        removed = _article(framework, change.policy_id)
        return tuple(article for article in framework if article is not removed)
    rules = read_rules(change.new_text, fields)
    if change.change_type != "add":
        return _rewritten(
            framework, [_article(framework, change.policy_id)], change.new_text, rules
        )
    name = change.policy_id.strip()
    if not fold(name) or find_article(framework, name):
        name = _free_id((*before, *framework))
    return (*framework, Article(name, name, change.new_text, rules, proposed=True))


def _rewritten(
    framework: Framework, targets: Iterable[Article], text: str, rules: Rules
) -> Framework:
    def rewrite(article: Article) -> Article:
        if rules.flag:
            return replace(article, text=text, rules=rules)
        # An exception alone narrows the policy, and does not take its place.
        narrowed = Rules(article.rules.flag, article.rules.allow + rules.allow)
        return replace(article, text=f"{article.text} {text}", rules=narrowed)

    ids = {article.id for article in targets}
    return tuple(rewrite(article) if article.id in ids else article for article in framework)


def _free_id(framework: Framework) -> str:
    candidates = map(article_id, count(len({article.id for article in framework}) + 1))
    return next(name for name in candidates if not find_article(framework, name))
