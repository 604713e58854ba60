import pytest

from quiz import right_answer
from support import LOOK, SOLUTIONS, after


def test_the_grader_scores_as_an_episode_would_and_opens_no_session(server):
    graded = server.post("/grader", {"task_id": 12, "actions": SOLUTIONS[12]}).json()
    assert (graded["task_id"], graded["score"], graded["passed"]) == ("supply_chain/12", 0.99, True)
    assert graded["layers"] == after(12, *SOLUTIONS[12]).observation.model_dump()["layers"]
    assert len(server.desk.sessions) == 0


def test_the_grader_names_a_mistake_that_later_actions_followed(server):
    graded = server.post("/grader", {"actions": [{"tool": "dance"}, LOOK]}).json()
    assert "Unknown tool 'dance'" in graded["error"]


def test_a_batch_is_answered_in_order(server):
    batch = [
        {"action": LOOK},
        {"actions": [*SOLUTIONS[0], LOOK]},
        {"action": "hm"},
        {"actions": []},
    ]
    grades = server.post("/grader", batch).json()
    assert [(g["score"], g["steps"]) for g in grades] == [
        (0.05, 1),
        (0.99, 1),
        (0.01, 1),
        (0.01, 0),
    ]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (None, 422, "should be a JSON object"),
        ({}, 422, "either action or actions"),
        ({"actions": "hm"}, 422, "should be a list"),
        ([{"action": LOOK}, {"action": LOOK, "sed": 1}], 422, "Item 1: Unknown reset key 'sed'"),
        ([{"action": LOOK}] * 1001, 413, "limit of 1000"),
        ({"actions": [LOOK] * 1001}, 413, "limit of 1000"),
    ],
)
def test_a_bad_grading_request_plays_nothing(server, body, status, message):
    response = server.post("/grader", body)
    assert (response.status_code, server.desk.journal.numbers()) == (status, [])
    assert message in response.json()["error"]["message"]


def test_only_one_reply_tasks_are_listed(server):
    listed = server.get("/api/tasks").json()
    assert listed == {"tasks": [{"task_id": "quiz/sum", "domain": "quiz", "difficulty": "easy"}]}


@pytest.mark.parametrize("query", ["", "?seed=3&split=test"])
def test_a_one_reply_task_is_fetched_and_evaluated_with_the_same_query(server, query):
    task = server.get(f"/api/tasks/quiz/sum{query}").json()
    assert set(task) == {"task_id", "system", "context", "user"}
    truth = right_answer(task["user"])
    answers = [truth, {"action_type": "answer", "answer": truth}, "no idea"]
    replies = [
        server.post(f"/api/tasks/sum/evaluate{query}", {"answer": a}).json() for a in answers
    ]
    assert [reply["reward"] for reply in replies] == [0.99, 0.99, 0.01]


def test_the_one_reply_routes_explain_their_refusals(server):
    assert server.get("/api/tasks/nope").status_code == 404
    assert "takes several steps" in server.get("/api/tasks/0").json()["error"]["message"]
    assert server.post("/api/tasks/sum/evaluate", {}).status_code == 422


def test_the_demo_is_a_whole_episode_of_task_0(server):
    demo = server.get("/quick/demo").json()
    assert (demo["task_id"], demo["score"]) == ("supply_chain/0", 0.99)
    assert after(0, *(step["action"] for step in demo["steps"])).reward == 0.99


def test_the_baseline_is_served_from_the_record_and_its_reference_still_holds(server):
    rows = server.get("/baseline").json()["rows"]
    assert server.desk.journal.numbers() == []
    recorded = next(r for r in rows if (r["policy"], r["tasks"]) == ("reference", "fixed"))
    assert recorded["scores"] == {
        f"supply_chain/{task_id}": after(task_id, *actions).reward
        for task_id, actions in SOLUTIONS.items()
    }
