import json
import sys
from typing import Literal

import pytest
from typer.testing import CliRunner

from deskwork import OneReply, make, plugins, register
from deskwork.cli.main import app
from deskwork.core import Action, Catalog, Task
from deskwork.families import BUILT_IN
from deskwork.plugins import PluginError, load_catalog

from quiz import Quiz, right_answer


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder, whose modules and packages are forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    plugins._catalog.cache_clear()
    yield tmp_path
    sys.modules.pop("mine", None)
    plugins._catalog.cache_clear()


def install(folder, entry):
    info = folder / "site" / "my_desk-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-desk\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[deskwork.families]\nmine = {entry}\n")
    sys.path.append(str(info.parent))


def names(catalog):
    return [family.name for family in catalog]


@pytest.mark.parametrize("spec", ["mine:Quiz", "mine:instance", "mine.py:Quiz"])
def test_a_module_in_the_current_folder_is_loaded(folder, spec):
    (folder / "mine.py").write_text("from quiz import Quiz\ninstance = Quiz()\n")
    assert names(load_catalog([spec])) == [*names(BUILT_IN), "quiz"]


def test_make_finds_the_family_that_the_variable_names(folder, monkeypatch):
    monkeypatch.setenv("DESKWORK_FAMILY", " quiz:Quiz, ")
    episode = make("quiz/sum")
    assert episode.step(right_answer(episode.observation.text)).reward == 0.99


def test_an_installed_family_is_found_and_may_be_named_as_well(folder):
    install(folder, "quiz:Quiz")
    assert names(load_catalog()) == names(load_catalog(["quiz:Quiz"])) == [*names(BUILT_IN), "quiz"]


def test_a_broken_installed_family_names_its_package(folder):
    install(folder, "gone:Family")
    with pytest.raises(PluginError, match=r"gone:Family of the package my-desk.*No module named"):
        make()


@pytest.mark.parametrize(
    ("spec", "source", "cause"),
    [
        ("mine", "", "Write it as module:object"),
        ("absent:It", "", "No module named 'absent'"),
        ("absent.py:It", "", "There is no file"),
        ("mine:Quizz", "", "Unknown object 'Quizz'"),
        ("mine:It", "1 / 0", r"ZeroDivisionError.*mine\.py, line 2"),
        ("mine:It", "def It(:", r"SyntaxError.*mine\.py, line 2"),
        ("mine:It", "It = 3", "3 is no Family"),
        ("mine:It", "from deskwork import Family as It", "abstract methods"),
        ("mine:It", "class It(Quiz): tasks = ()", "has no tasks"),
        ("mine:It", "class It(Quiz): name = 'other'", "quiz/sum does not name its family, other"),
        ("mine:It", "class It(Quiz): tasks = [replace(*Quiz.tasks, levels=(1,))]", "include 3"),
        ("quiz:Quiz,mine:It", "class It(Quiz): ...", "quiz:Quiz has a family named quiz"),
    ],
)
def test_a_broken_plugin_is_named_with_its_cause(folder, spec, source, cause):
    (folder / "mine.py").write_text(f"from quiz import Quiz, replace\n{source}\n")
    with pytest.raises(
        PluginError, match=f"Cannot load the plug-in {spec.split(',')[-1]}:.*{cause}"
    ):
        load_catalog([spec])


def test_the_commands_take_a_family(folder):
    def run(*arguments, typed=""):
        result = CliRunner().invoke(app, [*arguments, "--family", "quiz:Quiz", "--json"], typed)
        return json.loads(result.stdout)

    assert run("tasks")[-1]["task_id"] == "quiz/sum"
    assert run("play", "sum", typed="7\n")["done"]
    assert [report["family"] for report in run("audit", "--episodes", "2")["families"]] == ["quiz"]


def test_two_families_may_share_an_action_type(serve):
    class Answer(Action):
        """Give a number."""

        action_type: Literal["answer"] = "answer"
        number: int

    class Other(Quiz):
        name = "other"
        actions = Answer
        tasks = (Task("other", "sum", "sum", "easy", "Add."),)

    schema = serve(Catalog([Quiz(), Other()])).get("/schema").json()["action"]
    fields = [set(model["properties"]) - {"action_type"} for model in schema["$defs"].values()]
    assert sorted(map(list, fields)) == [["answer"], ["number"]]


def test_a_registered_task_is_made_and_the_next_of_its_name_replaces_it(folder, monkeypatch):
    monkeypatch.setattr(plugins, "_registered", {})
    for prompt in ("Say yes.", "Say no."):
        register(OneReply("say", [prompt], lambda prompt, reply: 1))
        assert make("say").observation.text == prompt
    with pytest.raises(PluginError, match="Deskwork itself has a family named supply_chain"):
        register(OneReply("supply_chain", ["Hi."], print))
