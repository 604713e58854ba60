"""Episodes on the built-in corpus."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from deskwork.audit import audit
from deskwork.core import Episode, Setup
from deskwork.families.case_law import CaseLaw
from deskwork.families.case_law.fiction import fictional_corpus
from deskwork.families.case_law.library.questions import Library
from deskwork.families.case_law.makers.distractors import echo
from deskwork.families.case_law.text.words import terms

from support import call

FAMILY = CaseLaw()
TASKS = [task.name for task in FAMILY.tasks]


def start(task, seed=0, split="train"):
    return Episode(Setup(FAMILY, FAMILY.find_task(task), seed, split))


def test_the_audit_passes_with_no_rule_skipped():
    report = audit(FAMILY, episodes=50)
    assert {finding.status for finding in report.findings} == {"passed"}, report.findings


def test_consecutive_seeds_visit_every_instance_once():
    count = Library(fictional_corpus()).counts()["entail"]["test"]
    episodes = [start("entail", seed, "test") for seed in range(count + 1)]
    texts = [episode.observation.text for episode in episodes]
    assert len(set(texts)) == count
    assert texts[0] == texts[-1]
    labels = Counter(episode.reference_action().answer.split()[1] for episode in episodes[1:])
    assert len(labels) == 5
    assert max(labels.values()) / count < 0.25


def test_every_task_has_every_split_and_no_case_is_in_two():
    corpus = fictional_corpus()
    assert all(min(counts.values()) >= 15 for counts in Library(corpus).counts().values())
    twice = "SELECT case_id FROM questions GROUP BY case_id HAVING count(DISTINCT split) > 1"
    assert corpus.query("cases.sqlite", twice) == []


def test_the_right_holding_stands_in_every_place():
    letters = Counter(start("holding", seed).reference_action().answer for seed in range(100))
    assert min(letters[letter] for letter in "ABCD") >= 15


def test_the_right_holding_does_not_stand_out():
    count = Library(fictional_corpus()).counts()["holding"]["train"]
    by_length, by_echo = Counter(), Counter()
    for seed in range(count):
        episode = start("holding", seed)
        options, facts = episode.observation.options, set(terms(episode.observation.passage))
        right = options["ABCD".index(episode.reference_action().answer)]
        by_length[sorted(options, key=len).index(right)] += 1
        by_echo[sorted(options, key=lambda option: echo(option, facts)).index(right)] += 1
    assert max(*by_length.values(), *by_echo.values()) / count < 0.3


@pytest.mark.parametrize("task", TASKS)
def test_the_text_holds_every_field_and_says_that_it_is_fiction(task):
    episode = start(task)
    seen, prompt = episode.observation, episode.prompt()
    shown = [seen.instruction, seen.passage, *seen.options, *(c.excerpt for c in seen.candidates)]
    assert all(part in seen.text for part in shown)
    assert seen.fictional
    assert "fictional" in seen.text
    assert seen.text == f"{prompt.context}\n\n{prompt.user}"
    assert (seen.record is not None, len(seen.candidates)) == (
        task == "bluebook",
        20 if task == "retrieval" else 0,
    )


@pytest.mark.parametrize("task", TASKS)
def test_plain_text_is_the_answer_and_ends_the_episode(task):
    answer = start(task).reference_action().answer
    for reply in (f"<think>A or C?</think>{answer}", json.dumps({"answer": answer})):
        result = start(task).step(reply)
        assert (result.reward, result.done) == (0.99, True)
    assert start(task).step(f"<think>{answer}</think>No idea.").reward == 0.01
    assert start(task).step(start(task).observation.text).reward == 0.01


def test_an_answer_may_be_a_list_or_an_object_of_parts():
    ids = start("retrieval").reference_action().answer.split(", ")
    assert start("retrieval").step(call("answer", answer=ids)).reward == 0.99
    lines = start("entail").reference_action().answer.split("\n")
    assert start("entail").step(json.dumps(dict(x.split(": ", 1) for x in lines))).reward == 0.99


@pytest.mark.parametrize(
    "reply", ["{}", '{"tool": "answer", "args": {"answer": "B', 'search_cases("flood', '{"a": 1}']
)
def test_a_broken_call_is_feedback_and_not_an_answer(reply):
    result = start("retrieval").step(reply)
    assert result.observation.error
    assert not result.done


def test_a_search_finds_a_candidate_by_name_and_never_the_case_itself():
    episode = start("retrieval")
    opening, wanted = episode.observation.passage[:150], episode.observation.candidates[0]
    seen = episode.step(f"search_cases({wanted.name.split()[0]!r})").observation
    assert seen.search_results[0] == wanted
    assert str(wanted) in seen.text
    results = episode.step(call("search_cases", query=opening)).observation.search_results
    assert len(results) == 5
    assert not any(case.excerpt.startswith(opening) for case in results)


@pytest.mark.parametrize("query", ['barn" OR', "NEAR(barn", "name:barn*", "-barn ^ \x00 \ud800"])
def test_a_query_is_words_and_never_search_syntax(query):
    assert len(Library(fictional_corpus()).search(query, without=0)) == 5


def test_other_tasks_cannot_look_the_answer_up():
    seen = start("holding").step(call("search_cases", query="flood")).observation
    assert "no search_cases" in seen.error
    assert not seen.search_results


def test_the_steps_run_out():
    episode = start("retrieval")
    results = [episode.step(call("search_cases", query="the")) for _ in range(10)]
    assert "No case matches" in results[0].observation.text
    assert (results[-1].observation.truncated, results[-1].reward) == (True, 0.01)


def test_threads_share_the_corpus():
    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(lambda seed: start("holding", seed).observation.text, range(40)))
    assert texts == [start("holding", seed).observation.text for seed in range(40)]
