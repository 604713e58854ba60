import shutil

import pytest

from deskwork.core.errors import DeskworkError
from deskwork.packs import Packs, ProcessWorkers, dense

from quiz import Quiz
from support import ROOT

TEXTS = [
    (10, "The police searched the house without a warrant."),
    (20, "The company owes income tax on its dividends."),
    (30, "The ship collided with a barge in the harbour."),
]


class Indexed(Quiz):
    resumable_import = True

    def __init__(self, texts):
        self.texts = texts

    def build_pack(self, job):
        job.workers.embed(self.texts, job.folder / "index")
        return {}


@pytest.fixture
def build(home):
    return lambda texts: Packs(home).build(Indexed(texts), [ROOT / "LICENSE"], "mine", replace=True)


def test_a_missing_extra_is_named_before_any_text_is_read(monkeypatch, build):
    monkeypatch.setattr(dense, "find_spec", lambda name: None)
    dense.load_model.cache_clear()
    texts = iter(TEXTS)
    for attempt in (ProcessWorkers().check_dense, lambda: build(texts)):
        with pytest.raises(DeskworkError, match=r"openenv-deskwork\[dense\]"):
            attempt()
    assert list(texts) == TEXTS


@pytest.mark.torch
def test_search_goes_by_meaning_and_follows_a_replaced_pack(build):
    pack = build(TEXTS)
    assert sorted(pack.manifest.files) == ["index", "index.json"]
    assert pack.nearest("index", "maritime accident", 1) == [30]
    assert sorted(pack.nearest("index", "anything", 99)) == [10, 20, 30]
    assert build([]).nearest("index", "maritime accident", 1) == []


@pytest.mark.torch
def test_embedding_goes_on_after_an_interruption(build, monkeypatch):
    def interrupted():
        yield from TEXTS[:2]
        raise KeyboardInterrupt

    monkeypatch.setattr(dense, "_BATCH", 1)
    with pytest.raises(KeyboardInterrupt):
        build(interrupted())
    pack = build([(10, "not read again"), (20, "nor this"), TEXTS[2]])
    queries = ("unlawful entry by officers", "corporate levy", "maritime accident")
    assert [pack.nearest("index", query, 1) for query in queries] == [[10], [20], [30]]


@pytest.mark.torch
def test_a_large_index_is_clustered_and_still_finds(build, monkeypatch):
    monkeypatch.setattr(dense, "EXHAUSTIVE_UP_TO", 100)
    pack = build([*TEXTS, *((100 + n, f"Recipe {n}: bake the bread.") for n in range(300))])
    assert pack.nearest("index", "maritime accident", 1) == [30]


@pytest.mark.torch
def test_an_index_of_format_1_opens_whole(home):
    shutil.copytree(ROOT / "tests" / "formats" / "dense-1", home / "packs" / "old")
    assert Packs(home).open("old").nearest("index", "corporate levy", 1) == [20]
