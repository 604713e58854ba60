"""The hard constraints: the issuers' rules, the customer's limits, and the wishes that bind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from deskwork.families.cards.solver.market import Market, Portfolio, Wallet
from deskwork.families.cards.solver.pricing import usable_housing
from deskwork.families.cards.terms.customer import Wish
from deskwork.families.cards.text.situation import describe_wish
from deskwork.families.cards.text.wording import counted, money


@dataclass(frozen=True)
class Limits:
    market: Market
    wishes: tuple[Wish, ...] = ()
    """Those that bind."""

    @classmethod
    def of(cls, market: Market) -> Self:
        """A wish binds if some wallet meets it together with the binding ones ranked above it."""
        limits = cls(market)
        for wish in market.customer.wishes:
            tighter = cls(market, (*limits.wishes, wish))
            if tighter.can_complete(()):
                limits = tighter
        return limits

    def broken(self, portfolio: Portfolio) -> list[str]:
        """Every constraint that the portfolio breaks, in words."""
        problems = [*self._excesses(portfolio.cards)]
        problems += map(self._unmet, self.wanting(portfolio.cards))
        option = portfolio.housing
        if option and option not in usable_housing(self.market, portfolio.cards):
            problems.append(f"{option.name} cannot pay this customer's housing with these cards.")
        return problems

    def allow(self, wallet: Wallet) -> bool:
        """If this is false, it is false for every larger wallet too."""
        return next(self._excesses(wallet), None) is None

    def room_for_new(self, wallet: Wallet) -> int:
        customer = self.market.customer
        most = customer.max_cards if customer.max_new_cards is None else customer.max_new_cards
        return most - sum(card.id not in customer.held for card in wallet)

    def wanting(self, wallet: Wallet) -> list[Wish]:
        """The wishes that still ask for a card."""
        return [w for w in self.wishes if w.asks_for_a_card and not any(map(w.granted_by, wallet))]

    def can_complete(self, wallet: Wallet) -> bool:
        """Whether adding cards, or none, can make the wallet keep every constraint."""
        if not self.allow(wallet):
            return False
        if not (wanting := self.wanting(wallet)):
            return True
        granting = filter(wanting[0].granted_by, self.market.cards)
        return any(self.can_complete((*wallet, card)) for card in granting)

    def _excesses(self, wallet: Wallet) -> Iterator[str]:
        customer = self.market.customer
        new = tuple(card for card in wallet if card.id not in customer.held)
        fees = round(sum(map(customer.fee_for, wallet)), 2)
        if len(wallet) > customer.max_cards:
            yield f"The customer will hold at most {counted(customer.max_cards, 'card')}."
        if customer.max_new_cards is not None and len(new) > customer.max_new_cards:
            yield f"The customer will open at most {counted(customer.max_new_cards, 'new card')}."
        if customer.max_fees is not None and fees > customer.max_fees:
            yield f"Fees of {money(fees)} are over the limit of {money(customer.max_fees)}."
        for wish in self.wishes:
            too_dear = wish.max_fees is not None and fees > wish.max_fees
            if too_dear or any(card.issuer == wish.avoid_issuer for card in wallet):
                yield self._unmet(wish)
        for card in new:
            if customer.credit_score is not None and customer.credit_score < card.min_credit_score:
                yield f"{card.name} needs a credit score of {card.min_credit_score}."
        yield from self._refusals(wallet, new)

    def _refusals(self, wallet: Wallet, new: Wallet) -> Iterator[str]:
        applications = [card.issuer for card in new]
        for name in dict.fromkeys(applications):
            issuer = self.market.knowledge.issuers[name]
            for most, count, what in (
                (issuer.max_recent_cards, self.market.customer.recent_cards, "recent card"),
                (issuer.max_new_cards, applications.count(name), "application"),
                (issuer.max_cards, sum(card.issuer == name for card in wallet), "card"),
            ):
                if most is not None and count > most:
                    yield f"{name} allows at most {counted(most, what)}, and this is {count}."

    def _unmet(self, wish: Wish) -> str:
        return f"A wish that could be met is not: {describe_wish(self.market.knowledge, wish)}."
