"""The parts of a printed decision: heading, syllabus, the court's opinion, and the rest."""

import re

from deskwork.families.case_law.corpus.case import Case, Heading
from deskwork.families.case_law.text.citations import find_cites

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)

_OPENING = re.compile(
    r"(?:delivered|announced) the (?:following )?(?:opinion|judgment)\b[^\n.:;]{0,200}[.:;]?\s*"
    r"|(?m:^)(?:PER CURIAM|Per Curiam|OPINION|Opinion)\b[.:]?\s+(?=[A-Z])|(?<=[\]\d] )PER CURIAM\. "
    r"|(?m:^)[A-Z][\w'. ]{1,40}(?:, J[Rr]\.|, I+)?, "
    r"(?:(?:Chief|Circuit|District|Senior|Presiding) )*"
    r"(?:Judge|Justice|C\. ?J|P\. ?J|J)[.:]+\s+"
)
_JUDGE = (
    r"(?:M[RrEe][.,] |The |THE )?(?i:(?:chief )?justices?) [^\n]{0,160}?"
    r"|[A-Z][\w' ]{1,30}, [^\n]{0,30}?(?:Judge|Justice|J\.)[^\n]{0,200}?"
)
_SEPARATE = re.compile(
    rf"\n(?:(?:{_JUDGE})\b(?:dissent(?:ing|s)?|concur(?:ring|s)?|took no part)\b[^\n]{{0,80}}"
    r"|NOTES|APPENDIX[^\n]{0,80}|(?:Separate|Dissenting|Concurring) opinion[^\n]{0,80})(?=\n|$)"
)
_CLOSING = re.compile(
    r"It is so ordered\.|(?:So ordered|\b(?:Affirmed|Reversed)(?: and remanded)?)\.(?=\n)"
)
# Where footnotes follow unmarked, the last paragraph that ends on the outcome closes the opinion.
_LAST_DECREE = re.compile(
    r"(?s).*\b(?:judgments?|decrees?|order)\b[^.\n]{0,120}\b(?:is|are|be)\b[^.\n]{0,20}"
    r" (?:affirmed|reversed)\b[^.\n]{0,120}\.(?=\n.{80})"
)
_DATE = re.compile(rf"({'|'.join(month[:3] for month in MONTHS)})[a-z]*\.? (\d\d?), (\d{{4}})")
_PARTIES = re.compile(r"\s(?:v|vs)\.?\s|^(?i:in re|ex parte|in the matter of)\s")
_COURT = re.compile(
    r"(?i)(?:the )?(?:united states|supreme|court of|district|circuit|superior)\b.*"
)
_HEAD_LINES = 14
_FURTHEST_OPENING = 60_000


def read_layout(text: str, footnotes: str = "") -> Case:
    """Part a text that may hold everything, or only the opinion."""
    opening = _OPENING.search(text, 0, min(_FURTHEST_OPENING, max(600, len(text) * 2 // 3)))
    if opening and (separate := _SEPARATE.search(text, 0, opening.end() + 200)):
        # What opens there is a dissent, after an opinion that names no author.
        opening = None if separate.start() < opening.start() else opening
    head, body = (text[: opening.start()], text[opening.end() :]) if opening else ("", text)
    if author := _OPENING.match(body):
        body = body[author.end() :]
    ends = [match.start() for match in [_SEPARATE.search(body)] if match]
    ends += [match.end() for match in [_CLOSING.search(body, len(body) // 5)] if match]
    decree = None if ends else _LAST_DECREE.match(body, len(body) // 2)
    if decree and re.search(r"(?i)(?:affirm|revers)\w+\W*$", body[-30:]) is None:
        ends.append(decree.end())
    end = min(ends, default=len(body))
    heading = read_heading(head or "\n".join(_short_lines(text)))
    return Case(heading, body[:end].strip(), head, f"{body[end:]}\n{footnotes}".strip())


def _short_lines(text: str) -> list[str]:
    lines = text[:3000].split("\n")
    return lines[: next((at for at, line in enumerate(lines) if len(line) > 1000), len(lines))]


def read_heading(head: str) -> Heading:
    lines = [line for line in head.split("\n", _HEAD_LINES)[:_HEAD_LINES] if len(line) < 1000]
    own = [found.cite for line in lines for found in find_cites(line) if _alone(line, found.end)]
    caption = next((line for line in lines if _PARTIES.search(line)), "")
    courts = (line for line in lines if line != caption and len(line) < 100)
    court = next((line for line in courts if _COURT.match(line) and "court" in line.lower()), "")
    return Heading(caption=caption, court=court.rstrip("."), date=_date(lines), cites=tuple(own))


def _alone(line: str, end: int) -> bool:
    return line[0].isdigit() and len(line) < 50 and len(line) - end <= len(" (1999)")


def _date(lines: list[str]) -> str:
    dated = [line for line in lines if len(line) < 150 and _DATE.search(line)]
    decided = [line[at:] for line in dated if (at := line.find("Decided")) >= 0]
    for line in decided or [line for line in dated if not re.search("(?i)argued|submitted", line)]:
        for month, day, year in _DATE.findall(line):
            return f"{year}-{[name[:3] for name in MONTHS].index(month) + 1:02}-{int(day):02}"
    bracketed = re.search(r"\((\d{4})\)$", lines[0]) if lines else None
    return bracketed[1] if bracketed else ""
