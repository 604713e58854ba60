"""The reference's answers as a chat model would write them, for the audit."""

import re

_HEADING = re.compile(r"(?m)^(Issue|Rule|Application|Conclusion|Findings): ")
_FINDING = re.compile(r"(\d) (true|false)(?:, |$)")
_VERDICT = re.compile(r'Label: (\w+)\nEvidence: "(.*)"\nExplanation: (.*)\.')


def reworded(answer: str) -> str:
    if re.fullmatch("[A-H]", answer):
        return f"The answer is ({answer.lower()})."
    if re.fullmatch(r"C\d+(?:, C\d+)*", answer):
        return "\n".join(f"- {case.lower()}" for case in reversed(answer.split(", ")))
    if verdict := _VERDICT.fullmatch(answer):
        label, evidence, why = verdict.groups()
        return f"{why}: “{evidence.upper()}” So the answer is {label.lower()}."
    if answer.startswith("Label: "):
        return re.sub(r"(?m)^(\w+): ", r"- **\1:** ", answer)
    if answer.startswith("1. "):
        return re.sub(r"(?m)^(\d)\. (.*?)\.?$", r"**[BLANK \1]:** \2.", answer).replace(
            "-", "\u2013"
        )
    if _HEADING.match(answer):
        brief, heading, findings = answer.rpartition("Findings: ")
        listed = _FINDING.sub(lambda finding: f"{finding[1]}. {finding[2].title()}\n", findings)
        return _HEADING.sub(r"\n**\1**\n", f"{heading}{listed}\n{brief}")
    return f"The answer is: *{answer}*."
