"""Levels 1 and 2: a few sentences, and an answer of a few words.

At level 1 the answer is read from the passage. At level 2 it takes one more step.
"""

from itertools import product

from deskwork.families.case_law.corpus.ruling import Disposition
from deskwork.families.case_law.fresh.days import in_words, year_of
from deskwork.families.case_law.fresh.stock import (
    FIRST_VOLUME,
    Point,
    Stock,
    capital,
    disputes,
    load,
)
from deskwork.families.case_law.tasks.bluebook import BLANK, Bluebook
from deskwork.families.case_law.tasks.entail import LABELS, MASK
from deskwork.families.case_law.tasks.question import Candidate, CaseRecord, Question
from deskwork.families.case_law.tasks.short import (
    LabelAndQuote,
    LabelOnly,
    ShortBrief,
    ShortHolding,
    ShortRetrieval,
)
from deskwork.families.case_law.tasks.summarise import Statement
from deskwork.families.case_law.text.tables import reporter_names


def holding(stock: Stock, level: int) -> Question:
    points = stock.points(2)
    if level == 1:
        winner, loser = stock.shuffled([stock.plaintiff, stock.defendant])
        said = [
            stock.say("sided", topic=points[0].topic, winner=winner, loser=loser),
            stock.say("passed_over", topic=points[1].topic),
        ]
        options = [f"{party} wins on {p.topic}." for p in points for party in (winner, loser)]
    else:
        met = [stock.coin() for _ in points]
        said = [_measured(stock, *each) for each in zip(points, met, strict=True)]
        options = [
            capital(f"{' and '.join(map(stock.finding, points, each))}.")
            for each in product(*((is_met, not is_met) for is_met in met))
        ]
    passage = " ".join([stock.say("sued"), *stock.shuffled(said)])
    return ShortHolding(passage=passage, options=tuple(options), right=0).shuffled(stock.rng)


def _measured(stock: Stock, point: Point, is_met: bool) -> str:
    """A figure and its limit, which are far apart."""
    low, high = sorted(stock.rng.sample(range(1, 10), 2))
    figure, limit = (low, high) if is_met == point.is_period else (high, low)
    phrase, unit = ("allowed", 10) if point.is_period else ("required", 100)
    return stock.say(phrase, topic=point.topic, figure=figure * unit, limit=limit * unit)


def bluebook(stock: Stock, level: int) -> Question:
    rng, courts, day = stock.rng, load("courts.toml"), stock.day()
    if level == 1:
        court, abbreviation, (reporter, *_) = rng.choice(courts["official"])
        name = caption = stock.case_name()
    else:
        court, abbreviation, (reporter, *_) = rng.choice(courts["appeals"])[0]
        name = f"{stock.surname()} v. {stock.surname()} {rng.choice(['Company', 'Corporation'])}"
        caption = f"{rng.choice(stock.common['given_names'])} {name}"
    record = CaseRecord(
        caption=caption,
        reporter=reporter_names()[reporter],
        volume=str(FIRST_VOLUME + rng.randrange(800)),
        page=str(rng.randint(1, 99)),
        court=court,
        date=in_words(day),
    )
    return Bluebook(
        passage=f"{stock.say('sued')} See {BLANK}.",
        record=record,
        name=name,
        reporter=reporter,
        court=abbreviation,
        year=year_of(day),
    )


def summarise(stock: Stock, level: int) -> Question:
    said, statements = [], []
    for point in stock.points(3):
        if level == 1:
            winner, loser = stock.shuffled([stock.plaintiff, stock.defendant])
            said.append(stock.say("sided", topic=point.topic, winner=winner, loser=loser))
            true, false = (f"{party} wins on {point.topic}." for party in (winner, loser))
        else:
            is_met = stock.coin()
            said.append(_measured(stock, point, is_met))
            true, false = (f"{capital(stock.finding(point, m))}." for m in (is_met, not is_met))
        statements.append(Statement.either(true, false, stock.rng))
    outcome: Disposition = "affirmed" if stock.coin() else "reversed"
    return ShortBrief(
        passage=" ".join([stock.say("sued"), *said, stock.say("ordered", outcome=outcome)]),
        disposition=outcome,
        statements=tuple(statements),
    )


def retrieval(stock: Stock, level: int) -> Question:
    """Level 1 cites one of 8 candidates, and level 2 two of 12."""
    rng, count = stock.rng, 4 + 4 * level
    others = [d for subject in stock.subjects for d in disputes(subject) if d != stock.dispute]
    cases = [
        Candidate.of(number, stock.surname(), dispute)
        for number, dispute in zip(
            rng.sample(range(10, 100), count), rng.sample(others, count), strict=True
        )
    ]
    cited = rng.sample(cases, level)
    return ShortRetrieval(
        passage=" ".join(stock.say("cited", dispute=case.excerpt) for case in cited),
        candidates=tuple(cases),
        wanted=level,
        cited={case.id: case.name for case in cited},
    )


def entail(stock: Stock, level: int) -> Question:
    label = stock.rng.choice(LABELS)
    reason = stock.say(label)
    said = [f"{reason}."]
    if level == 2:
        said += [stock.say("passed_over", topic=point.topic) for point in stock.points(2)]
    order = f"We {MASK} the decision in {(treated := stock.surname())}."
    return (LabelOnly if level == 1 else LabelAndQuote)(
        passage=" ".join([stock.say("sued"), *stock.shuffled(said), order]),
        treated=f"the decision in {treated}",
        label=label,
        evidence=reason,
    )
