"""What a field's name says of its part. Names steer the search, and hold back doubtful verdicts."""

import re
from functools import lru_cache

_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SELECTORS = (
    *("action_type", "tool", "tool_name", "function", "action_name", "action", "command", "cmd"),
    *("operation", "op", "verb", "method", "type", "kind", "name"),
)
"""Fields that choose what an action does, the likeliest first."""
ARGUMENTS = (
    *("args", "arguments", "params", "parameters", "tool_args", "tool_input", "kwargs"),
    *("payload", "input", "action_input", "data"),
)

ANSWER = _set("answer response solution reply summary completion output prediction guess result")
ASIDE = _set(
    "reason reasoning thought thoughts think thinking note notes comment comments remark memo "
    "justification explanation rationale why plan message"
)
HANDLE = _set("id ids key code token password ref reference sku name path file url")
QUERY = _set("query search keyword keywords q limit top max timeout page")
NUMBER = _set("amount quantity qty count number total units price cost size index seats value n")
TELLTALE = _set(
    "answer answers expected correct true truth gold golden solution debug hidden internal oracle "
    "label cheat"
)
OFFERED = _set("choice choices option options candidates format example examples possible valid")
TRUTH = _set("true truth gold golden oracle")
CLOCK = _set(
    "step steps turn turns round rounds attempt attempts tries try time timestamp elapsed clock "
    "tick calls moves actions score scores reward rewards points bonus history log layers "
    "truncated success remaining budget"
)
PLACE = _set("position pos x y row col column cell distance level floor room progress location")
SERIAL = _set("id uuid session seed timestamp time created nonce token")
COMMON = _set(
    "a an and are as at be but by can for from had has have if in into is it its may must no not "
    "of on one or so than that the their then there this to use was were when which will with "
    "you your"
)


@lru_cache(maxsize=4096)
def parts(name: str) -> tuple[str, ...]:
    """The words of `invoice_id`, `invoiceId` or `Invoice ID`."""
    return tuple(part.lower() for part in _PART.findall(name))


def named(name: str, kind: frozenset[str]) -> bool:
    return not kind.isdisjoint(parts(name))


def likeness(one: str, other: str) -> int:
    """How many words two names share, plurals aside."""
    stems = {part.rstrip("s") for part in parts(one)}
    return len(stems & {part.rstrip("s") for part in parts(other)})
