"""A small one-reply family with data packs, for what the warehouse does not exercise."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel

from deskwork.core import Action, Catalog, Family, Invalid, Layer, Score, Task, Transition, View
from deskwork.core.errors import InvalidRequestError
from deskwork.families.supply_chain import SupplyChain


class Answer(Action):
    """Give the sum."""

    action_type: Literal["answer"] = "answer"
    answer: str


class Options(BaseModel):
    separator: str = "+"
    skip_header: bool = False


@dataclass(frozen=True)
class Sum:
    terms: tuple[int, ...]
    truth: str
    given: str | None = None


class Quiz(Family):
    name = "quiz"
    version = 1
    description = "Add the numbers."
    max_steps = 3
    actions = Answer
    view = View
    tasks = (Task("quiz", "sum", "sum", "easy", "Add two numbers.", one_reply=True),)
    import_options = Options

    def generate(self, task, rng, split, data):
        if data is None:
            terms = (rng.randrange(10**6), rng.randrange(10**6))
        else:
            rows = json.loads(data.read("sums.json"))[
                ("train", "validation", "test").index(split) :: 3
            ]
            terms = tuple(rows[rng.visit(len(rows))])
        return Sum(terms, str(sum(terms)))

    def step(self, world, action, history):
        if isinstance(action, Invalid):
            return Transition(world, action.reason)
        return Transition(replace(world, given=action.answer), "Noted.", done=True)

    def observe(self, world, history):
        return View(text=f"What is {' + '.join(map(str, world.terms))}?")

    def score(self, world, history):
        return Score((Layer(name="right", value=self.mark(world), max=1, reason="The sum."),))

    def mark(self, world):
        return float(world.given == world.truth)

    def reference(self, world):
        return Answer(answer=world.truth)

    def read_plain(self, reply):
        return {"action_type": "answer", "answer": reply}

    def twin(self, world, rng):
        return replace(world, truth="another")

    def build_pack(self, job):
        rows = []
        for source in job.sources:
            for line in source.read_text().splitlines()[job.options.skip_header :]:
                try:
                    rows.append([int(term) for term in line.split(job.options.separator)])
                except ValueError:
                    raise InvalidRequestError(f"{source.name}: {line!r} is no sum.") from None
                (job.folder / "sums.json").write_text(json.dumps(rows))
        return {"sums": len(rows)}


class Levelled(Quiz):
    """It adds as many numbers as its level."""

    tasks = (replace(Quiz.tasks[0], levels=(2, 3, 4)),)

    def generate(self, task, rng, split, data):
        terms = tuple(rng.randrange(10**6) for _ in range(task.level))
        return Sum(terms, str(sum(terms)))


class Crashing(Quiz):
    def mark(self, world):
        if world.given == "boom":
            raise RuntimeError(f"the answer was {world.truth}")
        return super().mark(world)


class Judged(Quiz):
    """Marked by a function from outside, which is given the answer and the truth."""

    judge_seconds = 0.3

    def __init__(self, marker):
        self.marker = marker

    def judge(self, world, action):
        return self.marker(action.answer, world.truth)

    def score(self, world, history):
        return Score((Layer(name="right", value=history.verdict or 0, max=1, reason="Judged."),))


def right_answer(question):
    return str(sum(int(word) for word in question.strip("?").split() if word.isdigit()))


CATALOG = Catalog([SupplyChain(), Crashing()])
