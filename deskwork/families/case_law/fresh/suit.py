"""A suit of level 4 or 5: its facts, and rules that set each point a limit."""

from dataclasses import dataclass

from deskwork.families.case_law.fresh.days import in_words
from deskwork.families.case_law.fresh.facts import LONGEST_PERIOD, Counting, Facts, bills, period
from deskwork.families.case_law.fresh.stock import Stock

HOW_TO_COUNT = (
    "A period runs from the day after its first event through the day of its last. A span of "
    "dates includes both ends, and no day is taken off twice."
)


@dataclass(frozen=True)
class Rule:
    counting: Counting
    limit: int
    """The most days, or the least dollars."""


class Suit:
    def __init__(self, stock: Stock, level: int, points: int) -> None:
        self.stock, self.is_tangled = stock, level == 5
        self.filed = stock.day()
        self.kind, self.other_kind = stock.shuffled(stock.subject["kinds"])
        self.facts: list[Facts] = []
        start = self.filed
        for point in stock.points(points):
            if point.is_period:
                # Far enough apart that one period's pauses never reach into another.
                start -= LONGEST_PERIOD + stock.rng.randint(30, 120)
                self.facts.append(period(stock, point, start, self.is_tangled))
            else:
                self.facts.append(bills(stock, point, self.is_tangled))

    def passage(self, endings: list[str]) -> str:
        """A paragraph for each point, with its ending."""
        stock = self.stock
        filed = stock.say("filed", kind=self.kind, day=in_words(self.filed))
        points = (
            f"As to {facts.point.topic}: {facts.text} {ending}".strip()
            for facts, ending in zip(self.facts, endings, strict=True)
        )
        return "\n".join([f"{stock.say('sued')} {filed}", *points])

    def rule(self, facts: Facts, is_met: bool, is_close: bool = True) -> Rule:
        """A close limit is decided by a day or a few dollars, so that no estimate will do."""
        rng, is_period = self.stock.rng, facts.point.is_period
        counting = tuple(rng.sample(facts.kinds, 2 if self.is_tangled else 1))
        widest = (2 if self.is_tangled else 4) if is_close else 20
        margin = rng.randrange(widest if is_period else 10 * widest)
        slack = margin if is_met else -1 - margin
        return Rule(counting, max(1, facts.figure(counting) + (slack if is_period else -slack)))

    def stated(self, facts: Facts, rule: Rule, limit: str = "") -> str:
        """The rule in words. `limit` words its limit in another way."""
        limit = limit or amount(facts, rule.limit)
        if facts.point.is_period:
            return self.stock.say("period_rule", limit=limit, kinds=" or ".join(rule.counting))
        left_out, *halved = rule.counting
        said = [self.stock.say("sum_rule", limit=limit, kind=left_out)]
        return " ".join(said + [self.stock.say("halved", kind=kind) for kind in halved])


def amount(facts: Facts, figure: int) -> str:
    return f"{figure} day{'s' * (figure != 1)}" if facts.point.is_period else f"${figure:,}"
