"""The hidden truth of a task: its best answers, and the mark from which an answer is measured."""

from dataclasses import dataclass, replace
from functools import partial

from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Market, Portfolio, Wallet
from deskwork.families.cards.solver.optimise import optimise
from deskwork.families.cards.solver.pricing import TIE, best_value


@dataclass(frozen=True)
class Solution:
    limits: Limits
    best: tuple[Portfolio, ...]
    value: float
    baseline: float | None
    """The value that earns nothing: at level 3, one size's. None if nothing can be priced."""

    def share(self, value: float) -> float:
        """How much of the gap from the baseline to the best a portfolio of this value closes."""
        if value >= self.value - TIE:
            return 1
        if self.baseline is None or value <= self.baseline:
            return 0
        return (value - self.baseline) / (self.value - self.baseline)


def solve(market: Market) -> Solution:
    limits = Limits.of(market)
    optimum = optimise(limits)
    return Solution(limits, optimum.portfolios, optimum.value, best_value(market, one_size(limits)))


def one_size(limits: Limits) -> Wallet:
    """The best cards within the limits for anyone of this budget, whatever their habits."""
    market = limits.market
    mix = {name: each.typical_monthly for name, each in market.knowledge.categories.items()}
    scale = sum(market.customer.monthly_spending.values()) / sum(mix.values())
    spending = {name: scale * monthly for name, monthly in mix.items()}
    habits = {"monthly_spending": spending, "services": {}, "partners": ()}
    typical = replace(market, customer=market.customer.model_copy(update=habits))
    generic = optimise(replace(limits, market=typical))
    return max((each.cards for each in generic.portfolios), key=partial(best_value, market))
