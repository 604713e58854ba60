"""`summarise` with a judge. A stand-in gives the entailment model's verdicts."""

import pytest

from deskwork import entailment
from deskwork.core import Setup
from deskwork.core.errors import JudgeError
from deskwork.families.case_law.judged import JudgedCaseLaw
from deskwork.judging import start
from deskwork.plugins import load_catalog
from deskwork.rollouts.policies import play_reference


def setup(support, task="summarise", level=3):
    family = JudgedCaseLaw(support)
    return Setup(family, family.at_level(family.find_task(task), level))


def never(premise, claim):
    raise AssertionError("the judge was asked")


@pytest.mark.parametrize("level", [3, 5])
@pytest.mark.parametrize(("support", "score"), [(0.9, 0.99), (-0.9, 0.2)])
def test_the_prose_is_graded_for_its_meaning_and_the_prompt_says_so(level, support, score):
    played = play_reference(setup(lambda premise, claim: support, level=level))
    assert played.score == score
    assert "A model also checks" in played.results[0].observation.text


def test_true_side_points_do_not_make_up_for_denying_the_holding():
    holding = setup(never).generate().question.holding
    assert play_reference(setup(lambda said, claim: -1 if claim == holding else 1)).score == 0.2


def test_a_stored_verdict_is_not_asked_for_again():
    episode = start(setup(lambda premise, claim: -1))
    brief = episode.reference_action()
    result = episode.step(brief)
    replayed = start(setup(never)).step(brief, episode.history.verdict)
    assert (replayed.reward, replayed.observation.layers) == (0.2, result.observation.layers)


def test_heaps_of_words_and_tasks_without_prose_never_reach_the_judge():
    episode = start(setup(never))
    *prose, findings = episode.reference_action().answer.split("\n")
    heaps = [f"{line.split()[0]} {' '.join(line.split()[:0:-1])}" for line in prose[:3]]
    assert episode.step("\n".join([*heaps, prose[3], findings])).reward == 0.15
    assert play_reference(setup(never, level=1)).score == 0.99
    assert play_reference(setup(never, "holding")).score == 0.99


def test_a_judge_that_fails_or_is_missing_is_an_error_and_no_score(monkeypatch):
    episode = start(setup(never))
    with pytest.raises(JudgeError):
        episode.step(episode.reference_action())
    assert not episode.done
    monkeypatch.setenv("DESKWORK_JUDGE", "some/model")
    monkeypatch.setattr(entailment, "find_spec", lambda name: None)
    with pytest.raises(JudgeError, match=r"pip install 'openenv-deskwork\[judge\]'"):
        load_catalog()
