"""The customer's situation as text, rendered from the data that pricing uses."""

from collections.abc import Iterable, Iterator

from deskwork.families.cards.terms.customer import FACTS, Customer, Topic, Wish
from deskwork.families.cards.terms.knowledge import Knowledge
from deskwork.families.cards.text.wording import counted, listed, money


def describe_customer(
    knowledge: Knowledge, customer: Customer, topics: Iterable[Topic] = FACTS
) -> str:
    parts = [
        customer.story.strip(),
        *(describe_topic(knowledge, customer, topic) for topic in topics),
        "\n".join(_limits(customer)),
        "\n".join(_wishes(knowledge, customer)),
    ]
    return "\n\n".join(filter(None, parts))


def describe_topic(knowledge: Knowledge, customer: Customer, topic: Topic) -> str:
    if topic == "history":
        return "\n".join(_history(knowledge, customer))
    return "\n".join(_spending(customer) if topic == "spending" else _habits(customer))


def describe_wish(knowledge: Knowledge, wish: Wish) -> str:
    if wish.keep is not None:
        return f"to keep {knowledge.by_id[wish.keep].name}"
    if wish.max_fees is not None:
        return f"annual fees of at most {money(wish.max_fees)} in all"
    if wish.avoid_issuer is not None:
        return f"no card from {wish.avoid_issuer}"
    return f"a card with {wish.perk}"


def _spending(customer: Customer) -> Iterator[str]:
    if customer.priceable:
        yield "What I spend each month:"
        yield from (
            f"- {name}: {money(spent)}" for name, spent in customer.monthly_spending.items()
        )


def _habits(customer: Customer) -> Iterator[str]:
    if housing := customer.housing:
        yield f"My {housing.kind} is {money(housing.monthly)} a month, on top of that."
    elif customer.priceable:
        yield "I have no rent or mortgage to put on a card."
    if customer.services:
        paid = (f"{money(dollars)} for {name}" for name, dollars in customer.services.items())
        yield f"Each year I pay {listed(paid)}. I would use no other credit."
    elif customer.priceable:
        yield "I would use none of the cards' credits."
    if customer.partners:
        yield f"I travel with {listed(customer.partners)}, and with no other partner."
    elif customer.priceable:
        yield "I take points as cash, and use no transfer partner."


def _history(knowledge: Knowledge, customer: Customer) -> Iterator[str]:
    def names(ids: Iterable[str]) -> str:
        return listed(knowledge.by_id[card].name for card in ids)

    if customer.credit_score is not None:
        yield f"My credit score is {customer.credit_score}."
    elif customer.priceable:
        yield "My credit score is high enough for any card."
    if customer.priceable or customer.recent_cards:
        yield f"I opened {counted(customer.recent_cards, 'card')} in the last 24 months."
    if customer.held:
        yield f"I hold {names(customer.held)}."
    if customer.held_before:
        yield f"I once held {names(customer.held_before)}, now closed."


def _limits(customer: Customer) -> Iterator[str]:
    yield "My limits:"
    yield f"- I will hold at most {counted(customer.max_cards, 'card')}."
    if customer.max_new_cards is not None:
        yield f"- I will open at most {counted(customer.max_new_cards, 'new card')}."
    if customer.max_fees is not None:
        yield f"- I will pay at most {money(customer.max_fees)} in annual fees, all cards together."


def _wishes(knowledge: Knowledge, customer: Customer) -> Iterator[str]:
    if customer.wishes:
        yield "My wishes, the most important first:"
        for rank, wish in enumerate(customer.wishes, 1):
            yield f"{rank}. I would like {describe_wish(knowledge, wish)}."
