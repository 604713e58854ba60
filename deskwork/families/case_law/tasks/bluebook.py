"""`bluebook`: write the citation that was blanked, from the cited case's record."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import ClassVar, Self

from deskwork.core.choice import is_denied, readable
from deskwork.core.names import fold
from deskwork.families.case_law.tasks.question import (
    CaseRecord,
    Marks,
    Question,
    Sheet,
    task_named,
)
from deskwork.families.case_law.text.citations import Cite, Found, find_cites
from deskwork.families.case_law.text.names import abbreviate, sides, telling_words
from deskwork.families.case_law.text.tables import reporter_names
from deskwork.families.case_law.text.words import words

BLANK = "[BLANK]"

# Numbers and names can be copied from the record. Only a citation that finds the case is of use.
_WHEN_LOST = 0.25
_LONGEST_ANSWER = 4000
_EMPHASIS = re.compile(r"[*`]|(?<!_)_(?!_)|</?(?:i|em|u)>")
_LEAD_IN = re.compile(
    r"(?is).*(?:\n|: |\b(?:citation|answer)\b[^.]{0,40}? is |\b(?:it|be|cited?) as )|see "
)
_AFTER = re.compile(
    r"(?P<pin>, \d+(?:[-\u2013]\d+)?)?(?P<gap>,? ?)\((?P<court>[^()]*?) ?(?P<year>\d{4})\)"
)
# As in `5 U.S. (1 Cranch) 137`.
_EARLY_REPORTER = re.compile(r"(?<=U\.S\.) \(\d+ [A-Za-z.]+\)")
_CAPITAL = re.compile(r"\b[A-Z]")
_SMALL_WORDS = frozenset(["the", "of", "and", "for"])


class Bluebook(Question):
    task = task_named("bluebook", "medium", "Write a blanked citation in Bluebook form.")
    weights: ClassVar[Mapping[str, float]] = {"components": 0.8, "form": 0.2}

    record: CaseRecord
    name: str
    reporter: str
    court: str
    """As the parenthesis gives it. Empty where the reporter already tells the court."""
    year: int

    def sheet(self) -> Sheet:
        listed = (f"{key.capitalize()}: {value}" for key, value in self.record)
        return Sheet(
            f"Write the citation that belongs at {BLANK}, from the record of the cited case. Give "
            "exactly one citation in Bluebook form: short case name, volume, abbreviated reporter, "
            "first page, then court and year in parentheses. Leave the court out if the reporter "
            "tells it.",
            self.passage,
            "\n".join(["Record of the cited case", *listed]),
            record=self.record,
        )

    def mark(self, answer: str) -> Marks:
        text = unstyled(readable(answer))
        text = re.sub("  +", " ", text).strip(' "“”')
        expected = f"The right citation is: {self.solution()}"
        if len(text) > _LONGEST_ANSWER:
            return self._nothing(f"The answer is far too long for one citation. {expected}")
        cites = list(find_cites(text))
        if len({found.cite for found in cites}) != 1:
            problem = "several citations" if cites else "no volume, known reporter and page"
            return self._nothing(f"The answer holds {problem}. {expected}")
        found = cites[-1]
        full_name = fold(self.record.reporter)
        if full_name != fold(self.reporter) and full_name in fold(text[found.start : found.end]):
            return self._nothing(f"The reporter is not abbreviated. {expected}")
        if _is_denied(text, found):
            return self._nothing(f"The answer denies the citation that it gives. {expected}")

        components, form = self._check(text, found)
        earned = sum(components.values()) / len(components)
        verdict = _verdict(components, "Every part is right.", "Wrong or missing", expected)
        if found.cite != self._cite:
            lost = f"{found.cite} leads to another case"
            share, left = (_WHEN_LOST, "a quarter") if components["name"] else (0, "nothing")
            return {
                "components": (
                    earned * share,
                    f"{lost}, so right parts earn {left}. {verdict}",
                ),
                "form": (0.0, f"{lost}, so its form earns nothing."),
            }
        return {
            "components": (earned, verdict),
            "form": (
                sum(form.values()) / len(form),
                _verdict(form, "It is in Bluebook form.", "Not in Bluebook form", expected),
            ),
        }

    def _check(self, text: str, found: Found) -> tuple[dict[str, bool], dict[str, bool]]:
        before = text[: found.start]
        lead_in = _LEAD_IN.match(before.rstrip())
        name = before[lead_in.end() if lead_in else 0 :].strip(' ,"“\n')
        after = _AFTER.match(text, found.end)
        court = after["court"] if after else ""
        is_named = self.is_named(name)
        components = {
            "name": is_named,
            "volume": found.cite.volume == self.record.volume,
            "reporter": found.cite.reporter == self.reporter,
            "page": found.cite.page == self.record.page,
            "year": after is not None and int(after["year"]) == self.year,
        }
        if self.court:
            components["court"] = sorted(words(court)) == sorted(words(self.court))
        written = _EARLY_REPORTER.sub("", text[found.start : found.end])
        form = {
            "the short, abbreviated name": is_named and self._is_short(name),
            "the comma after the name": before.endswith(", "),
            "the reporter's spelling": written == str(found.cite),
            "the parenthesis": after is not None and (after["gap"], court) == (" ", self.court),
        }
        return components, form

    def is_named(self, given: str) -> bool:
        parties = sides(given), sides(self.name), sides(self.record.caption)
        if len(set(map(len, parties))) > 1:
            return False
        return all(_names_party(*party) for party in zip(*parties, strict=True))

    def _is_short(self, given: str) -> bool:
        if given == abbreviate(self.name):
            return True
        is_styled = (" v. " in given) == (" v. " in self.name) and not given.isupper()
        is_brief = len(_name_words(given)) <= len(_name_words(self.name)) and " et al" not in given
        return is_styled and is_brief and given == abbreviate(given)

    @property
    def _cite(self) -> Cite:
        return Cite(self.record.volume, self.reporter, self.record.page)

    def solution(self) -> str:
        return f"{abbreviate(self.name)}, {self._cite} ({f'{self.court} {self.year}'.strip()})"

    def twin(self) -> Self:
        other = next(short for short in reporter_names() if short != self.reporter)
        return self.model_copy(update={"reporter": other})


def unstyled(text: str) -> str:
    return _EMPHASIS.sub("", text).replace("\u2019", "'")


def _is_denied(text: str, found: Found) -> bool:
    """Whether a denial stands before the case's name, or after the year."""
    after = _AFTER.match(text, found.end)
    end = after.end() if after else found.end
    line = text.rfind("\n", 0, found.start) + 1
    capitals = (word.start() for word in _CAPITAL.finditer(text, line, found.start + 1))
    return any(is_denied(text, start, end) for start in (*islice(capitals, 4), found.start))


def _names_party(given: str, short: str, full: str) -> bool:
    """Whether `given` is drawn from the caption's party, and has the word that identifies it."""
    said, known = _name_words(given), _name_words(f"{short} {full}")
    initials = "".join(word[0] for word in _name_words(short))
    if len(initials) > 2 and fold(given) == initials:
        return True
    needed = [word for word in _name_words(short) if fold(word) in telling_words(short)]
    needed = needed or _name_words(short)[:1]
    is_drawn = all(any(_stands_for(word, other) for other in known) for word in said)
    spelled = [word for word in said if len(fold(word)) > 1 or word in needed]
    return is_drawn and any(_stands_for(word, other) for word in spelled for other in needed)


def _name_words(name: str) -> list[str]:
    """An abbreviation keeps its full stop or apostrophe."""
    found = re.findall(r"[^\W_]+(?:'[^\W_]+)?\.?", name.casefold().replace("\u2019", "'"))
    return [word for word in found if word not in _SMALL_WORDS]


def _stands_for(word: str, other: str) -> bool:
    """Whether they are one word, which either may shorten: `Mfg.`, `Ass'n`, `Chi.`."""
    short, full = sorted((word, other), key=lambda spelling: len(fold(spelling)))
    if short.isalnum() or short[0] != full[0]:
        return fold(short) == fold(full)
    letters = iter(full)
    return all(letter in letters for letter in fold(short))


def _verdict(checks: Mapping[str, bool], passed: str, failed: str, expected: str) -> str:
    faults = [name for name, holds in checks.items() if not holds]
    return f"{failed}: {', '.join(faults)}. {expected}" if faults else passed
