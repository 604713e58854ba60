"""Files that are easy to misread in silence."""

import bz2
import json
from functools import partial
from pathlib import Path
from random import Random

import pytest

from deskwork.core import Catalog
from deskwork.core.errors import InvalidRequestError
from deskwork.families.cards import Cards
from deskwork.families.case_law import CaseLaw
from deskwork.families.policy import Policy
from deskwork.launcher import home_packs
from deskwork.packs import FileReaders
from deskwork.training.curriculum.plan import Curriculum
from deskwork.training.dataset_files import read_rows

FILES = Path(__file__).with_name("files")
LABEL = {"label": "fraud", "positive": "yes"}


def imported(path, **more):
    pack = home_packs().build(Policy(), [path], "claims", LABEL, replace=True, **more)
    fields = {field["name"]: field for field in json.loads(pack.read("policy.json"))["fields"]}
    return pack.manifest.summary, fields


@pytest.mark.parametrize(
    ("file", "columns"),
    [
        ("unknown_15pct.csv", ["amount"]),
        ("one_leading_zero.csv", ["account_age_days"]),
        ("risk_index.csv", ["risk_index", "days since last order no"]),
    ],
)
def test_a_column_of_numbers_is_kept(file, columns):
    _, fields = imported(FILES / file)
    assert {fields[column]["type"] for column in columns} == {"number"}


def test_the_region_na_is_a_category():
    summary, fields = imported(FILES / "region_na.csv")
    assert fields["region"]["values"] == ["APAC", "EU", "NA"]
    assert summary["read as"]["region_na.csv"]["columns"]["region"].startswith("text, 0 missing")


def test_dates_are_left_out_however_few():
    assert "filed (dates)" in imported(FILES / "dates_one_month.csv")[0]["left out"]


def test_one_stray_byte_is_refused_and_can_be_found():
    with pytest.raises(InvalidRequestError, match="stray bytes"):
        imported(FILES / "one_bad_byte.csv")
    lines = (FILES / "one_bad_byte.csv").read_text("utf-8", "replace").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "\ufffd" in text)
    with pytest.raises(InvalidRequestError, match=f"line {line}: the byte 0x.. is not utf-8"):
        imported(FILES / "one_bad_byte.csv", encoding="utf-8")


def test_the_summary_shows_a_wrong_encoding_and_a_flag_mends_it(deskwork):
    run = partial(deskwork, catalog=Catalog([Policy()]))
    words = ["data", "import", "policy", FILES / "cp1251.csv", "--name=c", "--replace"]
    words += ["--label=fraud", "--positive=yes"]
    _, printed, _ = run(*words)
    assert "encoding: cp1252" in printed
    assert "channel: text, 0 missing: 'ñàéò'" in printed
    _, printed, _ = run(*words, "--encoding", "cp1251")
    assert "encoding: cp1251" in printed
    assert "channel: text, 0 missing: 'сайт'" in printed
    status, _, error = run(*words, "--encoding", "rot13")
    assert status
    assert "no encoding named 'rot13'" in error


def test_utf_8_is_never_taken_for_windows_1252(tmp_path):
    rng, cards = Random(0), FileReaders().document(FILES / "fee_octal.yaml")
    for _ in range(30):
        word = "".join(chr(rng.randrange(0x4E00, 0x9FA0)) for _ in range(4))
        cards["housing_options"][0]["name"] = rng.choice([word, "撑疗跺蕉"])
        text = json.dumps(cards, ensure_ascii=False, indent=rng.randint(1, 4))
        (tmp_path / "a.json").write_text(text, encoding="utf-8")
        assert FileReaders().document(tmp_path / "a.json") == cards


def test_a_plan_with_a_missing_dash_is_refused():
    with pytest.raises(InvalidRequestError, match="line 5: the key 'tasks' stands twice"):
        Curriculum.load(str(FILES / "plan_missing_dash.yaml"))


def test_a_fee_with_a_leading_zero_is_decimal():
    pack = home_packs().build(Cards(), [FILES / "fee_octal.yaml"], "mine")
    cards = json.loads(pack.read("cards.json"))["knowledge"]["cards"]
    assert cards[1]["annual_fee"] == 60


def test_yaml_keeps_the_older_forms_that_people_write(tmp_path):
    (file := tmp_path / "a.yaml").write_text(
        "a: &a {x: [yes, No, OFF, 'no', n], y: 1_000}\nb: &b {<<: *a, y: 1e-5}\nc: {<<: *b}\n"
    )
    truths = [True, False, False, "no", "n"]
    merged = {"x": truths, "y": 1e-5}
    assert FileReaders().document(file) == {"a": {"x": truths, "y": 1000}, "b": merged, "c": merged}
    file.write_text("a: &a {x: 1}\nb: {<<: *a, y: 1, y: 2}\n")
    with pytest.raises(InvalidRequestError, match="line 2: the key 'y' stands twice"):
        FileReaders().document(file)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.CSV", 'sep=;\r\nprompt;completion;split\r\n"2+2; then?";04;\r\n;;\r\n \r\n'),
        ("a.jsonl", '{"prompt": "2+2; then?", "completion": "04", "split": null}'),
        ("a.json", '{"samples": [{"prompt": "2+2; then?", "completion": "04", "split": null}]}'),
    ],
)
def test_a_training_set_saved_on_windows_keeps_its_text(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("utf-16"))
    row = {"prompt": "2+2; then?", "completion": "04", "split": None}
    assert read_rows(str(tmp_path / name), "train") == [row]


def copied(rows, quote):
    """As PostgreSQL's COPY writes them with FORCE_QUOTE. NULL is nothing at all."""

    def cell(value):
        text = str(value).replace("\\", "\\\\") if quote == '\\"' else str(value)
        return "" if value is None else '"' + text.replace('"', quote) + '"'

    lines = [",".join(rows[0]), *(",".join(map(cell, row.values())) for row in rows)]
    return bz2.compress("".join(line + "\n" for line in lines).encode())


@pytest.mark.parametrize(("date", "quote"), [("2025-07-02", '\\"'), ("2023-12-04", '""')])
def test_courtlisteners_bulk_files_are_joined_into_cases(tmp_path, date, quote):
    rng, words = Random(0), ["lease", "tenant", "notice", "repair", "deposit", "landlord"]

    def opinion(number, cluster, kind):
        body = " ".join(f"The {' and the '.join(rng.sample(words, 3))} failed." for _ in range(30))
        html = f'<p class="a,b">It said "stop", at C:\\.\n{body}</p>'
        return {"id": number, "type": kind, "html": html, "author_id": None, "cluster_id": cluster}

    names = {7: 'Ames v. "Big" Bolt Co.', 8: "Crane v. Dunn"}
    tables = {
        "opinions": [
            opinion(1, 7, "020lead"),
            opinion(2, 7, "010combined"),
            opinion(3, 8, "040dissent"),
            opinion(4, 8, "020lead"),
        ],
        "opinion-clusters": [
            {"id": cluster, "date_filed": f"195{cluster}-05-17", "case_name": name, "docket_id": 7}
            for cluster, name in names.items()
        ],
        "citations": [
            {"id": 1, "volume": 74, "reporter": "S. Ct.", "page": 686, "type": 1, "cluster_id": 7},
            {"id": 2, "volume": 347, "reporter": "U.S.", "page": 483, "type": 1, "cluster_id": 7},
        ],
        "dockets": [{"id": 7, "case_name": "Not v. This", "docket_number_core": "1"}],
    }
    for table, rows in tables.items():
        (tmp_path / f"{table}-{date}.csv.bz2").write_bytes(copied(rows, quote))
    files = sorted(tmp_path.glob("*.bz2"))
    first = next(FileReaders().records(files[-1])).content
    assert (first["html"], first["author_id"]) == (tables["opinions"][0]["html"], "")

    pack = home_packs().build(CaseLaw(), files, "bulk")
    cases = [json.loads(row[0]) for row in pack.query("cases.sqlite", "SELECT heading FROM cases")]
    assert [(case["name"], case["date"], case["cites"]) for case in cases] == [
        (names[7], "1957-05-17", [["347", "U.S.", "483"], ["74", "S. Ct.", "686"]]),
        (names[8], "1958-05-17", []),
    ]
    skipped = [row[0][:13] for row in pack.query("cases.sqlite", "SELECT reason FROM skipped")]
    assert skipped == ["a docket, not", "the same case", "a separate op"]
