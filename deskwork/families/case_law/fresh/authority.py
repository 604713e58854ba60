"""The earlier decisions on one point, of which one governs the suit."""

from dataclasses import dataclass
from random import Random

from deskwork.families.case_law.fresh.days import in_words
from deskwork.families.case_law.fresh.facts import Facts
from deskwork.families.case_law.fresh.stock import listed
from deskwork.families.case_law.fresh.suit import Rule, Suit, amount
from deskwork.families.case_law.tasks.question import Candidate

WHAT_GOVERNS = (
    "Earlier decisions set each point's limit. To see all those on one point, reply "
    "search_cases(query), with the point's name in quotes as the query. A decision is good law if "
    "it is the Supreme Court's, is dated before this suit was filed, and is not overruled by a "
    "decision that is itself good law, whatever suits that one covers. On each point, the latest "
    "good law that covers this suit governs."
)
_DECISIONS = {False: 8, True: 12}
_RANKS = 4


@dataclass(frozen=True)
class Link:
    """A decision's place in its line, which is in order of date."""

    binds: bool
    """It is the Supreme Court's."""
    is_earlier: bool
    covers: bool
    overrules: tuple[int, ...]


@dataclass(frozen=True)
class Line:
    decisions: list[Candidate]
    governing: Candidate
    rule: Rule


def _links(rng: Random, count: int) -> tuple[list[Link], int]:
    """Of the decisions that could govern, the one that does is as often the fourth as the last."""
    earlier = count - rng.randrange(3)
    could: list[int] = []
    others: list[int] = []
    while len(could) < _RANKS or max(others, default=0) < could[-1]:
        binds = [rng.random() < 0.85 for _ in range(count)]
        covers = [rng.random() < 0.6 for _ in range(count)]
        could = [at for at in range(earlier) if binds[at] and covers[at]]
        others = [at for at in range(earlier) if binds[at] and not covers[at]]
    chosen = rng.choice(could[-_RANKS:])
    # Each later one is overruled by good law on other suits.
    ended_by = {at: rng.choice([n for n in others if n > at]) for at in could if at > chosen}
    links: list[Link] = []
    overruled: set[int] = set()
    for at in reversed(range(count)):
        is_good = binds[at] and at < earlier and at not in overruled
        spared = {chosen, *ended_by.values()} if is_good else set()
        near = [n for n in range(max(0, at - 5), at) if n not in spared]
        targets = {*rng.sample(near, min(len(near), rng.randrange(3)))}
        targets |= {n for n, later in ended_by.items() if later == at}
        # An overruling that has no effect makes the chosen one look like the rest.
        targets |= {chosen} if not is_good and at > chosen and rng.random() < 0.4 else set()
        overruled |= targets if is_good else set()
        links.insert(0, Link(binds[at], at < earlier, covers[at], tuple(sorted(targets))))
    return links, chosen


def line_on(suit: Suit, facts: Facts, is_met: bool, numbers: list[int]) -> Line:
    """Each other decision gives either result, by the toss of a coin. It uses up `numbers`."""
    stock, rng = suit.stock, suit.stock.rng
    links, chosen = _links(rng, _DECISIONS[suit.is_tangled])
    earlier = sum(link.is_earlier for link in links)
    gaps = [*sorted(rng.sample(range(-2000, 0), earlier)), *sorted(rng.sample(range(1, 200), 2))]
    names = [stock.case_name() for _ in links]
    short = [name.split()[0] for name in names]
    rules = [
        suit.rule(facts, is_met) if at == chosen else suit.rule(facts, stock.coin(), False)
        for at in range(len(links))
    ]
    decisions = []
    for at, (link, rule) in enumerate(zip(links, rules, strict=True)):
        limit = ""
        if suit.is_tangled and at and rng.random() < 0.7:
            other = rng.randrange(max(0, at - 3), at)
            limit = _by_another(facts, rule.limit - rules[other].limit, short[other])
        said = [
            f"{'Supreme Court' if link.binds else 'Court of Appeals'}, "
            f"{in_words(suit.filed + gaps[at])}.",
            stock.say("covering", topic=facts.point.topic, suits=_suits(suit, facts, link.covers)),
            suit.stated(facts, rule, limit),
        ]
        if link.overrules:
            said.append(stock.say("overruling", cases=listed([short[n] for n in link.overrules])))
        decisions.append(Candidate.of(numbers.pop(), names[at], " ".join(said)))
    return Line(decisions, decisions[chosen], rules[chosen])


def _by_another(facts: Facts, gap: int, other: str) -> str:
    if not gap:
        return f"the limit set in {other}"
    return f"{amount(facts, abs(gap))} {'above' if gap > 0 else 'below'} the limit set in {other}"


def _suits(suit: Suit, facts: Facts, covers: bool) -> str:
    """The suits that a rule covers: by their kind, or at level 5 often by their size."""
    stock = suit.stock
    if not (suit.is_tangled and stock.rng.random() < 0.7):
        return f"suits over {suit.kind if covers else suit.other_kind}"
    is_over, is_period = stock.coin(), facts.point.is_period
    margin = stock.rng.randrange(3 if is_period else 30)
    size = facts.figure(()) + (-1 - margin if is_over == covers else margin)
    bound = f"{'more than' if is_over else 'at most'} {amount(facts, size)}"
    whole = "the period is" if is_period else "its bills come to"
    return f"suits where, with nothing taken off, {whole} {bound}"
