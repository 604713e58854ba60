import json

import pytest
from openpyxl import Workbook

from deskwork.core.errors import InvalidRequestError
from deskwork.packs import FileReaders

COLUMNS = ("note", "amount", "rate", "fraud")
ROWS = [("café, late", 1234.5, 0.07, True), ("plain", 5, None, False), (None, -20000, 0.5, True)]
CLEAN = 'note,amount,rate,fraud\n"café, late",1234.5,0.07,true\nplain,5,,false\n,-20000,0.5,true\n'
GERMAN = "note;amount;rate;fraud\ncafé, late;1.234,5;7 %;Yes\nplain;5,0;;NO\n;-20.000;50%;YES\n"
OBJECTS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
SAVED = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "windows.csv": CLEAN.encode("cp1252"),
    "no-bom.csv": CLEAN.encode("utf-16-le"),
    "big-endian.csv": CLEAN.encode("utf-16-be"),
    "unicode.txt": GERMAN.replace(";", "\t").encode("utf-16"),
    "german.csv": GERMAN,
    "hint.csv": "sep=;\n" + GERMAN,
    "title.csv": "Incidents, by month\nExported,today,,\n\n" + CLEAN.replace("\np", "\n,,,\n\np"),
    "total.csv": CLEAN + "Total,-18760.5,,\n",
    "dressed.csv": CLEAN.replace("1234.5", '"$1,234.50"').replace("-20000", '"(20,000)"'),
    "markers.csv": CLEAN.replace("5,,", "5.0,N/A,").replace("\n,", "\nNULL,"),
    "padded.csv": CLEAN.replace(",", " , ").replace("é ,  ", "e\u0301,\xa0"),
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "pandas.csv": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "lines.jsonl": "\n\n".join(map(json.dumps, OBJECTS)).replace(": 5,", ": 5.0,"),
    "nan.json": json.dumps(OBJECTS).replace("null", "NaN"),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "array.json": json.dumps(OBJECTS, indent=2),
}


@pytest.fixture
def read(tmp_path):
    def table(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return FileReaders().table(tmp_path / name)

    return table


def workbook(path, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def assert_is_the_table(table):
    # By repr, since True == 1 == 1.0.
    assert (table.columns, repr(table.rows)) == (COLUMNS, repr(ROWS))


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, name):
    assert_is_the_table(read(SAVED[name], name))


def test_a_workbook_gives_its_one_sheet_of_data(tmp_path):
    rows = [["Incidents"], [], COLUMNS, ROWS[0], ["plain", "5.0", "n/a", "No"], ROWS[2]]
    path = workbook(tmp_path / "t.xlsx", notes=[["Read me"], ["first"]], data=rows)
    assert_is_the_table(table := FileReaders().table(path))
    assert table.lines == [4, 5, 6]
    with pytest.raises(InvalidRequestError, match=r"several sheets \('may', 'june'\)"):
        FileReaders().table(workbook(path, may=rows, june=rows))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["1.234", "1e3"], [1.234, 1000]),
        (["12345678901234567891", "?"], [12345678901234567891, None]),
        (["01234", "90210"], ["01234", "90210"]),
        (["07", "12", "100"], ["07", "12", "100"]),
        (["07", *map(str, range(60, 120))], [7, *range(60, 120)]),
        (["01234", *map(str, range(90210, 90290))], ["01234", *map(str, range(90210, 90290))]),
        (["Unknown", *map(str, range(60))], [None, *range(60)]),
        (["unknown", "1", "2"], ["unknown", "1", "2"]),
        (["NA", "EU", "N/A"], ["NA", "EU", None]),
        (["NA", "red", "blue"], [None, "red", "blue"]),
        (["NA", "YES", "NO"], [None, True, False]),
        (["1", "0"], [1, 0]),
        (["1", "no"], [True, False]),
        (["none", "some", "5"], ["none", "some", "5"]),
        (['"Stop" he said', "10.0.0.1"], ['"Stop" he said', "10.0.0.1"]),
    ],
)
def test_a_column_is_read_as_a_whole(read, cells, values):
    table = read("k\tv\n" + "".join(f"a\t{cell}\n" for cell in cells))
    assert repr([row[1] for row in table.rows]) == repr(values)


@pytest.mark.parametrize(
    "cell", ["Größe Köln €", "été où", "«\xa0été au café\xa0»", "São João não"]
)
def test_windows_text_is_read_however_many_accents_it_has(read, cell):
    table = read(("a;b\n" + f"{cell};1\n" * 99).encode("cp1252"))
    assert table.rows[0] == (cell.replace("\xa0", " "), 1)


def test_one_accent_and_one_stray_byte_in_a_long_file_are_refused(read):
    rows = b"plain,1\n" * 3000
    with pytest.raises(InvalidRequestError, match="stray bytes"):
        read(b"a,b\n" + rows + "café,1\n".encode() + rows + b"\xe9,1\n")


@pytest.mark.parametrize(("cell", "text"), [('"Stop" he said',) * 2, ('"a\tb"', "a\tb")])
def test_a_tsv_may_show_its_quoting_late(read, cell, text):
    assert read("k\tv\n" + "a\tb\n" * 3000 + f"a\t{cell}\na\tb\n").rows[-2] == ("a", text)


def test_json_under_another_suffix_is_told_its_name(read):
    with pytest.raises(InvalidRequestError, match=r"name it \.json"):
        read('{"a": 1, "b": "x"}\n' * 3, "t.txt")


def test_a_file_may_state_its_delimiter(read):
    assert read("sep=|\na,b|c\nd,e|f\n").columns == ("a,b", "c")


def test_a_title_does_not_hide_the_delimiter_of_an_old_mac_file(read):
    assert read("Claims, by month, 2024\n\na;b\r" + "no;yes\r" * 40).columns == ("a", "b")


def test_lines_count_blank_rows_and_breaks_inside_cells(read):
    assert read('a,b\n"x\ny",1\n\nz,2\n').lines == [2, 5]


def test_nested_objects_become_columns(read):
    table = read('{"a": {"b": 1}}\n{"c": "x"}\n', "t.jsonl")
    assert (table.columns, table.rows) == (("a.b", "c"), [(1, None), (None, "x")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4\n5,6,7\n", "row 4: .* has 2 cells, and this row has 3. Put double quotes"),
        ("a,b,c\n1,2,3\n3,4\n5,6,7\n", "row 3: .* Add the missing cells"),
        ("a,b,A\n1,2,3\n", "row 1: columns 1 and 3 are both named 'A'. Rename"),
        ("a,,c\n1,2,3\n4,5,6\n", "row 1: column 2 has no name, but row 2"),
        ('a,b\nx,7\ny,"1,234"\n', "row 3, column 'b': '1,234' could be 1234 or 1.234. Save"),
        ("a;b\nx;1.234\n", "row 2, column 'b': '1.234' could be"),
        ("a;b\nx;1.5\ny;2,5\n", "row 3, column 'b': '2,5' has a decimal comma, but '1.5'"),
        ("a,b\n" + "x,1\n" * 20 + "y,many\n", "row 22, column 'b': 'many' is not a number"),
        ('{"a": 1}\n' * 20 + '{"a": Infinity}', "row 21, column 'a': 'inf' is not a number"),
        ('a,b\nx,1\n"y,2\nz,3\n', "row 3: a quoted cell is not closed"),
        ("0,0,5\n1,2,3\n", "row 1 holds numbers, not column names"),
        ('{"a": 1}\n{"a": 2}\n{"a": \n', "row 3: this is not JSON"),
        ("{}", "no rows of data"),
        ("".join(f'{{"id{n}": 1}}' for n in range(5001)), "5,001 different keys"),
        ("a,b\n", "no rows of data"),
        ("", "no rows of data"),
        (b"\xd0\xcf\x11\xe0\0\0\x81", "is no text. Save it as UTF-8"),
        (b"PK\3\4 cut short", "cannot be read as an xlsx workbook"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_an_unusable_file_names_the_row_and_the_cause(read, content, message):
    with pytest.raises(InvalidRequestError, match=message):
        read(content, "t.jsonl" if content[:1] == "{" else "t.csv")


def test_a_real_table(shared_data):
    table = FileReaders().table(shared_data / "incidents" / "spambase.csv")
    assert (len(table.rows), len(table.columns)) == (4601, 58)
    assert sum(row[-1] for row in table.rows) == 1813
