"""Generated calls, seeded by the profile in conftest.py: none may crash the server."""

import json

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from websockets.sync.client import connect

from deskwork.core import Catalog
from deskwork.families.supply_chain import SupplyChain

from quiz import Quiz
from support import LOOK, SOLUTIONS

pytest_plugins = ["deployment"]

CATALOG = Catalog([SupplyChain(), Quiz()])
FAILURES = ("internal_error", "family_error", "journal_unavailable")
SHORT = {"suppress_health_check": list(HealthCheck), "phases": [Phase.generate]}

text = st.text(max_size=8) | st.sampled_from(["\0", "\ud83d", "\uffff", "sum", "0"])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
    max_leaves=5,
)
actions = st.sampled_from([LOOK, *SOLUTIONS[0]]) | st.fixed_dictionaries(
    {}, optional={"tool": st.just("place_order") | anything, "args": anything, "text": anything}
)
keys = st.dictionaries(
    st.sampled_from(["task_id", "seed", "data", "episode_id"]), text | anything, max_size=1
)
forks = st.fixed_dictionaries({"at_step": st.integers(-1, 2) | anything})
request_ids = {"request_id": st.sampled_from(["a", 1]) | anything}


def enveloped(kind, data):
    openenv = st.fixed_dictionaries({"type": kind, "data": data}, optional=request_ids)
    flat = st.builds(lambda kind, data: {"action": kind, **data}, kind, data.filter(is_object))
    return (openenv | flat).map(json.dumps)


def is_object(value):
    return isinstance(value, dict)


messages = st.one_of(
    enveloped(st.just("reset"), keys),
    enveloped(st.just("step"), actions),
    enveloped(st.just("step"), st.just(LOOK)),
    enveloped(st.just("fork"), forks),
    enveloped(st.sampled_from(["state", "step", "reset"]) | anything, anything | keys),
    anything.map(json.dumps),
    st.binary(max_size=8),
)


def test_no_sequence_of_messages_drops_a_socket_or_miscounts_a_step(serve, store):
    server = serve(CATALOG, store=store)

    @settings(max_examples=30, **SHORT)
    @given(st.lists(messages, min_size=6, max_size=12))
    def converse(sequence):
        with connect(server.socket_url) as ws:
            for message in ['{"type": "reset"}', *sequence, '{"type": "state"}']:
                ws.send(message)
                reply = json.loads(ws.recv(20))
                body = reply.get("data", reply.get("error", reply))
                assert body.get("reason", body.get("code")) not in FAILURES, message
                if "observation" in body and "forked_at" not in body["metadata"]:
                    named = body["metadata"]["session_id"]
            assert body["step_count"] == server.desk.journal.heads([named])[named].position

    converse()


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode), ids=lambda mode: mode.value)
def test_no_request_made_from_the_spec_gets_a_500(serve, mode, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = serve(CATALOG)
    schema = schemathesis.openapi.from_dict(server.get("/openapi.json").json())
    operations = [result.ok() for result in schema.get_all_operations()]
    assert {"/step", "/fork", "/grader"} <= {operation.path for operation in operations}
    for operation in operations:
        has_input = operation.body or operation.query or operation.path_parameters
        if mode.is_negative and not operation.body:
            continue
        server.open()

        @settings(max_examples=8 if has_input else 1, **SHORT)
        @given(operation.as_strategy(generation_mode=mode))
        def call(case):
            case.call_and_validate(base_url=server.url, checks=[not_a_server_error])

        call()
