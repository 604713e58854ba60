"""What the adviser sees."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from deskwork.core import Prompt, View
from deskwork.families.cards.prompts.interview import describe_issuer, interview_prompt
from deskwork.families.cards.prompts.short import short_prompt
from deskwork.families.cards.score import nearest_best
from deskwork.families.cards.solver.market import CardView, Portfolio
from deskwork.families.cards.solver.pricing import Line, price, total
from deskwork.families.cards.terms.customer import FACTS, Customer, Topic
from deskwork.families.cards.text.instructions import SYSTEM
from deskwork.families.cards.text.situation import describe_customer
from deskwork.families.cards.text.wording import counted, listed, money
from deskwork.families.cards.world import MARGINS, MAX_STEPS, Consultation


class CustomerView(Customer):
    text: str = Field(description="The whole situation, as the model reads it.")
    unasked: list[Topic] = Field([], description="Topics whose facts are blank until asked for.")


class MoneyLine(BaseModel):
    label: str
    dollars: float


class Statement(BaseModel):
    """A portfolio's first year. It has no lines or total where it cannot be priced."""

    cards: list[str]
    housing_option: str | None
    lines: list[MoneyLine]
    total: float | None


class Breakdown(BaseModel):
    recommended: Statement
    best: Statement = Field(description="Of the best portfolios, the nearest to the answer.")


class CardsView(View):
    customer: CustomerView
    cards: list[CardView] = Field(
        description="The cards on offer, and those already held. One not yet looked up has no text."
    )
    issuers: dict[str, str] = Field(
        {}, description="The rules, points and housing options of each issuer looked up."
    )
    housing_options: list[str]
    structure_only: bool = Field(description="Whether only the answer's structure is checked.")
    breakdown: Breakdown | None = Field(description="The money line by line, after the answer.")


def prompt(world: Consultation) -> Prompt:
    market = world.market
    if world.wants_a_name:
        return short_prompt(market)
    if world.is_interview:
        return interview_prompt(market, MARGINS[world.level])
    return Prompt(SYSTEM, market.text, market.situation)


def observe(world: Consultation, steps: int, tools: str) -> CardsView:
    market, breakdown = world.market, _breakdown(world)
    unread = world.unread
    return CardsView(
        text=_text(world, steps, tools, breakdown),
        customer=_customer(world),
        cards=[
            card.model_copy(update={"text": ""}) if card.issuer in unread else card
            for card in market.listings.values()
        ],
        issuers={
            name: describe_issuer(market, name) for name in market.issuers if name in world.learnt
        },
        housing_options=[option.name for option in market.housing_options],
        structure_only=world.solution is None,
        breakdown=breakdown,
    )


def _customer(world: Consultation) -> CustomerView:
    market, unasked = world.market, world.unasked
    if not world.is_interview:
        return CustomerView(**vars(market.customer), text=prompt(world).user)
    untold = {fact for topic in unasked for fact in FACTS[topic]}
    facts = {name: value for name, value in vars(market.customer).items() if name not in untold}
    asked = [topic for topic in FACTS if topic not in unasked]
    text = describe_customer(market.knowledge, market.customer, asked)
    return CustomerView(**facts, text=text, unasked=unasked)


def _text(world: Consultation, steps: int, tools: str, breakdown: Breakdown | None) -> str:
    if breakdown and world.solution and world.portfolio:
        lines = [
            *_describe("Your recommendation", breakdown.recommended),
            *(f"Not allowed: {reason}" for reason in world.solution.limits.broken(world.portfolio)),
            "",
        ]
        if breakdown.recommended == breakdown.best:
            lines.append("That is the best that this customer can do.")
        else:
            lines += _describe("The best portfolio", breakdown.best)
        return "\n".join(lines)
    if world.answer:
        return "Your recommendation is recorded. Only its structure is checked on this task."
    if steps:
        return "" if world.wants_a_name else f"{counted(MAX_STEPS - steps, 'step')} left."
    parts = prompt(world)
    if world.wants_a_name:
        return f"{parts.context}\n\n{parts.user}"
    move = "Call" if world.is_interview else "Answer now with the JSON object, or first call"
    return (
        f"{parts.system}\n\n{parts.context}\n\n# The customer\n\n{parts.user}\n\n# Your move\n\n"
        f'{move} a tool as {{"tool": <name>, "args": {{<argument>: <value>}}}}. '
        f"You have {MAX_STEPS} steps.\n{tools}"
    )


def _describe(title: str, statement: Statement) -> Iterator[str]:
    housing = (
        f", paying for housing by {statement.housing_option}" if statement.housing_option else ""
    )
    yield f"{title}: {listed(statement.cards) or 'no cards'}{housing}."
    yield from (f"- {line.label}: {money(line.dollars)}" for line in statement.lines)
    if statement.total is not None:
        yield f"First-year value: {money(statement.total)}"


def _breakdown(world: Consultation) -> Breakdown | None:
    market, solution, portfolio = world.market, world.solution, world.portfolio
    if solution is None or portfolio is None:
        return None
    best = nearest_best(solution, portfolio)
    if solution.baseline is None:
        reference = [Line("The task's reference value", solution.value)]
        return Breakdown(recommended=_statement(portfolio, None), best=_statement(best, reference))
    lines = None if solution.limits.broken(portfolio) else price(market, portfolio)
    return Breakdown(
        recommended=_statement(portfolio, lines), best=_statement(best, price(market, best))
    )


def _statement(portfolio: Portfolio, lines: list[Line] | None) -> Statement:
    return Statement(
        cards=[card.name for card in portfolio.cards],
        housing_option=portfolio.housing_name,
        lines=[MoneyLine(label=label, dollars=round(dollars, 2)) for label, dollars in lines or ()],
        total=None if lines is None else round(total(lines), 2),
    )
