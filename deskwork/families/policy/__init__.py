"""Policy writing: mend a set of rules, which are then run on incidents that nobody has seen."""

from deskwork.families.policy.actions import PolicyAction
from deskwork.families.policy.family import Policy
from deskwork.families.policy.language.rules import check_rule
from deskwork.families.policy.view import PolicyView

__all__ = ["Policy", "PolicyAction", "PolicyView", "check_rule"]
