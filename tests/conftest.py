import gc
import io
import os
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from hypothesis import settings

from deskwork.cli.main import app, run
from deskwork.server import Desk, create_api
from deskwork.settings import Settings

from quiz import CATALOG
from support import ROOT, serving

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

_SHARED_DATA = Path(os.environ.get("DESKWORK_TEST_DATA", ROOT.parent / "shared" / "data"))
_USERS_OWN = ("PORT", "API_BASE_URL", "MODEL_NAME", "API_KEY", "HF_TOKEN", "OPENAI_API_KEY")
_USERS_OWN += ("ENV_BASE_URL", "LOCAL_IMAGE_NAME", "IMAGE_NAME")


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.stem not in ("test_console", "test_validate"))


def pytest_collection_finish():
    """The imported libraries are no garbage, and walking them slows every test."""
    gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's settings, keys or journal."""
    for name in list(os.environ):
        if name.startswith("DESKWORK_") or name in _USERS_OWN:
            monkeypatch.delenv(name)
    monkeypatch.setenv("DESKWORK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared_data():
    return _SHARED_DATA if _SHARED_DATA.is_dir() else pytest.skip(f"no test data at {_SHARED_DATA}")


@pytest.fixture
def deskwork(capsys, monkeypatch):
    def command(*words, typed="", catalog=CATALOG):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ended:
            run(app, args=list(map(str, words)), obj=catalog)
        return ended.value.code, *capsys.readouterr()

    return command


class Running:
    def __init__(self, desk, url, stack):
        self.desk = desk
        self.url = url
        self.socket_url = url.replace("http", "ws") + "/ws"
        # These speak plain HTTP, and loading certificates takes longer than most tests.
        self.browser = stack.enter_context(httpx.Client(base_url=url, verify=False))
        self._curl = stack.enter_context(httpx.Client(base_url=url, verify=False))

    def call(self, method, path, body=None, **options):
        """A call that keeps no cookie, as curl makes it."""
        self._curl.cookies.clear()
        return self._curl.request(method, path, json=body, **options)

    def post(self, path, body=None, **options):
        return self.call("POST", path, body, **options)

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def open(self, **keys):
        return self.post("/reset", keys).json()["metadata"]["session_id"]


@pytest.fixture
def serve():
    """Starts real servers on loopback, without the console."""
    with ExitStack() as stack:

        def start(catalog=CATALOG, wrap=lambda app: app, **flags):
            desk = Desk(Settings.load(port=0, **flags), catalog)
            url = stack.enter_context(serving(wrap(create_api(desk)), desk.settings))
            return Running(desk, url, stack)

        yield start


@pytest.fixture
def server(serve):
    return serve()
