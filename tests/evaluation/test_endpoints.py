"""Each provider's ways, from a stand-in on loopback that answers as its docs say."""

import json

import pytest

from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation.model_settings import InferenceSettings
from deskwork.families import BUILT_IN

from endpoint import completion, lines_of, scripted, solving
from support import SOLUTIONS

ORDER = ("place_order", json.dumps(SOLUTIONS[0][0]["args"]))
LOOK = ("get_inventory", "{}")
OPENAI, ROUTER = "https://api.openai.com/v1", "https://router.huggingface.co/v1"


@pytest.fixture(scope="module")
def endpoint():
    with scripted(solving) as running:
        yield running


@pytest.fixture
def run(deskwork, endpoint, tmp_path):
    """Gives the episodes, the requests and standard error."""

    def command(answer, *words, task="sum", episodes=1, **options):
        endpoint.answer, endpoint.requests = answer, []
        flags = ("--task", task, "--episodes", episodes, "--out", tmp_path / "run", "--no-scale")
        complaint = deskwork("eval", *endpoint.flags, *flags, *words, **options)[2]
        file = tmp_path / "run" / "episodes.jsonl"
        return lines_of(file) if file.exists() else [], endpoint.requests, complaint

    return command


def in_turn(*answers):
    rest = iter(answers)
    return lambda request: next(rest)


def with_fields(body, usage=(), **message):
    body["choices"][0]["message"].update(message)
    body["usage"].update(usage)
    return body


def reasoning_model(request):
    for name in ("max_tokens", "parallel_tool_calls"):
        if name in request:
            text = f"Unsupported parameter: '{name}' is not supported with this model."
            return 400, {"error": {"message": text, "param": name, "code": "unsupported_parameter"}}
    if request.get("temperature", 1) != 1:
        text = "Unsupported value: 'temperature' does not support 0 with this model."
        return 400, {"error": {"message": text, "param": "temperature"}}
    if (limit := request["max_completion_tokens"]) < 2000:
        details = {"completion_tokens_details": {"reasoning_tokens": limit}}
        return with_fields(completion("", finish_reason="length", tokens=(10, limit)), details)
    return completion(None, ORDER) if "tools" in request else solving(request)


@pytest.mark.parametrize(("task", "tools"), [("sum", "auto"), ("0", "native")])
def test_a_reasoning_model_works_with_no_flag(run, task, tools):
    episodes, _, _ = run(reasoning_model, "--tools", tools, task=task, episodes=4)
    assert {episode["score"] for episode in episodes} == {0.99}


def test_a_limit_that_the_user_set_holds_for_thinking_too(run):
    (episode,), requests, _ = run(reasoning_model, "--max-tokens", 100)
    assert (episode["score"], episode["steps"][0]["cut_off"]) == (0.01, True)
    assert {request.get("max_completion_tokens") for request in requests} == {None, 100}


def test_params_are_sent_and_null_leaves_a_field_out(run):
    params = (
        "reasoning_effort=low",
        "temperature=null",
        'extra={"a": [1]}',
        "max_completion_tokens=9",
    )
    _, (request,), _ = run(solving, *(f"--param={param}" for param in params))
    assert request.keys() == {
        "model",
        "messages",
        "key",
        "reasoning_effort",
        "extra",
        "max_completion_tokens",
    }
    assert (request["reasoning_effort"], request["extra"]) == ("low", {"a": [1]})
    assert "params was" in run(solving, "--param", "reasoning_effort=high")[2]


@pytest.mark.parametrize(
    ("param", "cause"), [("low", "NAME=JSON"), ("stream=true", "sets stream"), ("a={", "not JSON")]
)
def test_a_bad_param_is_refused_before_any_call(run, param, cause):
    _, requests, complaint = run(solving, "--param", param)
    assert (requests, cause in complaint) == ([], True)


@pytest.mark.parametrize(
    ("url", "variables", "key"),
    [
        (ROUTER, {"OPENAI_API_KEY": "sk-1"}, "not sent to the router"),
        (ROUTER, {"OPENAI_API_KEY": "sk-1", "HF_TOKEN": "hf_1"}, "hf_1"),
        (ROUTER, {"OPENAI_API_KEY": "hf_2"}, "hf_2"),
        (f"{ROUTER}/together/", {"OPENAI_API_KEY": "sk-1"}, "not sent to the router"),
        (OPENAI, {"OPENAI_API_KEY": "sk-1", "HF_TOKEN": "hf_1"}, "sk-1"),
        (OPENAI.upper(), {"HF_TOKEN": "hf_1"}, "HF_TOKEN is not sent there"),
        (OPENAI, {"HF_TOKEN": "sk-2"}, "sk-2"),
        (OPENAI, {"API_KEY": "mine", "OPENAI_API_KEY": "sk-1"}, "mine"),
        ("http://127.0.0.1:1/v1", {"OPENAI_API_KEY": "sk-1", "HF_TOKEN": "hf_1"}, "hf_1"),
    ],
)
def test_no_company_gets_the_others_key(monkeypatch, url, variables, key):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    settings = InferenceSettings.load(api_base_url=url)
    if " " in key:
        with pytest.raises(InvalidRequestError, match=key):
            settings.agent()
    else:
        assert settings.agent().api_key == key


@pytest.mark.parametrize(
    ("status", "text", "code"),
    [
        (403, "This token may not call Inference Providers", "model_access"),
        (422, "`inputs` tokens + `max_new_tokens` must be <= 4096", "prompt_too_long"),
        (422, "`inputs` must have less than 1024 tokens", "prompt_too_long"),
        (404, "model 'scripted' not found", "request_unsupported"),
    ],
)
@pytest.mark.parametrize(
    "wrap",
    [lambda t: {"error": t}, lambda t: {"detail": t}, lambda t: [{"error": {"message": t}}]],
)
def test_an_error_body_is_shown_and_understood(run, wrap, status, text, code):
    (episode,), _, complaint = run(lambda request: (status, wrap(text)))
    assert (episode["failure"]["code"], f"({status}): {text}." in complaint) == (code, True)


@pytest.mark.parametrize(
    ("answer", "advice"),
    [((400, "Unknown field: effort"), "--param"), (404, "model's name"), (403, "Check API_KEY")],
)
def test_a_failure_that_no_retry_cures_stops_the_run_at_once(run, answer, advice):
    _, requests, complaint = run(lambda request: answer, "--concurrency", 1, episodes=30)
    assert (len(requests), advice in complaint, "29 more were not tried" in complaint) == (
        1,
        True,
        True,
    )


def test_a_refusal_that_names_no_cause_stops_it_only_if_nothing_has_worked(run):
    assert len(run(lambda request: (400, "Bad."), "--concurrency", 1, episodes=3)[1]) == 2
    answer = in_turn("1", (400, "Flagged."), "1")
    episodes = run(answer, "--concurrency", 1, episodes=3)[0]
    assert [episode["status"] for episode in episodes] == ["ok", "failed", "ok"]


def test_a_call_that_groq_could_not_parse_costs_a_step(run):
    error = {"message": "Failed to call a function.", "code": "tool_use_failed"}
    bad = 400, {"error": {**error, "failed_generation": '<function=place_order>{"quantity": 2'}}
    (episode,), requests, _ = run(in_turn(bad, bad, completion(None, ORDER)), task="0")
    assert [step["malformed"] for step in episode["steps"]] == [True, False]
    assert (episode["success"], requests[-1]["parallel_tool_calls"]) == (True, False)


@pytest.mark.parametrize(
    "message",
    [
        "Failed to parse input at pos 38: <tool_call>\n<id><id>",
        "The model produced output that does not match the expected peg-native format",
    ],
)
def test_a_call_that_llama_cpp_could_not_parse_costs_a_step(run, message):
    bad = 500, {"error": {"code": 500, "message": message, "type": "server_error"}}
    (episode,), requests, _ = run(in_turn(bad, bad, completion(None, ORDER)), task="0")
    assert [step["malformed"] for step in episode["steps"]] == [True, False]
    assert episode["success"]
    assert "tools" in requests[-1]


def test_deepseek_gets_its_thinking_back(run):
    replies = [completion(None, LOOK), completion("Hm."), completion(None, ORDER)]

    def deepseek(request):
        earlier = [turn for turn in request["messages"] if turn["role"] == "assistant"]
        if not all("reasoning_content" in turn for turn in earlier):
            return 400, "The reasoning_content in the thinking mode must be passed back."
        return with_fields(replies[len(earlier)], reasoning_content="get_market_prices()")

    (episode,) = run(deepseek, "--tools", "native", task="0")[0]
    assert (episode["success"], episode["steps"][1]["input"]) == (True, "Hm.")


def test_mistrals_list_of_parts_is_read_without_its_thinking(run):
    def mistral(request):
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "7"}]}
        return completion([thinking, {"type": "text", "text": solving(request)}])

    assert run(mistral)[0][0]["score"] == 0.99


@pytest.mark.parametrize(
    "fields", [{"usage": {"total_tokens": 522}}, {"reasoning_content": "Long thoughts."}]
)
def test_thinking_that_the_usage_leaves_out_is_no_full_context(run, fields):
    cut = with_fields(completion("1", finish_reason="length", tokens=(10, 3)), **fields)
    assert run(lambda request: cut)[0][0]["status"] == "ok"


def ollama(context):
    """Four characters are a token. The oldest messages go first, and then the start of the last."""

    def answer(request):
        system, *turns = (len(turn["content"]) // 4 for turn in request["messages"])
        while turns[1:] and system + sum(turns) > context:
            del turns[0]
        return completion("get_market_prices()", tokens=(min(context, system + sum(turns)), 5))

    return answer


@pytest.mark.parametrize("task", ["cards/easy", "220"])
def test_a_prompt_that_ollama_cut_fails_with_the_cause(run, task):
    (episode,), _, complaint = run(ollama(4096), "--tools", "text", task=task, catalog=BUILT_IN)
    assert (episode["score"], "OLLAMA_CONTEXT_LENGTH" in complaint) == (None, True)
    assert (
        run(ollama(10**6), "--tools", "text", task=task, catalog=BUILT_IN)[0][0]["status"] == "ok"
    )
