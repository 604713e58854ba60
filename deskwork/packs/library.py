"""The packs of one home folder: listing, opening and importing them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from deskwork.core import Family, ImportJob
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import explain, quote, unknown_name
from deskwork.packs.format import FORMAT, MANIFEST, Manifest, Pack, list_files
from deskwork.packs.readers import FileReaders
from deskwork.packs.staging import fingerprint, locked, staged
from deskwork.packs.workers import ProcessWorkers

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")


@dataclass(frozen=True)
class Packs:
    home: Path

    @property
    def folder(self) -> Path:
        return self.home / "packs"

    def names(self) -> list[str]:
        folders = filter(Path.is_dir, self.folder.glob("*"))
        return sorted(folder.name for folder in folders if _NAME.fullmatch(folder.name))

    def open(self, name: str, family: Family[Any, Any] | None = None) -> Pack:
        """The pack of that name, which must belong to `family` if one is given."""
        if family is not None:
            _options_model(family)
        if name not in (names := self.names()):
            raise InvalidRequestError(unknown_name("data pack", name, names))
        pack = Pack.load(self.folder / name)
        if family is not None and pack.manifest.family != family.name:
            raise InvalidRequestError(
                f"The data pack {name} is for {pack.manifest.family}, not {family.name}."
            )
        return pack

    def build(
        self,
        family: Family[Any, Any],
        sources: Sequence[Path],
        name: str,
        options: Mapping[str, Any] | None = None,
        replace: bool = False,
        workers: ProcessWorkers | None = None,
        encoding: str | None = None,
    ) -> Pack:
        """Import `sources`. A failure leaves no half-made pack, and an earlier one untouched.

        If the family's import is resumable, the same call goes on from where it was interrupted.
        """
        settled = _read_options(family, options or {})
        readers = FileReaders(encoding)
        self.target(name, replace)
        if not sources:
            raise InvalidRequestError("Name at least one file or folder to import.")
        for source in sources:
            if not source.exists():
                raise InvalidRequestError(f"There is no file or folder at {source}.")

        job = fingerprint(family, sources, settled, encoding) if family.resumable_import else None
        with self.reserve(name, replace) as target:
            # Workers first: a mistyped cluster address must not discard an interrupted import.
            with workers or ProcessWorkers() as started, staged(target, job) as draft:
                summary = family.build_pack(
                    ImportJob(tuple(sources), draft, settled, started, readers)
                )
                manifest = Manifest(
                    format=FORMAT,
                    family=family.name,
                    family_version=family.version,
                    created=datetime.now(UTC),
                    files=list_files(draft),
                    summary={
                        **summary,
                        **({"read as": readers.readings} if readers.readings else {}),
                    },
                )
                (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
            return Pack.load(target)

    @contextmanager
    def reserve(self, name: str, replace: bool) -> Iterator[Path]:
        """The pack's folder, which no other import may take meanwhile."""
        with locked(self.target(name, replace), self.home / "locks"):
            # Asked again, since an import that held the lock may just have taken the name.
            yield self.target(name, replace)

    def target(self, name: str, replace: bool) -> Path:
        """Where a new pack of that name would go, if it may."""
        if not _NAME.fullmatch(name):
            raise InvalidRequestError(
                f"{quote(name)} cannot name a pack. Use up to 64 letters, digits, dots, dashes "
                "and underscores, starting with a letter or digit."
            )
        target = self.folder / name
        if target.exists() and not replace:
            raise InvalidRequestError(
                f"A data pack named {name} exists. Choose another name, or add --replace."
            )
        return target


def _options_model(family: Family[Any, Any]) -> type[BaseModel]:
    if family.import_options is None:
        raise InvalidRequestError(f"The family {family.name} takes no data pack.")
    return family.import_options


def _read_options(family: Family[Any, Any], options: Mapping[str, Any]) -> BaseModel:
    model = _options_model(family)
    try:
        return model.model_validate(options, extra="forbid")
    except ValidationError as error:
        raise InvalidRequestError(explain(error, model.model_fields, "option")) from None
