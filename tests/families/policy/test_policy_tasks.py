import re

import pytest
from policy_learner import learn

from deskwork import make
from deskwork.audit import audit
from deskwork.families import BUILT_IN
from deskwork.families.policy import Policy, check_rule
from deskwork.families.policy.generate import generate
from deskwork.rollouts import play_now, scripted

TASKS = {"task_easy": 30, "task_medium": 50, "task_hard": 80}
METRICS = {"precision", "recall", "false_positive_rate"}
HARD_METRICS = {
    "fraud_detection_rate",
    "seller_trust_score",
    "review_queue_overload",
    "legitimate_revenue_lost",
}


def test_the_audit_passes_and_skips_nothing():
    assert {finding.status for finding in audit(Policy(), episodes=6).findings} == {"passed"}


@pytest.mark.parametrize("task", TASKS)
def test_a_learner_that_sees_only_observations_succeeds(task):
    def succeeds(seed):
        episode = make(task, seed=seed, split="test")
        return play_now(scripted(learn(lambda: episode.observation)), episode).score >= 0.85

    assert sum(map(succeeds, range(15))) >= 12


@pytest.mark.parametrize(("task", "shown"), TASKS.items())
def test_the_first_observation_holds_the_whole_task(task, shown):
    seen = make(task, seed=0).observation
    assert len({incident.id for incident in seen.data_corpus}) == shown
    assert seen.system_metrics.keys() >= METRICS
    assert (seen.system_metrics.keys() >= HARD_METRICS) == (task == "task_hard")
    assert check_rule(seen.example_rule, seen.fields) is None
    assert seen.identified_issues
    assert seen.info.steps_remaining == 5
    for part in (*(i.id for i in seen.data_corpus), *(p.text for p in seen.current_policies)):
        assert part in seen.text
    assert len(seen.text) < 9000


def test_later_steps_report_progress_without_the_corpus():
    episode = make("task_hard", seed=0, reward_mode="delta")
    episode.step("")
    seen = episode.step(episode.reference_action()).observation
    assert len(seen.text) < 1200
    assert (seen.info.steps_remaining, seen.info.best_score) == (3, 0.99)
    assert (seen.info.last_reward, seen.info.rewards_history) == (0.98, [0.01, 0.98])
    assert [a["action_type"] for a in seen.info.action_history] == ["invalid", "evolve_policy"]


@pytest.mark.parametrize("task", TASKS)
def test_the_seed_decides_the_case(task):
    cases = [make(task, seed=seed).setup.generate().case for seed in range(20)]
    assert len({case.solution for case in cases}) == 20
    assert len({case.at_fault for case in cases}) >= (1 if task == "task_hard" else 5)
    generate.cache_clear()
    again = make(task, seed=0).setup.generate().case
    assert again is not cases[0]
    assert (again, again.corpus) == (cases[0], cases[0].corpus)


def test_a_post_holds_what_its_attributes_say():
    for incident in make("task_easy", seed=1).observation.data_corpus:
        text, facts = incident.content.lower(), incident.attributes
        assert text.count("@") == facts["mention_count"]
        assert text.count(".example") == facts["link_count"]
        insults = re.findall("clown|idiot|loser|fraud|moron|coward", text)
        assert len(insults) == facts["insult_count"]
        assert ("sent again" in text) == facts["is_repeat"]
        assert text.startswith(facts["channel"])


def test_cases_and_sellers_are_told_with_their_own_figures():
    for case in make("task_medium", seed=1).observation.data_corpus:
        assert f"for {case.attributes['hours_per_week']} hour" in case.content
        assert ("had not agreed" in case.content) != case.attributes["manager_approved"]
    for seller in make("task_hard", seed=1).observation.data_corpus:
        assert f"returned {seller.attributes['return_rate']:.0%}" in seller.content
        assert ("unverified" in seller.content) != seller.attributes["is_verified"]


def test_no_single_change_solves_the_hard_task():
    for seed in range(5):
        best = make("task_hard", seed=seed).reference_action()
        for change in best.policy_modifications:
            alone = best.model_copy(update={"policy_modifications": [change]})
            assert make("task_hard", seed=seed).step(alone).observation.layers[0].value < 0.7


def test_a_caller_cannot_alter_the_next_episode_of_a_seed():
    first = make("task_easy", seed=2).observation
    expected = dict(first.data_corpus[0].attributes)
    first.data_corpus[0].attributes.clear()
    assert make("task_easy", seed=2).observation.data_corpus[0].attributes == expected


def test_the_server_plays_it(serve):
    server = serve(BUILT_IN)
    server.open(task_id="task_hard", seed=4)
    action = make("task_hard", seed=4).reference_action().as_json()
    result = server.post("/step", action).json()
    assert (result["reward"], result["done"]) == (0.99, True)
    assert result["observation"]["data_corpus"][0]["attributes"]["is_verified"] in (True, False)
