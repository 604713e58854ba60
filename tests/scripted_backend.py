"""A model without torch, whose scores can be worked out by hand.

An update adds the learning rate to its skill at each of the phase's tasks. It answers through a
scripted endpoint, with its skill, and the reward is the number that it answers.
"""

import json
import os
from contextlib import contextmanager
from pathlib import Path

from deskwork import OneReply
from deskwork.cli.main import main
from deskwork.rollouts.agent import ChatAgent
from deskwork.training import loader
from deskwork.training.folder import appearing_whole
from deskwork.training.log import TrainingLog

from support import eventually


def _task(name):
    def as_said(prompt, reply):
        return min(1.0, float(reply)) if reply.startswith(("0.", "1.")) else 0.0

    return OneReply(name, [f"{name} {number}" for number in range(60)], as_said)


RED, BLUE = _task("red"), _task("blue")
FAMILIES = f"{__name__}:RED,{__name__}:BLUE"


def with_its_skill(request):
    """The endpoint's script. The model's name holds its skills."""
    colour = "red" if "red " in request["messages"][-1]["content"] else "blue"
    return f"{json.loads(request['model']).get(colour, 0):.3f}"


def skills_in(folder):
    return json.loads((folder / "skills.json").read_text()) if folder else {}


class ScriptedBackend:
    def __init__(self, url, after_update=lambda count, stop: None):
        self.url = url
        self.after_update = after_update
        self.updates = 0
        self.phases = []

    def load(self, config):
        self.config = config
        return self

    def parameter_count(self):
        return 7_600_000_000

    def gpu_bytes(self):
        return None

    def check(self, phase):
        pass

    def train(self, phase, start, folder, stop):
        self.phases.append(phase)
        method, checkpoint = phase.method, folder.last_checkpoint()
        skills = skills_in(checkpoint or start)
        done = int(checkpoint.name.split("-")[1]) if checkpoint else 0
        steps = range(1, phase.live_samples + 1)
        for step in steps[done:]:
            for colour in (task.split("/")[0] for task in phase.source.tasks):
                skills[colour] = round(skills.get(colour, 0) + method.learning_rate, 6)
            self.updates += 1
            self.after_update(self.updates, stop)
            if stop.due or step % method.save_steps == 0:
                saved = folder.checkpoints / f"checkpoint-{step}"
                saved.mkdir(parents=True, exist_ok=True)
                (saved / "skills.json").write_text(json.dumps(skills))
                (saved / "trainer_state.json").write_text(json.dumps({"global_step": step}))
                stop.raise_if_due()
        TrainingLog(updates=[{"step": step, "reward": 0.5} for step in steps]).write(folder.path)
        with appearing_whole(folder.adapter) as draft:
            (draft / "skills.json").write_text(json.dumps(skills))

    @contextmanager
    def agent(self, adapter):
        yield ChatAgent(json.dumps(skills_in(adapter)), self.url, None, retries=0)

    def merge(self, adapter, out):
        (out / "skills.json").write_text(json.dumps(skills_in(adapter)))


def hang_at_an_update():
    """`deskwork`, in a process that waits in the middle of training to be sent a signal."""

    def wait(count, stop):
        if count == int(os.environ["HANG_AT"]):
            Path("hanging").touch()
            eventually(lambda: stop.due, seconds=120)

    loader.load_backend = ScriptedBackend(os.environ["ENDPOINT"], wait).load
    main()
