"""What to download: a URL, or volumes of the Caselaw Access Project's static site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Annotated, TypeVar
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import explain, fold, quote, unknown_name
from deskwork.packs.download import Downloader

_SPAN = re.compile(r"(\d+)-(\d+)")
# The site's names become file names here, so they must not lead elsewhere.
_Name = Annotated[str, Field(pattern=r"^\w[\w .()-]*$", coerce_numbers_to_str=True)]
EntryT = TypeVar("EntryT")


class Reporter(BaseModel):
    slug: _Name
    short_name: str = ""
    full_name: str = ""


class Volume(BaseModel):
    volume_number: Annotated[str, Field(coerce_numbers_to_str=True)]
    volume_folder: _Name
    """Unique, where two volumes share a number."""


@dataclass(frozen=True)
class Wanted:
    url: str
    name: str
    """Its path under the download folder."""


def is_url(source: str) -> bool:
    return "://" in source


def wanted_at(url: str) -> Wanted:
    try:
        name = PurePosixPath(unquote(urlsplit(url).path).replace("\\", "/")).name
    except ValueError as error:
        raise InvalidRequestError(f"{quote(url)} is not a URL: {error}.") from None
    if not name.strip(".") or not name.isprintable():
        raise InvalidRequestError(f"{quote(url)} does not end in a file's name.")
    return Wanted(url, name)


class CaseLawSite:
    def __init__(self, downloader: Downloader, base_url: str) -> None:
        self._downloader = downloader
        self._base_url = base_url.rstrip("/")

    @cached_property
    def reporters(self) -> list[Reporter]:
        return self._listing("ReportersMetadata.json", TypeAdapter(list[Reporter]))

    def wanted(self, reporter: str, volumes: str | None = None) -> list[Wanted]:
        """The zips of a reporter, by slug or abbreviation. `volumes` is like `1-5,9`."""
        slug = self._slug(reporter)
        listed = self._listing(f"{slug}/VolumesMetadata.json", TypeAdapter(list[Volume]))
        chosen = listed if volumes is None else _choose(slug, listed, volumes)
        names = dict.fromkeys(f"{slug}/{volume.volume_folder}.zip" for volume in chosen)
        return [Wanted(f"{self._base_url}/{name}", name) for name in names]

    def _slug(self, given: str) -> str:
        slugs = [reporter.slug for reporter in self.reporters]
        if given in slugs:
            return given
        matches = [
            reporter.slug
            for reporter in self.reporters
            if fold(given) in {fold(reporter.slug), fold(reporter.short_name)} - {""}
        ]
        if len(matches) > 1:
            raise InvalidRequestError(f"{quote(given)} could be {' or '.join(matches)}. Name one.")
        if not matches:
            raise InvalidRequestError(f"{unknown_name('reporter', given, slugs)} See --list.")
        return matches[0]

    def _listing(self, name: str, shape: TypeAdapter[EntryT]) -> EntryT:
        url = f"{self._base_url}/{name}"
        try:
            return shape.validate_python(self._downloader.json(url))
        except ValidationError as error:
            raise InvalidRequestError(
                f"{url} is not the list that was expected: {explain(error, (), 'key')}"
            ) from None


def _choose(slug: str, listed: Sequence[Volume], volumes: str) -> list[Volume]:
    chosen = []
    for word in "".join(volumes.split()).split(","):
        found = [volume for volume in listed if _is_within(volume.volume_number, word)]
        # `12-2` is the folder of a second volume 12, not a span.
        found = found or [volume for volume in listed if volume.volume_folder == word]
        if not found:
            folders = [volume.volume_folder for volume in listed]
            raise InvalidRequestError(f"{slug}: {unknown_name('volume', word, folders)}")
        chosen += found
    return chosen


def _is_within(number: str, word: str) -> bool:
    if (span := _SPAN.fullmatch(word)) and number.isdecimal():
        return int(span[1]) <= int(number) <= int(span[2])
    return number == word
