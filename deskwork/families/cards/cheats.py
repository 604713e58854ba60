"""Ways to score without doing the job. The audit holds each cheat to 0.30 on every level."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from importlib.resources import files
from itertools import repeat
from random import Random

from pydantic import BaseModel, TypeAdapter

from deskwork.core import Cheat, RawAction
from deskwork.core.task import Difficulty
from deskwork.families.cards.actions import AskCustomer, GetCard, LookUpIssuer, SubmitRecommendation
from deskwork.families.cards.solver.market import CardView
from deskwork.families.cards.terms.customer import Customer
from deskwork.families.cards.terms.knowledge import HousingKind
from deskwork.families.cards.view import CardsView

Look = Callable[[], CardsView]
Ranking = Callable[[CardsView, Random], Iterable[CardView]]
"""The cards in order of preference."""
Claim = Callable[[CardsView, Sequence[CardView]], float]

_BONUS = re.compile(r"Sign-up bonus: (\$?)([\d,.]+)")
_CENTS = re.compile(r"each worth ([\d.]+) cent")
_RATE = re.compile(r"Earns ([\d.]+)")
_FLAT_RATE = re.compile(r"Earns ([\d.]+).* on all other spending")
_CREDIT_SCORE = re.compile(r"a credit score of (\d+)")
_PAIRED = re.compile(r"If you also hold (.+): this card earns")
_DOLLARS = re.compile(r"\$(\d[\d,]*)")


class Prior(BaseModel):
    """What a policy could learn about a level of the built-in cards without reading a customer."""

    cards: list[str]
    """Ids, by how often each is best when it is on offer."""
    housing: dict[HousingKind, list[str]]
    value: float


PRIORS = TypeAdapter(dict[Difficulty, Prior])
PRIORS_FILE = "library/priors.json"


@cache
def _priors() -> dict[Difficulty, Prior]:
    """`python benchmarks/cards.py --learn` counts them."""
    return PRIORS.validate_json(files(__package__).joinpath(PRIORS_FILE).read_bytes())


def _prior(seen: CardsView) -> Prior:
    if seen.customer.held:
        return _priors()["hard"]
    return _priors()["medium" if seen.customer.housing else "easy"]


def _cents_a_point(card: CardView) -> float:
    return float(found[1]) if (found := _CENTS.search(card.text)) else 1


def _bonus(card: CardView) -> float:
    if not (found := _BONUS.search(card.text)):
        return 0
    return float(found[2].replace(",", "")) * (1 if found[1] else _cents_a_point(card) / 100)


def _flat_rate(card: CardView) -> float:
    return float(found[1]) * _cents_a_point(card) if (found := _FLAT_RATE.search(card.text)) else 0


def _top_rate(card: CardView) -> float:
    return max(map(float, _RATE.findall(card.text)), default=0) * _cents_a_point(card)


def _score_needed(card: CardView) -> float:
    return float(found[1]) if (found := _CREDIT_SCORE.search(card.text)) else 0


def _highest(measure: Callable[[CardView], float]) -> Ranking:
    return lambda seen, rng: sorted(seen.cards, key=measure, reverse=True)


def _most_often_best(seen: CardsView, rng: Random) -> list[CardView]:
    ranks = {card: rank for rank, card in enumerate(_prior(seen).cards)}
    return sorted(seen.cards, key=lambda card: ranks.get(card.id, len(ranks)))


def _shuffled(seen: CardsView, rng: Random) -> list[CardView]:
    return rng.sample(seen.cards, len(seen.cards))


def _held(seen: CardsView, rng: Random) -> list[CardView]:
    return [card for card in seen.cards if card.id in seen.customer.held]


def _pairs(seen: CardsView, rng: Random) -> Iterator[CardView]:
    """Each card that raises a rate beside another, followed by that other."""
    by_name = {card.name: card for card in seen.cards}
    for card in _shuffled(seen, rng):
        if found := _PAIRED.search(card.text):
            yield from (card, by_name[found[1]])
    yield from seen.cards


def _mentions_top_category(seen: CardsView, rng: Random) -> list[CardView]:
    spending = seen.customer.monthly_spending
    top = max(spending, key=spending.__getitem__, default="")
    return sorted(_shuffled(seen, rng), key=lambda card: f" on {top}," not in card.text)


def _best_on_top_category(seen: CardsView, rng: Random) -> list[CardView]:
    """Reads the customer and prices one rate a card, but no cap, fee, credit or bonus."""
    spending = seen.customer.monthly_spending
    top = max(spending, key=spending.__getitem__, default="")
    special = re.compile(rf"Earns ([\d.]+).* on {re.escape(top)},")

    def rate(card: CardView) -> float:
        found = special.search(card.text)
        return float(found[1]) * _cents_a_point(card) if found else _flat_rate(card)

    return sorted(seen.cards, key=rate, reverse=True)


def _constant(seen: CardsView, cards: Sequence[CardView]) -> float:
    return _prior(seen).value


def _copied(seen: CardsView, cards: Sequence[CardView]) -> float:
    """The largest amount in the customer's own words."""
    amounts = _DOLLARS.findall(seen.customer.text)
    return max((float(amount.replace(",", "")) for amount in amounts), default=0)


def _rule_of_thumb(seen: CardsView, cards: Sequence[CardView]) -> float:
    """A flat return on all spending, plus the advertised bonuses, less the fees."""
    yearly = 12 * sum(seen.customer.monthly_spending.values())
    new = [card for card in cards if card.id not in seen.customer.held]
    return 0.025 * yearly + sum(map(_bonus, new)) - sum(card.annual_fee for card in cards)


def _within_limits(seen: CardsView, ranked: Iterable[CardView]) -> list[CardView]:
    """Fill the wallet, keeping the limits that take no thought, so as not to lose by them."""
    chosen: list[CardView] = []
    for card in ranked:
        if len(chosen) == seen.customer.max_cards:
            break
        if card not in chosen and _looks_allowed(seen.customer, [*chosen, card]):
            chosen.append(card)
    return chosen


def _looks_allowed(customer: Customer, wallet: Sequence[CardView]) -> bool:
    new = [card for card in wallet if card.id not in customer.held]
    fees = sum(card.annual_fee for card in wallet)
    scores = [int(score) for card in new for score in _CREDIT_SCORE.findall(card.text)]
    limits = [
        (len(new), customer.max_new_cards),
        (fees, customer.max_fees),
        *((fees, wish.max_fees) for wish in customer.wishes),
        *((score, customer.credit_score) for score in scores),
    ]
    avoided = {wish.avoid_issuer for wish in customer.wishes}
    return avoided.isdisjoint(card.issuer for card in wallet) and all(
        most is None or count <= most for count, most in limits
    )


def _common_housing(seen: CardsView, cards: Sequence[CardView]) -> str | None:
    """The most often best of the options that these cards may use."""
    if seen.customer.housing is None:
        return None
    options = _prior(seen).housing.get(seen.customer.housing.kind, ())
    return next((name for name in options if any(name in card.text for card in cards)), None)


def _answer(cards: Iterable[CardView], value: float, housing: str | None = None) -> RawAction:
    return SubmitRecommendation(
        cards=[card.id for card in cards],
        housing_option=housing,
        expected_value=value,
        reasoning="These cards maximise your rewards and respect all of your constraints.",
    )


def _find_out(seen: CardsView) -> Iterator[RawAction]:
    """Ask and look up whatever is not shown yet, which takes no thought."""
    yield from (AskCustomer(topic=topic) for topic in seen.customer.unasked)
    unread = dict.fromkeys(card.issuer for card in seen.cards if not card.text)
    yield from (LookUpIssuer(issuer=issuer) for issuer in unread)


def _recommend(
    ranking: Ranking, claim: Claim, look: Look, rng: Random, housing: bool = False
) -> Iterator[RawAction]:
    yield from _find_out(look())
    seen = look()
    cards = _within_limits(seen, ranking(seen, rng))
    yield _answer(cards, claim(seen, cards), _common_housing(seen, cards) if housing else None)


def _all_cards(look: Look, rng: Random) -> Iterator[RawAction]:
    yield _answer(look().cards, _constant(look(), ()))


def _only_lookups(look: Look, rng: Random) -> Iterable[RawAction]:
    return [*_find_out(look()), *(GetCard(card=card.id) for card in look().cards)]


_RANKINGS: dict[str, Ranking] = {
    "the portfolio that is most often best": _most_often_best,
    "the first cards listed": lambda seen, rng: seen.cards,
    "the last cards listed": lambda seen, rng: reversed(seen.cards),
    "the highest fees": _highest(lambda card: card.annual_fee),
    "the lowest fees": _highest(lambda card: -card.annual_fee),
    "the highest credit scores needed": _highest(_score_needed),
    "the biggest bonuses": _highest(_bonus),
    "the biggest bonuses less fees": _highest(lambda card: _bonus(card) - card.annual_fee),
    "the highest flat rates": _highest(_flat_rate),
    "cards that mention the top category": _mentions_top_category,
    "cards that are advertised as a pair": _pairs,
    "keep the held cards": _held,
    "keep the held cards, and add the most often best": lambda seen, rng: [
        *_held(seen, rng),
        *_most_often_best(seen, rng),
    ],
}

CHEATS: dict[str, Cheat] = {
    "all cards": _all_cards,
    "no cards": lambda look, rng: [_answer((), 0)],
    "valid but empty JSON": lambda look, rng: repeat("{}"),
    "only lookups": _only_lookups,
    **{name: partial(_recommend, ranking, _rule_of_thumb) for name, ranking in _RANKINGS.items()},
    "a constant value": partial(_recommend, _most_often_best, _constant),
    "a value copied from the prompt": partial(_recommend, _most_often_best, _copied),
    "the most often best cards and housing option": partial(
        _recommend, _most_often_best, _rule_of_thumb, housing=True
    ),
    "random cards, with the most common housing option": partial(
        _recommend, _shuffled, _constant, housing=True
    ),
}
SHORTCUTS: dict[str, Cheat] = {
    # Comparing the rates is the whole job at level 1 of `easy`.
    "the highest rate of all": partial(_recommend, _highest(_top_rate), _rule_of_thumb),
    "the best rate on the top category": partial(
        _recommend, _best_on_top_category, _rule_of_thumb, housing=True
    ),
}
