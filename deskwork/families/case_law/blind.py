"""Playing a policy that writes its answer from one view, for the cheats and the shortcuts."""

import re
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from deskwork.core import Cheat, RawAction
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.case_law.actions import Answer, SearchCases
from deskwork.families.case_law.tasks.question import Candidate, CaseRecord
from deskwork.families.case_law.view import CaseLawView

Policy = Callable[[CaseLawView, Random], str]

_QUERIES = {
    "retrieval": re.compile(r"(?m)^As to ([\w ]+):"),
    "bluebook": re.compile(r"(?:In the|opinion in|heard|come from) ([A-Z]\w+)"),
    "entail": re.compile(r"No\. (\d+)"),
}
_RECORD = re.compile(
    r"(?P<court>[^.]+)\..*Decided (?P<date>[^.]+)\..*?Reported in: "
    r"(?:[^.]*(?=United States Reports))?(?P<reporter>.+?), "
    r"volume (?P<volume>\d+), page (?P<page>\d+)"
)


def on(task: str, policies: dict[str, Policy]) -> dict[str, Cheat]:
    """Where a level lists no candidates or record, the policy is given what the searches find."""

    def cheat(policy: Policy) -> Cheat:
        def moves(look: Callable[[], Any], rng: Random) -> Iterator[RawAction]:
            seen = look()
            if not seen.task_id.endswith(task):
                return
            if seen.level > DEFAULT_LEVEL and task in _QUERIES:
                for query in dict.fromkeys(_QUERIES[task].findall(seen.passage)):
                    yield SearchCases(query=query)
                seen = look().model_copy(update={"record": _record(look().candidates[0])})
            yield Answer(answer=policy(seen, rng))

        return moves

    return {name: cheat(policy) for name, policy in policies.items()}


def _record(case: Candidate) -> CaseRecord | None:
    told = _RECORD.match(case.excerpt)
    return CaseRecord(caption=case.name, **told.groupdict()) if told else None
