import pytest
from jsonschema import Draft202012Validator

from deskwork.core import Catalog, Task
from deskwork.families import BUILT_IN

from quiz import Quiz


class Mixed(Quiz):
    tasks = (
        Task("quiz", "a", "sum", "easy", "Generated."),
        Task("quiz", "fixed", "sum", "easy", "One instance.", fixed=True),
        Task("quiz", "form", "form", "easy", "Not graded.", structure_only=True),
        Task("quiz", "b", "sum", "easy", "Generated."),
    )


class OnlyFixed(Quiz):
    tasks = Mixed.tasks[1:2]


def test_families_are_the_environments(server):
    assert server.get("/list_environments").json() == ["supply_chain", "quiz"]
    assert server.get("/Quiz/splits").json() == [
        {"name": split, "type": split} for split in ("train", "validation", "test")
    ]


def test_a_split_takes_the_generated_tasks_in_turn(serve):
    server = serve(Catalog([Mixed()]))
    tasks = server.post("/quiz/tasks", {"split": "test"}).json()["tasks"]
    assert [(t["task_id"], t["seed"], t["split"]) for t in tasks[:3]] == [
        ("quiz/a", 0, "test"),
        ("quiz/b", 0, "test"),
        ("quiz/a", 1, "test"),
    ]
    assert server.post("/quiz/num_tasks", {"split": "test"}).json() == {"num_tasks": len(tasks)}
    assert server.post("/quiz/task", {"split": "test", "index": 999}).json()["task"] == tasks[999]
    for start, stop in ((2, 5), (None, 2), (-3, None), (998, 5000), (5, 2)):
        asked = {"split": "test", "start": start, "stop": stop}
        assert server.post("/quiz/task_range", asked).json()["tasks"] == tasks[start:stop]


def test_a_listed_task_is_the_keys_that_reset_to_it(serve):
    server = serve(BUILT_IN)
    for family in server.get("/list_environments").json():
        keys = server.post(f"/{family}/task", {"split": "test", "index": 5}).json()["task"]
        seen = server.post("/reset", keys).json()["observation"]
        assert {key: seen[key] for key in ("task_id", "seed", "split")} == keys


def test_fixed_tasks_belong_to_no_split(serve):
    server = serve(Catalog([OnlyFixed()]))
    assert server.post("/quiz/num_tasks", {"split": "train"}).json() == {"num_tasks": 0}
    assert server.post("/quiz/task", {"split": "train", "index": 0}).status_code == 422


def test_a_data_packs_split_visits_each_instance(server, tmp_path):
    source = tmp_path / "sums.txt"
    source.write_text("\n".join(f"{n}+1" for n in range(9)))
    server.desk.launcher.packs.build(Quiz(), [source], "sums")
    tasks = server.post("/quiz/tasks?data=sums&size=3", {"split": "train"}).json()["tasks"]
    asked = {server.post("/reset", keys).json()["observation"]["text"] for keys in tasks}
    assert asked == {f"What is {n} + 1?" for n in (0, 3, 6)}


def test_the_batch_limit_holds(serve):
    server = serve(max_batch=2)
    assert len(server.post("/quiz/tasks", {"split": "test"}).json()["tasks"]) == 2
    assert server.post("/quiz/task_range", {"split": "test", "stop": 2}).status_code == 200
    assert server.post("/quiz/task_range", {"split": "test", "stop": 3}).status_code == 413


def test_a_bad_request_is_told_its_cause(server):
    for path, body, status, cause in [
        ("/quizz/tasks", {"split": "test"}, 404, "Nearest: quiz"),
        ("/quiz/tasks", None, 422, "split is missing"),
        ("/quiz/tasks", [], 422, "JSON object"),
        ("/quiz/tasks", {"split": "dev"}, 422, "'validation'"),
        ("/quiz/tasks", {"split": "test", "data": "none"}, 422, "'none'"),
        ("/quiz/task", {"split": "test", "index": 1000}, 422, "out of range"),
        ("/quiz/task", {"split": "test", "index": -1}, 422, "out of range"),
        ("/quiz/task", {"split": "test", "index": True}, 422, "integer"),
        ("/quiz/task_range", {"split": "test", "end": 3}, 422, "Unknown key 'end'"),
    ]:
        refused = server.post(path, body)
        assert refused.status_code == status, body
        assert cause in refused.json()["error"]["message"]


@pytest.mark.parametrize(
    ("path", "action"),
    [("/schema", {"action_type": "get_inventory"}), ("/text/schema", {"text": "get_inventory()"})],
)
def test_an_action_schema_has_what_verifiers_needs(server, path, action):
    schema = server.get(path).json()["action"]
    Draft202012Validator(schema).validate(action)
    assert schema["required"] == list(action)
    assert schema["title"] != "Action"
