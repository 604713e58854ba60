"""The cards family: how fast tasks are made, and how far a policy gets on part of the job.

python benchmarks/cards.py [--tasks N]    measure; exits with 1 if a target is missed
python benchmarks/cards.py --learn        count again what the cheats know (priors.json)
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import fmean, median

import deskwork.families.cards
from deskwork import make
from deskwork.core.task import Difficulty
from deskwork.families.cards.actions import SubmitRecommendation
from deskwork.families.cards.cheats import PRIORS, PRIORS_FILE, SHORTCUTS, Prior
from deskwork.families.cards.generate import OFFERED, generate
from deskwork.families.cards.library.loading import library_of
from deskwork.families.cards.score import score
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Portfolio, Wallet
from deskwork.families.cards.solver.optimise import optimise
from deskwork.families.cards.solver.pricing import best_housing, best_value
from deskwork.families.cards.solver.solution import Solution, one_size
from deskwork.families.cards.step import resolve, step
from deskwork.families.cards.tasks import JOBS
from deskwork.families.cards.terms.knowledge import Card, HousingKind, Knowledge
from deskwork.families.cards.world import MARGINS, Consultation
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import blind

TARGET_MS, DOUBLED_TARGET_MS, CHEAT_LIMIT = 100, 1000, 0.30
TOP_CATEGORY = "the best rate on the top category"
LEARNING_TASKS = 3000
BRUTE_FORCE_TASKS = 20
PRIORS_PATH = Path(deskwork.families.cards.__file__).parent / PRIORS_FILE


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def doubled(knowledge: Knowledge) -> Knowledge:
    """A near copy of every card. Close rivals are the hardest case for branch and bound."""
    rng = Random(0)
    copies = [
        card.model_copy(
            update={
                "id": f"{card.id}-2",
                "name": f"{card.name} II",
                "annual_fee": max(0, card.annual_fee + rng.randint(-20, 20)),
            }
        )
        for card in knowledge.cards
    ]
    return Knowledge(**{**knowledge.model_dump(), "cards": (*knowledge.cards, *copies)})


def allowed_wallets(limits: Limits) -> list[Wallet]:
    sizes = range(limits.market.customer.max_cards + 1)
    wallets = (wallet for size in sizes for wallet in combinations(limits.market.cards, size))
    return [wallet for wallet in wallets if limits.allow(wallet) and not limits.wanting(wallet)]


def brute_force(limits: Limits) -> float:
    return max(best_value(limits.market, wallet) for wallet in allowed_wallets(limits))


def solution_of(world: Consultation) -> Solution:
    assert world.solution
    return world.solution


def time_hard_tasks(knowledge: Knowledge, offered: int, tasks: int, target: float) -> bool:
    times = [milliseconds(generate, knowledge, "hard", Random(s), offered) for s in range(tasks)]
    return report(f"Hard tasks, {offered} of {len(knowledge.cards)} cards on offer", times, target)


def time_resets(level: int, tasks: int) -> bool:
    reset = partial(make, level=level)
    reset("cards/easy", seed=tasks)
    times = [
        milliseconds(partial(reset, f"cards/{job}", seed=seed))
        for job in JOBS
        for seed in range(tasks)
    ]
    return report(f"Resets at level {level}", times, TARGET_MS)


def report(what: str, times: list[float], target: float) -> bool:
    print(
        f"{what}, CPU ms: median {median(times):.0f}, "
        f"99th percentile {sorted(times)[len(times) * 99 // 100]:.0f}, "
        f"slowest {max(times):.0f} (target {target})"
    )
    return max(times) < target


def compare_with_brute_force(knowledge: Knowledge) -> None:
    worlds = [generate(knowledge, "hard", Random(seed)) for seed in range(BRUTE_FORCE_TASKS)]
    limits = [solution_of(world).limits for world in worlds]
    slow, fast = (sum(milliseconds(s, each) for each in limits) for s in (brute_force, optimise))
    print(f"The optimiser is {slow / fast:.0f} times as fast as brute force.")


def honest_score(world: Consultation, wallet: Wallet) -> float:
    """The score of a wallet that is given its best housing option and its exact value."""
    value, option = best_housing(world.market, wallet)
    portfolio = Portfolio(wallet, option)
    answer = SubmitRecommendation(
        cards=sorted(portfolio.ids), housing_option=portfolio.housing_name, expected_value=value
    )
    return score(step(world, answer).world).total


def favourite_wallet(limits: Limits, ranking: Sequence[str]) -> Wallet:
    """Cards in the order of `ranking`, as long as every constraint can still be kept."""
    wallet: Wallet = ()
    for card in sorted(limits.market.cards, key=lambda card: ranking.index(card.id)):
        if limits.can_complete((*wallet, card)):
            wallet = (*wallet, card)
    return wallet


def measure_helped_cheats(knowledge: Knowledge, tasks: int) -> bool:
    """Choices that ignore the spending, given all else: constraints, housing and the value."""
    priors, highest = PRIORS.validate_json(PRIORS_PATH.read_bytes()), 0.0
    for job in JOBS:
        rng, ids = Random(job), list(knowledge.by_id)
        scores: dict[str, list[float]] = {"one size": [], "most often best": [], "random": []}
        for _ in range(tasks):
            world = generate(knowledge, job, rng)
            limits = solution_of(world).limits
            wallets = (
                one_size(limits),
                favourite_wallet(limits, priors[job].cards),
                favourite_wallet(limits, rng.sample(ids, len(ids))),
            )
            for column, wallet in zip(scores.values(), wallets, strict=True):
                column.append(honest_score(world, wallet))
        means = {name: fmean(column) for name, column in scores.items()}
        print(f"Helped cheats, {job}: " + ", ".join(f"{n} {m:.3f}" for n, m in means.items()))
        highest = max(highest, *means.values())
    return highest < CHEAT_LIMIT


def card_by_card(limits: Limits) -> Wallet:
    """Add the card that adds the most, while one does. It prices exactly, and never looks ahead."""
    wallet: Wallet = ()
    while True:
        larger = [(*wallet, card) for card in limits.market.cards if card not in wallet]
        choices = [
            *([] if limits.wanting(wallet) else [wallet]),
            *filter(limits.can_complete, larger),
        ]
        if (best := max(choices, key=partial(best_value, limits.market))) is wallet:
            return wallet
        wallet = best


def measure_helped_shortcuts(level: int, tasks: int) -> bool:
    """The shortcut, given its cards' best housing option and exact value. Then a greedy solver."""
    highest = 0.0
    for job in JOBS:
        helped, greedy = [], []
        for seed in range(tasks):
            episode = make(f"cards/{job}", level=level, seed=seed)
            play_now(blind(SHORTCUTS[TOP_CATEGORY], Random(seed)), episode)
            world, answer = episode.setup.generate(), episode.history.actions[-1]
            helped.append(
                honest_score(world, resolve(world.market, answer.as_json()["cards"], None).cards)
            )
            greedy.append(honest_score(world, card_by_card(solution_of(world).limits)))
        print(
            f"Level {level}, {job}: helped shortcut {fmean(helped):.3f}, "
            f"card by card {fmean(greedy):.3f}"
        )
        highest = max(highest, fmean(helped))
    return highest < CHEAT_LIMIT


def learn(knowledge: Knowledge, level: Difficulty) -> Prior:
    rng = Random(f"learn {level}")
    worlds = [generate(knowledge, level, rng) for _ in range(LEARNING_TASKS)]
    best = [solution_of(world).best[0] for world in worlds]
    offered = count_cards(world.market.cards for world in worlds)
    chosen = count_cards(portfolio.cards for portfolio in best)
    housing: dict[HousingKind, list[Portfolio]] = {}
    for world, portfolio in zip(worlds, best, strict=True):
        if world.market.customer.housing:
            housing.setdefault(world.market.customer.housing.kind, []).append(portfolio)
    return Prior(
        cards=sorted(offered, key=lambda card: -chosen[card] / offered[card]),
        housing={kind: commonest_housing(portfolios) for kind, portfolios in housing.items()},
        value=round(median(solution_of(world).value for world in worlds)),
    )


def count_cards(wallets: Iterable[Iterable[Card]]) -> Counter[str]:
    return Counter(card.id for wallet in wallets for card in wallet)


def commonest_housing(portfolios: Iterable[Portfolio]) -> list[str]:
    """Options that take any card are left out: a bank transfer is best more often than they are."""
    names = Counter(p.housing.name for p in portfolios if p.housing and p.housing.cards)
    return [name for name, _ in names.most_common()]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tasks", type=int, default=100)
    parser.add_argument("--learn", action="store_true")
    options = parser.parse_args()
    knowledge = library_of(None).knowledge
    if options.learn:
        priors = {level: learn(knowledge, level) for level in JOBS}
        PRIORS_PATH.write_bytes(PRIORS.dump_json(priors, indent=1) + b"\n")
        return 0
    met = [
        time_hard_tasks(knowledge, OFFERED["hard"], options.tasks, TARGET_MS),
        time_hard_tasks(doubled(knowledge), 2 * OFFERED["hard"], options.tasks, DOUBLED_TARGET_MS),
        *(time_resets(level, options.tasks) for level in MARGINS),
        measure_helped_cheats(knowledge, options.tasks),
        *(measure_helped_shortcuts(level, options.tasks) for level in MARGINS),
    ]
    compare_with_brute_force(knowledge)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
