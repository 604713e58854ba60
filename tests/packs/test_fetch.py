import hashlib
import io
import json
import random
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from deskwork.packs import FileReaders, download


def volume(number):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        case = {"id": number, "text": random.Random(number).randbytes(2000).hex()}
        archive.writestr("json/0001-01.json", json.dumps(case))
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        asked = self.headers["Range"]
        site.requests.append((self.path, asked))
        if site.refusals or self.path not in site.files:
            self.send_response(site.refusals.pop() if site.refusals else 404)
            self.send_header("Retry-After", "7")
            self.end_headers()
            return
        content = site.files[self.path]
        start = int(asked[6:-1]) if asked and site.ranges else 0
        self.send_response(416 if start >= len(content) else 206 if start else 200)
        self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content[start:])))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.end_headers()
        self.wfile.write(content[start:][: site.drop_after if "Meta" not in self.path else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    """A stand-in for static.case.law that can drop connections."""
    folders = {"1": "1", "2": "2", "2-2": "2", "9": "9"}
    volumes = [{"volume_folder": f, "volume_number": n} for f, n in folders.items()]
    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.files = {f"/f2d/{folder}.zip": volume(n) for n, folder in enumerate(folders)}
        site.files["/ReportersMetadata.json"] = b'[{"slug": "f2d", "short_name": "F.2d"}]'
        site.files["/f2d/VolumesMetadata.json"] = json.dumps(volumes).encode()
        site.requests, site.refusals, site.waits = [], [], []
        site.ranges, site.drop_after = True, None
        site.url = f"http://127.0.0.1:{site.server_port}"
        monkeypatch.setattr(download, "time", SimpleNamespace(sleep=site.waits.append))
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        yield site
        site.shutdown()


@pytest.fixture
def fetch(deskwork, site, tmp_path):
    return lambda *words: deskwork(
        "data", "fetch", "--base-url", site.url, "--to", tmp_path / "got", *words
    )


@pytest.fixture
def got(tmp_path):
    folder = tmp_path / "got"
    return lambda: {
        f"/{path.relative_to(folder)}": path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_volumes_arrive_whole_over_dropped_connections(fetch, site, got, tmp_path):
    site.drop_after = 1000
    assert fetch("F. 2d", "--volumes", "1-2", "--retries", 0)[0] == 0
    assert got() == {f"/f2d/{n}.zip": site.files[f"/f2d/{n}.zip"] for n in ("1", "2", "2-2")}
    assert ("/f2d/1.zip", "bytes=4000-") in site.requests
    assert next(FileReaders().records(tmp_path / "got/f2d/2.zip")).content["id"] == 1

    outcomes = json.loads(fetch("f2d", "--json")[1])
    assert [outcome["status"] for outcome in outcomes] == ["present"] * 3 + ["fetched"]


def test_a_busy_server_is_waited_for_and_then_given_up_on(fetch, site):
    site.refusals = [503, 429]
    assert fetch(f"{site.url}/f2d/1.zip")[0] == 0
    assert site.waits == [7, 7]
    site.refusals = [503] * 3
    code, _, complaint = fetch(f"{site.url}/f2d/2.zip", "--retries", 2)
    assert code == 1
    assert "Gave up" in complaint


@pytest.mark.parametrize("then", [volume(0), volume(5), b"short"], ids=["same", "new", "shorter"])
def test_a_later_run_resumes_only_the_same_file(fetch, site, got, then):
    site.files["/a.bin"], site.ranges, site.drop_after = volume(0), False, 1000
    assert "Gave up" in fetch(f"{site.url}/a.bin")[2]
    assert "/a.bin" not in got()
    site.files["/a.bin"], site.ranges, site.drop_after, site.requests = then, True, None, []
    assert fetch(f"{site.url}/a.bin")[0] == 0
    assert got() == {"/a.bin": then}
    ranges = [asked for _, asked in site.requests]
    assert ranges == (["bytes=1000-"] if then == volume(0) else ["bytes=1000-", None])


def test_a_bad_volume_is_discarded_and_the_rest_arrive(fetch, site, got):
    site.files["/f2d/1.zip"] = volume(0).replace(b'"id"', b'"ID"')
    del site.files["/f2d/2.zip"]
    code, _, complaint = fetch("f2d")
    assert (code, sorted(got())) == (1, ["/f2d/2-2.zip", "/f2d/9.zip"])
    assert "json/0001-01.json is damaged" in complaint
    assert "2.zip answered 404" in complaint


def test_a_sum_is_checked_and_another_file_is_never_overwritten(fetch, site, got):
    url, content = f"{site.url}/f2d/1.zip", site.files["/f2d/1.zip"]
    assert "has the SHA-256 sum" in fetch(url, "--sha256", "0" * 64)[2]
    assert got() == {}
    assert fetch(url, "--sha256", hashlib.sha256(content).hexdigest().upper())[0] == 0
    site.files["/f2d/1.zip"] += b"more"
    assert "exists and differs" in fetch(url)[2]
    assert got() == {"/1.zip": content}


def test_listing_and_a_dry_run_write_nothing(fetch, got):
    assert "F.2d" in fetch("--list")[1]
    assert fetch("f2d", "--volumes", "2-2, 9", "--dry-run")[1].count("to fetch") == 3
    assert got() == {}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name a reporter"),
        (["f3d"], "Unknown reporter 'f3d'"),
        (["f2d", "--volumes", "3-8"], "Unknown volume '3-8'"),
        (["f2d", "--sha256", "0" * 64], "exactly one file"),
        (["SITE/a/%2e%2e"], "does not end in a file's name"),
        (["SITE/a/1.zip", "SITE/b/1.zip"], "Two URLs would be saved as 1.zip"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(fetch, site, words, message):
    assert message in fetch(*(word.replace("SITE", site.url) for word in words))[2]


def test_a_listing_cannot_name_a_file_outside_the_folder(fetch, site):
    site.files["/f2d/VolumesMetadata.json"] = b'[{"volume_folder": "../../x", "volume_number": 1}]'
    assert "not the list that was expected" in fetch("f2d")[2]
