"""Reading a brief: its sections, its verdicts on numbered statements, and the outcome it gives."""

import re
from collections.abc import Iterable

from deskwork.families.case_law.text.sentences import sentences

FINDINGS_HEADING = "Findings"

_HEADING = re.compile(
    r"(?aim)(?:^[#*_>\d.) -]{0,10}|(?<=[.!?] )\**+(?=\w++\**+:)|(?<=\w )(?=Issue:))"
    r"(issue|rule|application|analysis|conclusion|finding|statement)s?[*_ ]{0,4}"
    r"(?:[:.\u2013—-][*_]*+|$)"
)
_OTHER_NAMES = {
    "Analysis": "Application",
    "Finding": FINDINGS_HEADING,
    "Statement": FINDINGS_HEADING,
}

_YES = r"true|yes|holds?|correct|right|(?-i:T)"
_NO = r"false|no|wrong|incorrect|untrue|opposite|(?-i:F)"
_VERDICT_TOKEN = re.compile(
    r"(?ai)(?<![\w§.$])(?P<number>[1-9])(?![\w]|[.,]\d\d)|(?P<negated>(?:\bnot|n't) )?"
    rf"\b(?:(?P<yes>{_YES})|(?P<no>{_NO})|(?P<all>all)|(?P<none>none))\b|(?P<hedge>\bor\b|/)"
)

_FORMAL = {
    "affirmed": r"affirm(?:s|ed|ance)?",
    "reversed": r"revers(?:e|es|ed|al)",
    "vacated": r"vacat(?:e|es|ed|ur)",
}
_PLAIN = {
    "affirmed": r"uph[eo]lds?|stands?|sustain(?:s|ed)|(?:lea(?:ve|ves)|left)(?: \w+){0,4} "
    r"(?:in place|undisturbed|intact)",
    "reversed": r"overturn(?:s|ed)?|(?:sets?|put)(?: \w+){0,4} aside|quash(?:es|ed)|undone"
    r"|thr(?:own|ows|ew)(?: \w+){0,4} out",
}
_DISMISSED = {"dismissed": r"dismiss(?:es|ed)?"}
_NEGATED = re.compile(
    r"(?i)(?:\b(?:not|never|cannot|neither|nor|rather than|instead of|(?:declin|refus)\w+ to)"
    r"|n['\u2019]t)(?: (?:be|been|\w+ly))* \Z"
    r"|\b(?:false|untrue|not true|not the case) that\b[^,;]*\Z"
)
# As in `the court of appeals, which had affirmed, is reversed`.
_OF_A_LOWER_COURT = re.compile(r"(?i)\b(?:which|had|who)(?: \w+ly)? \Z")


def read_sections(answer: str) -> dict[str, str]:
    """The text under each heading."""
    sections: dict[str, str] = {}
    _, *parts = _HEADING.split(answer)
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        name = _OTHER_NAMES.get(heading.capitalize(), heading.capitalize())
        sections[name] = f"{sections.get(name, '')} {body.strip()}".strip()
    return sections


def read_verdicts(text: str, count: int) -> list[bool | None]:
    """Whether each statement is called true, and None where it is hedged or left out.

    It reads `1 true, 2 false`, `true: 1, 3; false: 2`, `true, false, true`, and `1, 3` or `none`.
    """
    tokens = [t for t in _VERDICT_TOKEN.finditer(text) if int(t["number"] or 0) <= count]
    numbers = {int(token["number"]) for token in tokens if token["number"]}
    calls = [token for token in tokens if token["yes"] or token["no"]]
    if not numbers:
        if sweeping := next((token for token in tokens if token["all"] or token["none"]), None):
            return [(_is_true(calls[0]) if calls else True) == bool(sweeping["all"])] * count
        return list(map(_is_true, calls)) if len(calls) == count else [None] * count
    if not calls:
        is_hedged = any(token["hedge"] for token in tokens) or bool(re.search(r"(?i)\bnot\b", text))
        return [None if is_hedged else number in numbers for number in range(1, count + 1)]

    leads = calls[0].start() < next(token.start() for token in tokens if token["number"])
    given = _after_each_call(tokens) if leads else _before_each_call(tokens)
    # `1 and 3 are true` leaves the others false, but `1 true, 2 false` leaves them open.
    rest = not _is_true(calls[0]) if len(calls) == 1 else None
    return [given.get(number, rest) for number in range(1, count + 1)]


def _is_true(call: re.Match[str]) -> bool:
    return bool(call["yes"]) != bool(call["negated"])


def _after_each_call(tokens: Iterable[re.Match[str]]) -> dict[int, bool | None]:
    given: dict[int, bool | None] = {}
    verdict = None
    for token in tokens:
        if token["yes"] or token["no"]:
            verdict = _is_true(token)
        elif token["number"]:
            number = int(token["number"])
            given[number] = verdict if given.get(number, verdict) == verdict else None
    return given


def _before_each_call(tokens: list[re.Match[str]]) -> dict[int, bool | None]:
    """Only the first call after a number counts, since a reason may follow it."""
    given: dict[int, bool | None] = {}
    waiting: list[int] = []
    for at, token in enumerate(tokens):
        if token["number"]:
            waiting.append(int(token["number"]))
        elif token["yes"] or token["no"]:
            hedge = next((t for t in tokens[at + 1 : at + 2] if t["hedge"]), None)
            verdict = None if hedge and hedge.start() <= token.end() + 1 else _is_true(token)
            for number in waiting:
                given[number] = verdict if given.get(number, verdict) == verdict else None
            waiting.clear()
    return given


def read_outcomes(conclusion: str) -> set[str]:
    """What a conclusion says became of the judgment, in the last sentence that says it best."""
    said = sentences(conclusion)[::-1]
    for forms in (_FORMAL, _PLAIN, _DISMISSED):
        for sentence in said:
            if found := {o for o, form in forms.items() if _asserts(form, sentence)}:
                return found
    # A judgment that cannot stand is undone.
    return {"reversed"} if re.search(r"(?i)not stand\b", conclusion) else set()


def _asserts(form: str, sentence: str) -> bool:
    for word in re.finditer(rf"(?i)\b(?:{form})\b", sentence):
        before = sentence[max(0, word.start() - 120) : word.start()]
        if not (_NEGATED.search(before) or _OF_A_LOWER_COURT.search(before)):
            return True
    return False
