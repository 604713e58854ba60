"""`bluebook` as levels 4 and 5 pose it: several citations to pages, in full or in a short form."""

import re
from collections.abc import Mapping
from statistics import fmean
from typing import ClassVar, Literal, Self

from deskwork.core.choice import readable
from deskwork.families.case_law.tasks.bluebook import Bluebook, unstyled
from deskwork.families.case_law.tasks.question import Marks, Question, Sheet, Stored
from deskwork.families.case_law.tasks.researched import share_left
from deskwork.families.case_law.text.citations import find_cites
from deskwork.families.case_law.text.names import abbreviate

Form = Literal["full", "short", "id"]

_LONGEST_LINE = 300
_NUMBERED = re.compile(r"(?i)(?:^|(?<=[.;)\d] ))[-#\[( ]{0,4}(?:blank )?([1-9])[\]).:]{1,2} ")
_PAGES = r"(?P<first>\d{1,4})(?: ?[-\u2013—] ?(?P<last>\d{1,4}))?"
_FORMS: dict[Form, re.Pattern[str]] = {
    "full": re.compile(rf"(?P<before>.+ \d+), (?:at )?{_PAGES}(?P<after> ?\([^()]+\))"),
    "short": re.compile(rf"(?P<name>[^\d]+?),? (?P<place>\d+ .+?),? at {_PAGES}"),
    "id": re.compile(rf"(?i)id\.?(?:,? at {_PAGES})?"),
}


class PinCite(Stored):
    case: Bluebook
    form: Form
    pages: tuple[int, int]

    def mark(self, line: str, earlier: Self | None) -> float | None:
        """The share of its form that is right. None if it is not this citation."""
        said = _FORMS[self.form].fullmatch(line.rstrip(".;"))
        if not said:
            return None
        if not said["first"]:
            return 1.0 if earlier and earlier.pages == self.pages else None
        first, last = said["first"], said["last"] or said["first"]
        if (int(first), int(first[: -len(last)] + last)) != self.pages:
            return None
        if self.form == "full":
            marks = self.case.mark(said["before"] + said["after"])
            return marks["form"][0] if marks["components"][0] == 1 else None
        return self._mark_short(said["name"], said["place"]) if self.form == "short" else 1.0

    def _mark_short(self, name: str, place: str) -> float | None:
        wanted = self.case.record.volume, self.case.reporter
        is_placed = [found.cite[:2] for found in find_cites(f"{place} 1")] == [wanted]
        is_named = name.casefold() == self._short_name().casefold() or self.case.is_named(name)
        if not (is_placed and is_named):
            return None
        return 1.0 if place == " ".join(wanted) else 0.5

    def _short_name(self) -> str:
        return self.case.name.partition(" v. ")[0]

    def solution(self, earlier: Self | None) -> str:
        first, last = map(str, self.pages)
        pin = first if first == last else f"{first}-{last[1:] if first[0] == last[0] else last}"
        case = self.case
        if self.form == "id":
            return "Id." if earlier and earlier.pages == self.pages else f"Id. at {pin}"
        place = f"{case.record.volume} {case.reporter}"
        if self.form == "short":
            return f"{self._short_name()}, {place} at {pin}"
        court = f"{case.court} {case.year}".strip()
        return f"{abbreviate(case.name)}, {place} {case.record.page}, {pin} ({court})"


class PinCites(Question):
    task = Bluebook.task
    weights: ClassVar[Mapping[str, float]] = Bluebook.weights

    wanted: tuple[PinCite, ...]

    def sheet(self) -> Sheet:
        return Sheet(
            "Write each blank's citation in Bluebook form, on a line that starts with its number. "
            "Cite one reporter: United States Reports if the record has it, and else the regional "
            "or federal one. Give the page or pages on which the quotation stands there. Cite a "
            "decision in full the first time; by Id. if the citation just before is to the same "
            "decision; and else in the short form. For example:\n"
            "1. Doe v. Acme Mfg. Co., 12 So. 2d 340, 342-43 (Fla. Dist. Ct. App. 1990)\n"
            "2. Id. at 345\n4. Doe, 12 So. 2d at 341\n"
            "Each citation that is wrong or missing divides the score by four.",
            self.passage,
        )

    def mark(self, answer: str) -> Marks:
        lines = _read_lines(answer, len(self.wanted))
        marks = {
            number: cite.mark(lines.get(number, "")[:_LONGEST_LINE], earlier)
            for number, cite, earlier in self._in_order()
        }
        forms = [form for form in marks.values() if form is not None]
        right = self.solution().split("\n")
        if not forms:
            return self._nothing(f"No citation is right. The right ones are: {'; '.join(right)}")
        wrong = [right[number - 1] for number, form in marks.items() if form is None]
        untidy = [right[number - 1] for number, form in marks.items() if form not in (None, 1)]
        share = share_left(len(wrong))
        on_parts = f"Each wrong or missing one leaves a quarter. They should be: {'; '.join(wrong)}"
        on_form = f"Not in Bluebook form. They should be: {'; '.join(untidy)}"
        capped = f" The mistakes under components cap this layer at {share:.0%}." if wrong else ""
        return {
            "components": (share, on_parts if wrong else "Every citation is right."),
            "form": (
                share * fmean(forms),
                (on_form if untidy else "The right citations are in Bluebook form.") + capped,
            ),
        }

    def _in_order(self) -> list[tuple[int, PinCite, PinCite | None]]:
        numbers = range(1, len(self.wanted) + 1)
        return list(zip(numbers, self.wanted, (None, *self.wanted), strict=False))

    def solution(self) -> str:
        return "\n".join(f"{n}. {cite.solution(earlier)}" for n, cite, earlier in self._in_order())

    def twin(self) -> Self:
        return self.model_copy(update={"wanted": self.wanted[::-1]})


def _read_lines(answer: str, count: int) -> dict[int, str]:
    """The last line under each number, since working may come first. Else the lines in order."""
    lines = unstyled(readable(answer)).split("\n")
    numbered = {}
    for line in lines:
        _, *parts = _NUMBERED.split(line)
        for number, text in zip(parts[::2], parts[1::2], strict=True):
            numbered[int(number)] = text.strip(' "“”')
    bare = [line.strip(' -"“”') for line in lines]
    return numbered or (dict(enumerate(bare, 1)) if len(bare) == count else {})
