"""Slow families, which must not run on the event loop."""

import asyncio
import os
import sqlite3
import threading
from contextlib import closing
from dataclasses import dataclass

import psutil

from deskwork.core import Episode, Setup
from deskwork.packs import Packs
from deskwork.server.executor import FamilyExecutor

from quiz import Quiz, Sum


@dataclass(frozen=True)
class Traced(Sum):
    process: int = 0
    kept: object = None


SPENT = [0.0]


def clock():
    return SPENT[0]


def work_a_while():
    SPENT[0] += 60


class Heavy(Quiz):
    def generate(self, task, rng, split, data):
        work_a_while()
        print("A family may print.")
        world = super().generate(task, rng, split, data)
        return Traced(world.terms, world.truth, process=os.getpid(), kept=self.keep(data))

    def keep(self, data):
        return data


class Unpicklable(Heavy):
    def keep(self, data):
        return sqlite3.connect(":memory:")


def test_slow_resets_move_to_a_helper_and_give_the_same_episodes(home, tmp_path, caplog):
    (source := tmp_path / "sums.txt").write_text("1+2\n3+4\n5+6\n7+8\n")
    family, stubborn = Heavy(), Unpicklable()
    stubborn.name = "stubborn"
    pack = Packs(home).build(family, [source], "mine")

    async def start(executor, family, seed):
        setup = Setup(family, family.tasks[0], seed, data=pack)
        episode = await executor.start(setup)
        assert (episode.setup, episode.result) == (setup, Episode(setup).result)
        world = episode.attempt("x").world
        assert episode.step(episode.reference_action()).reward == 0.99
        return world

    async def play():
        with closing(FamilyExecutor(clock)) as executor:
            for chosen, in_helper in ((family, True), (stubborn, False)):
                worlds = [await start(executor, chosen, seed) for seed in range(6)]
                assert (worlds[-1].process != os.getpid()) is in_helper
                if in_helper:
                    assert worlds[-1].kept is pack
                    helper = worlds[-1].process
            # Linux weighs niceness only within a session. Ctrl-C goes to a process group.
            assert psutil.Process(helper).nice() > psutil.Process().nice()
            assert (os.getsid(helper), os.getpgid(helper)) == (os.getsid(0), helper)
            psutil.Process(helper).kill()
            await start(executor, family, 6)

    asyncio.run(play())
    assert caplog.text.count("Resets of stubborn are slow, and cannot use a helper") == 1


def test_quick_steps_come_to_run_on_the_loop_and_slow_ones_leave_it():
    on_the_loop = []

    class Watched(Quiz):
        def step(self, world, action, history):
            on_the_loop.append(threading.current_thread() is this_thread)
            if action.answer == "slow":
                work_a_while()
            return super().step(world, action, history)

    async def play():
        episode = Episode(Setup(family := Watched(), family.tasks[0]))
        with closing(FamilyExecutor(clock)) as executor:
            for answer in ["quick"] * 30 + ["slow"] * 3:
                await executor.attempt(episode, answer)

    this_thread = threading.current_thread()
    asyncio.run(play())
    assert (on_the_loop[0], any(on_the_loop), on_the_loop[-2:]) == (False, True, [False, False])
