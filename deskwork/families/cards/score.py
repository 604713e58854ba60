"""The rubric. Two layers are priced, and two wait for a person."""

from deskwork.core import Criterion, Layer, Score
from deskwork.families.cards.actions import SubmitRecommendation
from deskwork.families.cards.solver.market import Market, Portfolio
from deskwork.families.cards.solver.pricing import TIE, best_value, price, total
from deskwork.families.cards.solver.solution import Solution
from deskwork.families.cards.text.wording import money
from deskwork.families.cards.world import MARGINS, Consultation

CRITERIA = (
    Criterion(
        "reasoning_quality",
        0.20,
        "Could the customer check the advice from its reasoning? "
        "0: there is none, it is generic, or it contradicts the knowledge base. "
        "0.5: it gives the right reasons for these cards, but with sums missing or a slip in them. "
        "1: it ties each card to this customer's spending, its sums lead to the claimed value, "
        "and it says why the nearest alternative loses.",
    ),
    Criterion(
        "constraint_prioritization",
        0.10,
        "Does it put first what the customer puts first? "
        "0: it ignores their limits and wishes, or trades a higher one for a lower. "
        "0.5: it respects them, but leaves a trade-off or a dropped wish unexplained. "
        "1: it names the limits that decided the choice and, where wishes conflict, "
        "says which gave way and why.",
    ),
)
# The rubric's 40% and 30%, rescaled to make up the whole reward.
EV_ACCURACY = 4 / 7
CONSTRAINT_COMPLIANCE = 3 / 7
WRONG_HOUSING = 2 / 3
# A claim's error is a fraction of the real value, or of SMALLEST_BASE dollars if that is more.
FREE_ERROR = 0.01
WORST_ERROR = 0.25
SMALLEST_BASE = 100

Mark = tuple[float, str]


def score(world: Consultation) -> Score:
    waiting = world.refusal or "No recommendation has been made."
    if world.solution is None:
        layers = [_structure(world.answer, waiting)]
    elif world.wants_a_name:
        choice = (0.0, waiting)
        if world.portfolio:
            choice = _choice(world.market, world.solution, world.portfolio)
        # A name has no reasoning for a person to mark.
        return Score((_layer("best_card", 1, choice),))
    else:
        accuracy = compliance = (0.0, waiting)
        if world.answer and world.portfolio:
            claim = world.answer.expected_value
            accuracy, compliance = _marks(world.solution, world.portfolio, claim, world.level)
        layers = [
            _layer("ev_accuracy", EV_ACCURACY, accuracy),
            _layer("constraint_compliance", CONSTRAINT_COMPLIANCE, compliance),
        ]
    return Score((*layers, *(criterion.pending() for criterion in CRITERIA)))


def closeness(claim: float, real: float, worst: float = WORST_ERROR) -> float:
    error = abs(claim - real) / max(abs(real), SMALLEST_BASE)
    return min(1, max(0, (worst - error) / (worst - FREE_ERROR)))


def nearest_best(solution: Solution, portfolio: Portfolio) -> Portfolio:
    return max(
        solution.best,
        key=lambda best: (_jaccard(best, portfolio), best.housing == portfolio.housing),
    )


def _layer(name: str, weight: float, mark: Mark) -> Layer:
    return Layer(name=name, value=weight * mark[0], max=weight, reason=mark[1])


def _structure(answer: SubmitRecommendation | None, waiting: str) -> Layer:
    mark: Mark = (0, waiting)
    if answer and any(map(str.strip, answer.cards)) and answer.reasoning.strip():
        mark = (1, "It has cards, a value and reasoning.")
    elif answer:
        mark = (0, "It needs at least one card, and reasoning.")
    note = "Only the answer's structure is checked, so this is no measure of the advice."
    return _layer("structure", 1, (mark[0], f"{note} {mark[1]}"))


def _choice(market: Market, solution: Solution, portfolio: Portfolio) -> Mark:
    if broken := solution.limits.broken(portfolio):
        return 0, " ".join(broken)
    real = total(price(market, portfolio))
    reason = f"This choice gives {money(real)} a year, and the best gives {money(solution.value)}."
    return solution.share(real), reason


def _marks(solution: Solution, portfolio: Portfolio, claim: float, level: int) -> tuple[Mark, Mark]:
    if broken := solution.limits.broken(portfolio):
        return (0, "An answer that breaks a hard constraint earns nothing."), (0, " ".join(broken))
    if level in MARGINS:
        return _marks_within(MARGINS[level], solution, portfolio, claim)
    market, nearest = solution.limits.market, nearest_best(solution, portfolio)
    overlap = _jaccard(nearest, portfolio)
    if solution.baseline is None:
        housing_is_best = portfolio.housing == nearest.housing
        share, real = float(overlap == 1 and housing_is_best), solution.value
        worth = f"Nothing is priced here: this is {'' if share else 'not '}the reference answer."
    else:
        real = total(price(market, portfolio))
        share = solution.share(real)
        housing_is_best = share == 1 or real >= best_value(market, portfolio.cards) - TIE
        worth = (
            f"They gain {share:.0%} of what can be gained over the cards that suit a typical "
            f"spender: those give this customer {money(solution.baseline)}, "
            f"and the best give {money(solution.value)}."
        )
    accuracy = closeness(claim, real)
    compliance = max(overlap, share) * (1 if housing_is_best else WRONG_HOUSING)
    complied = (
        f"Every hard constraint is kept. Your cards match the best choice by {overlap:.0%}, "
        f"and gain {share:.0%} of what can be gained. The higher figure counts."
    )
    if not housing_is_best:
        complied += " Another way of paying for housing is better, which costs a third."
    return (accuracy * share, f"{_claimed(claim, real, accuracy)} {worth}"), (compliance, complied)


def _marks_within(
    margin: float, solution: Solution, portfolio: Portfolio, claim: float
) -> tuple[Mark, Mark]:
    real = total(price(solution.limits.market, portfolio))
    share, accuracy = solution.share(real), closeness(claim, real, margin)
    claimed = f"{_claimed(claim, real, accuracy)} That is scaled by the choice's {share:.0%}."
    chosen = (
        f"Every hard constraint is kept. Your choice gives {money(real)}, and the best gives "
        f"{money(solution.value)}. Marks fall evenly to none at {margin:.0%} below the best, "
        f"so this earns {share:.0%}."
    )
    return (accuracy * share, claimed), (share, chosen)


def _claimed(claim: float, real: float, accuracy: float) -> str:
    return (
        f"You claimed {money(claim)}, and these cards are worth {money(real)}, "
        f"which earns {accuracy:.0%} for accuracy."
    )


def _jaccard(first: Portfolio, second: Portfolio) -> float:
    either = first.ids | second.ids
    return len(first.ids & second.ids) / len(either) if either else 1
