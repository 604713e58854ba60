"""The knowledge base as text, rendered from the data that pricing uses."""

from collections.abc import Iterator, Sequence

from deskwork.families.cards.terms.knowledge import Card, HousingOption, Issuer, Knowledge, Program
from deskwork.families.cards.terms.pairing import Pairing
from deskwork.families.cards.text.wording import counted, listed, money, number


def render_knowledge(
    knowledge: Knowledge, cards: Sequence[Card], housing_options: Sequence[HousingOption]
) -> str:
    """These cards and options, with the programs and issuers that they mention."""
    programs, issuers = {card.program for card in cards}, {card.issuer for card in cards}
    sections = {
        "Spending categories": [render_categories(knowledge)],
        "Points programs": [
            render_program(n, p) for n, p in knowledge.programs.items() if n in programs
        ],
        "Issuers": [render_issuer(n, i) for n, i in knowledge.issuers.items() if n in issuers],
        "Housing options": [render_housing_option(option, cards) for option in housing_options],
        "Cards": [render_card(knowledge, card, housing_options) for card in cards],
    }
    parts = ["# Knowledge base", knowledge.about.strip()]
    for title, entries in sections.items():
        if entries:
            parts += [f"## {title}", *entries]
    return "\n\n".join(filter(None, parts))


def render_card(
    knowledge: Knowledge,
    card: Card,
    housing_options: Sequence[HousingOption],
    pairings: Sequence[Pairing] = (),
) -> str:
    terms = [
        f"Issuer: {card.issuer}.",
        _fee(card),
        *_earning(card),
        *_points(knowledge, card),
        _foreign_fee(card),
        _bonus(card),
        *(_pairing(pairing) for pairing in pairings if pairing.card.id == card.id),
        *(
            f"Credit: refunds up to {money(dollars)} a year of what you pay for {service}."
            for service, dollars in card.credits.items()
        ),
        *_housing_names(card, housing_options),
        f"Perks: {listed(card.perks) or 'none'}.",
        _eligibility(card),
    ]
    return _entry(f"{card.name} (id: {card.id})", card.about, terms)


def render_background(knowledge: Knowledge, card: Card) -> str:
    """The rules of a card's issuer, and the worth of its points."""
    parts = [render_issuer(card.issuer, knowledge.issuers[card.issuer])]
    if card.program:
        parts.append(render_program(card.program, knowledge.programs[card.program]))
    return "\n\n".join(parts)


def render_housing_option(option: HousingOption, cards: Sequence[Card]) -> str:
    taken = listed((card.name for card in cards if option.takes(card)), "or")
    rate = "the card's rate for all other spending"
    if option.rate is not None:
        rate = (
            f"{counted(option.rate, 'point')} a dollar ({number(option.rate)}% on a cash-back card)"
        )
    cap = "with no cap"
    if option.cap is not None:
        cap = f"on the first {money(option.cap)} a year, and nothing beyond"
    fees = [f"{number(option.fee_percent)}% of every payment"] if option.fee_percent else []
    fees += [f"{money(option.annual_fee)} a year"] if option.annual_fee else []
    counts = "count" if option.counts_toward_bonuses else "do not count"
    terms = [
        f"Pays: {listed(option.pays, 'or')}.",
        f"Works with: {taken if option.cards else 'any card'}.",
        f"Earns {rate}, {cap}.",
        f"Costs: {listed(fees) or 'nothing'}.",
        f"Payments {counts} toward the minimum spend of sign-up bonuses.",
    ]
    return _entry(option.name, option.about, terms)


def _entry(heading: str, about: str, terms: Sequence[str]) -> str:
    lines = [f"### {heading}", about.strip(), *(f"- {term}" for term in terms)]
    return "\n".join(filter(None, lines))


def render_categories(knowledge: Knowledge) -> str:
    return "\n".join(_categories(knowledge))


def _categories(knowledge: Knowledge) -> Iterator[str]:
    for name, category in knowledge.categories.items():
        covers = f": {category.covers}" if category.covers else ""
        yield f"- {name}{covers}{' (foreign fees apply)' if category.foreign else ''}"


def render_program(name: str, program: Program) -> str:
    terms = [f"As cash, a point is worth {counted(program.cents, 'cent')}."]
    terms += [
        f"Transferred to {partner}, a point is worth {counted(cents, 'cent')}."
        for partner, cents in program.partners.items()
    ]
    return _entry(name, "", terms)


def render_issuer(name: str, issuer: Issuer) -> str:
    terms = []
    if issuer.max_recent_cards is not None:
        most = counted(issuer.max_recent_cards, "card")
        terms.append(f"Declines anyone who opened more than {most} in the last 24 months.")
    if issuer.max_new_cards is not None:
        terms.append(f"Approves at most {counted(issuer.max_new_cards, 'new card')} a year.")
    if issuer.max_cards is not None:
        most = counted(issuer.max_cards, "card")
        terms.append(f"Approves no card that leaves you with more than {most} from this issuer.")
    if issuer.bonus_once:
        terms.append("Pays no sign-up bonus on a card that you have held before.")
    return _entry(name, issuer.about, terms or ["Has no rules beyond each card's own."])


def _fee(card: Card) -> str:
    waived = card.annual_fee and card.first_year_free
    waiver = ", waived in the first year for a new holder" if waived else ""
    return f"Annual fee: {money(card.annual_fee)}{waiver}."


def _rate(card: Card, rate: float) -> str:
    return f"{counted(rate, 'point')} a dollar" if card.program else f"{number(rate)}% back"


def _pairing(pairing: Pairing) -> str:
    change = "pays no sign-up bonus"
    if pairing.category:
        change = f"earns {_rate(pairing.card, pairing.rate)} on {pairing.category}, with no cap"
    return f"If you also hold {pairing.other.name}: this card {change}."


def _earning(card: Card) -> Iterator[str]:
    for category, special in card.rates.items():
        cap = "with no cap"
        if special.cap is not None:
            cap = f"for the first {money(special.cap)} a year, then {_rate(card, card.base_rate)}"
        yield f"Earns {_rate(card, special.rate)} on {category}, {cap}."
    yield f"Earns {_rate(card, card.base_rate)} on all other spending."


def _points(knowledge: Knowledge, card: Card) -> Iterator[str]:
    if card.program is None:
        yield "Rewards: cash back."
        return
    program = knowledge.programs[card.program]
    yield f"Rewards: {card.program}, each worth {counted(program.cents, 'cent')} as cash."
    if card.unlocks_transfers:
        yield f"Transfers: this card unlocks them for all your {card.program}, from any card."
    elif program.partners:
        yield f"Transfers: only if you also hold a card that unlocks them for {card.program}."


def _foreign_fee(card: Card) -> str:
    if not card.foreign_fee_percent:
        return "Abroad: no foreign fee."
    return f"Abroad: a foreign fee of {number(card.foreign_fee_percent)}% of each purchase."


def _bonus(card: Card) -> str:
    if not (bonus := card.bonus):
        return "Sign-up bonus: none."
    reward = counted(bonus.points, "point") if bonus.points else money(bonus.dollars)
    return (
        f"Sign-up bonus: {reward} after spending {money(bonus.spend)} "
        f"in the first {counted(bonus.months, 'month')}."
    )


def _housing_names(card: Card, options: Sequence[HousingOption]) -> Iterator[str]:
    if names := [option.name for option in options if option.takes(card)]:
        yield f"Housing options: {listed(names)}."


def _eligibility(card: Card) -> str:
    score = (
        f"a credit score of {card.min_credit_score} or more, and " if card.min_credit_score else ""
    )
    return f"To apply: {score}the issuer's rules."
