"""The server and the console, as one app."""

from fastapi import FastAPI

from deskwork.console import mount_console
from deskwork.core import Catalog
from deskwork.families import BUILT_IN
from deskwork.server import Desk, create_api
from deskwork.settings import Settings


def create_app(settings: Settings | None = None, catalog: Catalog = BUILT_IN) -> FastAPI:
    desk = Desk(settings or Settings.load(), catalog)
    return mount_console(create_api(desk), desk)
