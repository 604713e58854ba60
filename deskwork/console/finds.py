"""Playing a hunt's find again, so that it can be read step by step."""

from deskwork.console.drawing import draw
from deskwork.hunt.report import Find
from deskwork.launcher import Launcher
from deskwork.rollouts.policies import play_moves


def draw_replay(launcher: Launcher, found: Find) -> str:
    setup = launcher.setup({**found.reset, "seed": found.seed}, default_seed=0)
    played = play_moves(setup, found.actions)
    return draw("finds/replay", setup=setup, moves=played.moves, results=played.results)
