import asyncio
import json
from types import SimpleNamespace

import pytest

from deskwork.adapters.trl import rollout_func
from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation import Plan, UnifiedRewardFunction, evaluate
from deskwork.training.config import DataSource, Grpo, Phase, Sft
from deskwork.training.rows import (
    dataset_origin,
    first_prompts,
    held_out_rows,
    training_rows,
    training_tasks,
)

from scripted_trainer import Letters, ScriptedTrainer, in_turn

WAREHOUSE = ("supply_chain/60", "supply_chain/61")


def rows_of(method, most=None, **source):
    return training_rows(Phase(method=method(max_samples=most), source=DataSource(**source)))


def export(deskwork, out, *words):
    tasks = ("--task", ",".join(WAREHOUSE))
    assert deskwork("export", *words, *tasks, "--episodes", 2, "--out", out)[0] == 0
    return str(out)


@pytest.mark.parametrize("task", ["supply_chain/12", "case_law/bluebook"])
def test_sft_and_grpo_show_the_messages_that_evaluation_shows(task):
    rows = rows_of(Sft, 1, tasks=(task,))
    replies = [row["completion"][0]["content"] for row in rows]
    shown = []

    async def reply(messages):
        shown.append(messages)
        return replies[len(shown) - 1]

    plan = Plan.of(task, 1, split="train")
    summary = asyncio.run(evaluate(SimpleNamespace(reply=reply), plan, scale=False))
    assert summary.overall.mean > 0.95
    assert [row["prompt"] for row in rows] == shown

    contexts = []
    trainer = ScriptedTrainer(lambda text: contexts.append(text) or in_turn(replies)(text))
    live = rows_of(Grpo, 1, tasks=(task,))
    rollout_func()([row["prompt"] for row in live], trainer)
    assert first_prompts(live, None) == shown[:1]
    assert contexts == [Letters().apply_chat_template(each, False, True) for each in shown]


def test_fixed_tasks_are_left_out_unless_asked_for():
    generated = ("cards/easy", "cards/medium", "cards/hard")
    assert training_tasks(DataSource(tasks=["cards"])) == generated
    assert "cards/easy_01" in training_tasks(DataSource(tasks=["cards"]), include_fixed=True)


def test_a_mix_takes_turns_on_the_train_split():
    rows = rows_of(Grpo, 3, tasks=WAREHOUSE, seed=5)
    assert [(row["task_id"][-2:], row["seed"], row["split"]) for row in rows] == [
        ("60", 5, "train"),
        ("61", 5, "train"),
        ("60", 6, "train"),
    ]


@pytest.mark.parametrize("file_format", ["separate", "unified", "chat"])
def test_every_sft_export_gives_the_rows_of_the_live_tasks(deskwork, tmp_path, file_format):
    folder = export(deskwork, tmp_path / "sft", "sft", "--format", file_format)
    stored, live = rows_of(Sft, dataset=folder), rows_of(Sft, 4, tasks=WAREHOUSE)
    assert sorted(map(json.dumps, stored)) == sorted(map(json.dumps, live))
    assert dataset_origin(folder) == (WAREHOUSE, None, "3")


def test_a_grpo_export_is_scored_on_its_own_instances(deskwork, tmp_path):
    folder = export(deskwork, tmp_path / "grpo", "grpo", "--mock")
    samples = json.loads((tmp_path / "grpo/train.json").read_text())["samples"]
    for row, sample in zip(rows_of(Grpo, dataset=folder), samples, strict=True):
        rewards = [UnifiedRewardFunction().reward(row, reply) for reply in sample["responses"]]
        assert rewards == sample["scores"]
    assert len(rows_of(Grpo, 3, dataset=folder)) == 3
    held_out = held_out_rows(Phase(method=Grpo(), source=DataSource(eval_dataset=folder)))
    assert {row["split"] for row in held_out} == {"validation"}


def test_plain_text_rows_become_messages(tmp_path):
    (file := tmp_path / "own.jsonl").write_text('{"prompt": "2+2?", "completion": "4"}\n')
    assert rows_of(Sft, dataset=str(file)) == [
        {
            "prompt": [{"role": "user", "content": "2+2?"}],
            "completion": [{"role": "assistant", "content": "4"}],
        }
    ]
    assert dataset_origin(str(file)) == ((), None, None)


@pytest.mark.parametrize(
    ("method", "content", "cause"),
    [
        (Sft, None, "There is no file"),
        (Sft, "", "holds no rows"),
        (Sft, '{"prompt": ', "line 1: This is not JSON"),
        (Sft, "[1]", "Expected a JSON object"),
        (Sft, '{"text": "hello"}', "has only text"),
        (Sft, '{"messages": [{"role": "user", "content": "hello"}]}', "no reply"),
        (Sft, '{"prompt": [1], "completion": "4"}', "neither text nor messages"),
        (Sft, '{"prompt": "a", "completion": "b", "split": "test"}', "rows of the test split"),
        (Grpo, '{"prompt": "a"}', "no exported row"),
    ],
)
def test_an_unusable_data_set_is_refused_with_the_cause(tmp_path, method, content, cause):
    if content is not None:
        (tmp_path / "rows.jsonl").write_text(content)
    with pytest.raises(InvalidRequestError, match=cause):
        rows_of(method, dataset=str(tmp_path / "rows.jsonl"))
