"""verifiers' own OpenEnv adapter, run by `vf-eval` against a real server and a scripted model.

verifiers pins versions that Deskwork cannot share, so it lives in an environment of its own:
`VF_EVAL=/path/to/vf-eval pytest -m verifiers`.
"""

import json
import os
import shutil
import subprocess
import tomllib

import pytest
from fastapi import FastAPI, Request, Response

from deskwork import make
from deskwork.core import Catalog
from deskwork.families import BUILT_IN
from deskwork.settings import Settings

from quiz import Quiz, right_answer
from support import ROOT, SOLUTIONS, score, serving

pytestmark = pytest.mark.verifiers

EXAMPLE = (ROOT / "examples/connect/verifiers.toml").read_text()


def scripted_model(reply_to):
    app = FastAPI()

    @app.post("/v1/chat/completions")
    async def complete(request: Request):
        asked = (await request.json())["messages"][-1]["content"]
        message = {"role": "assistant", "content": reply_to(json.loads(asked)["observation"])}
        choice = {"index": 0, "delta": message, "finish_reason": "stop"}
        chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
        events = f"data: {json.dumps({**chunk, 'choices': [choice]})}\n\ndata: [DONE]\n\n"
        return Response(events, media_type="text/event-stream")

    return app


@pytest.fixture
def evaluate(tmp_path):
    """Runs the example's configuration, and gives each task's reward."""
    command = os.environ.get("VF_EVAL") or shutil.which("vf-eval")
    if command is None:
        pytest.skip("set VF_EVAL to the vf-eval of an environment with verifiers[openenv]")

    def run(base_url, reply_to, resets):
        config = tomllib.loads(EXAMPLE)
        config["env"]["taskset"]["resets"] = resets
        (tmp_path / "eval.json").write_text(json.dumps(config))
        with serving(scripted_model(reply_to), Settings.load(port=0)) as model_url:
            flags = ["--model", "scripted", "--client.base-url", f"{model_url}/v1", "--no-rich"]
            flags += ["--env.taskset.base-url", base_url, "--run.dir", "run"]
            ran = subprocess.run(
                [command, "@", "eval.json", *flags],
                cwd=tmp_path,
                env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
                capture_output=True,
                text=True,
                timeout=280,
            )
        assert ran.returncode == 0, ran.stderr
        lines = (tmp_path / "outputs/run/traces.jsonl").read_text().splitlines()
        traces = [trace for line in lines for trace in json.loads(line)["traces"]]
        assert [trace.get("errors") for trace in traces if not trace["ok"]] == []
        traces.sort(key=lambda trace: trace["task"]["data"]["idx"])
        return [trace["rewards"]["openenv_reward"]["score"] for trace in traces]

    return run


def talkative_reference(seen):
    """The reference's next action, among thoughts and prose, or as plain text for an answer."""
    episode = make(seen["task_id"], seed=seen["seed"], split=seen["split"])
    for _ in range(seen["step_count"]):
        episode.step(episode.reference_action())
    action = episode.reference_action().as_json()
    if action["action_type"] == "answer":
        return f"<think>Let me see.</think>{action['answer']}"
    return f"<think>Let me see.</think> Here:\n```json\n{json.dumps(action)}\n```\nThat should do."


def reference_score(keys):
    episode = make(**keys)
    while not episode.done:
        episode.step(episode.reference_action())
    return episode.observation.score


def test_the_summed_reward_is_the_score_in_every_family(serve, evaluate):
    resets = tomllib.loads(EXAMPLE)["env"]["taskset"]["resets"]
    resets += [{"task_id": f.tasks[-1].id, "seed": 1, "reward_mode": "delta"} for f in BUILT_IN]
    rewards = evaluate(f"{serve(BUILT_IN).url}/text", talkative_reference, resets)
    assert rewards == pytest.approx([reference_score(keys) for keys in resets])


def test_plain_text_is_an_answer_and_a_key_goes_in_the_url(serve, evaluate):
    def reply(seen):
        return right_answer(seen["text"]) if seen["seed"] == 0 else "No idea."

    resets = [{"task_id": "sum", "seed": seed, "reward_mode": "delta"} for seed in (0, 1)]
    url = serve(Catalog([Quiz()]), api_key="sesame").url.replace("//", "//user:sesame@")
    assert evaluate(f"{url}/text", reply, resets) == [0.99, 0.01]


def test_at_the_plain_base_url_prose_costs_a_step_and_the_rollout_lives(server, evaluate):
    replies = ["Let me think about it.", *map(json.dumps, SOLUTIONS[5])]
    resets = [{"task_id": 5, "reward_mode": "delta"}]
    rewards = evaluate(server.url, lambda seen: replies[seen["step_count"]], resets)
    assert rewards == pytest.approx([score(5, *replies)])
