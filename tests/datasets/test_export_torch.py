"""Exports as `datasets` and TRL take them, on a tiny random model with SmolLM2's tokenizer."""

import pytest

from deskwork.evaluation import UnifiedRewardFunction

pytestmark = pytest.mark.torch

_ONE_STEP = {"max_steps": 1, "use_cpu": True, "bf16": False, "report_to": [], "save_strategy": "no"}


@pytest.fixture
def exported(deskwork, tmp_path):
    def load(*words, part="", **options):
        from datasets import load_dataset

        flags = ("--task", "100,101", "--episodes", 2, "--out", tmp_path / "set")
        assert deskwork("export", *words, *flags)[0] == 0
        return load_dataset(str(tmp_path / "set" / part), cache_dir=tmp_path / "cache", **options)

    return load


@pytest.fixture
def tiny():
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    return {"model": LlamaForCausalLM(config), "processing_class": tokenizer}


@pytest.mark.parametrize(
    ("file_format", "part"), [("unified", ""), ("separate", "supply_chain-100"), ("chat", "")]
)
def test_sft_trains_on_an_export_as_it_is(exported, tiny, tmp_path, file_format, part):
    from trl import SFTConfig, SFTTrainer

    splits = exported("sft", "--format", file_format, part=part)
    assert {name: set(rows["split"]) for name, rows in splits.items()} == {
        name: {name} for name in ("train", "validation", "test")
    }
    config = SFTConfig(tmp_path, max_length=None, per_device_train_batch_size=1, **_ONE_STEP)
    trainer = SFTTrainer(**tiny, args=config, train_dataset=splits["train"])
    assert trainer.train().training_loss > 0
    if file_format != "chat":
        labels = trainer.data_collator([trainer.train_dataset[0]])["labels"][0]
        learnt = tiny["processing_class"].decode(labels[labels != -100])
        assert learnt.startswith(splits["train"][0]["completion"][0]["content"])


def test_grpo_trains_on_an_export_with_the_unified_reward(exported, tiny, tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    rows = exported("grpo", "--mock", field="samples")["train"]
    sizes = {"num_generations": 2, "per_device_train_batch_size": 2, "max_completion_length": 4}
    config = GRPOConfig(tmp_path, logging_steps=1, **sizes, **_ONE_STEP)
    reward = UnifiedRewardFunction()
    trainer = GRPOTrainer(**tiny, args=config, train_dataset=rows, reward_funcs=reward)
    trainer.train()
    logged = trainer.state.log_history[0]["rewards/deskwork/mean"]
    assert any(logged == pytest.approx(reward.reward(row, "noise")) for row in rows)
