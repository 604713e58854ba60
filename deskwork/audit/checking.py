"""What the rules share: the limits, and the two ways in which a check can fail to pass."""

CHEAT_LIMIT = 0.30
NO_REFERENCE = "no reference answers were given"
TOLERANCE = 1e-5


class BrokenRuleError(Exception):
    """An instance breaks the rule."""


class UncheckableError(Exception):
    """The family gives the audit nothing to check this rule with."""


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise BrokenRuleError(otherwise)
