"""The real trainers, on a tiny random model with SmolLM2's tokenizer."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import pytest
import yaml

from deskwork import OneReply
from deskwork.evaluation import read_episodes

from support import ROOT, SOLUTIONS, unused_url

pytestmark = pytest.mark.torch

VOWELS = OneReply(
    "vowels",
    [f"Say word {number}." for number in range(60)],
    lambda prompt, reply: sum(map(reply.count, "aeiou")) / max(1, len(reply)),
    reference=lambda prompt: "aeiou",
)
SMALL = ("--max-tokens", 4, "--batch-size", 2, "--learning-rate", 0.01, "--precision", "float32")
ON_VOWELS = ("--task", "vowels", "--group-size", 2, "--accumulation", 1, *SMALL)
NO_TEST = ("--eval-episodes", 0)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM, set_seed

    set_seed(0)
    folder = tmp_path_factory.mktemp("tiny")
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = LlamaConfig(
        vocab_size=len(tokenizer), num_hidden_layers=1, max_position_embeddings=4096, **sizes
    )
    LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def train(deskwork, tiny, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DESKWORK_FAMILY", f"{__name__}:VOWELS")
    return lambda kind, *words: deskwork("train", kind, "--model", tiny, "--out", "run", *words)


def weights(folder):
    from safetensors.torch import load_file

    return load_file(next(Path(folder).glob("*.safetensors")))


def differ(first, second):
    return any(not first[name].allclose(second[name], atol=1e-6) for name in first)


def watch_gradients(monkeypatch):
    """Collects, for each completion that reaches the loss, its text and the part that is learnt."""
    from trl import GRPOTrainer

    seen, compute = [], GRPOTrainer._get_per_token_logps_and_entropies

    def spy(trainer, model, tokens, attention, length, *more, **options):
        logprobs, *rest = compute(trainer, model, tokens, attention, length, *more, **options)

        def record(gradient):
            decode = trainer.processing_class.decode
            rows = zip(tokens[:, -length:], attention[:, -length:], gradient, strict=True)
            seen.extend(
                (decode(row[real == 1]), decode(row[pull != 0])) for row, real, pull in rows
            )

        if logprobs.requires_grad:
            logprobs.register_hook(record)
        return logprobs, *rest

    monkeypatch.setattr(GRPOTrainer, "_get_per_token_logps_and_entropies", spy)
    return seen


def test_grpo_through_a_server_learns_from_replies_and_not_from_tool_output(
    train, tiny, server, monkeypatch
):
    from trl import GRPOTrainer

    replies = [json.dumps(action) for action in SOLUTIONS[12]]
    turns, sample = iter(replies), GRPOTrainer._generate_single_turn

    def first_one_solves(trainer, *arguments):
        sampled, *rest = sample(trainer, *arguments)
        sampled[0] = trainer.processing_class.encode(f"{next(turns)}<|im_end|>")
        return sampled, *rest

    monkeypatch.setattr(GRPOTrainer, "_generate_single_turn", first_one_solves)
    seen = watch_gradients(monkeypatch)
    episode = ("--task", 12, "--env-url", server.url, "--max-turns", 3, "--max-samples", 1)
    assert train("grpo", *ON_VOWELS[2:], *episode, *NO_TEST)[0] == 0

    whole, learnt = next(pair for pair in seen if replies[0] in pair[0])
    assert learnt == "".join(f"{reply}<|im_end|>" for reply in replies)
    assert whole.count("<|im_start|>user") == 2
    assert differ(weights(tiny), weights("run/merged"))
    assert len(list(server.desk.journal.numbers())) >= 2


def test_logged_completions_show_the_prompt_that_the_model_saw(train):
    import pyarrow.parquet

    logging = ("--trl", "log_completions=true", "--max-samples", 1)
    assert train("grpo", *ON_VOWELS, *logging, *NO_TEST)[0] == 0
    (table,) = Path("run").rglob("completions_*.parquet")
    for prompt in pyarrow.parquet.read_table(table)["prompt"].to_pylist():
        assert "Say word" in str(prompt)


def rollouts(run):
    played = read_episodes(Path(run, "grpo/rollouts"))
    return [(each.update, each.label, each.seed, each.steps[0].input) for each in played]


@pytest.mark.parametrize("level", [(), ("--level", "auto")])
def test_a_stopped_run_resumes_to_the_weights_of_an_unbroken_one(train, monkeypatch, level):
    from deskwork.training.lora import backend

    words = ("grpo", *ON_VOWELS, "--max-samples", 4, *NO_TEST, "--no-merge", *level)
    words += ("--task", "cards/easy", "--max-turns", 1) if level else ()
    assert train(*words, "--out", "unbroken")[0] == 0

    def stop_after_the_first(line):
        if line.startswith("update 1/"):
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(backend, "note", stop_after_the_first)
    assert train(*words)[0] == 143
    assert differ(weights("run/grpo/checkpoints/checkpoint-2"), weights("unbroken/grpo/adapter"))
    assert train(*words, "--resume")[0] == 0
    assert not differ(weights("run/grpo/adapter"), weights("unbroken/grpo/adapter"))
    updates = json.loads(Path("run/grpo/history.json").read_text())["updates"]
    assert [update["step"] for update in updates] == [1, 2, 3, 4]
    assert rollouts("run") == rollouts("unbroken")
    assert [update for update, *_ in rollouts("run")] == [1, 1, 2, 2, 3, 3, 4, 4]


def test_two_processes_train_one_run(tiny, tmp_path):
    launch = ("-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2)
    launch += ("--main_process_port", unused_url().rpartition(":")[2])
    words = ("train", "grpo", "--model", tiny, *ON_VOWELS, "--level", "auto", "--out", "run")
    words += ("--warm-up", 4, "--max-samples", 6, "--eval-episodes", 2, "--json")
    paths = os.pathsep.join([str(ROOT), str(ROOT / "tests"), str(Path(__file__).parent)])
    variables = {"PYTHONPATH": paths, "DESKWORK_FAMILY": f"{__name__}:VOWELS"}
    ended = subprocess.run(
        [sys.executable, *map(str, (*launch, "-m", "deskwork", *words))],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert ended.returncode == 0, ended.stderr
    outcomes = json.loads(ended.stdout)["outcomes"]
    assert [outcome["updates"] for outcome in outcomes.values()] == [0, 1, 3]
    played = Counter((update, seed) for update, _, seed, _ in rollouts(tmp_path / "run"))
    assert (len(played), set(played.values())) == (6, {2})
    assert differ(weights(tmp_path / "run/merged"), weights(tiny))


def test_sharing_prefixes_changes_no_output_and_no_gradient():
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    from deskwork.training.lora.prefixes import share_prefixes

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=20, num_hidden_layers=2, **sizes))
    prompts = [[0, 0, 1, 2, 3, 4], [1, 2, 3, 5, 6, 7], [1, 2, 3, 8, 9, 4]]
    tokens = torch.tensor([[*prompt, reply, 11] for reply in (10, 12) for prompt in prompts])
    inputs, read = {"input_ids": tokens, "attention_mask": (tokens != 0).long()}, []
    model.model.norm.register_forward_hook(lambda _, seen, __: read.append(seen[0][..., 0].numel()))

    def outcome():
        read.clear()
        model.zero_grad()
        (logits := model(**inputs).logits[:, 2:]).square().sum().backward()
        gradients = [weight.grad.clone() for weight in model.parameters()]
        return sum(read), [logits, model.generate(**inputs, max_new_tokens=3), *gradients]

    plain_tokens, plain = outcome()
    share_prefixes(model)
    shared_tokens, shared = outcome()
    assert (plain_tokens, shared_tokens) == (48, 27)
    torch.testing.assert_close(shared, plain)


def test_exports_train_and_the_merged_model_answers_as_its_adapter_does(train, deskwork):
    task = ("--task", "bluebook", "--episodes", 4)
    assert deskwork("export", "sft", *task, "--out", "sft", catalog=None)[0] == 0
    assert deskwork("export", "grpo", *task, "--mock", "--out", "grpo", catalog=None)[0] == 0
    data = ("--dataset", "sft", "--eval-dataset", "sft", "--eval-episodes", 2)
    code, printed, _ = train("sft", *data, *SMALL, "--epochs", 3, "--json")
    updates = json.loads(Path("run/sft/history.json").read_text())["updates"]
    assert (code, len(updates)) == (0, 6)
    assert json.loads(printed)["outcomes"]["sft"]["held_out"]["eval_loss"] < updates[0]["loss"]

    def answers(run):
        lines = Path(run, "test/episodes.jsonl").read_text().splitlines()
        return [json.loads(line)["transcript"] for line in lines]

    merged = ("--model", "run/merged", "--out", "served", "--eval-only")
    assert train("sft", *data, *SMALL, *merged)[0] == 0
    assert answers("served/base") == answers("run/sft") != answers("run/base")

    onwards = ("--model", "run/sft/adapter", *ON_VOWELS[2:], *NO_TEST, "--eval-dataset", "grpo")
    for source in (("--dataset", "grpo"), ("--task", "bluebook")):
        code, printed, complaint = train(
            "grpo", *onwards, *source, "--max-samples", 1, "--out", f"on{source[0]}"
        )
        assert (code, "grpo on --eval-dataset: reward 0.010" in printed) == (0, True)
        assert "no spread in reward" in complaint
        assert len(rollouts(f"on{source[0]}")) == 2
        assert not differ(weights("run/merged"), weights(f"on{source[0]}/merged"))


def test_a_curriculum_trains_one_adapter_through_its_stages(train):
    grpo = {"max_samples": 1, "batch_size": 4, "accumulation": 1, "learning_rate": 0.01}
    stage = {"tasks": ["vowels"], "gate": {"mean": 0.001}, "grpo": grpo}
    plan = {"gate_episodes": 2, "test_episodes": 2, "stages": [stage, stage]}
    Path("plan.yaml").write_text(yaml.safe_dump(plan))
    assert train("curriculum", "--plan", "plan.yaml", "--max-tokens", 4)[0] == 0
    first, second = (weights(f"run/stage-{n}/attempt-1/grpo/adapter") for n in (0, 1))
    assert differ(first, second)
    assert all((first[name] - second[name]).abs().max() < 0.011 for name in first)


def test_the_cpu_shortcut_changes_no_weight(train, tiny, monkeypatch):
    from deskwork.training.lora import backend

    words = ("sft", "--task", 0, *SMALL, *NO_TEST, "--trl", "optim=sgd", "--learning-rate", 10)
    assert train(*words)[0] == 0
    monkeypatch.setattr(backend, "scoring_replies_only", nullcontext)
    assert train(*words, "--out", "plain")[0] == 0
    assert differ(weights("run/merged"), weights(tiny))
    assert not differ(weights("run/merged"), weights("plain/merged"))


def test_a_model_with_no_chat_template_gets_a_plain_one(train, tiny):
    shutil.copytree(tiny, "bare", ignore=shutil.ignore_patterns("*.jinja"))
    code, _, complaint = train("sft", "--model", "bare", "--task", 0, *SMALL, *NO_TEST)
    assert (code, "no chat template" in complaint) == (0, True)
    assert "Assistant" in Path("run/merged/chat_template.jinja").read_text()


@pytest.mark.parametrize(
    ("template", "words", "cause"),
    [
        ("{{ raise_exception('No system role') }}", (), "cannot show an episode"),
        (None, ("--trl", "weight_decoy=1"), "Nearest: weight_decay"),
        (None, ("--trl", "save_only_model=true"), "resuming depends on it"),
        (None, ("--task", 12, "--context-tokens", 50), "No row fits"),
        (None, ("--max-samples", 1, "--accumulation", 2), "One update takes 2 instances"),
        (None, ("--model", "."), "Cannot load the model"),
        (None, (), "Cannot load the weights"),
    ],
)
def test_mistakes_show_before_weights_load(train, tiny, template, words, cause):
    shutil.copytree(tiny, "hollow", ignore=shutil.ignore_patterns("*.safetensors"))
    if template:
        Path("hollow/chat_template.jinja").write_text(template)
    code, _, complaint = train("grpo", *ON_VOWELS, "--max-samples", 2, "--model", "hollow", *words)
    assert code == 1
    assert cause in complaint


def test_a_data_set_may_be_a_parquet_file_or_a_folder_of_them(tmp_path):
    from datasets import Dataset

    from deskwork.training.dataset_files import read_rows

    rows = [{"prompt": str(number), "completion": "x"} for number in range(5)]
    Dataset.from_list(rows).to_parquet(tmp_path / "train.parquet")
    assert read_rows(str(tmp_path / "train.parquet"), "train") == rows
    assert len(read_rows(str(tmp_path), "train", 2)) == 2
