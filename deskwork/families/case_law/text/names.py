"""Case names: shortening a caption, and telling which words identify a party."""

import re
from functools import cache, lru_cache

from deskwork.families.case_law.text.tables import state_abbreviations, word_abbreviations

_VERSUS = re.compile(r"(?<!\s)\s+(?:vs?\.?|versus)\s+|(?<!\s)\s+V\.\s+(?!.*\sv\.\s)")
_NAME_WORD = re.compile(r"[A-Z][A-Za-z]{2,}")
_AFTER_FIRST_PARTY = re.compile(
    r"(?i),(?! (?:inc|ltd|llc|n\. ?a)\b)(?![^,]*&)|;|\s\(|\set\.? (?:al|ux|vir)\b"
    r"|(?<=\w{5})\.\s.*\sv\."
)
_SOVEREIGN = re.compile(r"^(?:(?:People|State|Commonwealth) of (?:the )?)+")
_SECOND_FIRM_WORD = re.compile(r"(?:(?<=Co\.)|(?<=Corp\.)),? (?:Inc|Ltd)\.?")
_SPACED_INITIAL = re.compile(r"(?<=\b[A-Z]\.) (?=[A-Z]\.)")
_SHORTENABLE = re.compile(r"(?:(?:New|North|South|West|Rhode) )?[A-Za-z]+\b(?!['.])")
_PROCEDURAL = re.compile(r"(?<=^Ex )Parte\b|(?<=^In )Re\b|Ex Rel\.")
_SMALL_WORDS = ("of", "the", "and", "for", "ex", "rel.", "re", "parte", "de", "in", "v.")
_COMMON = """
    united states state people commonwealth city town county board court matter parte the new
    first trust bank life power water light oil gas land union labor act commerce interstate
    revenue internal attorney secretary director warden estate relations trade service congress
    constitution amendment government see also compare justice chief same war home supreme
"""


def sides(name: str) -> list[str]:
    """The parties on each side of the `v.`. A name such as `In re Gault` has one."""
    return [side.strip() for side in _VERSUS.split(name, maxsplit=1)]


def shorten(caption: str) -> str:
    """The first party of each side, without titles, in ordinary capitals."""
    parties = (_AFTER_FIRST_PARTY.split(side, maxsplit=1)[0] for side in sides(caption))
    name = " v. ".join(" ".join(map(_recased, party.split())) for party in parties)
    last = name.rpartition(" ")[2]
    if len(last) > 2 and last not in word_abbreviations().values():
        name = name.rstrip(".")
    return name[:1].upper() + name[1:]


def _recased(word: str) -> str:
    if word.casefold() in _SMALL_WORDS:
        return word.casefold()
    if not word.removeprefix("Mc").isupper():
        return word
    titled = re.sub(r"'[A-Z]\b", lambda tail: tail[0].lower(), word.title())
    return re.sub(r"^Mc\w", lambda head: "Mc" + head[0][2].upper(), titled)


def abbreviate(name: str) -> str:
    """A short name as a citation writes it. A party of one word, or a state, stays whole."""

    def party(side: str) -> str:
        side = side.removeprefix("The ")
        state, on_behalf, relator = _SOVEREIGN.sub("", side).partition(" ex rel. ")
        if state in (*state_abbreviations(), "United States"):
            return state + on_behalf + (relator and party(relator))
        if " " not in side or re.match("(?:City|County|Town) of ", side):
            return side
        short = _SHORTENABLE.sub(lambda word: _abbreviated(word[0]), side)
        return _SPACED_INITIAL.sub("", _SECOND_FIRM_WORD.sub("", short))

    name = _PROCEDURAL.sub(lambda phrase: phrase[0].lower(), name)
    return " v. ".join(map(party, sides(name)))


def _abbreviated(word: str) -> str:
    if state := state_abbreviations().get(word):
        return state
    if " " in word:
        return " ".join(map(_abbreviated, word.split()))
    table, lower = word_abbreviations(), word.casefold()
    singular = table.get(re.sub("s$", "", re.sub("ies$", "y", lower)))
    plural = singular and re.sub(r"(\.?)$", r"s\1", singular, count=1)
    return table.get(lower) or plural or word


@lru_cache(maxsize=4096)
def telling_words(name: str) -> frozenset[str]:
    """The words that pick this case out, in lower case: not `United States` or `Company`."""
    return frozenset(map(str.casefold, _NAME_WORD.findall(name))) - _common_words()


@cache
def _common_words() -> frozenset[str]:
    tables = word_abbreviations() | state_abbreviations()
    listed = " ".join([*tables, *tables.values(), _COMMON]).casefold()
    return frozenset(re.findall(r"[a-z]+", listed))
