import bz2
import gzip
import io
import json
import lzma
import math
import random
import tarfile
import tracemalloc
import zipfile
from datetime import date

import pytest

from deskwork.core.errors import InvalidRequestError
from deskwork.packs import FileReaders, record_formats

READ = FileReaders()
CASES = [{"id": n, "text": f"Café § {n}", "cites": [{"page": n}]} for n in range(5)]
LINES = "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in CASES).encode()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def records(name, content, skip=0):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(READ.records(tmp_path / name, skip))

    return records


ONE_A_FILE = {f"json/{case['id']}.json": json.dumps(case, indent=2).encode() for case in CASES}
FORMS = {
    "a.jsonl": LINES,
    "lines.json": LINES,
    "windows.jsonl": b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"),
    "powershell.jsonl": LINES.decode().encode("utf-16"),
    "array.json": json.dumps(CASES),
    "array.jsonl": json.dumps(CASES, indent=2),
    "indented.json": json.dumps(CASES, indent=2).encode("utf-16"),
    "pages.json": "".join(json.dumps({"results": [c], "more": [{}]}, indent=1) for c in CASES),
    "jq.json": b"\n".join(ONE_A_FILE.values()),
    "jq.jsonl": b"\n".join(ONE_A_FILE.values()),
    "page.json": json.dumps({"count": 5, "next": None, "results": CASES, "more": {}}, indent=1),
    "other-page.json": json.dumps({"facets": {}, "results": CASES}),
    "pages.jsonl": "\n".join(json.dumps({"results": [case]}) for case in CASES),
    "a.jsonl.gz": gzip.compress(LINES),
    "unpacked.jsonl.gz": LINES,
    "a.jsonl.xz": lzma.compress(LINES),
    "a.jsonl.bz2": bz2.compress(LINES),
    "bulk.zip": zipped({"bag/data/data.jsonl.xz": lzma.compress(LINES), "bag/bagit.txt": "x"}),
    "volume.zip": zipped(
        {**ONE_A_FILE, "metadata/CasesMetadata.json": "[{}]", "__MACOSX/._0.json": "\0"}
    ),
    "court.tar.gz": tarred(ONE_A_FILE),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_records(read, name):
    assert [record.content for record in read(name, FORMS[name])] == CASES
    assert [record.content for record in read(name, FORMS[name], skip=3)] == CASES[3:]


def test_parquet_rows_are_plain_json(tmp_path, read):
    import pyarrow
    from pyarrow import parquet

    rows = [case | {"added": date(2024, 1, 2)} for case in CASES]
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "whole", row_group_size=2)
    content = (tmp_path / "whole").read_bytes()
    found = read("a.parquet", content)
    assert [record.content for record in found] == [c | {"added": "2024-01-02"} for c in CASES]
    assert found[4].where.endswith("a.parquet, row 5")
    assert len(read("000000_0", content)) == len(CASES)
    assert ["damaged" in record.problem for record in read("cut.parquet", content[:-9])] == [True]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": 9, "te', "not JSON"),
        (b'{"text": "\xe9"}', "not UTF-8"),
        (b'{"text": "\\ud800"}', "not JSON"),
        (b'{"a": ' + b"[" * 5000, "not JSON"),
        (b"42", "Expected a JSON object"),
    ],
    ids=["cut", "bytes", "surrogate", "deep", "number"],
)
def test_a_bad_line_spoils_only_itself(read, line, cause):
    found = read("a.jsonl", LINES + line + b"\n" + LINES)
    assert [record.content for record in found] == [*CASES, None, *CASES]
    assert found[5].where.endswith("a.jsonl, line 6")
    assert cause in found[5].problem


@pytest.mark.parametrize("indent", [None, 1])
def test_the_nan_that_python_writes_is_a_missing_value(read, monkeypatch, indent):
    texts = {"text": 'a": NaN, b', "note": ": NaN"}
    written = json.dumps([texts | {"court": math.nan, "rank": -math.inf}] * 9, indent=indent)
    for chunk in range(30, 50):
        monkeypatch.setattr(record_formats, "_CHUNK", chunk)
        found = [record.content for record in read("a.json", written)]
        assert found == [texts | {"court": None, "rank": None}] * 9


def test_a_first_line_that_was_cut_spoils_only_itself(read):
    assert [record.content for record in read("a.jsonl", b"{\n" + LINES)] == [None, *CASES]


def test_a_record_too_long_to_hold_is_passed(read, monkeypatch):
    monkeypatch.setattr(record_formats, "LONGEST", 100)
    long = b'{"text": "' + b"x" * 500 + b'"}\n'
    found = read("a.jsonl", long + LINES)
    assert [record.content for record in found] == [None, *CASES]
    assert found[1].where.endswith("line 2")
    assert [record.content for record in read("a.json", LINES + long)] == [*CASES, None]


def test_a_record_of_a_document_is_named_by_its_first_line(read):
    found = read("a.json", json.dumps([{"a": 1, "results": [2.5]} | {"id": 1}, {}], indent=1))
    assert [(record.where[-6:], record.content) for record in found] == [
        ("line 2", {"a": 1, "results": [2.5], "id": 1}),
        ("line 9", {}),
    ]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
def test_a_corpus_may_name_its_encoding(tmp_path, name):
    text = "text\nсуд\n" if name == "a.csv" else '{"text": "суд"}'  # noqa: RUF001
    (tmp_path / name).write_bytes(text.encode("cp1251"))
    assert "--encoding" in next(READ.records(tmp_path / name)).problem
    assert next(FileReaders("cp1251").records(tmp_path / name)).content == {"text": "суд"}


def test_a_csv_cell_keeps_its_leading_space_unless_the_file_is_padded(read):
    assert read("a.csv", "a,b\n1, x\n")[0].content == {"a": "1", "b": " x"}
    assert read("a.csv", "a, b\n1, x\n")[0].content == {"a": "1", "b": "x"}


def test_a_bad_csv_row_spoils_only_itself(read):
    found = read("a.csv", 'id,text\n1,"a\nb"\n2\n\n3,"c"d\n4,e\n')
    assert [(record.where[-1], record.content) for record in found] == [
        ("2", {"id": "1", "text": "a\nb"}),
        ("4", None),
        ("6", None),
        ("7", {"id": "4", "text": "e"}),
    ]


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_a_cut_file_gives_what_it_has_and_says_where_it_ends(read, compress):
    noise = random.Random(0)
    lines = "".join(json.dumps({"text": noise.randbytes(50).hex()}) + "\n" for _ in range(2000))
    *good, last = read("a.jsonl.gz", compress(lines.encode())[:-5000])
    assert len(good) > 1500
    assert last.where.endswith(f"after line {len(good)}")
    assert "damaged" in last.problem


def test_broken_documents_are_named(read):
    *good, last = read("a.json", json.dumps(CASES, indent=1)[:-20])
    assert len(good) == 4
    assert "premature EOF). The rest is skipped" in last.problem
    assert "nested too deeply" in read("a.json", "[" * 5000)[0].problem
    assert "damaged" in read("a.zip", FORMS["volume.zip"][:-30])[0].problem
    assert "empty" in read("a.json", "")[0].problem
    assert "not JSON" in read("a.json", "<html>Not found</html>")[0].problem


def test_a_damaged_member_does_not_end_its_zip(read):
    found = read("a.zip", FORMS["volume.zip"].replace(b'"id": 1', b'"id": 7'))
    assert [record.content for record in found] == [CASES[0], None, *CASES[2:]]
    assert found[1].where.endswith("a.zip/json/1.json")


@pytest.mark.parametrize("shape", ["[%s]", '{"count": 1, "results": [%s]}'])
def test_one_long_line_is_never_held_whole(tmp_path, shape):
    (path := tmp_path / "a.json").write_text(shape % ",".join([f'{{"t": "{"x" * 9999}"}}'] * 800))
    tracemalloc.start()
    count = sum(record.problem is None for record in READ.records(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 800
    assert peak < path.stat().st_size / 4


def test_a_folder_gives_its_record_files_once_and_in_order(tmp_path):
    wanted = ["a/1.zip", "a/2.JSON", "b.jsonl.xz", "opinions-2025-07-02.csv.bz2"]
    for name in [
        *wanted,
        "notes.md",
        "edges.csv.gz",
        "dockets-2025-07-02.csv.bz2",
        ".git/x.json",
        "VolumesMetadata.json",
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    found = READ.record_files([tmp_path, tmp_path / "b.jsonl.xz"])
    assert found == [tmp_path / name for name in wanted]
    (tmp_path / "empty").mkdir()
    with pytest.raises(InvalidRequestError, match="holds no JSON"):
        READ.record_files([tmp_path / "empty"])
