"""Levels 4 and 5 as text: the little that is shown at first, and the replies to asking."""

from deskwork.core import Prompt
from deskwork.families.cards.solver.market import Market
from deskwork.families.cards.text.instructions import interview_system
from deskwork.families.cards.text.render import (
    render_categories,
    render_housing_option,
    render_issuer,
    render_program,
)
from deskwork.families.cards.text.situation import describe_customer
from deskwork.families.cards.text.wording import listed, money


def interview_prompt(market: Market, margin: float) -> Prompt:
    offer = [
        f"- {issuer}: "
        + listed(f"{c.name} ({money(c.annual_fee)})" for c in market.cards if c.issuer == issuer)
        for issuer in market.issuers
    ]
    general = [
        render_housing_option(o, market.cards) for o in market.housing_options if not o.cards
    ]
    parts = [
        "# Knowledge base",
        market.knowledge.about.strip(),
        "## Spending categories",
        render_categories(market.knowledge),
        "## Issuers, their cards and the annual fees",
        "\n".join(offer),
        *(["## Housing options for any card", *general] if general else []),
    ]
    request = describe_customer(market.knowledge, market.customer, topics=())
    return Prompt(interview_system(margin), "\n\n".join(parts), request)


def describe_issuer(market: Market, issuer: str) -> str:
    """What the issuer's cards depend on, but for the housing options that take any card."""
    knowledge, cards = market.knowledge, [card for card in market.cards if card.issuer == issuer]
    programs = dict.fromkeys(card.program for card in cards if card.program)
    options = [o for o in market.housing_options if o.cards and any(map(o.takes, cards))]
    parts = [
        render_issuer(issuer, knowledge.issuers[issuer]),
        *(render_program(name, knowledge.programs[name]) for name in programs),
        *(render_housing_option(option, market.cards) for option in options),
    ]
    return "\n\n".join(parts)
