"""A second pricing that sees only the text that a model gets, and shares no code with the first."""

import re
from fractions import Fraction
from itertools import permutations
from random import Random

import pytest

from deskwork import make
from deskwork.core import Prompt
from deskwork.families.cards.library.loading import library_of
from deskwork.families.cards.text.render import render_knowledge

NUMBER = r"([\d,]+(?:\.\d+)?)"
RATE = rf"Earns {NUMBER}(?:% back| points? a dollar)"


def exact(digits):
    return Fraction(digits.replace(",", ""))


def number(pattern, text, default=0):
    found = re.search(pattern, text)
    return exact(found[1]) if found else default


def beside(cards, terms):
    for other, change in re.findall(r"If you also hold (.+): this card (.+)", terms):
        if other in cards and "no sign-up bonus" in change:
            terms = re.sub(r"Sign-up bonus: .*", "", terms)
        elif other in cards:
            terms += f"\n- E{change[1:]}\n"
    return terms


class Reader:
    def __init__(self, prompt, cards, housing):
        entries = re.findall(r"### (.+?)(?: \(id: .+\))?\n((?:.+\n?)+)", prompt.context)
        self.entries, self.customer, self.housing = dict(entries), prompt.user, housing
        self.cards = {name: beside(cards, self.entries[name]) for name in cards}
        self.foreign = re.findall(r"- ([\w ]+):.*\(foreign fees apply\)", prompt.context)
        monthly = re.findall(rf"(?m)^- ([\w ]+): \${NUMBER}$", prompt.user)
        self.monthly = {category: exact(dollars) for category, dollars in monthly}
        self.home = number(rf"My \w+ is \${NUMBER} a month", prompt.user)

    def said(self, opening):
        return "".join(re.findall(rf"(?m)^{opening} .*", self.customer))

    def point(self, terms):
        if "Rewards: cash back" in terms:
            return Fraction(1, 100)
        program = re.search(r"Rewards: (.+), each", terms)[1]
        cents = [number(rf"As cash, a point is worth {NUMBER}", self.entries[program])]
        if any(f"unlocks them for all your {program}" in other for other in self.cards.values()):
            partners = re.findall(rf"to (.+), a point is worth {NUMBER}", self.entries[program])
            cents += [exact(worth) for name, worth in partners if name in self.said("I travel")]
        return max(cents) / 100

    def base(self, terms):
        return number(rf"{RATE} on all other spending", terms) * self.point(terms)

    def spending(self, category):
        left, tiers, earned = 12 * self.monthly[category], [], 0
        for terms in self.cards.values():
            fee = number(rf"foreign fee of {NUMBER}%", terms) / 100 * (category in self.foreign)
            tiers.append((self.base(terms) - fee, left))
            if special := re.search(rf"{RATE} on {category}, (.*)", terms):
                cap = number(rf"first \${NUMBER}", special[2], left)
                tiers.append((exact(special[1]) * self.point(terms) - fee, cap))
        for rate, cap in sorted(tiers, reverse=True):
            earned, left = earned + rate * min(cap, left), left - min(cap, left)
        return earned

    def credits(self):
        paid = re.findall(rf"\${NUMBER} for (.+?)(?:, | and |\. )", self.said("Each year"))
        wallet = "".join(self.cards.values())
        return sum(
            min(exact(dollars), sum(map(exact, re.findall(rf"to \${NUMBER} .*for {name}", wallet))))
            for dollars, name in paid
        )

    def is_new(self, name):
        return not re.search(rf"{name}(\.|,| and)", self.said("I hold"))

    def fees(self):
        return -sum(
            number(rf"Annual fee: \${NUMBER}", terms)
            for name, terms in self.cards.items()
            if not ("waived" in terms and self.is_new(name))
        )

    def bonuses(self):
        offers = []
        for name, terms in self.cards.items():
            rules = self.entries[re.search(r"Issuer: (.+)\.", terms)[1]]
            had = re.search(rf"{name}(,| and)", self.said("I once held"))
            bonus = re.search(rf"bonus: (\$?){NUMBER}.* \${NUMBER} in the first (\d+)", terms)
            if bonus and self.is_new(name) and not (had and "held before" in rules):
                worth = exact(bonus[2]) * (1 if bonus[1] else self.point(terms))
                offers.append((worth, exact(bonus[3]), int(bonus[4])))
        monthly = sum(self.monthly.values())
        if self.housing and "Payments count" in self.entries[self.housing]:
            monthly += self.home
        best = 0
        for order in permutations(offers):
            spent = earned = 0
            for worth, minimum, months in order:
                if spent + minimum <= monthly * months:
                    spent, earned = spent + minimum, earned + worth
            best = max(best, earned)
        return best

    def home_payments(self):
        if not self.housing:
            return 0
        option, paid = self.entries[self.housing], 12 * self.home
        rate = number(RATE, option, None)
        best = max(
            self.base(terms) if rate is None else rate * self.point(terms)
            for terms in self.cards.values()
            if re.search(f"Housing options: .*{self.housing}", terms)
        )
        fees = paid * number(rf"{NUMBER}% of every payment", option) / 100
        fees += number(rf"Costs: .*\${NUMBER} a year", option)
        return best * min(paid, number(rf"first \${NUMBER}", option, paid)) - fees

    def lines(self):
        return {
            **{f" of {category} on ": self.spending(category) for category in self.monthly},
            "Credits for": self.credits(),
            "Annual fee": self.fees(),
            "Sign-up bonus": self.bonuses(),
            f"{self.housing}:": self.home_payments(),
        }


def assert_priced_alike(prompt, statement):
    by_text = Reader(prompt, statement.cards, statement.housing_option).lines()
    for words, dollars in by_text.items():
        foreign = "Foreign fee" if "abroad" in words else words
        ours = [li.dollars for li in statement.lines if words in li.label or foreign in li.label]
        assert sum(ours) == pytest.approx(float(dollars), abs=0.02), words
    assert statement.total == pytest.approx(float(sum(by_text.values())), abs=0.006)


VALUES = {
    "easy": [894.40, 588.00, 291.80, 619.90, 1181.00],
    "medium": [1921.80, 1826.80, 3577.00, 1078.80, 2267.32],
    "hard": [1575.96, 3953.08, 917.00, 1865.24, 1302.80],
}


@pytest.mark.parametrize("index", range(5))
@pytest.mark.parametrize("level", VALUES)
def test_a_fixed_task_prices_the_same_from_its_text(level, index):
    episode = make(f"{level}_0{index + 1}")
    prompt = episode.prompt()
    best = episode.step(episode.reference_action()).observation.breakdown.best
    assert_priced_alike(prompt, best)
    assert best.total == VALUES[level][index]


@pytest.mark.parametrize("level", VALUES)
def test_generated_tasks_and_poor_answers_price_the_same_from_their_text(level):
    rng, poor_answers = Random(0), 0
    for seed in range(25):
        episode = make(level, seed=seed)
        prompt, seen = episode.prompt(), episode.observation
        cards = rng.sample([card.id for card in seen.cards], min(2, seen.customer.max_cards))
        breakdown = episode.step({"cards": cards, "expected_value": 0}).observation.breakdown
        assert_priced_alike(prompt, breakdown.best)
        if breakdown.recommended.total is not None:
            assert_priced_alike(prompt, breakdown.recommended)
            poor_answers += 1
    assert poor_answers >= 2


@pytest.mark.parametrize("level", [4, 5])
@pytest.mark.parametrize("task", VALUES)
def test_an_interview_prices_the_same_from_what_was_shown(task, level):
    for seed in range(6):
        episode = make(task, level=level, seed=seed)
        shown = [episode.observation.text]
        while not episode.done:
            shown.append(episode.step(episode.reference_action()).observation.text)
        transcript = "\n\n".join(shown[:-1])
        assert_priced_alike(Prompt("", transcript, transcript), episode.observation.breakdown.best)
        assert len(shown[0]) < 9000


def test_the_whole_knowledge_base_is_long_and_says_that_it_is_fictional():
    knowledge = library_of(None).knowledge
    text = render_knowledge(knowledge, knowledge.cards, knowledge.housing_options)
    assert len(knowledge.cards) >= 30
    assert 53_000 < len(text) < 59_000
    assert "fictional" in text[:200]


def test_an_easy_task_is_short():
    # SmolLM2 takes over 3.1 characters a token here, so this leaves room to answer in 8,000.
    tasks = [make(f"easy_0{n}") for n in range(1, 6)] + [make("easy", seed=s) for s in range(20)]
    assert max(len(episode.observation.text) for episode in tasks) < 22_500


def test_the_first_observation_holds_the_whole_prompt():
    episode = make("hard_01")
    prompt, seen = episode.prompt(), episode.observation
    assert all(part in seen.text for part in (prompt.system, prompt.context, prompt.user))
    assert all(card.text in prompt.context for card in seen.cards)
    assert seen.customer.text == prompt.user
    assert seen.breakdown is None
