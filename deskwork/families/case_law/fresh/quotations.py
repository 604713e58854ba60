"""Levels 4 and 5 of `bluebook`: a run of quotations, each to be cited to its page.

At level 5 each suit has two decisions, a quotation may cross a page, and pages must be counted.
"""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from deskwork.families.case_law.fresh.days import in_words, year_of
from deskwork.families.case_law.fresh.stock import FIRST_VOLUME, Stock, capital, load
from deskwork.families.case_law.library.shelf import Shelf
from deskwork.families.case_law.tasks.bluebook import BLANK, Bluebook
from deskwork.families.case_law.tasks.pin_cites import Form, PinCite, PinCites
from deskwork.families.case_law.tasks.question import Candidate, CaseRecord
from deskwork.families.case_law.text.tables import reporter_names
from deskwork.families.case_law.world import Brief

_GUIDANCE = (
    "To read a suit's decisions, reply search_cases(query), with its name in quotes as the query. "
    "In an opinion, [*] marks where a new page starts in the first reporter that its record "
    "lists, [**] in the second, and [***] in the third. The opinion starts on the record's page."
)


@dataclass(frozen=True)
class _Decision:
    suit: str
    shown: Candidate
    full: Bluebook
    pins: dict[str, tuple[int, int]]
    """Each sentence's first and last page, in the reporter to be cited."""


def bluebook(stock: Stock, level: int) -> Brief:
    rng, is_tangled = stock.rng, level == 5
    numbers = rng.sample(range(100, 1000), 4)
    suits = [
        _suit(stock, courts, is_tangled, numbers)
        for courts in rng.sample(load("courts.toml")["appeals"], 2)
    ]
    decisions = [decision for suit in suits for decision in suit]
    quoted: list[_Decision] = []
    while len(set(_forms(quoted))) < 3:
        quoted = rng.choices(decisions, k=8 if is_tangled else 4)
    unused = {decision.shown.id: stock.shuffled(list(decision.pins)) for decision in decisions}
    said, wanted = [], []
    for number, (decision, form) in enumerate(zip(quoted, _forms(quoted), strict=True), 1):
        sentence = unused[decision.shown.id].pop()
        blank = f"{BLANK[:-1]} {number}]"
        said.append(stock.say("quoting", suit=decision.suit, quotation=sentence, blank=blank))
        wanted.append(PinCite(case=decision.full, form=form, pages=decision.pins[sentence]))
    question = PinCites(passage="\n".join([stock.say("sued"), *said]), wanted=tuple(wanted))
    shelf = Shelf({suit[0].suit: [decision.shown for decision in suit] for suit in suits})
    lookups = tuple(dict.fromkeys(decision.suit for decision in quoted))
    return Brief(question, True, shelf.search, _GUIDANCE, lookups)


def _forms(quoted: list[_Decision]) -> list[Form]:
    return [
        "id" if at and each is quoted[at - 1] else "short" if each in quoted[:at] else "full"
        for at, each in enumerate(quoted)
    ]


def _suit(stock: Stock, courts: list[Any], is_tangled: bool, numbers: list[int]) -> list[_Decision]:
    rng, common = stock.rng, stock.common
    surname, firm, day = stock.surname(), stock.firm(), stock.day()
    given, second = rng.sample(common["given_names"], 2)
    caption = (
        f"{given} {surname}, {rng.choice(['Executor', 'Guardian', 'Trustee'])}, and {second} "
        f"{stock.surname()}, Appellants, v. The {firm}, {stock.firm()}, et al., Appellees"
    ).upper()
    caption = caption.replace(" V. ", " v. ")
    topics = [point.topic for point in stock.points(4)]
    sentences = stock.shuffled(
        [capital(maxim.format(topic=t)) for maxim in stock.phrases["maxims"] for t in topics]
    )
    heard = courts if is_tangled else [rng.choice(courts)]
    return [
        _decision(
            stock,
            (f"{surname} v. {firm}", caption),
            court,
            day - 500 * at,
            sentences[at::2],
            is_tangled,
            numbers.pop(),
        )
        for at, court in enumerate(heard)
    ]


def _decision(
    stock: Stock,
    names: tuple[str, str],
    court: tuple[str, str, list[str]],
    decided: int,
    sentences: list[str],
    is_tangled: bool,
    number: int,
) -> _Decision:
    rng, (name, caption), (court_name, abbreviation, reporters) = stock.rng, names, court
    text = " ".join(sentences).split()
    starts = list(accumulate((len(sentence.split()) for sentence in sentences), initial=0))
    places, breaks = {}, {}
    for stars, reporter in enumerate(stock.shuffled(reporters), 1):
        volume, page = FIRST_VOLUME + rng.randrange(800), rng.randint(101, 980)
        places[reporter] = volume, page
        before = sorted(rng.sample(range(1, len(text)) if is_tangled else starts[1:-1], 6))
        breaks[reporter] = before
        for turned, at in enumerate(before, 1):
            text[at] = f"[{'*' * stars}{'' if is_tangled else page + turned}] {text[at]}"

    cited = reporters[0]
    volume, page = places[cited]
    pins = {
        sentence: (
            page + bisect_right(breaks[cited], start),
            page + bisect_right(breaks[cited], end - 1),
        )
        for sentence, start, end in zip(sentences, starts, starts[1:], strict=False)
    }
    argued, denied = (in_words(decided + n * rng.randint(60, 300)) for n in (-1, 1))
    dates = [f"Argued {argued}.", f"Decided {in_words(decided)}.", f"Rehearing denied {denied}."]
    reported = "; ".join(
        f"{reporter_names()[reporter]}, volume {at[0]}, page {at[1]}"
        for reporter, at in places.items()
    )
    shown = f"{court_name}. {' '.join(dates)} Reported in: {reported}. Opinion: {' '.join(text)}"
    record = CaseRecord(
        caption=caption,
        reporter=reporter_names()[cited],
        volume=str(volume),
        page=str(page),
        court=court_name,
        date=in_words(decided),
    )
    full = Bluebook(
        passage="",
        record=record,
        name=name,
        reporter=cited,
        court=abbreviation,
        year=year_of(decided),
    )
    return _Decision(name.split()[0], Candidate.of(number, caption, shown), full, pins)
