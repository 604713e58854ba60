import json
import re

import pytest

from deskwork.settings import Settings

from support import LOOK, SOLUTIONS, order


def refusal(response):
    assert set(response.json()) == {"error"}
    return response.status_code, response.json()["error"]["code"]


def task_of(response):
    return response.json()["task_id"].removeprefix("supply_chain/")


def test_an_empty_reset_then_a_bare_step_solves_task_0(server):
    assert server.post("/reset").json()["observation"]["task_id"] == "supply_chain/0"
    result = server.post("/step", content=json.dumps(SOLUTIONS[0][0])).json()
    assert set(result) == {"observation", "reward", "done", "metadata"}
    assert (result["reward"], result["done"]) == (0.99, True)
    assert result["observation"]["state"]["spent_budget"] == 300
    state = server.get("/state").json()
    assert (state["step_count"], state["rewards_history"], state["best_score"]) == (1, [0.99], 0.99)


def test_reset_keys_come_from_the_query_or_the_body(server):
    seen = server.post("/reset?task_id=20&seed=4", {"seed": 5}).json()["observation"]
    assert (seen["task_id"], seen["seed"]) == ("supply_chain/20", 5)


def test_the_wrapped_action_wins_over_a_bare_one(server):
    server.open()
    assert server.post("/step", {**SOLUTIONS[0][0], "action": LOOK}).json()["reward"] == 0.05


def test_the_default_reward_mode_is_a_setting(serve):
    server = serve(reward_mode="delta")
    assert server.post("/reset").json()["reward"] == 0
    assert server.post("/reset", {"reward_mode": "progress"}).json()["reward"] == 0.01


def test_body_then_query_then_header_then_cookie_name_the_session(server):
    ids = [server.open(task_id=task_id) for task_id in (0, 1, 2, 5)]
    headers = {"Cookie": f"deskwork_session={ids[3]}"}
    assert task_of(server.get("/state", headers=headers)) == "5"
    headers["X-Session-Id"] = ids[2]
    assert task_of(server.get("/state", headers=headers)) == "2"
    path = f"/state?session_id={ids[1]}"
    assert task_of(server.get(path, headers=headers)) == "1"
    assert task_of(server.call("GET", path, {"session_id": ids[0]}, headers=headers)) == "0"


def test_a_reset_reuses_a_named_session_but_not_the_cookies(server):
    first, second = (server.browser.post("/reset").json()["metadata"] for _ in range(2))
    assert first != second
    assert server.browser.post("/step", json=LOOK).json()["metadata"] == second
    assert server.post("/reset", {**first, "task_id": 7}).json()["metadata"] == first
    assert len(server.desk.sessions) == 2


def test_an_unnamed_call_goes_to_the_newest_session_that_nobody_named(server):
    older, newer = server.open(task_id=1), server.open(task_id=2)
    assert task_of(server.get("/state")) == "2"
    server.get(f"/state?session_id={newer}")
    assert task_of(server.get("/state")) == "1"
    server.get(f"/state?session_id={older}")
    assert refusal(server.get("/state")) == (409, "out_of_order")


def test_matching_by_address_can_be_turned_off(serve):
    server = serve(address_sessions=False)
    server.open()
    assert refusal(server.post("/step", LOOK)) == (409, "out_of_order")


def test_forwarded_callers_are_apart_and_never_local(server):
    def via(chain):
        return {"headers": {"X-Forwarded-For": chain}}

    server.open(task_id=0)
    server.post("/reset?task_id=1", **via("1.2.3.4, 10.0.0.1"))
    server.post("/reset?task_id=2", **via("5.6.7.8, 10.0.0.1"))
    assert task_of(server.get("/state", **via("1.2.3.4, 10.0.0.2"))) == "1"
    assert task_of(server.get("/state", **via("1.2.3.4, 5.6.7.8"))) == "2"
    assert task_of(server.get("/state")) == "0"
    assert server.get("/state", **via("127.0.0.1")).status_code == 409
    assert server.get("/state", headers={"Forwarded": "for=127.0.0.1"}).status_code == 409


@pytest.mark.parametrize("session_id", ["made-up", ""])
def test_an_unknown_session_is_never_a_new_episode(server, session_id):
    server.open()
    for path in ("/reset", "/step"):
        assert refusal(server.post(path, {"session_id": session_id})) == (404, "unknown_session")
    assert len(server.desk.sessions) == 1


def test_deleting_ends_the_session(server):
    named = f"?session_id={server.open()}"
    assert server.call("DELETE", f"/session{named}").status_code == 200
    assert refusal(server.get(f"/state{named}")) == (404, "unknown_session")


def test_a_step_before_reset_or_after_the_end_is_out_of_order(server):
    assert refusal(server.post("/step", LOOK)) == (409, "out_of_order")
    server.open()
    server.post("/step", SOLUTIONS[0][0])
    assert refusal(server.post("/step", LOOK)) == (409, "out_of_order")
    assert server.get("/state").json()["step_count"] == 1


@pytest.mark.parametrize(
    "action",
    [
        {},
        {"action": {}},
        {"tool": "place_order", "args": None},
        {"tool": "dance"},
        {"text": '{"tool": "place_order", "args": {"quan'},
        {"text": 'get_demand_forecast("\\ud800")'},
        order("A", "bottled_water", float("nan")),
        order("A", "bottled_water", 10**400),
    ],
)
def test_a_malformed_action_is_a_normal_result(server, action):
    server.open()
    result = server.post("/step", content=json.dumps(action)).json()
    assert result["observation"]["error"]
    assert (result["observation"]["step_count"], result["done"]) == (1, False)
    assert server.get("/state").json()["step_count"] == 1


@pytest.mark.parametrize(
    "body",
    [b"", b"{oops", b"[]", b"\xff", b'{"action": 5}', b'{"session_id": 5}', b'{"request_id": []}'],
)
def test_a_broken_envelope_changes_nothing(server, body):
    server.open()
    assert refusal(server.post("/step", content=body))[0] == 422
    assert server.get("/state").json()["step_count"] == 0


def test_half_an_emoji_spoils_no_message_and_a_whole_one_survives(server):
    label = "\\ud83d 😀 \ud83d"
    seen = server.post("/reset", content=json.dumps({"episode_id": label})).json()["observation"]
    assert seen["episode_id"] == "\\ud83d 😀 \ufffd"


def test_a_refused_reset_keeps_the_episode(server):
    session_id = server.open(task_id=5)
    response = server.post("/reset", {"session_id": session_id, "task_id": "nope"})
    assert refusal(response) == (422, "unknown_task")
    assert task_of(server.get(f"/state?session_id={session_id}")) == "5"


def test_a_full_server_says_when_to_retry(serve):
    server = serve(max_sessions=1)
    server.open()
    response = server.post("/reset")
    assert (refusal(response), response.headers["Retry-After"]) == ((503, "server_full"), "5")
    server.post("/step", SOLUTIONS[0][0])
    assert server.post("/reset").status_code == 200


def test_the_limits_default_to_the_documented_figures():
    limits = Settings.load()
    assert (limits.max_message_bytes, limits.max_json_depth, limits.max_batch) == (2**20, 64, 1000)
    assert (limits.max_sessions, limits.idle_seconds, limits.host) == (16384, 1800, "127.0.0.1")


def test_a_message_past_the_size_limit_is_refused_declared_or_not(server):
    server.open()
    fits = json.dumps({"text": "a" * (2**20 - 12)}).encode()
    assert server.post("/step", content=fits).status_code == 200
    assert refusal(server.post("/step", content=fits + b" ")) == (413, "too_large")
    assert refusal(server.post("/step", content=iter([fits, b" "]))) == (413, "too_large")


@pytest.mark.parametrize(("depth", "status"), [(64, 200), (65, 422), (100_000, 422)])
def test_json_past_the_depth_limit_is_refused(server, depth, status):
    server.open()
    body = '{"x": [], "args":' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
    response = server.post("/step", content=body)
    assert response.status_code == status
    assert ("64 levels" in response.text) == (status == 422)


def test_a_graders_exception_is_an_error_with_no_traceback(server):
    server.open(task_id="sum")
    response = server.post("/step", {"text": "boom"})
    assert refusal(response) == (500, "family_error")
    assert "the answer was" not in response.text
    assert server.get("/state").json()["step_count"] == 0


def test_an_unforeseen_failure_has_the_same_shape(server, monkeypatch):
    monkeypatch.setattr(server.desk.sessions, "make_room", lambda: 1 / 0)
    assert refusal(server.post("/reset")) == (500, "internal_error")


def test_a_wrong_route_or_method_has_the_same_shape(server):
    assert refusal(server.get("/nowhere")) == (404, "not_found")
    assert refusal(server.get("/reset")) == (405, "method_not_allowed")


def test_the_server_describes_itself(server):
    assert server.get("/health").json() == {"status": "healthy"}
    assert server.get("/health/live").json() == {"status": "ok"}
    assert server.get("/metadata").json()["name"] == "deskwork"
    schema = server.get("/schema").json()
    assert schema["action"]["title"] == "DeskworkAction"
    assert {"place_order", "answer"} <= set(schema["action"]["discriminator"]["mapping"])
    first = server.get("/tasks").json()[0]
    assert (first["task_id"], first["family"]) == ("supply_chain/0", "supply_chain")
    assert len(first["action_schema"]["oneOf"]) == 10


@pytest.mark.parametrize("path", ["/docs", "/redoc"])
def test_the_api_pages_load_nothing_from_elsewhere(server, path):
    links = re.findall(r'(?:src|href)="(.*?)"', server.get(path).text)
    assert any(link.endswith(".js") for link in links)
    assert all("//" not in link and server.get(f"/{link}").is_success for link in links)


def test_every_swagger_example_works(server):
    paths = server.get("/openapi.json").json()["paths"]
    for path in ("/quick/reset", "/quick/step", "/grader", "/mcp"):
        examples = paths[path]["post"]["requestBody"]["content"]["application/json"]["examples"]
        for example in examples.values():
            server.open()
            answer = server.post(path, example["value"]).json()
            assert answer.get("observation", answer).get("error") is None


def test_metrics_count_sessions_steps_and_errors(server):
    server.open()
    server.post("/step", LOOK)
    server.post("/reset", {"bad": 1})
    lines = server.get("/metrics").text.splitlines()
    assert "deskwork_live_sessions 1.0" in lines
    assert 'deskwork_steps_total{family="supply_chain"} 1.0' in lines
    assert 'deskwork_errors_total{code="invalid_request"} 1.0' in lines


@pytest.mark.parametrize(
    ("body", "call_id", "code"),
    [
        ("{}", None, -32600),
        ("[]", None, -32600),
        ("{oops", None, -32700),
        ('{"jsonrpc": "2.0", "id": 7, "method": "dance"}', 7, -32601),
        ('{"jsonrpc": "2.0", "id": "a", "method": "tools/list"}', "a", None),
    ],
)
def test_mcp_answers_in_json_rpc(server, body, call_id, code):
    reply = server.post("/mcp", content=body).json()
    assert (reply["jsonrpc"], reply["id"], reply.get("error", {}).get("code")) == (
        "2.0",
        call_id,
        code,
    )
    assert ("result" in reply) == (code is None)
