import asyncio
import json
from dataclasses import replace
from functools import partial
from itertools import count

import pytest

from deskwork.baseline import load_baseline
from deskwork.core import Catalog
from deskwork.evaluation import Plan, evaluate
from deskwork.evaluation.files import locked
from deskwork.launcher import Launcher, home_packs
from deskwork.one_reply import OneReply
from deskwork.rollouts.agent import ChatAgent, PromptTooLongError
from deskwork.rollouts.batching import BatchingAgent

from endpoint import completion, lines_of, question, scripted, solving
from quiz import CATALOG, Crashing, Quiz, right_answer
from support import LOOK, SOLUTIONS, unused_url

ORDER = ("place_order", json.dumps(SOLUTIONS[0][0]["args"]))


@pytest.fixture
def model():
    with scripted(solving) as endpoint:
        yield endpoint


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def run(deskwork, model, out):
    """Gives the exit status, the summary and standard error."""

    def command(*words, task="sum", episodes=4, catalog=CATALOG):
        flags = ("--task", task, "--episodes", episodes, "--out", out, "--json", *words)
        played_by = () if "--policy" in words else model.flags
        code, printed, complaint = deskwork("eval", *played_by, *flags, catalog=catalog)
        return code, json.loads(printed or "null"), complaint

    return command


def test_a_run_writes_its_episodes_its_summary_and_its_report(run, model, out):
    model.answer = lambda request: solving(request) if len(model.requests) <= 3 else "0"
    code, summary, _ = run("--concurrency", 1)
    lines = lines_of(out / "episodes.jsonl")
    assert [(e["task_id"], e["seed"], e["split"], e["status"], e["score"]) for e in lines] == [
        ("quiz/sum", seed, "test", "ok", score) for seed, score in enumerate([0.99] * 3 + [0.01])
    ]
    assert lines[0]["transcript"][:2] == model.requests[0]["messages"]
    assert lines[0]["tokens"] == {"prompt": 10, "completion": 2}
    figures = summary["tasks"]["quiz/sum"]
    assert (code, figures["mean"], figures["success_rate"]) == (0, 0.745, 0.75)
    assert (figures["reference"]["mean"], figures["best_cheat"]["mean"]) == (0.99, 0.01)
    assert summary == json.loads((out / "summary.json").read_text())
    assert "0.745" in (out / "report.html").read_text()


def test_episodes_wait_on_the_model_together(run, model):
    arrived = asyncio.Barrier(4)

    async def once_four_have_asked(request):
        await asyncio.wait_for(arrived.wait(), 20)
        return solving(request)

    model.answer = once_four_have_asked
    assert run("--concurrency", 4, episodes=8)[1]["overall"]["mean"] == 0.99
    assert len(model.requests) == 8


def test_a_second_run_plays_only_what_is_missing_or_failed(run, model, out):
    model.answer = lambda request: 400 if len(model.requests) == 2 else solving(request)
    assert run()[0] == 1
    model.requests.clear()
    model.answer = solving
    code, summary, remark = run(episodes=6)
    assert "3 episodes are already in" in remark
    assert (code, len(model.requests), summary["overall"]["episodes"]) == (0, 3, 6)
    assert [line["seed"] for line in lines_of(out / "episodes.jsonl")] == list(range(6))


@pytest.mark.parametrize(("lost", "replayed"), [(1, 0), (40, 1)])
def test_a_torn_last_line_costs_at_most_its_own_episode(run, model, out, lost, replayed):
    run(episodes=3)
    file = out / "episodes.jsonl"
    whole = file.read_bytes()
    file.write_bytes(whole[:-lost])
    assert (run()[0], len(model.requests)) == (0, 4 + replayed)
    assert file.read_bytes().startswith(whole)


def test_a_damaged_line_is_named_and_nothing_is_touched(run, out):
    run()
    file = out / "episodes.jsonl"
    file.write_bytes(damaged := b"{broken\n" + file.read_bytes())
    code, _, complaint = run()
    assert (code, "Line 1 of" in complaint, file.read_bytes()) == (1, True, damaged)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (("--model", "other"), "model was 'scripted'"),
        (("--split", "train"), "split was 'test'"),
        (("--temperature", 1), "temperature was 0"),
    ],
)
def test_a_run_is_not_resumed_with_other_settings(run, out, flags, named):
    run()
    before = {file.name: file.read_bytes() for file in out.iterdir()}
    code, _, complaint = run(*flags)
    assert (code, named in complaint) == (1, True)
    assert before == {file.name: file.read_bytes() for file in out.iterdir()}


def test_a_run_is_not_resumed_on_another_version_of_its_family(run):
    run()
    code, _, complaint = run(catalog=Catalog([type("Newer", (Quiz,), {"version": 2})()]))
    assert (code, "has changed" in complaint) == (1, True)


def test_a_run_of_failures_only_does_not_bind_the_folder(run, model):
    model.answer = lambda request: solving(request) if request["model"] == "scripted" else 404
    assert (run("--model", "scriptde")[0], run()[0]) == (1, 0)


def test_a_folder_in_use_or_of_another_program_is_refused(run, out):
    with locked(out):
        assert "Another run" in run()[2]
    (out / "summary.json").write_text("mine")
    assert ("is no run" in run()[2], (out / "summary.json").read_text()) == (True, "mine")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (401, "model_access"),
        (503, "model_error"),
        ({"choices": []}, "model_error"),
        ((400, "This model's maximum context length is 8192 tokens."), "prompt_too_long"),
        ((400, "the request exceeds the available context size"), "prompt_too_long"),
        (completion("1", finish_reason="length", tokens=(90, 3)), "prompt_too_long"),
        (completion("1", tokens=(101, 2)), "prompt_too_long"),
    ],
)
def test_a_failure_has_no_score_and_leaves_no_key(run, model, out, monkeypatch, answer, cause):
    monkeypatch.setenv("API_KEY", "secret-key")
    model.answer = lambda request: solving(request) if len(model.requests) == 1 else answer
    code, summary, complaint = run("--concurrency", 1, "--context-tokens", 100, episodes=2)
    failed = lines_of(out / "episodes.jsonl")[1]
    assert (failed["status"], failed["score"], failed["failure"]["code"]) == ("failed", None, cause)
    assert (code, summary["overall"]["mean"], summary["failed"]) == (1, 0.99, 1)
    assert model.requests[0]["key"] == "Bearer secret-key"
    assert "secret-key" not in complaint + "".join(file.read_text() for file in out.iterdir())


def test_429_and_5xx_are_retried(run, model):
    statuses = iter([429, 500, 503])
    model.answer = lambda request: next(statuses, None) or solving(request)
    assert (run(episodes=1)[0], len(model.requests)) == (0, 4)


@pytest.mark.parametrize(("answer", "calls"), [(401, 1), ({"choices": []}, 8)])
def test_a_refused_key_or_an_outage_stops_the_calls(run, model, answer, calls):
    model.answer = lambda request: answer
    code, summary, _ = run("--concurrency", 1, episodes=30)
    assert (code, len(model.requests), summary["failed"]) == (1, calls, 30)
    assert summary["overall"]["mean"] is None


def test_a_dead_endpoint_fails_and_its_password_is_not_kept(run, out, monkeypatch):
    monkeypatch.setattr(
        "deskwork.evaluation.model_settings.ChatAgent", partial(ChatAgent, retries=0)
    )
    code, summary, complaint = run("--base-url", unused_url().replace("//", "//me:hunter2@"))
    assert (code, summary["failed"], "No reply from 127.0.0.1" in complaint) == (1, 4, True)
    assert "hunter2" not in complaint + "".join(file.read_text() for file in out.iterdir())


def test_a_crash_of_the_grader_is_a_failure(run, model):
    model.answer = lambda request: "boom"
    code, summary, complaint = run()
    assert (code, summary["overall"]["mean"], "RuntimeError" in complaint) == (1, None, True)


def test_native_tool_calls_are_used_where_the_endpoint_makes_them(run, model):
    calls = iter([("get_time", "{}"), ("get_inventory", "{}"), ("place_order", "{oops"), ORDER])
    model.answer = lambda request: completion(None, next(calls))
    summary = run("--no-scale", task="0")[1]
    figures = summary["overall"]
    assert summary["notes"] == ["Episodes with native tool calls: 1 of 1."]
    assert (figures["success_rate"], figures["malformed_share"]) == (1, 0.3333)
    last = model.requests[-1]
    order = next(t["function"] for t in last["tools"] if t["function"]["name"] == "place_order")
    assert list(order["parameters"]["properties"]) == ["supplier_name", "product", "quantity"]
    called, answered, broken, told = last["messages"][2:]
    assert (answered["role"], answered["tool_call_id"]) == ("tool", called["tool_calls"][0]["id"])
    assert ("tool_calls" in broken, told["role"]) == (False, "user")


@pytest.mark.parametrize("to_tools", ["I cannot tell.", (400, "does not support tools")])
def test_text_is_used_where_it_does_not(run, model, to_tools):
    model.answer = lambda request: to_tools if "tools" in request else json.dumps(SOLUTIONS[0][0])
    assert run("--no-scale", "--repeats", 3, task="0")[1]["overall"]["mean"] == 0.99
    assert ["tools" in request for request in model.requests] == [True, False, False, False]


def test_a_server_gives_the_scores_of_this_process(run, model, server, out, tmp_path):
    model.answer = lambda r: json.dumps(LOOK if len(r["messages"]) == 2 else SOLUTIONS[0][0])
    here = run("--tools", "text", task="0")[1]
    there = run("--tools", "text", "--env-url", server.url, "--out", tmp_path / "b", task="0")[1]
    assert (there, here["overall"]["mean"], server.desk.journal.numbers()) == (here, 0.99, [1])
    code, summary, _ = run("--env-url", unused_url(), "--out", tmp_path / "c")
    assert (code, summary["failed"]) == (1, 4)


def test_a_pack_that_only_the_server_has_is_played_without_a_scale(run, serve, tmp_path):
    (tmp_path / "sums.txt").write_text("".join(f"{n}+1\n" for n in range(12)))
    server = serve(home=tmp_path / "there")
    server.desk.launcher.packs.build(Quiz(), [tmp_path / "sums.txt"], "theirs")
    code, summary, _ = run("--env-url", server.url, "--data", "theirs")
    assert (code, summary["overall"]["mean"], summary["overall"]["reference"]) == (0, 0.99, None)


def test_a_task_with_no_reference_has_only_cheats_for_scale(run, model):
    prompts = {"test": ["Say yes.", "Say yes again."], "train": ["Agree."]}
    catalog = Catalog([OneReply("agree", prompts, lambda prompt, reply: float(reply == "yes"))])
    model.answer = lambda request: "yes"
    code, summary, complaint = run(task="agree", catalog=catalog)
    figures = summary["overall"]
    assert (code, figures["mean"], figures["reference"], figures["instances"]) == (0, 0.99, None, 2)
    assert (figures["best_cheat"]["mean"], "has only 2 instances" in complaint) == (0.01, True)
    assert not any("tools" in request for request in model.requests)


def test_a_cheat_that_crashes_the_grader_costs_the_scale_and_not_the_score(run):
    crashing = type("Cheated", (Crashing,), {"cheats": {"boom": lambda look, rng: ["boom"]}})
    code, summary, complaint = run(catalog=Catalog([crashing()]))
    assert (code, summary["overall"]["mean"], summary["overall"]["best_cheat"]) == (0, 0.99, None)
    assert "deskwork audit" in complaint


def test_the_best_cheat_plays_what_the_scale_promised(run, out):
    summary = run("--policy", "best-cheat", task="100,101,103", episodes=2)[1]
    for figures in (summary["overall"], *summary["tasks"].values()):
        assert 0.01 < figures["mean"] == figures["best_cheat"]["mean"] < 0.99


@pytest.mark.parametrize("reply", ['{"answer": "\\ud83d", "tool": "\\ud83d"}', "\0\u2028\x85"])
def test_odd_characters_in_a_reply_are_stored_and_replayed(run, model, deskwork, out, reply):
    model.answer = lambda request: reply
    assert (run()[0], deskwork("replay", out)[0]) == (0, 0)


def test_recording_adds_comparable_rows_to_the_baseline(run, server, home):
    shipped = len(load_baseline(home).rows)
    assert run("--record")[0] == run("--record")[0] == 0
    rows = server.get("/baseline").json()["rows"][shipped:]
    assert [(row["policy"], row["episodes"], row["low"], row["scores"]) for row in rows] == [
        ("reference", 4, 0.3997, {"sum": 0.99}),
        ("best cheat: do nothing", 4, 0.01, {"sum": 0.01}),
        ("scripted", 4, 0.3997, {"sum": 0.99}),
    ]
    assert len({row["instances"] for row in rows}) == 1


@pytest.mark.parametrize(("answer", "rows"), [(400, []), ((400, "prompt is too long"), [(3, 1)])])
def test_only_a_finished_run_is_recorded(run, model, home, answer, rows):
    model.answer = lambda request: answer if len(model.requests) == 1 else solving(request)
    assert run("--record")[0] == 1
    recorded = [row for row in load_baseline(home).rows if row.policy == "scripted"]
    assert [(row.episodes, row.failed) for row in recorded] == rows


def test_a_damaged_table_is_named_before_any_call(run, model, home):
    home.mkdir()
    (home / "baseline.json").write_text('{"rows": 3}')
    code, _, complaint = run("--record")
    assert (code, "not a baseline table" in complaint, model.requests) == (1, True, [])


def test_a_model_in_this_process_gets_its_calls_in_batches():
    sizes, calls = [], count()

    def generate(batch):
        sizes.append(len(batch))
        too_long = PromptTooLongError("Too long.")
        return [right_answer(m[-1]["content"]) if next(calls) else too_long for m in batch]

    plan = Plan.of("sum", 10, launcher=Launcher(CATALOG, home_packs()))
    summary = asyncio.run(evaluate(BatchingAgent(generate, 4), plan, concurrency=4))
    assert (sizes, summary.overall.mean, summary.failures) == ([4, 4, 2], 0.99, {"Too long.": 1})


def test_a_task_that_checks_structure_only_is_in_no_average(run, model):
    form = replace(Quiz.tasks[0], name="form", structure_only=True)
    catalog = Catalog([type("Forms", (Quiz,), {"tasks": (*Quiz.tasks, form)})()])
    model.answer = lambda request: "0" if len(model.requests) <= 4 else solving(request)
    summary = run("--concurrency", 1, task="all", catalog=catalog)[1]
    assert (summary["overall"]["mean"], list(summary["tasks"])) == (0.01, ["quiz/sum"])
    assert summary["structure_only"]["quiz/form"]["mean"] == 0.99


def test_repeats_play_one_instance_again(run, model):
    summary = run("--repeats", 3, episodes=2)[1]
    assert (len(model.requests), len(set(map(question, model.requests)))) == (6, 2)
    assert summary["overall"]["pass_k"] == {"1": 1, "2": 1, "3": 1}
