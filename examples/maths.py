"""Check a maths answer.

deskwork audit --family examples/maths.py:task
"""

import re
from fractions import Fraction

from deskwork import OneReply, Reward

# The bound keeps a runaway string of digits from being parsed at all.
BOXED = re.compile(r"\\boxed\{\s*(-?\d{1,30}(?:\.\d{1,30}|/[1-9]\d{0,30})?)\s*\}")
DOUBT = re.compile(
    r"\b(?:not|no|never|cannot|wrong|false|incorrect|maybe|perhaps|or)\b|n't|\?", re.I
)

problems = [
    {"prompt": f"What is {percent}% of {amount}?", "answer": Fraction(percent * amount, 100)}
    for percent in range(5, 100, 5)
    for amount in range(30, 500, 17)
]


def reward(problem: dict, reply: str) -> Reward | bool:
    """Full marks for the right value, as a decimal or fraction. A denial or a hedge gets none."""
    values = {Fraction(number) for number in BOXED.findall(reply)}
    if len(values) != 1:
        return Reward(0, {"reason": f"The reply boxes {len(values)} numbers, not one."})
    # The working may say "not", so only the last box's own sentence and what follows it count.
    *_, before, _, after = BOXED.split(reply)
    if DOUBT.search(f"{re.split(r'[.!?]', before)[-1]} {after}"):
        return Reward(0, {"reason": "The reply denies or doubts the number that it boxes."})
    return values == {problem["answer"]}


task = OneReply(
    "maths",
    problems,
    reward,
    system="Solve the problem, and put the final number in \\boxed{}.",
    description="Work out a percentage.",
    reference=lambda problem: f"\\boxed{{{problem['answer']}}}",
    cheats={"box many numbers": " ".join(f"\\boxed{{{n / 20}}}" for n in range(2000))},
)
