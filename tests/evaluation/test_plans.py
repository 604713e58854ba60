from dataclasses import replace

import pytest

from deskwork.core import Catalog, View
from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation import Plan, select_tasks, summarise
from deskwork.evaluation.results import Baselines, EpisodeResult, Failure
from deskwork.launcher import Launcher, home_packs

from quiz import CATALOG, Quiz, Sum


def names(selector, **options):
    return [
        task.name for task in select_tasks(selector, Launcher(CATALOG, home_packs()), **options)
    ]


def test_ids_commas_and_ranges_keep_their_order_without_repeats():
    assert names(["sum, 3-5", "supply_chain/50-51,4"]) == ["sum", "3", "4", "5", "50", "51"]


def test_a_family_has_a_generated_task_of_every_type():
    tasks = select_tasks("supply_chain")
    generated = [task.type for task in tasks if not task.fixed]
    assert sorted(generated) == sorted({task.type for task in select_tasks("0-400")})
    assert names("all") == [*(task.name for task in tasks), "sum"]


def test_training_takes_a_fixed_task_only_when_asked():
    assert names("0-4", training=True) == ["3", "4"]
    assert names("0,1-3", training=True) == ["0", "3"]
    assert names("1-3", training=True, include_fixed=True) == ["1", "2", "3"]
    with pytest.raises(InvalidRequestError, match="--include-fixed"):
        names("0-2", training=True)


@pytest.mark.parametrize(
    ("selector", "cause"),
    [("summ", "Unknown task"), ("9-3", "upwards"), ("0-999999999", "at most"), (" ,", "Name a")],
)
def test_a_bad_selector_is_explained(selector, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        names(selector)


def worlds(family, episodes, **options):
    launcher = Launcher(Catalog([family]), home_packs())
    plan = Plan.of("sum", episodes, launcher=launcher, **options)
    return [each.setup(launcher).generate() for each in plan.episodes], plan.notes


def test_a_pack_is_never_walked_twice_even_if_each_visit_looks_new(tmp_path):
    class Shuffling(Quiz):
        def generate(self, task, rng, split, data):
            world = super().generate(task, rng, split, data)
            return replace(world, terms=(*world.terms, rng.randrange(10**9)))

    (tmp_path / "sums.txt").write_text("".join(f"{n}+1\n" for n in range(9)))
    home_packs().build(Quiz(), [tmp_path / "sums.txt"], "nine")
    found, notes = worlds(Shuffling(), 20, data="nine")
    assert sorted(world.truth for world in found) == ["3", "6", "9"]
    assert notes == ["quiz/sum has only 3 instances in the test split."]


def test_a_small_generator_gives_each_world_once_though_all_look_alike():
    class Guessing(Quiz):
        def generate(self, task, rng, split, data):
            return Sum((), str(rng.randrange(5)))

        def observe(self, world, history):
            return View(text="Guess my number.")

    assert sorted(world.truth for world in worlds(Guessing(), 20)[0]) == list("01234")


def played(task, seed, score, repeat=0, **fields):
    outcome = {"status": "ok", "score": score, "success": score >= 0.85} if score else {}
    keys = {"task_id": f"f/{task}", "seed": seed, "split": "test", "repeat": repeat}
    return EpisodeResult(**keys, task_type=task, **outcome, **fields)


def test_the_interval_is_students_over_instances_and_repeats_do_not_narrow_it():
    scores = [0.25, 0.5, 0.75, 0.5]
    once = summarise(played("a", seed, score) for seed, score in enumerate(scores)).overall
    often = summarise(played("a", n % 4, scores[n % 4], n // 4) for n in range(40)).overall
    assert (once.mean, once.low, once.high) == (0.5, 0.1752, 0.8248)
    assert (often.low, often.high, often.episodes, often.instances) == (once.low, once.high, 40, 4)
    assert summarise([played("a", 0, 0.5)]).overall.low is None


def test_pass_k_is_the_chance_that_k_plays_all_succeed():
    plays = {0: [0.9, 0.9, 0.9], 1: [0.9, 0.9, 0.1]}
    results = [played("a", seed, s, n) for seed in plays for n, s in enumerate(plays[seed])]
    assert summarise(results).overall.pass_k == {1: 0.8333, 2: 0.6667, 3: 0.5}


def test_the_best_cheat_is_one_policy_and_not_the_luckiest_of_each_instance():
    marks = [{"x": 0.9, "y": 0.1}, {"x": 0.1, "y": 0.7}]
    results = [
        played("a", n, 0.5, scale=Baselines(reference=1, cheats=c)) for n, c in enumerate(marks)
    ]
    cheat = summarise(results).overall.best_cheat
    assert (cheat.name, cheat.mean) == ("x", 0.5)


def test_a_gate_says_what_it_misses():
    results = [played("a", 0, 0.9), played("b", 0, 0.6)]
    summary = summarise(results)
    assert summary.shortfalls(mean=0.75, each_task=0.6, spread=0.16) == []
    assert summary.shortfalls(mean=0.8, each_task=0.8, spread=0.15) == [
        "f/b averages 0.600, under 0.8",
        "the mean is 0.750, under 0.8",
        "the spread across tasks is 0.150, not under 0.15",
    ]
    failed = played("b", 1, None, failure=Failure(code="model_error", message="Down."))
    assert summarise([*results, failed]).shortfalls(mean=0.1) != []
