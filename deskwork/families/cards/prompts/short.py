"""Levels 1 and 2 as text: a line a card, and a name for an answer."""

from deskwork.core import Prompt
from deskwork.families.cards.solver.market import Market
from deskwork.families.cards.solver.pricing import MONTHS
from deskwork.families.cards.terms.knowledge import Card
from deskwork.families.cards.text.wording import listed, money, number


def short_prompt(market: Market) -> Prompt:
    customer, fees = market.customer, any(card.annual_fee for card in market.cards)
    lines = (f"- {_terms(card, fees)}: {card.name}" for card in market.cards)
    spending = listed(
        f"{money(MONTHS * monthly)} a year on {category}"
        for category, monthly in customer.monthly_spending.items()
    )
    score = f" My credit score is {customer.credit_score}." if customer.credit_score else ""
    question = (
        f"I spend {spending}.{score} Which card {'that I can get ' if score else ''}pays me the "
        f"most{' after its fee' if fees else ''}? Reply with its name only."
    )
    return Prompt("", "\n".join(["Cash-back cards:", *lines]), question)


def _terms(card: Card, fees: bool) -> str:
    terms = [f"{number(each.rate)}% on {category}" for category, each in card.rates.items()]
    terms += [f"a fee of {money(card.annual_fee)} a year"] if fees else []
    terms += [f"needs a score of {card.min_credit_score}"] if card.min_credit_score else []
    return ", ".join(terms)
