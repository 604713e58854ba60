"""A case, whatever shape its record had."""

import json
from dataclasses import asdict, dataclass

from deskwork.families.case_law.text.citations import Cite


class UnusableRecordError(ValueError):
    """A record that is skipped. The message says why."""


@dataclass(frozen=True, slots=True)
class Heading:
    """What identifies a case. A field is empty where the record does not say."""

    name: str = ""
    caption: str = ""
    court: str = ""
    court_abbreviation: str = ""
    date: str = ""
    """`1954-05-17`, or as much of that as is known."""
    cites: tuple[Cite, ...] = ()

    @property
    def year(self) -> int:
        return int(self.date[:4] or 0)

    def filled_from(self, other: "Heading") -> "Heading":
        fuller_date = other.date if other.date.startswith(self.date) else self.date
        return Heading(
            self.name or other.name,
            self.caption or other.caption,
            self.court or other.court,
            self.court_abbreviation or other.court_abbreviation,
            fuller_date,
            self.cites or other.cites,
        )


@dataclass(frozen=True, slots=True)
class Case:
    heading: Heading
    opinion: str = ""
    """The court's own opinion, a paragraph a line. Empty for a cluster that only names it."""
    syllabus: str = ""
    rest: str = ""
    """Footnotes and separate opinions, which are read only for what they cite."""
    cluster: str = ""
    """CourtListener's id, which joins an opinion to a cluster in another record."""


def dump_heading(heading: Heading) -> str:
    return json.dumps(asdict(heading), ensure_ascii=False)


def load_heading(stored: str) -> Heading:
    fields = json.loads(stored)
    return Heading(**{**fields, "cites": tuple(Cite(*cite) for cite in fields["cites"])})
