"""The example for prime-rl, which plays through verifiers' OpenEnv task set."""

import json
import os
import subprocess
import tomllib

import pytest

from deskwork import make

from support import ROOT

EXAMPLE = ROOT / "examples/prime_rl.toml"
(SOURCE,) = tomllib.loads(EXAMPLE.read_text())["orchestrator"]["train"]["source"]
RESETS = SOURCE["env"]["taskset"]["resets"]

LIST_TASKS = """
import json, sys, tomllib, verifiers.v1
from prime_rl.configs.rl import RLConfig

config = RLConfig.model_validate(tomllib.load(open(sys.argv[1], "rb")))
tasks = verifiers.v1.load_taskset(config.orchestrator.train.source[0].env.taskset).load()
print(json.dumps([task.data.reset for task in tasks]))
"""


def test_it_is_the_environment_that_verifiers_is_tested_with_and_fixes_each_instance():
    tested = tomllib.loads((ROOT / "examples/connect/verifiers.toml").read_text())["env"]
    tested["taskset"]["resets"] = RESETS
    assert SOURCE["env"] == tested
    for keys in RESETS:
        setup = make(**keys).setup
        assert (setup.seed, setup.reward_mode) == (keys["seed"], "delta")


@pytest.mark.verifiers
def test_prime_rl_accepts_it_and_makes_a_task_of_each_reset():
    if not (python := os.environ.get("PRIME_RL_PYTHON")):
        pytest.skip("set PRIME_RL_PYTHON to a Python that has prime-rl's configuration package")
    printed = subprocess.check_output([python, "-I", "-c", LIST_TASKS, EXAMPLE], text=True)
    assert json.loads(printed.splitlines()[-1]) == RESETS
