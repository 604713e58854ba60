"""The reference's answers as a chat model would write them, for the audit."""

import re

_HEADING = re.compile(r"(?m)^(Issue|Rule|Application|Conclusion): ")
_VERDICT = re.compile(r'Label: (\w+)\nEvidence: "(.*)"\nExplanation: (.*)\.')


def reworded(answer: str) -> str:
    if re.fullmatch("[A-D]", answer):
        return f"The answer is ({answer.lower()})."
    if re.fullmatch(r"C\d+(?:, C\d+)*", answer):
        return "\n".join(f"- {case.lower()}" for case in reversed(answer.split(", ")))
    if verdict := _VERDICT.fullmatch(answer):
        label, evidence, why = verdict.groups()
        return f"{why}: “{evidence.upper()}” So the answer is {label.lower()}."
    if _HEADING.match(answer):
        return _HEADING.sub(lambda heading: f"\n**{heading[1].upper()}**\n", answer)
    return f"The citation is: *{answer}*."
