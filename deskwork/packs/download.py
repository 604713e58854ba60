"""Downloading over a connection that may drop: retries, resume and checks."""

import re
import time
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import httpx

from deskwork.core.errors import ConnectionLostError, InvalidRequestError
from deskwork.packs.format import checksum
from deskwork.packs.progress import printable, progress_bar

ResultT = TypeVar("ResultT")

_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")
_LONGEST_WAIT = 120


class _TryAgainError(Exception):
    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


@dataclass(frozen=True)
class Downloader:
    client: httpx.Client
    retries: int = 5
    """Failures in a row that bring no new bytes."""
    first_wait: float = 1.0

    def json(self, url: str) -> Any:
        response = self._persist(url, lambda: _accepted(self.client.get(url), url))
        try:
            return response.json()
        except ValueError:
            raise InvalidRequestError(f"{url} did not answer with JSON.") from None

    def file(self, url: str, path: Path, sha256: str | None = None) -> bool:
        """Whether it had to be downloaded. A file takes its name only once it has been checked."""
        if path.exists():
            self._check_existing(url, path, sha256)
            return False
        part = _Part(path.with_name(f".{path.name}.part"))
        self._persist(url, lambda: self._continue(url, part, path.name), lambda: part.size)
        fault = _fault(part.path, path.suffix, sha256)
        if not fault:
            part.path.replace(path)
        part.discard()
        if fault:
            raise InvalidRequestError(f"The download of {url} {fault}, and was discarded.")
        return True

    def _check_existing(self, url: str, path: Path, sha256: str | None) -> None:
        if sha256:
            same = checksum(path) == sha256.lower()
        else:
            same = self._persist(url, lambda: self._size_of(url)) in (None, path.stat().st_size)
        if not same:
            raise InvalidRequestError(
                f"{path} exists and differs from {url}. Delete it, or choose another folder."
            )

    def _size_of(self, url: str) -> int | None:
        # Not HEAD, which signed links refuse.
        with self.client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as response:
            return _extent(_accepted(response, url))[1]

    def _continue(self, url: str, part: "_Part", label: str) -> None:
        headers = {"Accept-Encoding": "identity"}
        if part.size:
            headers["Range"] = f"bytes={part.size}-"
        with self.client.stream("GET", url, headers=headers) as response:
            stale = response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE
            start, total = (0, None) if stale else _extent(_accepted(response, url))
            edition = f"{total} {response.headers.get('ETag')} "
            edition += response.headers.get("Last-Modified", "")
            if not stale and (start == 0 or (start, edition) == (part.size, part.edition)):
                part.append(response, start, total, edition, label)
                return
        if not part.size:
            raise _TryAgainError("it sent a range that was not asked for")
        # The file has changed since the part was saved.
        part.discard()
        self._continue(url, part, label)

    def _persist(
        self, url: str, attempt: Callable[[], ResultT], progress: Callable[[], int] = int
    ) -> ResultT:
        failures, furthest = 0, progress()
        while True:
            try:
                return attempt()
            except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects) as error:
                raise InvalidRequestError(f"{url} cannot be fetched: {error}") from None
            except (httpx.RequestError, _TryAgainError) as error:
                failures = 0 if progress() > furthest else failures + 1
                furthest = max(furthest, progress())
                if failures > self.retries:
                    raise ConnectionLostError(
                        f"Gave up on {url} ({str(error) or type(error).__name__}). "
                        "Run the same command to go on."
                    ) from None
                asked = error.wait if isinstance(error, _TryAgainError) else 0
                time.sleep(min(max(asked, self.first_wait * (2**failures - 1)), _LONGEST_WAIT))


class _Part:
    """An unfinished download, and which edition of the remote file it is part of."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._mark = path.with_suffix(".edition")

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    @property
    def edition(self) -> str | None:
        return self._mark.read_text(encoding="utf-8") if self._mark.exists() else None

    def append(
        self, response: httpx.Response, start: int, total: int | None, edition: str, label: str
    ) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab" if start else "wb") as file, progress_bar(in_bytes=True) as bar:
            self._mark.write_text(edition, encoding="utf-8")
            task = bar.add_task(printable(label), total=total, completed=start)
            for chunk in response.iter_raw():
                bar.advance(task, file.write(chunk))
        if total not in (None, self.size):
            raise _TryAgainError(f"{self.size} of {total} bytes came")

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._mark.unlink(missing_ok=True)


def _accepted(response: httpx.Response, url: str) -> httpx.Response:
    status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
    if response.is_server_error or response.status_code in (408, 429):
        wait = response.headers.get("Retry-After", "")
        raise _TryAgainError(status, int(wait) if wait.isdecimal() else 0)
    if not response.is_success:
        raise InvalidRequestError(f"{url} answered {status}.")
    return response


def _extent(response: httpx.Response) -> tuple[int, int | None]:
    """Where in the file the body starts, and the whole file's size if it is told."""
    if response.status_code == httpx.codes.PARTIAL_CONTENT:
        if found := _RANGE.fullmatch(response.headers.get("Content-Range", "")):
            return int(found[1]), int(found[2])
        return -1, None
    length = response.headers.get("Content-Length", "")
    return 0, int(length) if length.isdecimal() else None


def _fault(path: Path, suffix: str, sha256: str | None) -> str | None:
    if sha256 and (found := checksum(path)) != sha256.lower():
        return f"has the SHA-256 sum {found}, not {sha256}"
    if suffix.lower() == ".zip":
        try:
            with zipfile.ZipFile(path) as archive:
                if member := archive.testzip():
                    return f"is a zip whose {member} is damaged"
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            return f"is not a sound zip ({error})"
    return None
