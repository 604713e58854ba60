"""Playing scripted policies through `Episode`, as any other caller would."""

from collections.abc import Iterable, Iterator
from random import Random

from deskwork.core import Cheat, Episode, RawAction, Setup, StepResult
from deskwork.core.seeds import stable_hash
from deskwork.judging import start


def rng_for(setup: Setup, purpose: str) -> Random:
    """A stream of its own, which tells a policy nothing about the world's."""
    return Random(stable_hash(purpose, setup.task.id, setup.seed))


def play(episode: Episode, actions: Iterable[RawAction]) -> list[StepResult]:
    """Every result from where the episode stands, until it ends or the actions run out."""
    results = [episode.result]
    moves = iter(actions)
    while not episode.done and (action := next(moves, None)) is not None:
        results.append(episode.step(action))
    return results


def reference_moves(episode: Episode) -> Iterator[RawAction]:
    while True:
        yield episode.reference_action()


def play_reference(setup: Setup) -> Episode:
    episode = start(setup)
    play(episode, reference_moves(episode))
    return episode


def play_cheat(setup: Setup, name: str, cheat: Cheat) -> list[StepResult]:
    episode = start(setup)
    return play(episode, cheat(lambda: episode.observation, rng_for(setup, name)))
