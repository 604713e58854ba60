"""Episodes that were played earlier, from an evaluation run or from the journal, in one shape."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain, repeat
from pathlib import Path

from deskwork.core import Layer
from deskwork.core.errors import InvalidRequestError, NotFoundError
from deskwork.evaluation.folder import read_episodes
from deskwork.evaluation.results import EpisodeResult
from deskwork.rollouts.instances import Instance
from deskwork.rollouts.replay import Recorded
from deskwork.settings import StoreSettings
from deskwork.store import Journal
from deskwork.store.journal import SQLITE

JOURNAL = "journal"
_INSTANCE_KEYS = set(Instance.model_fields)


class Stored(Instance):
    where: str
    """How a person would find it again."""
    records: list[Recorded]
    """From the reset on."""
    score: float
    layers: list[Layer]
    verdicts_kept: bool = True


def read_stored(source: str | Path) -> Iterator[Stored]:
    """Stream a run's folder, a journal's file or URL, or `journal` for the server's own.

    Failed episodes are passed over, and so are those in which the reference was shown.
    """
    if source == JOURNAL:
        return _from_journal(StoreSettings.load().store_url)
    if "://" in str(source):
        return _from_journal(str(source))
    path = Path(source)
    if path.is_file():
        with path.open("rb") as file:
            if file.read(6) == b"SQLite":
                return _from_journal(f"{SQLITE}{path}")
    return _from_run(path)


def _from_run(path: Path) -> Iterator[Stored]:
    for result in read_episodes(path):
        if result.score is not None:
            yield Stored(
                **result.model_dump(include=_INSTANCE_KEYS),
                where=f"{result.label}, seed {result.seed}, repeat {result.repeat}",
                records=_records_of(result),
                score=result.score,
                layers=result.layers,
                verdicts_kept=result.verdicts_kept,
            )


def _records_of(result: EpisodeResult) -> list[Recorded]:
    texts = chain((turn["content"] for turn in result.turns[::2]), repeat(""))
    return [Recorded(None, next(texts))] + [
        Recorded(step.input, next(texts), step.score, step.error, verdict=step.verdict)
        for step in result.steps
    ]


def _from_journal(url: str) -> Iterator[Stored]:
    # Opening a journal would create it.
    if url.startswith(SQLITE) and not (path := Path(url[len(SQLITE) :]).expanduser()).is_file():
        raise InvalidRequestError(f"There is no journal at {path}.")
    with closing(Journal(url)) as journal:
        for number in journal.numbers():
            try:
                record = journal.read(number)
            except NotFoundError:
                continue  # Pruned meanwhile.
            if record.assisted:
                continue
            yield Stored(
                **record.model_dump(include=_INSTANCE_KEYS),
                where=f"episode {record.number} ({record.task_id}, seed {record.seed})",
                records=list(map(Recorded.of, record.steps)),
                score=record.steps[-1].score,
                layers=record.steps[-1].layers,
            )
