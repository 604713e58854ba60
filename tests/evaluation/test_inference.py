import asyncio
import json
from contextlib import ExitStack

import pytest

from deskwork.cli.inference import inference
from deskwork.cli.output import run_alone
from deskwork.client import DeskworkEnv
from deskwork.evaluation.model_settings import InferenceSettings

from endpoint import scripted
from support import LOOK, SOLUTIONS, unused_url

SOLVE = json.dumps(SOLUTIONS[0][0])
FAILED = "[END] success=false steps=0 score=0.010 rewards="


@pytest.fixture
def model(monkeypatch):
    """An endpoint with a script of replies, statuses, bodies or functions. The last repeats."""
    with ExitStack() as stack:

        def start(*script):
            def answer(request):
                item = script[min(len(endpoint.requests), len(script)) - 1]
                return item() if callable(item) else item

            endpoint = stack.enter_context(scripted(answer))
            monkeypatch.setenv("API_BASE_URL", endpoint.url)
            monkeypatch.setenv("MODEL_NAME", "scripted")
            return endpoint.requests

        yield start


@pytest.fixture
def infer(capsys):
    def command(*tasks):
        with pytest.raises(SystemExit) as ended:
            run_alone(inference, args=list(tasks))
        printed, complaint = capsys.readouterr()
        return ended.value.code, printed.splitlines(), complaint

    return command


def test_the_log_and_the_conversation(model, infer):
    requests = model("<think>Hm,\né</think>", SOLVE)
    code, lines, _ = infer("0")
    assert (code, lines[0]) == (0, "[START] task=0 env=deskwork model=scripted")
    assert lines[1].startswith(
        '[STEP] step=1 action={"text":"<think>Hm,\\n\\u00e9</think>"} reward=0.01 done=false'
    )
    assert lines[2:] == [
        '[STEP] step=2 action={"action_type":"place_order","supplier_name":"SupplierA",'
        '"product":"bottled_water","quantity":200} reward=0.99 done=true error=null',
        "[END] success=true steps=2 score=0.990 rewards=0.01,0.99",
    ]
    messages = requests[1]["messages"]
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "user"]
    assert "200 units of bottled_water" in messages[1]["content"]


def test_with_no_task_it_plays_the_fixed_ones_and_a_low_score_is_no_failure(model, infer):
    model(None)
    code, lines, _ = infer()
    started = [line.split()[1] for line in lines if line.startswith("[START]")]
    expected = [f"supply_chain/{task_id}" for task_id in SOLUTIONS]
    expected += [f"policy/task_{level}" for level in ("easy", "medium", "hard")]
    expected += ["cards/easy_01", "case_law/holding"]
    assert (code, started) == (0, [f"task={task_id}" for task_id in expected])


def test_a_native_tool_call_is_played(model, infer):
    function = {"name": "place_order", "arguments": json.dumps(SOLUTIONS[0][0]["args"])}
    calls = [{"id": "1", "type": "function", "function": function}]
    model({"choices": [{"message": {"content": None, "tool_calls": calls}}]})
    assert infer("0")[1][-1] == "[END] success=true steps=1 score=0.990 rewards=0.99"


def test_it_plays_on_a_server_and_asks_for_progress_rewards(model, infer, serve, monkeypatch):
    server = serve(reward_mode="delta")
    monkeypatch.setenv("ENV_BASE_URL", server.url)
    model(json.dumps(LOOK), SOLVE)
    assert infer("0")[1][-1].endswith("rewards=0.05,0.99")
    assert server.desk.journal.read(1).source == "websocket"


def test_it_plays_in_a_named_image(model, infer, server, monkeypatch):
    monkeypatch.setenv("IMAGE_NAME", "mine")
    images = {"mine": DeskworkEnv(server.url)}
    monkeypatch.setattr(DeskworkEnv, "from_docker_image", images.__getitem__)
    model(SOLVE)
    assert (infer("0")[0], server.desk.journal.numbers()) == (0, [1])
    monkeypatch.setenv("LOCAL_IMAGE_NAME", "missing")
    code, lines, complaint = infer("0")
    assert (code, lines[1], "did not start" in complaint) == (1, FAILED, True)


def test_429_and_5xx_are_retried(model, infer):
    requests = model(429, 500, 503, SOLVE)
    assert (infer("0")[0], len(requests)) == (0, 4)


@pytest.mark.parametrize(("status", "message"), [(401, "refused the key"), (402, "wants payment")])
def test_401_and_402_stop_the_run(model, infer, status, message):
    requests = model(status)
    code, lines, complaint = infer("0", "5")
    assert (code, len(requests), lines[1::2]) == (1, 1, [FAILED, FAILED])
    assert message in complaint


@pytest.mark.parametrize(
    "failure", [[400], [500] * 5, *([{"choices": c}] for c in ([], [{}], [None]))]
)
def test_a_failed_task_reports_the_floor_and_the_next_still_runs(
    model, infer, monkeypatch, failure
):
    monkeypatch.setenv("API_KEY", "secret-key")
    model(json.dumps(LOOK), *failure, SOLVE)
    code, lines, complaint = infer("0", "nope", "0")
    assert [line for line in lines if line.startswith("[END]")] == [
        "[END] success=false steps=1 score=0.010 rewards=0.05",
        FAILED,
        "[END] success=true steps=1 score=0.990 rewards=0.99",
    ]
    assert (code, complaint.count("failed."), "secret-key" in complaint) == (1, 2, False)


def test_a_session_lost_in_a_rollout_is_a_failure(model, infer, server, monkeypatch):
    async def after_losing_the_session():
        server.call("DELETE", "/session", {"session_id": server.desk.journal.read(1).session_id})
        return SOLVE

    monkeypatch.setenv("ENV_BASE_URL", server.url)
    model(after_losing_the_session)
    code, lines, complaint = infer("0")
    assert (code, lines[1], "session was ended" in complaint) == (1, FAILED, True)


def test_a_dead_server_is_a_failure(model, infer, monkeypatch):
    monkeypatch.setenv("ENV_BASE_URL", unused_url())
    requests = model(SOLVE)
    code, lines, complaint = infer("0")
    assert (code, lines[1], requests, "Cannot connect" in complaint) == (1, FAILED, [], True)


def test_the_tasks_share_one_deadline(model, infer, monkeypatch):
    assert InferenceSettings.load().deadline_seconds == 18 * 60
    monkeypatch.setenv("DEADLINE_SECONDS", "0.5")
    model(lambda: asyncio.sleep(60))
    code, lines, complaint = infer("0", "5")
    assert (code, lines[1::2]) == (1, [FAILED, FAILED])
    assert "Task 5 failed. Not reached. The deadline" in complaint


def test_with_no_key_and_no_endpoint_it_calls_nothing(infer, monkeypatch):
    monkeypatch.setattr("deskwork.evaluation.model_settings.ChatAgent", None)
    monkeypatch.setenv("HF_TOKEN", "")
    code, lines, complaint = infer("0")
    assert (code, lines) == (1, [])
    assert "HF_TOKEN" in complaint
    assert "API_BASE_URL" in complaint


def test_the_keys_are_tried_in_order(model, infer, monkeypatch):
    requests, names = model(SOLVE), ["OPENAI_API_KEY", "HF_TOKEN", "API_KEY"]
    for name in names:
        monkeypatch.setenv(name, f"from-{name}")
        infer("0")
    assert [request["key"] for request in requests] == [f"Bearer from-{name}" for name in names]
