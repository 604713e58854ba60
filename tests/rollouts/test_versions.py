"""Stored work outlives a reworded prompt and a corrected score, but not another instance."""

import json

import pytest

from deskwork import OneReply
from deskwork.console.family_files import recorded_audit
from deskwork.core import ALL_TYPES, Catalog, Revision, View
from deskwork.core.errors import ChangedError
from deskwork.evaluation import UnifiedRewardFunction
from deskwork.families import BUILT_IN
from deskwork.launcher import Launcher, home_packs

from endpoint import lines_of, scripted, solving
from quiz import Quiz, right_answer


def reworded(self, world, history):
    return View(text=f"Please add {' and '.join(map(str, world.terms))}?")


def stricter(self, world):
    return 0.5 * (world.given == world.truth)


def version_2(revision, **members):
    return Catalog([type("Next", (Quiz,), {"version": 2, "revisions": {2: revision}, **members})()])


REWORDED = version_2(Revision(wording=["sum"]), observe=reworded)
RESCORED = version_2(Revision(scores=ALL_TYPES), mark=stricter)
REDRAWN = version_2(Revision(instances=["sum"]))
ELSEWHERE = version_2(Revision(instances=["another"]))


@pytest.fixture
def model():
    with scripted(solving) as endpoint:
        yield endpoint


@pytest.fixture
def run(deskwork, model, tmp_path):
    def command(episodes=2, **options):
        flags = ("--task", "sum", "--episodes", episodes, "--out", tmp_path / "run", "--json")
        return deskwork("eval", *model.flags, "--tools", "text", *flags, **options)

    assert command()[0] == 0
    return command


@pytest.mark.parametrize(
    ("catalog", "code", "kinds"),
    [
        (ELSEWHERE, 0, set()),
        (REWORDED, 0, {"reworded"}),
        (RESCORED, 0, {"rescored"}),
        (REDRAWN, 1, {"changed"}),
        (version_2(Revision(wording=["sum"]), mark=stricter), 1, {"different"}),
        (version_2(Revision(scores=["another"]), mark=stricter), 1, {"different"}),
    ],
)
def test_replay_tells_a_declared_change_from_a_real_one(
    deskwork, run, tmp_path, catalog, code, kinds
):
    got, printed, _ = deskwork("replay", tmp_path / "run", "--json", catalog=catalog)
    assert (got, {each["kind"] for each in json.loads(printed)["differences"]}) == (code, kinds)


@pytest.mark.parametrize(
    ("catalog", "mean"), [(ELSEWHERE, 0.99), (REWORDED, 0.99), (RESCORED, 0.5)]
)
def test_a_run_goes_on_under_one_version_of_the_score_and_pays_for_no_reply_twice(
    run, model, catalog, mean
):
    summary = json.loads(run(3, catalog=catalog)[1])
    overall = summary["overall"]
    assert (overall["mean"], overall["reference"]["mean"], len(model.requests)) == (mean, mean, 3)
    assert summary["tokens"]["prompt"] == 30


def test_episodes_beyond_the_plan_are_scored_again_too(run, model):
    overall = json.loads(run(1, catalog=RESCORED)[1])["overall"]
    assert (overall["episodes"], overall["mean"], len(model.requests)) == (2, 0.5, 2)


def test_a_run_on_other_instances_is_refused_and_left_whole(run, tmp_path):
    before = (tmp_path / "run" / "episodes.jsonl").read_bytes()
    assert "Leave that task out" in run(catalog=REDRAWN)[2]
    assert (tmp_path / "run" / "episodes.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("catalog", "score"), [(ELSEWHERE, 0.99), (REWORDED, 0.99), (RESCORED, 0.5)]
)
def test_a_session_goes_on(server, serve, catalog, score):
    first = server.post("/reset", {"task_id": "sum"}).json()
    session = {"session_id": first["metadata"]["session_id"]}
    server.post("/step", {**session, "text": ""})
    answer = {**session, "text": right_answer(first["observation"]["text"])}
    assert serve(catalog).post("/step", answer).json()["reward"] == score


def test_an_exported_row_is_scored_until_its_instance_changes(deskwork, tmp_path):
    deskwork("export", "sft", "--task", "sum", "--episodes", 1, "--out", tmp_path / "rows")
    (row,) = lines_of(tmp_path / "rows" / "train.jsonl")

    def reward(catalog):
        return UnifiedRewardFunction(Launcher(catalog, home_packs())).reward(row, row["completion"])

    assert [reward(each) for each in (ELSEWHERE, REWORDED, RESCORED)] == [0.99, 0.99, 0.5]
    with pytest.raises(ChangedError, match="export it again"):
        reward(REDRAWN)


def test_a_version_that_is_newer_or_undeclared_may_have_changed_anything():
    (family,) = REWORDED
    changes = [family.changes_since(version, family.tasks[0]) for version in (2, 1, 0, 3)]
    assert changes == [set(), {"wording"}, *[{"instances", "scores", "wording"}] * 2]


def test_a_revision_refuses_a_bare_string():
    with pytest.raises(TypeError, match="lists of task types"):
        Revision(scores="sum")


def test_a_one_reply_task_keeps_its_instances_when_only_its_reward_changes():
    first, mended, other = (
        OneReply("echo", prompts, str.__eq__, version=version)
        for prompts, version in ((["a"], 1), (["a"], 3), (["b"], 3))
    )
    assert mended.changes_since(first.version, mended.tasks[0]) == {"scores"}
    assert "instances" in other.changes_since(first.version, other.tasks[0])


@pytest.mark.parametrize("family", list(BUILT_IN), ids=lambda family: family.name)
def test_the_recorded_audit_measured_this_version(family):
    assert recorded_audit(family), "record it again, as CONTRIBUTING.md says"
