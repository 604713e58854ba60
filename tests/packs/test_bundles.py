import gzip
import hashlib
import io
import json
import tarfile
from pathlib import Path

import pytest

from deskwork.core.errors import InvalidRequestError
from deskwork.packs import Packs
from deskwork.packs.bundles import bundle, unbundle

from quiz import Quiz
from support import ROOT

SAMPLE = ROOT / "tests" / "formats" / "bundle-1.tar.gz"


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tree(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def forged(listed, members=None, **manifest):
    """A bundle that lists some files and holds others. A member given as text is a link."""
    files = {
        n: {"sha256": hashlib.sha256(c).hexdigest(), "size": len(c)} for n, c in listed.items()
    }
    listing = {"format": 1, "created": "2026-01-01T00:00:00Z", "files": files, **manifest}
    held = {"bundle.json": json.dumps(listing).encode(), **(listed if members is None else members)}
    with tarfile.open("b.tar.gz", "w:gz") as archive:
        for name, content in held.items():
            header = tarfile.TarInfo(name)
            if isinstance(content, str):
                header.type, header.linkname = tarfile.SYMTYPE, content
                archive.addfile(header)
            else:
                header.size = len(content)
                archive.addfile(header, io.BytesIO(content))
    return Path("b.tar.gz")


def test_packs_and_sets_reach_another_machine(deskwork, home, monkeypatch):
    Path("sets/é").mkdir(parents=True)
    Path("sets/é/train.txt").write_text("1+2\n")
    pack = Packs(home).build(Quiz(), [Path("sets/é/train.txt")], "mine")
    before = tree()
    for flag in ("--dry-run", "--check-only"):
        assert deskwork("data", "bundle", "mine", "sets", flag)[0] == 0
    assert tree() == before
    assert deskwork("data", "bundle", "mine", "sets", "-o", "b.tar.gz")[0] == 0
    assert "add --replace" in deskwork("data", "bundle", "mine", "-o", "b.tar.gz")[2]

    monkeypatch.setenv("DESKWORK_HOME", "far")
    before = tree()
    for flag in ("--dry-run", "--check-only"):
        report = json.loads(deskwork("data", "unbundle", "b.tar.gz", "--to=out", flag, "--json")[1])
        assert report["items"][1] == {"kind": "files", "name": "sets", "files": 1, "size": 4}
    assert tree() == before
    assert deskwork("data", "unbundle", "b.tar.gz", "--to", "out")[0] == 0
    assert Packs(Path("far")).open("mine", Quiz()).manifest == pack.manifest
    assert Path("out/sets/é/train.txt").read_text() == "1+2\n"


def test_a_bundle_of_format_1_opens_whole(home):
    unbundle(Packs(home), SAMPLE, Path("out"))
    assert Packs(home).open("old", Quiz()).version == "6a65c5114f6388a9"
    assert Path("out/sets/train.jsonl").read_text() == '{"prompt": "What is 1 + 2?"}\n'


def test_nothing_is_overwritten_unasked(home):
    Path("sets").mkdir()
    for name in ("train.jsonl", "notes.txt"):
        Path("sets", name).write_text("mine")
    before = tree()
    with pytest.raises(InvalidRequestError, match=r"train\.jsonl exists"):
        unbundle(Packs(home), SAMPLE, Path())
    assert tree() == before
    unbundle(Packs(home), SAMPLE, Path(), replace=True)
    assert "prompt" in Path("sets/train.jsonl").read_text()
    assert Path("sets/notes.txt").read_text() == "mine"
    with pytest.raises(InvalidRequestError, match="pack named old exists"):
        unbundle(Packs(home), SAMPLE, Path("elsewhere"))


def test_damage_anywhere_is_refused_with_nothing_written(home):
    whole = SAMPLE.read_bytes()
    places = range(12, len(whole), 23)
    flipped = [whole[:n] + bytes([whole[n] ^ 0xFF]) + whole[n + 1 :] for n in places]
    edited = gzip.compress(gzip.decompress(whole).replace(b"1 + 2", b"1 + 3"))
    for content in [*flipped, edited, whole[:-1], whole[:200], b"", b"text"]:
        Path("b.tar.gz").write_bytes(content)
        with pytest.raises(InvalidRequestError, match="is damaged"):
            unbundle(Packs(home), Path("b.tar.gz"), Path("out"))
        assert list(tree()) == [Path("b.tar.gz")]


@pytest.mark.parametrize(
    ("listed", "members", "message"),
    [
        ({"files/../x": b"x"}, None, "not allowed"),
        ({"files//x": b"x"}, None, "not allowed"),
        ({"files/..\\x": b"x"}, None, "not allowed"),
        ({"files/C:x": b"x"}, None, "not allowed"),
        ({"HERE/x": b"x"}, None, "not allowed"),
        ({"files/a": b"x", "files/a/b": b"x"}, None, "not allowed"),
        ({"packs/.import-a/x": b"x"}, None, "cannot name a pack"),
        ({"files/a": b""}, {"files/a": ".."}, "not a plain file"),
        ({"files/a": b"x"}, {"files/a": b"x", "files/b": b"x"}, "not a plain file that it lists"),
        ({"files/a": b"x"}, {}, "files/a is missing"),
    ],
)
def test_a_bundle_holds_only_what_it_lists_and_stays_inside(home, listed, members, message):
    listed = {name.replace("HERE", str(Path.cwd())): content for name, content in listed.items()}
    path = forged(listed, members)
    with pytest.raises(InvalidRequestError, match=message):
        unbundle(Packs(home), path, Path("out"))
    assert list(tree()) == [path]


def test_a_link_in_the_target_is_not_followed(home):
    for folder in ("out", "private"):
        Path(folder).mkdir()
    Path("out/sets").symlink_to("../private")
    with pytest.raises(InvalidRequestError, match="leads outside"):
        unbundle(Packs(home), SAMPLE, Path("out"), replace=True)
    assert tree("private") == {}


def test_a_newer_format_is_refused(home):
    with pytest.raises(InvalidRequestError, match="has format 2"):
        unbundle(Packs(home), forged({}, format=2), Path())


def test_a_pack_that_has_rotted_is_not_bundled(home):
    unbundle(Packs(home), SAMPLE, Path())
    (home / "packs/old/sums.json").write_text("[[1, 3]]")
    with pytest.raises(InvalidRequestError, match="changed since its import"):
        bundle(Packs(home), ["old"], Path("b.tar.gz"))
    assert not Path("b.tar.gz").exists()
