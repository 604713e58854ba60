"""The Bluebook's tables, from reporters-db and courts-db. They load at first use."""

from functools import cache

from deskwork.core.names import fold

SUPREME_COURT = "Supreme Court of the United States"
SUPREME_COURT_REPORTERS = ("U.S.", "S. Ct.", "L. Ed.", "L. Ed. 2d")
# Before 1883 the Court's reports were named after their editors, each of whom began at volume 1.
EARLY_VOLUMES = {
    "Dall.": 0,
    "Cranch": 4,
    "Wheat.": 13,
    "Pet.": 25,
    "How.": 41,
    "Black": 65,
    "Wall.": 67,
    "Otto": 90,
}

_SERIES = {"2d": "Second", "3d": "Third", "4th": "Fourth", "5th": "Fifth", "6th": "Sixth"}
_BETTER_KNOWN_AS = {
    "U.S.": "United States Reports",
    "S. Ct.": "Supreme Court Reporter",
    "L. Ed.": "United States Supreme Court Reports, Lawyers' Edition",
    "L. Ed. 2d": "United States Supreme Court Reports, Lawyers' Edition, Second Series",
}


@cache
def word_abbreviations() -> dict[str, str]:
    """How a case name shortens each word: `company` is `Co.`."""
    from reporters_db import CASE_NAME_ABBREVIATIONS

    return {
        word.casefold(): short
        for short, spelled in CASE_NAME_ABBREVIATIONS.items()
        for word in spelled
        if " " not in word
    }


@cache
def state_abbreviations() -> dict[str, str]:
    from reporters_db import STATE_ABBREVIATIONS

    return {name: short for short, name in STATE_ABBREVIATIONS.items()}


@cache
def reporter_names() -> dict[str, str]:
    """Each reporter's full name, by its abbreviation, where the abbreviation means only one."""
    from reporters_db import REPORTERS

    names = {}
    for first, *others in REPORTERS.values():
        for edition in () if others else first["editions"]:
            series = next(
                (f", {n} Series" for end, n in _SERIES.items() if edition.endswith(end)), ""
            )
            names[edition] = first["name"] + ("" if "Series" in first["name"] else series)
    return names | _BETTER_KNOWN_AS


@cache
def reporters_by_slug() -> dict[str, str]:
    """`f2d` is `F.2d`."""
    from reporters_db import EDITIONS

    return {fold(edition): edition for edition in EDITIONS}


def court_abbreviation(court: str) -> str:
    return "U.S." if court == SUPREME_COURT else _courts().get(_court_key(court), "")


@cache
def _courts() -> dict[str, str]:
    from courts_db import courts

    return {_court_key(court["name"]): court["citation_string"] for court in courts}


def _court_key(name: str) -> str:
    spelled = name.casefold().replace(",", " ").removeprefix("united states ").split()
    return fold("".join(word for word in spelled if word not in ("of", "for", "the")))
