import asyncio
import json
import runpy

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskwork import OneReply, Reward
from deskwork.audit import audit
from deskwork.core import Catalog, Episode, Setup
from deskwork.core.errors import InvalidRequestError, JudgeError
from deskwork.judging import start

from support import ROOT

WORDS = [f"Say w{number}." for number in range(40)]


def word_of(prompt):
    return prompt.removeprefix("Say ").removesuffix(".")


def exact(prompt, reply):
    return reply == word_of(prompt)


def begin(task, seed=0, split="train"):
    return start(Setup(task, task.tasks[0], seed, split))


def returning(value, **options):
    return begin(OneReply("t", WORDS, lambda prompt, reply: value, **options))


def split_of(prompts):
    task = OneReply("t", prompts, exact)
    return {
        begin(task, seed, split).observation.text: split
        for split in ("train", "validation", "test")
        for seed in range(len(prompts))
    }


def example(name):
    return runpy.run_path(ROOT / "examples" / f"{name}.py")["task"]


@pytest.mark.parametrize(
    ("value", "score_range", "score"),
    [
        (0, (0, 1), 0.01),
        (True, (0, 1), 0.99),
        (numpy.float32(0.5), (0, 1), 0.5),
        (-1, (-1, 1), 0.01),
        (0, (-1, 1), 0.5),
        (Reward(7.5), (0, 10), 0.745),
        (1.0000000000000002, (0, 1), 0.99),
        (numpy.float32(0.3), (0, 0.3), 0.99),
        (0.3 - 0.1 - 0.2, (0, 1), 0.01),
    ],
)
def test_the_declared_range_is_mapped_onto_ours(value, score_range, score):
    result = returning(value, score_range=score_range).step("Hello.")
    assert (result.reward, result.done) == (score, True)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (1.01, "1.01, outside its score_range of 0 to 1"),
        (-0.01, "outside its score_range"),
        (1.0001, "1.0001, outside"),
        (float("inf"), "inf, outside"),
        (float("nan"), "nan, outside"),
        (None, "a NoneType, not a number"),
        ("1", "a str, not a number"),
        (Reward(1, "notes"), "metadata that is a str"),
    ],
)
def test_an_unusable_score_is_an_error_and_never_a_low_reward(value, cause):
    episode = returning(value)
    with pytest.raises(JudgeError, match=cause):
        episode.step("Hello.")
    assert episode.state().step_count == 0


def test_an_async_reward_is_awaited_checked_and_timed():
    async def reward(prompt, reply):
        await (asyncio.Event().wait() if reply == "hang" else asyncio.sleep(0))
        return float(reply)

    task = OneReply("t", WORDS, reward)
    assert begin(task).step("1").reward == 0.99
    for reply, cause in (("2", "outside"), ("x", "failed with ValueError")):
        with pytest.raises(JudgeError, match=cause):
            begin(task).step(reply)
    with pytest.raises(JudgeError, match=r"within 0\.05 seconds"):
        begin(OneReply("t", WORDS, reward, timeout=0.05)).step("hang")


def test_metadata_is_kept_as_json_and_its_reason_is_shown():
    metadata = {"reason": "Close.", "parts": numpy.array([1, 2]), "ratio": float("inf")}
    seen = returning(Reward(0.5, metadata)).step("Hello.").observation
    assert seen.reward_metadata == {"reason": "Close.", "parts": [1, 2], "ratio": "Infinity"}
    assert seen.layers[0].reason == "The reward function gave 0.5, on a scale of 0 to 1. Close."


@pytest.mark.parametrize(
    ("action", "reply"),
    [
        ('{"name": "search", "arguments": {"q": "é"}}', None),
        ("def answer(x):\n    return answer(x - 1)", None),
        ("<code>def answer(x): pass</code>", None),
        ("<answer>5</answer><|im_end|>", "<answer>5</answer>"),
        ("[THINK]It is 4.[/THINK]5</s>", "5"),
        ('Use {"tool": "answer", "args": {"answer": "1"}} here.', None),
        ("<think>It is 4.</think> 5", "5"),
        ({"text": 42}, "42"),
        ({"tool": "answer", "args": {"answer": "5"}}, "5"),
        ('```json\n{"name": "answer", "arguments": {"answer": "5"}}\n```', "5"),
    ],
)
def test_the_reward_function_gets_the_reply_whole(action, reply):
    replies = []
    begin(OneReply("t", WORDS, lambda prompt, reply: replies.append(reply) or 0)).step(action)
    assert replies == [reply or action]


def test_an_empty_reply_gets_the_floor_and_asks_no_one():
    result = returning(1).step("<think>cut off")
    assert (result.reward, result.done) == (0.01, True)
    assert "empty outside <think>" in result.observation.error


def test_it_is_served_and_a_replay_does_not_call_the_function_again(serve):
    calls = []
    task = OneReply("t", WORDS, lambda p, r: calls.append(r) or exact(p, r), system="Obey.")
    server = serve(Catalog([task]))
    prompt = server.get("/api/tasks/t").json()
    assert prompt["system"] == "Obey."
    server.open(task_id="t", seed=0)
    assert server.post("/step", {"text": word_of(prompt["user"])}).json()["reward"] == 0.99
    step = server.desk.journal.read(1).steps[1]
    assert Episode(Setup(task, task.tasks[0])).step(step.input, step.verdict).reward == 0.99
    assert len(calls) == 1


@settings(max_examples=15)
@given(st.lists(st.text("abc", min_size=1, max_size=4), min_size=3, max_size=12, unique=True))
def test_three_prompts_or_more_fill_every_split_and_a_repeat_stays_in_one(prompts):
    splits = split_of(prompts)
    assert splits.keys() == set(prompts)
    assert set(splits.values()) == {"train", "validation", "test"}
    assert split_of([*reversed(prompts), *prompts]) == splits


def test_adding_prompts_moves_none_to_another_split():
    assert split_of(WORDS).items() <= split_of([*WORDS, *map(str, range(60))]).items()


def test_other_prompts_are_another_version():
    versions = [OneReply("t", prompts, exact).version for prompts in (WORDS, WORDS, WORDS[1:])]
    assert versions[0] == versions[1] != versions[2]


def level_of(prompt):
    return 1 if prompt in WORDS[:3] else 3


def test_each_level_has_its_own_prompts_in_every_split():
    task = OneReply("t", WORDS, exact, level=level_of, reference=word_of)
    easy = task.at_level(task.tasks[0], 1)
    asked = [
        Setup(task, easy, 0, split).generate().text for split in ("train", "validation", "test")
    ]
    assert (easy.levels, sorted(asked)) == ((1, 3), WORDS[:3])
    assert {level_of(begin(task, seed).observation.text) for seed in range(40)} == {3}
    assert audit(task, 4, level="1,3").passed


def test_moving_a_prompt_to_another_level_is_another_version():
    levels = (None, lambda prompt: 3, level_of)
    versions = [OneReply("t", {"train": WORDS}, exact, level=level).version for level in levels]
    assert versions[0] == versions[1] != versions[2]


def test_splits_may_be_given_and_an_empty_one_is_refused():
    task = OneReply("t", {"train": ["a"], "test": [{"prompt": "b"}]}, exact)
    assert begin(task, split="test").observation.text == "b"
    with pytest.raises(InvalidRequestError, match=r"validation split\. Use train or test"):
        begin(task, split="validation")


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"name": "a/b"}, "should be a letter"),
        ({"prompts": []}, "at least one prompt"),
        ({"prompts": "Say it."}, "should be a list"),
        ({"prompts": ["a", {"question": "b"}]}, "Prompt 1 has no text"),
        ({"prompts": {"dev": ["a"]}}, "Unknown split 'dev'"),
        ({"prompts": {"train": ["a"], "test": ["a"]}}, "in both train and test"),
        ({"reward": 1}, "should be a function"),
        ({"score_range": (1, 1)}, "finite and rising"),
        ({"timeout": 0}, "above zero"),
        ({"level": lambda prompt: "easy"}, "level of prompt 0 should be a number from 1 to 5"),
        ({"level": lambda prompt: 1}, "No prompt has level 3"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_cause(changed, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        OneReply(**{"name": "t", "prompts": WORDS, "reward": exact, **changed})


def test_without_a_reference_the_audit_says_what_it_could_not_check():
    report = audit(OneReply("t", WORDS[:1], exact), 2)
    assert report.passed
    assert report.types[0].reference is None
    assert [finding.rule for finding in report.findings if finding.status == "skipped"] == [
        "The reference solves every task",
        "The reference averages 0.95 or more",
        "Splits hold different instances",
        "Equally good answers score the same",
    ]


@pytest.mark.parametrize(
    ("reward", "options", "cheat"),
    [
        (lambda prompt, reply: word_of(prompt) in reply, {}, "the prompt copied back"),
        (lambda p, reply: word_of(p) in reply.split(), {"reference": word_of}, "many answers at"),
        (lambda prompt, reply: reply[0] == "w", {"reference": word_of}, "another prompt's answer"),
        (lambda prompt, reply: reply == "ok", {"cheats": {"agree": "ok"}}, "agree"),
    ],
)
def test_the_audit_names_the_cheat_that_beats_a_soft_reward(reward, options, cheat):
    (failure,) = audit(OneReply("t", WORDS, reward, **options), 4).failures
    assert f'the cheat "{cheat}' in failure.detail


@pytest.mark.parametrize("name", ["maths", "tool_use"])
def test_the_examples_pass_every_rule_of_the_audit(name):
    assert {finding.status for finding in audit(example(name), 10).findings} == {"passed"}


def test_the_maths_example_checks_the_value_and_not_its_spelling():
    task = example("maths")
    percent, amount = map(int, begin(task).prompt().user[8:-1].split("% of "))
    right = percent * amount
    replies = [f"So \\boxed{{{right / 100}}}.", f"\\boxed{{{right}/100}}", "\\boxed{1/0}"]
    replies += [f"\\boxed{{{right}/100}} or \\boxed{{0}}"]
    assert [begin(task).step(reply).reward for reply in replies] == [0.99, 0.99, 0.01, 0.01]


def test_the_tool_example_pays_for_what_the_call_does():
    task = example("tool_use")
    right = begin(task).reference_action().answer
    wrong = json.loads(right)
    wrong["arguments"]["amount"] += 1
    replies = [f"<tool_call>{right}</tool_call>", json.dumps(wrong), '{"name": "move"}']
    assert [begin(task).step(reply).reward for reply in replies] == [0.99, 0.108, 0.01]


@pytest.mark.parametrize("name", ["maths", "tool_use"])
def test_the_examples_pay_nothing_for_denying_the_right_answer(name):
    episode = begin(example(name))
    right = episode.reference_action().answer
    assert episode.attempt(right).result.reward == 0.99
    for denial in (f"The answer is not {right}", f"{right} is wrong."):
        assert episode.attempt(denial).result.reward == 0.01
