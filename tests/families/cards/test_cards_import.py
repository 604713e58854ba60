import json
import shutil

import pytest
import yaml

from deskwork import make
from deskwork.audit import audit
from deskwork.core.errors import InvalidRequestError
from deskwork.families.cards import Cards
from deskwork.packs import Packs

from support import ROOT

EXAMPLE = ROOT / "examples" / "cards"
KNOWLEDGE = (EXAMPLE / "knowledge.yaml").read_text()
TASKS = (EXAMPLE / "tasks.yaml").read_text()
GROCER = {"monthly_spending": {"groceries": 700, "other purchases": 300}, "max_cards": 1}


@pytest.fixture
def build(home, tmp_path):
    def run(files):
        folder = tmp_path / "mine"
        folder.mkdir(exist_ok=True)
        for name, content in files.items():
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return Packs(home).build(Cards(), [folder], "mine", replace=True)

    return run


@pytest.fixture
def example(home):
    return Packs(home).build(Cards(), [EXAMPLE], "mine")


def after(task, cards, value, data="mine", **more):
    return make(task, data=data).step({"cards": cards, "expected_value": value, **more}).observation


def test_the_example_imports_and_is_priced(example):
    assert example.manifest.summary["priced tasks"] == 2
    names = [task.name for task in Cards().tasks_in(example)]
    assert names[:4] == ["family_shop", "frequent_flyer", "first_card", "open_question"]
    by_hand = 8000 * 0.05 + (400 + 960 + 3600) * 0.01 + 150 - 60
    seen = after("family_shop", ["orchard"], by_hand)
    assert (seen.score, seen.breakdown.best.total) == (0.99, pytest.approx(by_hand))


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
def test_customers_are_generated_for_a_users_cards(example, level):
    episode = make(level, data="mine", seed=1)
    assert {card.issuer for card in episode.observation.cards} == {"Ospreyfield", "Tansymoor"}
    assert episode.step(episode.reference_action()).reward == 0.99


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
def test_customers_are_generated_for_the_least_knowledge_base(build, level):
    card = {"id": 1, "name": "Only", "issuer": "A", "base_rate": 1}
    build({"k.json": {"categories": {"all": {}}, "issuers": {"A": {}}, "cards": [card]}})
    episode = make(level, data="mine", seed=1)
    assert episode.step(episode.reference_action()).reward == 0.99


def test_a_task_with_nothing_to_price_is_compared_with_its_reference(example):
    assert after("first_card", ["level"], 300).score == 0.99
    assert after("first_card", ["level"], 600).score == pytest.approx(3 / 7)
    assert after("first_card", ["orchard"], 300).score == 0.01


def test_a_reference_that_can_be_beaten_is_reported_and_both_answers_get_full_marks(build):
    task = {"customer": GROCER, "reference": {"cards": ["level"], "expected_value": "$340"}}
    pack = build({"k.yaml": KNOWLEDGE, "grocer.json": task})
    assert pack.manifest.summary["references that the optimiser beats"] == "grocer"
    assert after("grocer", ["level"], 340).score == 0.99
    assert after("grocer", ["orchard"], 530).score == 0.99
    assert after("grocer", ["bistro"], 240).score == 0.01


def test_a_structure_task_says_so_and_stays_out_of_the_audit(example):
    assert make("open_question", data="mine").setup.task.structure_only
    seen = after("open_question", ["Any card"], 5, reasoning="Mind the foreign fees.")
    assert (seen.score, seen.structure_only, seen.breakdown) == (0.99, True, None)
    assert "Only the answer's structure is checked" in seen.layers[0].reason
    assert after("open_question", [], 5, reasoning="None.").score == 0.01
    assert after("open_question", ["Any card"], 5).score == 0.01
    assert [scores.episodes for scores in audit(Cards(), 6, example, hunt=False).types] == [2, 2, 2]


def test_tasks_alone_use_the_built_in_cards(build):
    build({"tasks.json": [{"id": 7, "customer": GROCER}]})
    assert len(make(7, data="mine").observation.cards) == 66


def test_a_pack_says_that_it_has_one_level(example):
    with pytest.raises(InvalidRequestError, match="It has 3"):
        make("cards/easy", data="mine", level=5)


def test_a_built_in_fixed_task_is_not_in_a_pack(example):
    with pytest.raises(InvalidRequestError, match=r"Unknown task 'easy_01'.*family_shop"):
        make("easy_01", data="mine")


def test_json_yaml_and_windows_files_give_the_same_pack(build, example, tmp_path):
    both = {**yaml.safe_load(KNOWLEDGE), **yaml.safe_load(TASKS)}
    for name, content in {
        "all.json": json.dumps(both, indent="\t").encode("utf-8-sig"),
        "all.YML": yaml.safe_dump(both, sort_keys=False).replace("\n", "\r\n").encode("utf-16"),
    }.items():
        assert build({name: content}).version == example.version
        (tmp_path / "mine" / name).unlink()


def test_a_replaced_pack_is_read_again(build):
    build({"k.yaml": KNOWLEDGE, "t.yaml": TASKS})
    before = after("family_shop", ["orchard"], 0).breakdown.best.total
    build({"k.yaml": KNOWLEDGE.replace("annual_fee: 60", "annual_fee: 70")})
    assert after("family_shop", ["orchard"], 0).breakdown.best.total == pytest.approx(before - 10)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("annual_fee: 60", "anual_fee: 60", "cards[orchard].anual_fee: this key is unknown here"),
        ("annual_fee: 60", "anual_fee: 60", "Nearest: annual_fee"),
        ("annual_fee: 60", "annual_fee: -1", "cards[orchard].annual_fee: should be greater than"),
        ("annual_fee: 60", "annual_fee: yes", "cards[orchard].annual_fee: should be a number"),
        ("annual_fee: 60", "annual_fee: .nan", "cards[orchard].annual_fee: should be"),
        ("annual_fee: 60", "annual_fee: 1,50", "cards[orchard].annual_fee: should be"),
        ("    base_rate: 2\n", "", "cards[level].base_rate: this key is missing"),
        ("{dining: 4}", "{dinning: 4}", "cards[bistro].rates: Unknown category 'dinning'"),
        ("{dining: 4}", "{dining: 0.5}", "cards[bistro]: rates.dining is below base_rate"),
        ("{dining: 4}", "{dining: 4, dining: 2}", "line 52: the key 'dining' stands twice"),
        ("{dining: 4}", "{dining: 4", "it is not plain YAML"),
        ("{dining: 4}", "!!python/name:print", "line 52: it is not plain YAML"),
        ("dollars: 100", "points: 100", "cards[level]: a bonus in points"),
        ("id: bistro", "id: LEVEL", "cards: 'level' stands twice"),
        ("name: Tansymoor Rent", "name: None", "housing_options: 'none' stands twice"),
        ("cards: [level]", "cards: [x]", "housing_options[Tansymoor Rent].cards: Unknown card id"),
        ("format: 1", "format: 2", "format: this Deskwork reads format 1, not 2"),
        ("\ncards:", "\ncard:", "it should be a knowledge base"),
    ],
)
def test_a_bad_knowledge_base_is_refused_by_file_key_and_cause(build, example, old, new, message):
    with pytest.raises(InvalidRequestError) as refusal:
        build({"bad.yaml": KNOWLEDGE.replace(old, new)})
    assert "bad.yaml: " in str(refusal.value)
    assert message in str(refusal.value)
    assert after("first_card", ["level"], 300).score == 0.99


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"customer": {"story": "Help."}}, "tasks[t]: there is no reference and nothing to price"),
        ({"customer": {}, "check": "structure"}, "customer needs monthly_spending or a story"),
        ({"check": "structure", "reference": {"cards": []}}, "would ignore the reference"),
        ({"customer": "Help."}, "tasks[t].customer: should be keys with values"),
        ({"customer": {**GROCER, "held": ["gold"]}}, "customer.held: Unknown card id 'gold'"),
        ({"customer": {**GROCER, "wishes": [{}]}}, "customer.wishes[item 1]: a wish has exactly"),
        ({"customer": {**GROCER, "wishes": [{"keep": "level"}]}}, "Unknown held card 'level'"),
        ({"customer": {"monthly_spending": {"food": 1}}}, "monthly_spending: Unknown category"),
        ({"customer": {"story": "Help."}, "reference": {"cards": []}}, "expected_value is needed"),
        ({"offer": ["gold"]}, "offer: Unknown card id 'gold'"),
        ({"reference": {"cards": ["Gold"]}}, "reference: Unknown card 'Gold'"),
        ({"reference": {"cards": ["level", "bistro"]}}, "reference: it breaks a hard constraint"),
        ({"reference": {"cards": ["level"], "expected_value": 500}}, "prices at $340"),
        ({"id": "easy"}, "a generated task has this id"),
        ({"id": "family_shop"}, "a task in"),
        ({"id": "a/b"}, "tasks[a/b].id: should be"),
    ],
)
def test_a_bad_task_is_refused_by_file_key_and_cause(build, task, message):
    files = {"a.yaml": KNOWLEDGE, "b.yaml": TASKS}
    with pytest.raises(InvalidRequestError) as refusal:
        build({**files, "c.json": [{"id": "t", "customer": GROCER, **task}]})
    assert "c.json: " in str(refusal.value)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": "Cards."}, "holds no JSON or YAML file"),
        ({"k.yaml": ""}, "it should be a knowledge base"),
        ({"k.json": '{"cards": [\n'}, "line 2: it is not JSON"),
        ({"k.json": '{"cards": 1, "cards": 2}'}, "'cards' stands twice"),
        ({"t.json": {"check": "structure", "customer": {"story": "\ud83d"}}}, "customer.story"),
        ({"k.json": "[" * 100_000}, "nested too deeply"),
        ({"k.yaml": b"about: caf\x81\n"}, "Save it as UTF-8"),
        ({"a.yaml": KNOWLEDGE, "b.yaml": KNOWLEDGE}, "are both knowledge bases"),
    ],
)
def test_an_unreadable_file_is_refused(build, files, message):
    with pytest.raises(InvalidRequestError, match=message):
        build(files)


def test_a_pack_of_format_1_opens_and_plays(home):
    shutil.copytree(ROOT / "tests" / "formats" / "cards-pack-1", home / "packs" / "old")
    assert after("family_shop", ["orchard"], 539.6, data="old").score == 0.99
    assert after("first_card", ["level"], 300, data="old").score == 0.99


def test_a_pack_of_a_later_format_asks_for_an_upgrade(home):
    folder = shutil.copytree(ROOT / "tests" / "formats" / "cards-pack-1", home / "packs" / "new")
    for name, old, new in [
        ("cards.json", 'format": 1', 'format": 2'),
        ("pack.json", '6": "', '6": "0'),
    ]:
        (folder / name).write_text((folder / name).read_text().replace(old, new), newline="\n")
    with pytest.raises(InvalidRequestError, match="Upgrade Deskwork"):
        make("family_shop", data="new")
