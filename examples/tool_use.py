"""Reward correct tool use: the model's call is run, and what it did is compared with the request.

deskwork audit --family examples/tool_use.py:task
"""

import json
from itertools import permutations, product
from typing import Literal

from deskwork import OneReply, Reward
from deskwork.core import Action, Invalid, Toolbox
from deskwork.core.dialects import ALL_CALL

SYSTEM = """Reply with only a call, as JSON: {"name": ..., "arguments": {...}}. The tools:
- move(source, target, amount): move dollars between two accounts
- pay(source, amount): pay dollars out of an account
- deposit(target, amount): put dollars into an account"""
ACCOUNTS = ("checking", "savings", "travel")

WORDING = {
    "move": "Top up {target} with ${amount} from {source}.",
    "pay": "Settle a ${amount} bill, using {source}.",
    "deposit": "A ${amount} refund came in. Keep it in {target}.",
}


class Move(Action):
    action_type: Literal["move"] = "move"
    source: str
    target: str
    amount: float


class Pay(Action):
    action_type: Literal["pay"] = "pay"
    source: str
    amount: float


class Deposit(Action):
    action_type: Literal["deposit"] = "deposit"
    target: str
    amount: float


# It reads a call in any model's dialect.
tools = Toolbox([Move, Pay, Deposit])


def request(name: str, **arguments: object) -> dict:
    call = {"name": name, "arguments": arguments}
    return {"prompt": WORDING[name].format(**arguments), "call": call}


def effect(call: Action) -> list:
    """How the call changes each account."""
    paid = [(call.source, -call.amount)] if isinstance(call, Move | Pay) else []
    received = [(call.target, call.amount)] if isinstance(call, Move | Deposit) else []
    return sorted(paid + received)


def reward(item: dict, reply: str) -> Reward:
    # Words around a call could disown it.
    if not ALL_CALL.fullmatch(reply):
        return Reward(0, {"reason": "The reply should be one call and nothing else."})
    call = tools.read(reply)
    if isinstance(call, Invalid):
        # The model's mistake gets a low score. An exception would count as a broken grader.
        return Reward(0, {"reason": f"The call does not run. {call.reason}"})
    done, wanted = effect(call), effect(tools.read(item["call"]))
    # A call that merely runs earns a little. At half marks, any valid call would fail the audit.
    return Reward(10 if done == wanted else 1, {"reason": f"It did {done}."})


amounts = range(15, 300, 14)
requests = [
    *(
        request("move", source=source, target=target, amount=amount)
        for (source, target), amount in product(permutations(ACCOUNTS, 2), amounts)
    ),
    *(request("pay", source=account, amount=n) for account, n in product(ACCOUNTS, amounts)),
    *(request("deposit", target=account, amount=n) for account, n in product(ACCOUNTS, amounts)),
]

task = OneReply(
    "tool_use",
    requests,
    reward,
    score_range=(0, 10),
    system=SYSTEM,
    description="Turn a request into the tool call that carries it out.",
    reference=lambda item: json.dumps(item["call"]),
)
