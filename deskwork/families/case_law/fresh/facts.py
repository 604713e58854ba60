"""The facts on one point, from which a figure is worked out: a number of days, or a sum."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle

from deskwork.families.case_law.fresh.days import in_words
from deskwork.families.case_law.fresh.stock import Point, Stock

Counting = tuple[str, ...]
"""The kinds of day or bill that a rule sets aside. Of bills, the second kind counts at half."""

LONGEST_PERIOD = 190


@dataclass(frozen=True)
class Facts:
    point: Point
    text: str
    kinds: tuple[str, ...]
    figure: Callable[[Counting], int]


def period(stock: Stock, point: Point, start: int, is_tangled: bool) -> Facts:
    """Days between two events, less pauses. Tangled ones overlap, overhang and are corrected."""
    rng, kinds = stock.rng, tuple(stock.phrases["pauses"])
    length = rng.randint(110, LONGEST_PERIOD - 20) if is_tangled else rng.randint(50, 90)
    firsts = range(-12, length - 4) if is_tangled else range(1, length - 15)
    pauses = [
        (kind, range(first, first + rng.randint(9, 28 if is_tangled else 15)))
        for kind, first in zip(cycle(kinds), rng.sample(firsts, 9 if is_tangled else 3))
    ]

    def on(day: int) -> str:
        return in_words(start + day)

    said, corrections = [], []
    for number, (kind, days) in enumerate(stock.shuffled(pauses)):
        phrase = "pause"
        if is_tangled and number < 2:
            shift = rng.choice([-5, -4, -3, -2, 2, 3, 4, 5])
            way = "later" if shift > 0 else "earlier"
            slots = {"kind": kind, "first": on(days[0]), "days": abs(shift), "way": way}
            corrections.append(stock.say("pause_corrected", **slots))
            days = range(days.start, days.stop - shift)
        elif is_tangled:
            phrase = rng.choice(["pause", "pause_from", "pause_until"])
        span = {"first": on(days[0]), "last": on(days[-1]), "days": len(days)}
        said.append(stock.say(phrase, kind=kind, **span))
    events = [
        stock.say("event", event=event, day=on(day))
        for event, day in zip(point.parts, (0, length), strict=True)
    ]

    def figure(counting: Counting) -> int:
        paused = (days for kind, days in pauses if kind in counting)
        return len(set(range(1, length + 1)).difference(*paused))

    return Facts(point, " ".join([*events, *stock.shuffled(said), *corrections]), kinds, figure)


def bills(stock: Stock, point: Point, is_tangled: bool) -> Facts:
    """Bills of three kinds. Tangled ones are given by rate or by another bill, or are corrected."""
    rng = stock.rng
    kinds = stock.shuffled([*point.parts] * 3 if is_tangled else [*point.parts, point.parts[0]])
    amounts: list[int] = []
    said, corrections = [], []
    # No other bill is given by a corrected one, which would have two amounts.
    corrected = rng.sample(range(2, len(kinds) + 1), 2) if is_tangled else []
    for number, kind in enumerate(kinds, 1):
        slots = {"number": number, "kind": kind}
        # Even, so that half of any bill is whole dollars.
        amount = 2 * rng.randint(260, 990)
        form = rng.randrange(3) if is_tangled and number > 1 else 0
        if number in corrected:
            said.append(stock.say("bill", amount=f"{2 * rng.randint(260, 990):,}", **slots))
            corrections.append(stock.say("bill_corrected", amount=f"{amount:,}", **slots))
        elif form == 1:
            count, rate = rng.randint(13, 37), 2 * rng.randint(21, 44)
            amount = count * rate
            said.append(stock.say("bill_by_rate", count=count, rate=rate, **slots))
        elif form == 2:
            other = rng.choice([n for n in range(1, number) if n not in corrected])
            gap = 2 * rng.randint(23, 140)
            way = "less" if amounts[other - 1] > 800 and stock.coin() else "more"
            amount = amounts[other - 1] + (gap if way == "more" else -gap)
            said.append(stock.say("bill_by_bill", gap=gap, way=way, other=other, **slots))
        else:
            said.append(stock.say("bill", amount=f"{amount:,}", **slots))
        amounts.append(amount)

    def figure(counting: Counting) -> int:
        halves = dict(zip(counting, (0, 1), strict=False))
        return sum(a * halves.get(kind, 2) for kind, a in zip(kinds, amounts, strict=True)) // 2

    return Facts(point, " ".join([*said, *corrections]), point.parts, figure)
