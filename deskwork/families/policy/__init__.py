"""Policy writing: mend a set of rules, which are then run on incidents that nobody has seen."""

from typing import TYPE_CHECKING

from deskwork.lazy import lazy_exports

if TYPE_CHECKING:
    from deskwork.families.policy.actions import PolicyAction
    from deskwork.families.policy.family import Policy
    from deskwork.families.policy.language.rules import check_rule
    from deskwork.families.policy.view import PolicyView
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "PolicyAction": "actions",
            "Policy": "family",
            "check_rule": "language.rules",
            "PolicyView": "view",
        },
    )

__all__ = ["Policy", "PolicyAction", "PolicyView", "check_rule"]
