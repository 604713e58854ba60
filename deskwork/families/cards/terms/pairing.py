"""Terms that depend on which other cards are held."""

from dataclasses import dataclass

from deskwork.families.cards.terms.knowledge import Card, Rate


@dataclass(frozen=True)
class Pairing:
    """While `other` is held too, `card` earns `rate` on `category`, or with none has no bonus."""

    card: Card
    other: Card
    category: str | None = None
    rate: float = 0

    def applied_to(self, card: Card) -> Card:
        if self.category is None:
            return card.model_copy(update={"bonus": None})
        rates = {**card.rates, self.category: Rate(rate=self.rate)}
        return card.model_copy(update={"rates": rates})
