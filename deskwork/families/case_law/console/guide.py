"""The names in play, for the forms."""

from typing import Any

from deskwork.core.guide import Guide


def guide(seen: Any) -> Guide:
    text: Any = {"type": "string"}
    match seen.task_id.partition("/")[2]:
        case "holding":
            letters = {k: f"{k}. {option}" for k, option in zip("ABCD", seen.options, strict=True)}
            return Guide("answer", {"answer": letters})
        case "retrieval":
            cases = {c.id: f"{c.id}: {c.name}" for c in (*seen.candidates, *seen.search_results)}
            return Guide("answer", {"answer": cases}, {"answer": {"type": "array", "items": text}})
        case "entail":
            parts = {"Label": {"enum": seen.options}, "Evidence": text, "Explanation": text}
        case "summarise":
            parts = dict.fromkeys(("Issue", "Rule", "Application", "Conclusion", "Findings"), text)
        case _:
            return Guide("answer")
    shape = {"type": "object", "properties": parts, "required": list(parts)}
    return Guide("answer", shapes={"answer": shape})
