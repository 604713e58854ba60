import json
import shutil

import pytest

from deskwork.core import Catalog

from endpoint import lines_of, scripted, solving
from quiz import Judged, Quiz, right_answer
from support import LOOK, ROOT, SOLUTIONS

FORMATS = ROOT / "tests" / "formats"


@pytest.fixture
def run(deskwork, tmp_path):
    def command(*words, **options):
        flags = ("--task", "sum", "--episodes", 2, "--no-scale", "--out", tmp_path / "run")
        assert deskwork("eval", *flags, *(words or ("--policy", "reference")), **options)[0] == 0
        return tmp_path / "run"

    return command


@pytest.fixture
def replay(deskwork):
    def command(*sources, **options):
        code, printed, _ = deskwork("replay", *sources, "--json", **options)
        report = json.loads(printed)
        return code, report["same"], report["differences"]

    return command


def altered(**members):
    return Catalog([type("Altered", (Quiz,), members)()])


def test_a_run_and_the_journal_replay_exactly(run, replay, server, home):
    session = server.open(task_id=0)
    for action in (LOOK, {"text": "nonsense"}, *SOLUTIONS[0]):
        server.post("/step", {"session_id": session, "action": action})
    server.open(task_id="sum")
    assert replay() == (0, 2, [])
    assert replay(run(), home / "journal.sqlite") == (0, 4, [])


def test_a_grader_that_has_drifted_is_reported(run, replay):
    code, same, differences = replay(run(), catalog=altered(mark=lambda self, world: 0.5))
    assert (code, same, differences[0]["kind"], differences[0]["score"]) == (1, 0, "different", 0.5)
    assert differences[0]["detail"] == "Step 1 scored 0.99, and now scores 0.5."


def test_an_edited_score_is_reported(run, replay):
    file = run() / "episodes.jsonl"
    first, second = lines_of(file)
    file.write_text(f"{json.dumps(first)}\n{json.dumps({**second, 'score': 0.2})}\n")
    code, same, (difference,) = replay(file)
    assert (code, same, difference["episode"]) == (1, 1, "quiz/sum, seed 1, repeat 0")


def test_a_new_version_of_the_family_is_named(run, replay):
    code, _, differences = replay(run(), catalog=altered(version=2))
    assert (code, differences[0]["kind"], differences[0]["score"]) == (1, "changed", 0.99)
    assert "was at version 1, and is now at 2" in differences[0]["detail"]


def test_a_changed_or_missing_pack_is_named(run, replay, deskwork, tmp_path, home):
    def import_sums(term):
        (tmp_path / "sums.txt").write_text("".join(f"{n}+{term}\n" for n in range(9)))
        deskwork("data", "import", "quiz", tmp_path / "sums.txt", "--name", "mine", "--replace")

    import_sums(1)
    folder = run("--policy", "reference", "--data", "mine")
    import_sums(2)
    difference = replay(folder)[2][0]
    assert (difference["kind"], "data pack mine" in difference["detail"]) == ("changed", True)
    shutil.rmtree(home / "packs")
    assert replay(folder)[2][0]["kind"] == "unplayable"


def test_no_judge_is_asked_again(run, replay, serve):
    asked = []
    catalog = Catalog([Judged(lambda answer, truth: asked.append(answer) or 0.7)])
    server = serve(catalog)
    seen = server.post("/reset", {"task_id": "sum"}).json()["observation"]
    server.post("/step", {"text": right_answer(seen["text"])})
    with scripted(solving) as model:
        folder = run(*model.flags, catalog=catalog)
        assert (len(asked), replay(folder, "journal", catalog=catalog)) == (3, (0, 3, []))
        assert len(asked) == 3
        shutil.rmtree(folder)
        run(*model.flags, "--env-url", server.url, catalog=catalog)
    assert "Replay its journal" in replay(folder, catalog=catalog)[2][0]["detail"]


def test_nothing_to_replay_is_an_error_and_creates_nothing(deskwork, home, tmp_path):
    assert "no journal at" in deskwork("replay")[2]
    assert "no evaluation run at" in deskwork("replay", tmp_path / "typo")[2]
    assert not home.exists()


def test_a_run_of_format_1_replays_and_goes_on(run, replay, tmp_path):
    folder = shutil.copytree(FORMATS / "run-1", tmp_path / "run")
    assert replay(folder) == (0, 1, [])
    with scripted(solving) as model:
        assert (len(lines_of(run(*model.flags) / "episodes.jsonl")), len(model.requests)) == (2, 1)


def test_a_newer_format_is_refused(run, deskwork):
    file = run() / "episodes.jsonl"
    file.write_text(file.read_text().replace('"format": 2', '"format": 3'))
    assert "Upgrade Deskwork" in deskwork("replay", file)[2]
