"""Seeded fuzzing: a file is read as it was written, or refused with a message."""

import csv
import io
import json
from contextlib import suppress
from random import Random

import pytest

from deskwork.core.errors import InvalidRequestError
from deskwork.families.policy.imported.columns import read_incidents
from deskwork.packs import FileReaders

ROUNDS = pytest.mark.parametrize("rounds", [25, pytest.param(400, marks=pytest.mark.slow)])
WORDS = ["café", "it's", '5" nail', "a,b", "x;y", "a|b", "C:\\", '\\"q\\"', "two\nlines", "~", "é£"]
WORDS += ["plain", "http://a.b/c,d", "'quoted'", '"Stop" he said', "a\tb"]
NOISE = [*"\"'\\,;|\t\r\n\0[]{}:-*&!%.0 ", "\ufeff", "1e999", "NaN", "\\ud800", "!!bool ", "<<: "]
NOISE += [
    "9" * 5000,
    "[" * 2000,
    "sep=",
    "²",
    "٣",
    "? ",
    "2024-13-45",
    "!!int ",
    "!!omap ",
    "%YAML ",
]
ROWS = [{"id": n, "sum": n * 1.5, "tag": "a, b", "bad": ["yes", "no"][n % 2]} for n in range(4)]
SEEDS = {
    "a.csv": "id,sum,tag,bad\n" + "".join('{id},{sum},"{tag}",{bad}\n'.format(**r) for r in ROWS),
    "a.jsonl": "\n".join(map(json.dumps, ROWS)),
    "a.json": json.dumps({"count": 4, "results": ROWS}, indent=1),
    "a.yaml": "a: &a {x: 1, y: [yes, 060]}\nb:\n  <<: *a\n  z: |\n    text\nc: 2024-01-02\n",
}


@ROUNDS
def test_what_a_csv_writer_wrote_is_read_back(tmp_path, rounds):
    for seed in range(rounds):
        rng = Random(seed)
        words = rng.sample(WORDS, 3) + ["plain"] * rng.randint(0, 9)
        kinds = [rng.choice("wn") for _ in range(rng.randint(2, 6))]
        rows = [
            tuple(rng.choice(words) if kind == "w" else rng.randint(0, 9999) / 4 for kind in kinds)
            for _ in range(rng.randint(20, 60))
        ]
        delimiter = rng.choice(",;\t|")
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
        writer = csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting)
        writer.writerows([[f"c{n}" for n in range(len(kinds))], *rows])
        (tmp_path / "a.csv").write_bytes(text.getvalue().encode(rng.choice(["utf-8", "utf-16"])))
        assert FileReaders().table(tmp_path / "a.csv").rows == rows, seed


@ROUNDS
@pytest.mark.parametrize("name", SEEDS)
def test_a_mangled_file_never_crashes_a_reader(tmp_path, name, rounds):
    for seed in range(rounds):
        rng, text = Random(seed), SEEDS[name]
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(NOISE) + text[at + rng.choice([0, 0, 1, 9]) :]
        (file := tmp_path / name).write_bytes(text.encode() + rng.choice([b"", b"", b"\xe9"]))
        with suppress(InvalidRequestError):
            FileReaders().document(file)
        with suppress(InvalidRequestError):
            read_incidents(name, FileReaders().table(file), "bad", "yes")
        for record in FileReaders().records(file):
            assert (record.content is None) == bool(record.problem), seed


@pytest.mark.parametrize("unit", ["a", "1.", "1 ", "(", "a@", "http://"])
def test_a_long_run_in_one_cell_is_read_whole(tmp_path, unit):
    """Shown to the sniffer, such a cell would take it many minutes."""
    (tmp_path / "a.csv").write_text(f'a,b\n"x",{(cell := unit * 50_000 + "z")}\n')
    assert FileReaders().table(tmp_path / "a.csv").rows == [("x", cell)]
