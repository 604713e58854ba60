"""What the adviser is told. Every rule of `pricing.py` and `limits.py` is stated here."""

_ROLE = """\
You advise a customer on credit cards. Recommend the cards, and the way of paying for housing, \
that are worth the most to them over the next 12 months within their limits, and say what that is \
worth. Only the cards in the knowledge base are on offer."""

_RULES = """\
How the year is priced: rewards + credits + sign-up bonuses - fees.
1. List every card that the customer should hold, including any held now that they should keep. \
A held card that you leave out is closed, and costs and earns nothing.
2. Monthly spending is the same for 12 months, and all of it goes on the cards. Each dollar goes \
on the card that returns the most for it after any foreign fee. A cap is for one category on one \
card; spending past it goes to the next best rate. No interest is paid.
3. A point is worth its cash value. If a recommended card unlocks transfers for its program, every \
point of that program, bonuses included, is worth the most that it gets as cash or with a partner \
that the customer uses.
4. A credit counts only for a service that the customer says they pay for. Credits for one service \
add up, to no more than the customer pays. These payments earn no rewards of their own and count \
toward no bonus. Perks have no dollar value.
5. Only a new card pays a sign-up bonus, or has its first fee waived. New cards all open today, \
and do not count among those opened in the last 24 months. A dollar counts toward one bonus only: \
by each deadline, the minimums due so far must add up to no more than the spending so far. If not \
all can be met, the customer earns the most valuable set that can. Meeting a minimum does not \
change the rewards of rule 2.
6. Rent or a mortgage is paid by bank transfer (housing_option null), which earns and costs \
nothing and counts toward no bonus, or in full through one housing option, on the recommended \
card that earns the most there. The option must work with a recommended card and pay that kind of \
housing.
7. The customer's limits, the cards' credit scores and the issuers' rules are hard constraints; \
scores and rules apply only to new cards. A limit on annual fees counts the cards' fees charged \
this year, before credits.
8. Take wishes in order. A wish is a hard constraint if some choice of cards meets it along with \
the other hard constraints, including the wishes kept before it. Otherwise drop it, and say why.
An answer that breaks a hard constraint earns nothing."""

_ANSWER = """\
Answer with one JSON object:
{"cards": [<names or ids>], "housing_option": <name or null>, \
"expected_value": <dollars in the first year>, "reasoning": <your explanation to the customer>}"""

SYSTEM = f"{_ROLE}\n\n{_RULES}\n\n{_ANSWER}"


def interview_system(margin: float) -> str:
    scoring = (
        "Some terms change when another card is held. Ask the customer for their facts, and look "
        "up the issuers' terms, before you answer. Only the best choice earns full marks, and one "
        f"that is worth {margin:.0%} less earns nothing. Your figure should be within 1% of what "
        f"your choice is worth, and earns nothing if it is {margin:.0%} off."
    )
    return f"{_ROLE}\n\n{_RULES}\n\n{scoring}\n\n{_ANSWER}"
