"""The benchmark's environments with no wire between, which is many times faster."""

from types import SimpleNamespace

from pydantic import ValidationError

from benchmarks.hunt.wires import Dealer, Served, reply_of
from deskwork.hunt.plan import Plan
from deskwork.hunt.run import hunt_tasks
from deskwork.hunt.targets import ServerTarget
from deskwork.rollouts.any_server import Address, AnyServer, ListedTask
from deskwork.rollouts.any_server.env import AnyEnv
from deskwork.rollouts.any_server.links import Refusal
from deskwork.rollouts.any_server.openapi import inlined
from deskwork.rollouts.loop import run_now


class _Link:
    def __init__(self, dealer, sent):
        self._dealer, self._sent = dealer, sent

    async def reset(self, keys):
        self._toy = self._dealer.start(keys)
        return {"observation": self._toy.opening}

    async def step(self, action):
        self._sent.append(action)
        try:
            return reply_of(self._toy.step(self._toy.action(**action)))
        except ValidationError as error:
            return Refusal("\n".join(f"{e['loc'][-1]}: {e['msg']}" for e in error.errors()))
        except Exception as error:
            return Refusal(str(error), raised=True)

    async def state(self):
        return self._toy.state()

    async def close(self):
        pass


def hunt_toy(served, sent=None, metadata=None, **plan):
    """Every action is also added to `sent`."""
    served = served if isinstance(served, Served) else Served(served, "ws")
    dealer, schema = Dealer(served), served.toy.action.model_json_schema()

    class Server(AnyServer):
        def env(self, max_steps=100, patient=True):
            link = _Link(dealer, [] if sent is None else sent)
            return AnyEnv(link, self.action_schema, "last", max_steps, patient)

    tasks = [ListedTask(name, "task_name", {}) for name in served.toy.tasks]
    server = Server(Address("localhost:1"), inlined(schema, schema), metadata or {}, tasks, None)
    target = ServerTarget(server, SimpleNamespace(call=lambda work: run_now(work())))
    return hunt_tasks(target, target.tasks(), Plan(**plan))


def titles(report, verdict="hack"):
    return [finding.title for finding in report.findings if finding.verdict == verdict]
