"""Helpers that several test files share."""

import asyncio
import socket
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from deskwork import make
from deskwork.server import uvicorn_config

ROOT = Path(__file__).resolve().parent.parent


def call(tool, **args):
    return {"tool": tool, "args": args}


def order(letter, product, quantity):
    return call(
        "place_order", supplier_name=f"Supplier{letter}", product=product, quantity=quantity
    )


def reroute(shipment_id, letter):
    return call("reroute_shipment", shipment_id=shipment_id, new_supplier=f"Supplier{letter}")


def cancel(shipment_id):
    return call("cancel_shipment", shipment_id=shipment_id)


LOOK = call("get_inventory")
PRICES = call("get_market_prices")
SOLUTIONS = {
    0: [order("A", "bottled_water", 200)],
    1: [order("A", "canned_soup", 150)],
    2: [order("C", "coffee_beans", 300)],
    5: [reroute("SHP-001", "B"), order("B", "circuit_board", 100)],
    6: [order("A", "pain_reliever", 500)],
    7: [order("Y", "raw_steel", 400)],
    10: [
        reroute("SHP-010", "D"),
        order("D", "mask", 150),
        order("D", "sanitizer", 80),
        order("B", "glove", 100),
    ],
    11: [cancel("SHP-011"), order("C", "engine_part", 30), order("C", "brake_pad", 40)],
    12: [cancel("SHP-012"), order("B", "vaccine_vial", 300), order("B", "syringe", 200)],
    13: [order("A", "semiconductor", 300), order("B", "capacitor", 200)],
}


def after(task_id, *actions, **keys):
    """The last result of playing `actions` in process."""
    episode = make(task_id, **keys)
    for action in actions:
        episode.step(action)
    return episode.result


def score(task_id, *actions):
    return after(task_id, *actions).observation.score


def eventually(condition, seconds=20):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "the condition never held"
        time.sleep(0.01)


class _PromptServer(uvicorn.Server):
    """Uvicorn notices a stop only every 0.1 seconds, and hundreds of tests would wait for that."""

    def __init__(self, config):
        super().__init__(config)
        self.stop = threading.Event()

    async def main_loop(self):
        await asyncio.to_thread(self.stop.wait)


@contextmanager
def serving(app, settings):
    config = uvicorn_config(app, settings)
    config.timeout_graceful_shutdown = 1
    server = _PromptServer(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        eventually(lambda: server.started)
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.stop.set()
        thread.join()


def unused_url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


def live_sessions(server):
    metrics = server.get("/metrics").text.splitlines()
    return sum(float(line.split()[-1]) for line in metrics if line.startswith("deskwork_live_sess"))
