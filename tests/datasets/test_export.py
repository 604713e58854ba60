import json
from dataclasses import replace

import pytest

from deskwork.core import Catalog
from deskwork.core.errors import DeskworkError
from deskwork.evaluation import UnifiedRewardFunction
from deskwork.families import BUILT_IN
from deskwork.launcher import Launcher, home_packs

from endpoint import lines_of, question, scripted, solving
from quiz import CATALOG, Quiz, Sum, right_answer
from support import ROOT, SOLUTIONS


@pytest.fixture
def out(tmp_path):
    return tmp_path / "set"


@pytest.fixture
def export(deskwork, out):
    """Gives the exit status, the manifest and standard error."""

    def command(kind, *words, task="sum", episodes=3, catalog=CATALOG):
        flags = ("--task", task, "--episodes", episodes, "--out", out, "--json", *words)
        code, printed, complaint = deskwork("export", kind, *flags, catalog=catalog)
        return code, json.loads(printed or "null"), complaint

    return command


@pytest.fixture
def reward():
    return UnifiedRewardFunction(Launcher(CATALOG, home_packs()))


def files_in(folder):
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("[!.]*.json*"))


def test_every_family_exports_natural_replies_that_solve_their_task(export, out):
    tasks = "100,task_easy,cards/easy,case_law"
    assert export("sft", "--split", "train", task=tasks, episodes=1, catalog=BUILT_IN)[0] == 0
    last_rows = {row["task"]: row for row in lines_of(out / "train.jsonl")}
    assert len(last_rows) == 8
    assert last_rows["case_law/holding"]["completion"][0]["content"] in ["A", "B", "C", "D"]
    assert "cards" in json.loads(last_rows["cards/easy"]["completion"][0]["content"])
    reward = UnifiedRewardFunction()
    for row in last_rows.values():
        assert reward.reward(row, row["completion"]) >= 0.95
        assert not reward.observe(row, "").success


def test_the_prompts_are_those_that_evaluation_shows(export, deskwork, out, tmp_path):
    export("sft", "--split", "test", task="100,sum", episodes=1)
    rows = lines_of(out / "test.jsonl")
    replies = iter(row["completion"][0]["content"] for row in rows)
    flags = ("--task", "100,sum", "--episodes", 1, "--concurrency", 1, "--tools", "text")
    with scripted(lambda request: next(replies)) as model:
        deskwork("eval", *model.flags, *flags, "--no-scale", "--out", tmp_path / "run")
    assert len(rows) > 3
    assert [request["messages"] for request in model.requests] == [row["prompt"] for row in rows]


def test_the_splits_are_kept_apart_even_if_a_family_repeats_itself(export, out):
    class Few(Quiz):
        def generate(self, task, rng, split, data):
            term = rng.randrange(12)
            return Sum((term,), str(term))

    manifest = export("sft", episodes=30, catalog=Catalog([Few()]))[1]
    rows = [row for name in manifest["files"] for row in lines_of(out / name)]
    assert len(rows) == len({row["prompt"][1]["content"] for row in rows})
    assert all(row["split"] in name for name in manifest["files"] for row in lines_of(out / name))
    assert manifest["left_out"] == {"repeats an earlier episode": 36 - len(rows)}


def test_the_three_formats(export, out, reward):
    export("sft", "--format", "separate", "--split", "train,test", task="sum,100")
    assert files_in(out) == [
        "export.json",
        *(f"{t}/{s}.jsonl" for t in ("quiz-sum", "supply_chain-100") for s in ("test", "train")),
    ]
    assert "--replace" in export("sft", "--format", "chat")[2]
    export("sft", "--format", "chat", "--replace", task="100")
    assert files_in(out) == ["export.json", "test.jsonl", "train.jsonl", "validation.jsonl"]
    rows = lines_of(out / "train.jsonl")
    assert [reward.reward(row, row["messages"][-1]["content"]) for row in rows] == [0.99] * 3


def test_stats_only_counts_and_writes_nothing(export, out):
    counted = export("sft", "--stats-only", episodes=20)[1]
    assert (counted["files"]["train.jsonl"], counted["files"]["test.jsonl"]) == (20, 2)
    assert not out.exists()
    assert export("sft", episodes=20)[1] == counted


def test_a_failed_export_leaves_the_earlier_one_and_other_files_alone(export, out):
    class Failing(Quiz):
        def reference(self, world):
            raise RuntimeError

    out.mkdir()
    (out / "train.jsonl").write_text("mine")
    assert "holds other files" in export("sft", "--replace")[2]
    (out / "train.jsonl").unlink()
    export("sft")
    before = (out / "train.jsonl").read_text()
    assert export("sft", "--replace", catalog=Catalog([Failing()]))[0] == 1
    assert (out / "train.jsonl").read_text() == before


def test_fixed_tasks_go_in_only_when_asked_and_structure_checks_never(export):
    form = replace(Quiz.tasks[0], name="form", structure_only=True)
    forms = Catalog([type("Forms", (Quiz,), {"tasks": (*Quiz.tasks, form)})()])
    assert list(export("sft", "--stats-only", task="all", catalog=forms)[1]["tasks"]) == [
        "quiz/sum"
    ]
    assert list(export("sft", "--stats-only", task="2-3")[1]["tasks"]) == ["supply_chain/3"]
    asked = export("sft", "--stats-only", "--include-fixed", task="2-3")[1]["tasks"]
    assert list(asked["supply_chain/2"]) == ["train"]


def test_from_the_journal_only_unassisted_high_scores_are_taken(export, server, out):
    for seed, answer in enumerate([right_answer, right_answer, lambda text: "0"]):
        seen = server.post("/reset", {"task_id": "sum", "seed": seed}).json()["observation"]
        server.post("/step", {"action_type": "answer", "answer": answer(seen["text"])})
    server.post("/grader", {"task_id": 0, "actions": SOLUTIONS[0]})
    server.desk.journal.mark_assisted(1)
    manifest = export("sft", "--from", "journal", task="all")[1]
    (row,) = lines_of(out / "train.jsonl")
    assert row["seed"] == 1
    assert row["completion"][0]["content"] == right_answer(row["prompt"][1]["content"])
    assert manifest["left_out"] == {"scored under 0.85": 1, "a fixed task (see --include-fixed)": 1}


def test_from_a_run_the_models_own_words_stay_in_their_split(export, deskwork, out, tmp_path):
    with scripted(lambda request: f"<think>Carry.</think>{solving(request)}") as model:
        deskwork("eval", *model.flags, "--task", "sum", "--episodes", 2, "--out", tmp_path / "run")
    assert export("sft", "--from", tmp_path / "run")[1]["files"] == {"test.jsonl": 2}
    assert lines_of(out / "test.jsonl")[0]["completion"][0]["content"].startswith("<think>Carry.")
    code, _, complaint = export("sft", "--from", tmp_path / "run", "--split", "train", "--replace")
    assert (code, "Left out 2: of another split" in complaint) == (1, True)


def test_groups_are_sampled_from_the_model_and_scored(export, out, reward):
    with scripted(lambda r: solving(r) if len(model.requests) % 3 else "0") as model:
        flags = ("--num-candidates", 3, "--subset", 2, "--split", "train", "--concurrency", 1)
        assert export("grpo", *model.flags, *flags)[0] == 0
    document = json.loads((out / "train.json").read_text())
    assert (document["metadata"]["model"], document["metadata"]["mock"]) == ("scripted", False)
    assert {request["temperature"] for request in model.requests} == {0.8}
    assert [sample["scores"] for sample in document["samples"]] == [[0.99, 0.99, 0.01]] * 2
    sample = document["samples"][0]
    assert (sample["query"], sample["prompt"]) == (
        question(model.requests[0]),
        model.requests[0]["messages"],
    )
    assert [reward.reward(sample, response) for response in sample["responses"]] == sample["scores"]


def test_a_failed_candidate_drops_its_group_and_is_all_that_is_asked_again(export, out):
    with scripted(lambda r: 400 if len(model.requests) == 1 else solving(r)) as model:
        code, manifest, _ = export("grpo", *model.flags, "--split", "train")
        assert (code, manifest["files"], manifest["failed"]) == (1, {"train.json": 2}, 1)
        code, manifest, complaint = export("grpo", *model.flags, "--split", "train")
    assert (code, manifest["files"], len(model.requests)) == (0, {"train.json": 3}, 13)
    assert "3 groups have no spread" in complaint


def test_mock_groups_are_marked_and_really_scored(export, out, reward):
    export("grpo", "--mock", "--format", "separate", task="100,sum")
    for name in ("supply_chain-100", "quiz-sum"):
        document = json.loads((out / name / "train.json").read_text())
        assert (document["metadata"]["mock"], len(document["samples"])) == (True, 3)
        for sample in document["samples"]:
            assert (sample["mock"], len(sample["scores"]), max(sample["scores"])) == (True, 4, 0.99)
            assert [reward.reward(sample, r) for r in sample["responses"]] == sample["scores"]


def test_rows_of_format_1_are_scored_alone_and_as_trl_calls_a_reward(reward):
    (row,) = lines_of(ROOT / "tests" / "formats" / "sft-1" / "train.jsonl")
    (sample,) = json.loads((ROOT / "tests/formats/grpo-1/train.json").read_text())["samples"]
    assert [reward.reward(sample, response) for response in sample["responses"]] == sample["scores"]
    columns = {key: [value] * 2 for key, value in row.items() if key != "prompt"}
    completions = [row["completion"], [{"role": "assistant", "content": "7"}]]
    assert reward([row["prompt"]] * 2, completions, **columns, trainer_state=None) == [0.99, 0.01]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"seed": 5}, "is not what"), ({"family_version": 0}, "version 0"), ({"task": None}, "task")],
)
def test_a_row_that_no_longer_fits_raises_and_is_not_scored_low(reward, change, cause):
    (row,) = lines_of(ROOT / "tests" / "formats" / "sft-1" / "train.jsonl")
    with pytest.raises(DeskworkError, match=cause):
        reward.reward({**row, **change}, row["completion"])
