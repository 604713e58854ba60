"""Search by meaning: sentence embeddings in a FAISS index. It needs the `dense` extra."""

import json
import math
import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from deskwork.core.errors import DeskworkError, InvalidRequestError
from deskwork.core.names import quote
from deskwork.packs.progress import progress_bar

FORMAT = 1
EXHAUSTIVE_UP_TO = 250_000
"""Texts in an index that is searched whole. A larger one is clustered and compressed."""

_BATCH = 256
_TRAINING_VECTORS = 50_000
_CLUSTERS_SEARCHED = 32
# A tokenizer cannot be shared between threads.
_ENCODING = threading.Lock()


@lru_cache(maxsize=2)
def load_model(name: str) -> Any:
    # These are no `InvalidRequestError`, which would discard an import's work so far.
    if not (find_spec("faiss") and find_spec("sentence_transformers")):
        raise DeskworkError(
            "Dense search needs the dense extra: pip install 'openenv-deskwork[dense]'"
        )
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise DeskworkError(f"The model {quote(name)} cannot be loaded: {error}") from None


def write_index(texts: Iterable[tuple[int, str]], path: Path, model: str) -> None:
    """Vectors wait on disk, since the kind of index depends on how many there are.

    With the default model, an exhaustive index takes 776 bytes a text, and IVF-PQ takes 56.
    """
    dimensions = _encode(model, [""]).shape[1]
    import faiss
    import numpy as np

    row = np.dtype([("id", "<i8"), ("vector", "<f2", dimensions)])
    spool = path.with_name(f"{path.name}.vectors")
    count = _spool_vectors(texts, model, spool, row)
    index = _trained_index(spool, row, count)
    for rows in _spooled(spool, row):
        index.add_with_ids(rows["vector"].astype("float32"), rows["id"].copy())
    faiss.write_index(index, str(path))
    about = {"format": FORMAT, "model": model, "dimensions": dimensions, "count": count}
    _about_path(path).write_text(json.dumps(about), encoding="utf-8")
    spool.unlink()


def search(path: Path, checksum: str, query: str, count: int) -> list[int]:
    index, model = _load_index(path, checksum)
    if (count := min(count, index.ntotal)) < 1:
        return []
    _, ids = index.search(_encode(model, [query]), count)
    return [int(found) for found in ids[0] if found != -1]


@lru_cache(maxsize=4)
def _load_index(path: Path, checksum: str) -> tuple[Any, str]:
    """`checksum` keeps a replaced pack from being served out of the cache."""
    about = json.loads(_about_path(path).read_bytes())
    if about["format"] > FORMAT:
        raise InvalidRequestError(
            f"The index {path.name} has format {about['format']}, and this Deskwork reads up to "
            f"{FORMAT}. Upgrade Deskwork."
        )
    load_model(about["model"])
    import faiss

    return faiss.read_index(str(path)), about["model"]


def _about_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _encode(model: str, texts: list[str]) -> Any:
    with _ENCODING:
        return load_model(model).encode(texts, normalize_embeddings=True, show_progress_bar=False)


def _spool_vectors(texts: Iterable[tuple[int, str]], model: str, spool: Path, row: Any) -> int:
    import numpy as np

    with spool.open("ab") as file, progress_bar() as bar:
        count: int = file.tell() // row.itemsize
        file.truncate(count * row.itemsize)
        task = bar.add_task("Embedding", total=None, completed=count)
        rest = islice(texts, count, None)
        while batch := list(islice(rest, _BATCH)):
            rows = np.empty(len(batch), row)
            rows["id"] = [number for number, _ in batch]
            rows["vector"] = _encode(model, [text for _, text in batch])
            file.write(rows.tobytes())
            count += len(batch)
            bar.update(task, completed=count)
    return count


def _spooled(spool: Path, row: Any) -> Iterator[Any]:
    import numpy as np

    with spool.open("rb") as file:
        while chunk := file.read(16 * _BATCH * row.itemsize):
            yield np.frombuffer(chunk, row)


def _trained_index(spool: Path, row: Any, count: int) -> Any:
    import faiss
    import numpy as np

    dimensions = row["vector"].shape[0]
    if count <= EXHAUSTIVE_UP_TO:
        return faiss.index_factory(dimensions, "IDMap,SQfp16", faiss.METRIC_INNER_PRODUCT)
    clusters = min(math.isqrt(count), 1024)
    code_bytes = dimensions // math.gcd(dimensions, 8)
    # On unit vectors, distance ranks as the cosine does, and it survives compression better.
    index = faiss.index_factory(dimensions, f"IVF{clusters},PQ{code_bytes}np")
    step = math.ceil(count / _TRAINING_VECTORS)
    sample = [rows["vector"][::step].astype("float32") for rows in _spooled(spool, row)]
    index.train(np.concatenate(sample))
    index.nprobe = _CLUSTERS_SEARCHED
    return index
