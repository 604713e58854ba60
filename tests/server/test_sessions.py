import pytest

from deskwork import make
from deskwork.core.errors import ServerFullError
from deskwork.server.sessions import Session, Sessions

from support import SOLUTIONS


class Table(Sessions):
    def __init__(self):
        self.now = 0
        super().__init__(capacity=2, idle_seconds=100, clock=lambda: self.now)

    def open(self, **options):
        self.make_room()
        session = Session(make(0), **options)
        self.add(session)
        return session


def test_two_vanished_clients_make_way_after_the_idle_limit():
    table = Table()
    first, _ = table.open(address="a"), table.open(address="b")
    table.now = 99
    with pytest.raises(ServerFullError):
        table.open()
    table.now = 100
    assert table.open() in table
    assert table.get(first.id) is None


def test_use_keeps_a_session_alive():
    table = Table()
    used, idle = table.open(), table.open()
    for table.now in (60, 120, 180):
        assert table.get(used.id) is used
        table.touch(used)
    assert idle not in table


def test_a_connected_session_never_idles_out():
    table = Table()
    session = table.open(connected=True)
    table.now = 10**6
    assert table.get(session.id) is session


def test_a_finished_episode_gives_up_its_slot_only_when_it_is_needed():
    table = Table()
    finished = table.open()
    finished.episode.step(SOLUTIONS[0][0])
    table.touch(finished)
    live = table.open()
    assert finished in table
    table.open()
    assert (finished in table, live in table) == (False, True)


def test_a_finished_session_that_was_reset_is_live_again():
    table = Table()
    session, _ = table.open(), table.open()
    session.episode.step(SOLUTIONS[0][0])
    table.touch(session)
    session.episode = make(0)
    table.touch(session)
    with pytest.raises(ServerFullError):
        table.open()
