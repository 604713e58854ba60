"""The names in play, for the forms."""

import re
from typing import Any

from deskwork.core.guide import Guide, as_options
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.case_law.tasks.holding import LETTERS


def guide(seen: Any) -> Guide:
    text: Any = {"type": "string"}
    tool = "search_cases" if seen.level > DEFAULT_LEVEL and not seen.candidates else "answer"
    match seen.task_id.partition("/")[2]:
        case "holding" if seen.level < DEFAULT_LEVEL:
            return Guide(tool, {"answer": as_options(seen.options)})
        case "entail" if seen.level == 1:
            return Guide(tool, {"answer": as_options(seen.options)})
        case "holding":
            letters = {k: f"{k}. {each}" for k, each in zip(LETTERS, seen.options, strict=False)}
            return Guide(tool, {"answer": letters})
        case "retrieval":
            cases = {c.id: f"{c.id}: {c.name}" for c in (*seen.candidates, *seen.search_results)}
            return Guide(tool, {"answer": cases}, {"answer": {"type": "array", "items": text}})
        case "entail":
            asked = re.findall(r"(?m)^(\w+): ", seen.instruction)
            parts = dict.fromkeys(asked, text) | {"Label": {"enum": seen.options}}
        case "summarise":
            headings = ("Issue", "Rule", "Application", "Conclusion", "Findings")
            parts = {heading: text for heading in headings if heading in seen.instruction}
        case _:
            return Guide(tool)
    shape = {"type": "object", "properties": parts, "required": list(parts)}
    return Guide(tool, shapes={"answer": shape})
