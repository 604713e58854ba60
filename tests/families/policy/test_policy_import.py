import json
import shutil
from random import Random

import pytest
from openpyxl import Workbook

from deskwork import make
from deskwork.core.errors import InvalidRequestError
from deskwork.families.policy import Policy, check_rule
from deskwork.launcher import home_packs
from deskwork.rollouts.policies import play_reference

from support import ROOT, call

TASKS = ("task_easy", "task_medium", "task_hard")
SPLITS = ("train", "validation", "test")
HEADER = ["claim_id", "amount (€)", "days open", "has receipt", "region", "fraud"]
TRUE_RULE = (
    'Flag if (`amount (€)` > 450 and not has receipt) or (days_open < 6 and region is "Sud")'
)


def claims(count=200):
    rng, rows = Random(count), []
    for number in range(count):
        amount, days = round(rng.uniform(5, 900), 2), rng.randint(0, 40)
        receipt, region = rng.choice(["yes", "no"]), rng.choice(["Nord", "Sud", "Zürich"])
        fraud = (amount > 450 and receipt == "no") or (days < 6 and region == "Sud")
        days = "" if days == 33 else days
        rows.append([f"C{number}", amount, days, receipt, region, "yes" if fraud else "no"])
    return rows


def as_text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def build(tmp_path):
    def build(rows=None, header=HEADER, source=None, label="fraud", positive="yes"):
        if source is None:
            source = tmp_path / "claims.csv"
            source.write_text(as_text([header, *(rows or claims())]), encoding="utf-8")
        options = {"label": label, "positive": positive}
        return home_packs().build(Policy(), [source], "claims", options, replace=True)

    return build


def start(task="task_easy", **keys):
    return make(task, **{"data": "claims", "seed": 0} | keys)


def define(text):
    return call(
        "propose_clarification", ambiguous_term="fraud", suggested_definition=text, justification=""
    )


def test_all_three_tasks_run_on_the_files_own_columns(build):
    summary = build().manifest.summary
    assert (summary["rows"], summary["fields"]) == (200, 4)
    assert summary["left out"].startswith("claim_id (an id")
    for task, shown in zip(TASKS, (30, 50, 80), strict=True):
        seen = start(task).observation
        assert [(field.name, field.type) for field in seen.fields] == [
            ("amount (€)", "number"),
            ("days open", "number"),
            ("has receipt", "boolean"),
            ("region", "category"),
        ]
        assert len(seen.data_corpus) == shown
        assert check_rule(seen.example_rule, seen.fields) is None
        assert play_reference(start(task).setup).score == 0.99
    assert start().step(define(TRUE_RULE)).observation.score == 0.9


def test_files_as_people_save_them_give_the_same_pack(build, tmp_path):
    rows, clean = claims(), build().version
    european = [[str(cell).replace(".", ",") for cell in row] for row in rows]
    for row in european[::2]:
        row[3], row[5] = row[3].upper(), row[5].title()
    for row in european[:20]:
        row[4] = row[4].lower() + "."
    messy = as_text([["Claims, 2026"], [], HEADER, *european[:9], [], *european[9:]], ";")
    records = (dict(zip(HEADER, row, strict=True)) for row in rows)
    files = {
        "windows.csv": messy.encode("cp1252"),
        "bom.csv": messy.encode("utf-8-sig"),
        "reversed.tsv": as_text([HEADER, *rows[::-1]], "\t").encode(),
        "lines.jsonl": "\n".join(map(json.dumps, records)).encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    book = Workbook()
    for row in [HEADER, *rows]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    for name in [*files, "book.xlsx"]:
        assert build(source=tmp_path / name).version == clean, name


@pytest.mark.parametrize(
    ("yes", "no", "positive"),
    [("TRUE", "false", "1"), ("1.0", "0", "Yes"), ("Scam", "fine", "SCAM"), ("2", "7", 2)],
)
def test_the_positive_label_matches_in_any_spelling(build, yes, no, positive):
    rows = [[*row[:-1], yes if row[-1] == "yes" else no] for row in claims()]
    summary = build(rows, label="Fraud", positive=positive).manifest.summary
    assert summary["violations"] == sum(row[-1] == "yes" for row in claims())


def test_a_rare_word_among_noes_may_be_the_positive_label(build):
    rows = [[*row[:-1], "chargeback" if row[1] > 840 else "no"] for row in claims(400)]
    summary = build(rows, positive="chargeback").manifest.summary
    assert summary["violations"] == sum(row[1] > 840 for row in rows) < 40


def test_ids_constants_and_free_text_are_no_fields(build):
    header = [*HEADER, "ticket", "userId", "year", "note"]
    rows = [
        [*row, number, number * 7919 % 1000, 2026, f"paid late <b>{number}</b>"]
        for number, row in enumerate(sorted(claims(), key=lambda row: row[-1]))
    ]
    assert build(rows, header).manifest.summary["fields"] == 4
    seen = start().observation
    assert seen.data_corpus[0].content.startswith("paid late <b>")
    assert seen.data_corpus[0].content in seen.text


def test_a_column_is_left_out_with_its_real_cause(build):
    extras = {
        "order no": (lambda n: 50_000 + n * 7919 % 150, "an id, by its name"),
        "zip": (lambda n: f"{n * 37:05}", "codes, since some have leading zeros"),
        "weight": (
            lambda n: n * 3 if n % 5 else "heavy",
            "numbers mixed with text such as 'heavy'",
        ),
        "opened": (lambda n: f"{n % 9 + 1}/3/2024 10:15", "dates"),
        "closed": (lambda n: f"{n % 9 + 1}-Mar-24", "dates"),
    }
    rows = [[*row, *(cell(n) for cell, _ in extras.values())] for n, row in enumerate(claims())]
    left_out = build(rows, [*HEADER, *extras]).manifest.summary["left out"]
    for name, (_, cause) in extras.items():
        assert f"{name} ({cause}" in left_out


def test_the_summary_tells_a_real_gap_from_noise(build):
    clean = build(claims(1000)).manifest.summary
    assert all("exceeds the noise" in gap for gap in clean["gap"].values())
    assert clean["a learner"].startswith("can close the gap")

    rng, rows = Random(1), claims(1000)
    for row in rows:
        risk = 0.7 * (row[1] / 900) ** 2 + 0.1 * (row[3] == "no") + 0.1 * (row[4] == "Sud")
        row[-1] = "yes" if rng.random() < risk else "no"
    noisy = build(rows).manifest.summary
    assert "is within the noise" in noisy["gap"]["train"]
    assert noisy["a learner"].startswith("cannot close the gap")


def test_no_row_is_both_shown_and_scored_nor_in_two_splits(build):
    rows = claims(700)
    copies = [[f"D{number}", *row[1:]] for number, row in enumerate(rows[:300])]
    assert build(rows + copies).manifest.summary["duplicates"] == 300
    sides = []
    for split in SPLITS:
        cases = [start(t, split=split, seed=s).setup.generate().case for t in TASKS for s in (0, 1)]
        for side in ("open", "scored"):
            tables = [getattr(case, side) for case in cases]
            sides.append({str(t.attributes(row)) for t in tables for row in range(len(t))})
    assert sum(map(len, sides)) == len(set().union(*sides)) == 700


def with_cell(column, value):
    rows = claims()
    rows[40][column] = value
    return rows


def noise():
    rng = Random(0)
    return [[*row[:-1], rng.choice(["yes", "no"])] for row in claims()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": claims(199)}, "ends at row 200, with 199 rows of data. A pack needs 200"),
        ({"label": "fruad"}, "Unknown column 'fruad'. Nearest: fraud"),
        ({"positive": "maybe"}, "Unknown label 'maybe'"),
        ({"rows": with_cell(5, "")}, "row 42, column 'fraud': the label is empty"),
        ({"rows": with_cell(5, "NA")}, "row 42, column 'fraud': the label is empty"),
        ({"rows": with_cell(5, "unsure")}, "row 42, column 'fraud': 'unsure' is not yes or no"),
        ({"rows": with_cell(1, "lots")}, "row 42"),
        ({"rows": claims(20) * 10}, "has 20 different rows"),
        ({"rows": [[*row[:-1], "yes"] for row in claims()]}, "of which 200 are violations"),
        ({"rows": noise()}, "no rule over its columns predicts the label"),
        ({"header": ["id", "days_open", *HEADER[2:]]}, "cannot tell column 'days_open' from"),
        (
            {"header": ["id", "fraud"], "rows": [[row[0], row[-1]] for row in claims()]},
            "no column that a rule can test",
        ),
    ],
)
def test_an_unusable_file_is_explained_and_leaves_nothing(build, home, arguments, message):
    with pytest.raises(InvalidRequestError) as error:
        build(**arguments)
    assert message in str(error.value)
    assert list((home / "packs").iterdir()) == []


def test_a_replaced_pack_is_read_afresh(build):
    build()
    before = start().observation.data_corpus
    build(claims(210))
    assert start().observation.data_corpus != before


@pytest.fixture
def frozen(home):
    return shutil.copytree(ROOT / "tests/formats/policy-pack-1", home / "packs" / "claims")


def test_a_pack_of_format_1_opens_and_plays(frozen):
    assert start().step(define(TRUE_RULE)).observation.score == 0.9
    assert play_reference(start("task_hard", split="test").setup).score == 0.99


@pytest.mark.parametrize(
    ("edit", "message"), [('"format": 2', "Upgrade Deskwork"), ('"tamrof": 1', "is damaged")]
)
def test_a_newer_or_damaged_pack_is_refused(frozen, edit, message):
    index, manifest = frozen / "policy.json", frozen / "pack.json"
    index.write_bytes(index.read_bytes().replace(b'"format": 1', edit.encode()))
    manifest.write_text(manifest.read_text().replace('"sha256": "', '"sha256": "0'))
    with pytest.raises(InvalidRequestError, match=message):
        start()


def test_a_sample_of_spambase_imports_and_plays(build, shared_data):
    lines = (shared_data / "incidents" / "spambase.csv").read_text().splitlines()
    header, *rows = (line.split(",") for line in lines[::12])
    assert build(rows, header, label="spam", positive="1").manifest.summary["fields"] == 57
    assert "char_freq_$" in start().observation.data_corpus[0].attributes
    for task in TASKS:
        assert play_reference(start(task).setup).result.observation.success
