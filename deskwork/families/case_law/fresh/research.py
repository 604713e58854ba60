"""Levels 4 and 5 of the tasks that apply a rule: it must be looked up, and its figure worked out.

Nothing in the first prompt depends on the answer, so no count of its words can tell it.
"""

from itertools import product

from deskwork.families.case_law.corpus.opinion import CITATION, GAP
from deskwork.families.case_law.corpus.statements import Label
from deskwork.families.case_law.fresh.authority import WHAT_GOVERNS, Line, line_on
from deskwork.families.case_law.fresh.stock import Stock, capital, listed
from deskwork.families.case_law.fresh.suit import HOW_TO_COUNT, Suit
from deskwork.families.case_law.library.shelf import Shelf
from deskwork.families.case_law.tasks.entail import LABELS, MASK
from deskwork.families.case_law.tasks.holding import Holding
from deskwork.families.case_law.tasks.question import Candidate, Question
from deskwork.families.case_law.tasks.researched import LabelAndFigures, SearchedRetrieval
from deskwork.families.case_law.tasks.summarise import Statement, Summarise
from deskwork.families.case_law.world import Brief

_TREATMENTS = (
    "To read a decision, reply search_cases(query), with its number in quotes as the query. Apply "
    "its rules to the facts here. If it is a lower court's decision in this same suit, the court "
    "AFFIRMS it when they give every one of the court's rulings, and else REVERSES it. If it is a "
    "precedent that covers another kind of suit, the court DISTINGUISHES it. Any other precedent "
    "it FOLLOWS when they give every ruling, and else OVERRULES."
)
_DOCKETS = 5


class _Research:
    """A suit, whether each point is met, and the decisions that settle that."""

    def __init__(self, stock: Stock, level: int, points: int) -> None:
        self.suit = suit = Suit(stock, level, points)
        self.points = [facts.point for facts in suit.facts]
        self.met = [stock.coin() for _ in suit.facts]
        numbers = stock.rng.sample(range(100, 1000), 50)
        self.lines: list[Line] = [
            line_on(suit, *each, numbers) for each in zip(suit.facts, self.met, strict=True)
        ]

    def brief(self, question: Question) -> Brief:
        topics = tuple(point.topic for point in self.points)
        shelf = Shelf(dict(zip(topics, (line.decisions for line in self.lines), strict=True)))
        worked = [
            f"On {facts.point.topic}, {line.governing.name} governs: the figure is "
            f"{facts.figure(line.rule.counting)}, and the limit {line.rule.limit}."
            for facts, line in zip(self.suit.facts, self.lines, strict=True)
        ]
        guidance = f"{WHAT_GOVERNS} {HOW_TO_COUNT}"
        return Brief(question, True, shelf.search, guidance, topics, " ".join(worked))


def holding(stock: Stock, level: int) -> Brief:
    """The options are every way in which the points could go."""
    case = _Research(stock, level, level - 2)
    options = tuple(
        capital(f"{listed(list(map(stock.finding, case.points, each)))}.")
        for each in product(*((is_met, not is_met) for is_met in case.met))
    )
    question = Holding(passage=case.suit.passage([""] * len(case.met)), options=options, right=0)
    return case.brief(question.shuffled(stock.rng))


def summarise(stock: Stock, level: int) -> Brief:
    case = _Research(stock, level, level - 1)
    statements = []
    for point, is_met in zip(case.points, case.met, strict=True):
        true, false = (f"{capital(stock.finding(point, m))}." for m in (is_met, not is_met))
        statements.append(Statement.either(true, false, stock.rng))
    won_below, wins = stock.coin(), all(case.met)
    below = stock.say("below", winner=stock.plaintiff if won_below else stock.defendant)
    facts = case.suit.passage([f"[statement {at}]" for at in range(1, len(statements) + 1)])
    topics = listed([point.topic for point in case.points])
    question = Summarise(
        passage=f"{facts}\n{below} Its judgment is {GAP}",
        holding=f"The claim of {stock.plaintiff} against {stock.defendant} over {stock.dispute} "
        f"{'succeeds' if wins else 'fails'} under the limits that the governing precedents set.",
        disposition="affirmed" if won_below == wins else "reversed",
        issue=f"The question is whether {stock.plaintiff} has met the limits of the law on "
        f"{topics}.",
        application="",
        statements=tuple(statements),
    )
    return case.brief(question)


def retrieval(stock: Stock, level: int) -> Brief:
    case = _Research(stock, level, 2 if level == 4 else 4)
    endings = [stock.say("governed", citation=CITATION) for _ in case.lines]
    question = SearchedRetrieval(
        passage=case.suit.passage(endings),
        candidates=tuple(decision for line in case.lines for decision in line.decisions),
        wanted=len(case.lines),
        cited={line.governing.id: line.governing.name for line in case.lines},
    )
    return case.brief(question)


def entail(stock: Stock, level: int) -> Brief:
    rng, suit = stock.rng, Suit(stock, level, 2 if level == 4 else 4)
    rulings = [stock.coin() for _ in suit.facts]
    label = rng.choice(LABELS)
    dockets = [str(number) for number in rng.sample(range(10_000, 100_000), _DOCKETS)]
    numbers = rng.sample(range(100, 1000), _DOCKETS)
    others = [other for other in LABELS if other not in ("AFFIRMS", "REVERSES")]
    decisions = [
        _decision(suit, rulings, rng.choice(others) if at else label, docket, numbers[at])
        for at, docket in enumerate(dockets)
    ]
    endings = [
        stock.say("held", finding=stock.finding(facts.point, is_met))
        for facts, is_met in zip(suit.facts, rulings, strict=True)
    ]
    treated = f"the decision in No. {dockets[0]}"
    question = LabelAndFigures(
        passage=f"{suit.passage(endings)}\nWe {MASK} {treated}.",
        treated=treated,
        label=label,
        figures=decisions[0][1],
    )
    shelf = Shelf({docket: [case] for docket, (case, _) in zip(dockets, decisions, strict=True)})
    return Brief(question, True, shelf.search, f"{_TREATMENTS} {HOW_TO_COUNT}", (dockets[0],))


def _decision(
    suit: Suit, rulings: list[bool], label: Label, docket: str, number: int
) -> tuple[Candidate, tuple[int, ...]]:
    """One that the court would treat as `label`, and the figures that its rules give here."""
    stock, is_below = suit.stock, label in ("AFFIRMS", "REVERSES")
    departs = stock.coin() if label == "DISTINGUISHES" else label in ("REVERSES", "OVERRULES")
    parting = stock.rng.randrange(len(rulings)) if departs else None
    kind = suit.other_kind if label == "DISTINGUISHES" else suit.kind
    said = [f"{'Court of Appeals' if is_below else 'Supreme Court'}, No. {docket}."]
    figures = []
    for at, (facts, is_met) in enumerate(zip(suit.facts, rulings, strict=True)):
        rule = suit.rule(facts, is_met != (at == parting))
        covering = stock.say("covering", topic=facts.point.topic, suits=f"suits over {kind}")
        said += [covering, suit.stated(facts, rule)]
        figures.append(facts.figure(rule.counting))
    name = f"{stock.plaintiff} v. {stock.defendant}" if is_below else stock.case_name()
    return Candidate.of(number, name, " ".join(said)), tuple(figures)
