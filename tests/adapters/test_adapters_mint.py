import random
import runpy
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from deskwork import make
from deskwork.adapters.mint import Reward, RLAdapter, TaskAdapter
from deskwork.audit import audit
from deskwork.core import Setup
from deskwork.core.errors import InvalidRequestError
from deskwork.judging import start
from deskwork.plugins import as_family

from quiz import right_answer
from scripted_trainer import END, Letters
from support import ROOT

LETTERS = Letters()


@dataclass
class ModelInput:
    text: str

    def to_ints(self):
        return LETTERS.encode(self.text)


class EchoAdapter(RLAdapter):
    """Say it back."""

    prompts = ("one", "two", "three")
    score_range = (-5, 5)

    def __call__(self, prompt, response):
        return Reward(5 if response == prompt else -5, {"tokens": response.to_ints()})


class Doubling(RLAdapter):
    def build_dataset(self):
        return [random.randrange(10**6) for _ in range(20)]

    def make_prompt(self, sample, tokenizer):
        messages = [{"role": "user", "content": f"Double {sample}"}]
        return tokenizer.apply_chat_template(messages, tokenize=True, add_generation_prompt=True)

    def compute_reward(self, response, sample):
        return float(response == self.reference(sample))

    def reference(self, sample):
        return str(2 * sample)


def begin(adapter):
    family = as_family(adapter)
    return start(Setup(family, family.tasks[0]))


@pytest.fixture
def sums(monkeypatch):
    monkeypatch.setenv("DESKWORK_FAMILY", "quiz:Quiz")
    return TaskAdapter("sum", size=3)


@pytest.mark.parametrize(
    "form",
    [str, ModelInput, LETTERS.encode, lambda text: SimpleNamespace(tokens=LETTERS.encode(text))],
)
def test_a_subclass_is_called_on_text_or_tokens_and_its_reward_comes_back_unchanged(form):
    assert EchoAdapter(LETTERS)(form("ab"), form("ab")) == Reward(5, {"tokens": [97, 98]})


def test_a_reward_of_tokens_needs_no_tokenizer_until_it_is_given_text():
    assert EchoAdapter()(ModelInput("a"), ModelInput("b")) == Reward(-5, {"tokens": [98]})
    with pytest.raises(InvalidRequestError, match="Give the adapter a tokenizer"):
        EchoAdapter()("a", "b")
    with pytest.raises(InvalidRequestError, match="neither text nor tokens"):
        EchoAdapter(LETTERS)("a", None)


def test_it_tells_its_tokenizer_and_model():
    adapter = EchoAdapter(LETTERS)
    assert adapter.get_tokenizer() is LETTERS
    assert adapter.get_model_info() == {
        "name": "echo",
        "model_name": "letters",
        "score_range": (-5, 5),
    }


def test_each_form_gives_the_other():
    echo = EchoAdapter(LETTERS)
    assert echo.make_prompt(echo.build_dataset()[0], LETTERS) == LETTERS.encode("one")
    assert echo.compute_reward("one", "one") == 5
    prompt = begin(Doubling).observation.text
    double = str(2 * int(prompt.split()[1]))
    assert Doubling()(f"[user]{prompt}\n[assistant]", double) == Reward(1.0)
    with pytest.raises(InvalidRequestError, match="not one of those"):
        Doubling()(f"{prompt}0", double)


def test_a_subclass_is_served_with_its_score_mapped_and_its_metadata_kept():
    episode = begin(EchoAdapter(LETTERS))
    word = episode.observation.text
    seen = episode.step(word).observation
    assert (seen.task_id, seen.score) == ("echo/echo", 0.99)
    assert seen.reward_metadata == {"tokens": LETTERS.encode(word)}


def test_a_quickstart_adapter_is_served_alike_by_every_worker_and_passes_the_audit():
    before = random.getstate()
    assert begin(Doubling).observation.text == begin(Doubling).observation.text
    assert random.getstate() == before
    assert {finding.status for finding in audit(as_family(Doubling), 4).findings} == {"passed"}


def test_an_incomplete_subclass_is_told_what_it_lacks():
    with pytest.raises(InvalidRequestError, match="needs __call__ or compute_reward"):
        RLAdapter()("a", "b")
    with pytest.raises(InvalidRequestError, match="needs prompts or build_dataset"):
        as_family(type("Bare", (EchoAdapter,), {"prompts": ()}))


def test_a_task_serves_the_quickstarts_loop_with_new_instances_each_step(sums, capsys):
    samples = sums.build_dataset() + sums.build_dataset()
    assert [sample.keys["seed"] for sample in samples] == [0, 1, 2, 3, 4, 5]
    sample = samples[4]
    assert make("sum", seed=4).observation.text in LETTERS.decode(sums.make_prompt(sample, LETTERS))
    answer = right_answer(sample.prompt.user)
    rewards = [sums.compute_reward(response, sample) for response in (answer + END, "0" + END)]
    assert rewards == [0.99, 0.01]
    sums.evaluate(1, rewards, 2)
    assert capsys.readouterr().out == "Step 1: mean reward 0.500, 2 datums\n"


def test_a_task_finds_the_instance_behind_a_rendered_prompt(sums):
    sums.tokenizer = LETTERS
    first, second, _ = sums.build_dataset()
    rendered = LETTERS.apply_chat_template(second.messages, False, True)
    reward = sums(ModelInput(rendered), ModelInput(right_answer(second.prompt.user) + END))
    assert (reward.score, reward.metadata["seed"]) == (0.99, 1)
    with pytest.raises(InvalidRequestError, match="holds several samples"):
        sums(first.text + rendered, "1")
    with pytest.raises(InvalidRequestError, match="not one of those"):
        sums("What is 1 + 1?", "2")


def test_a_task_is_given_the_special_tokens_that_mark_thinking(sums):
    class Marking(Letters):
        def decode(self, tokens, skip_special_tokens=False):
            text = super().decode(tokens, skip_special_tokens)
            marks = ("", "") if skip_special_tokens else ("[THINK]", "[/THINK]")
            return text.replace("\x01", marks[0]).replace("\x02", marks[1])

    sums.tokenizer, sample = Marking(), sums.sample(0)
    reply = f"\x017\x02{right_answer(sample.prompt.user)}{END}"
    assert sums(sample.text, LETTERS.encode(reply)).score == 0.99


def test_a_task_of_several_steps_is_refused():
    with pytest.raises(InvalidRequestError, match="takes several steps"):
        TaskAdapter("12")


def test_the_example_runs_and_passes_the_audit(capsys):
    example = runpy.run_path(ROOT / "examples" / "mint_adapter.py", run_name="__main__")
    assert capsys.readouterr().out.startswith("Reward(score=1.0, metadata={'wanted': 'reppaws'})")
    assert audit(as_family(example["Backwards"]), 4).passed
