"""Native tool calls against a real llama.cpp server, whose `/v1` `LLAMA_URL` names.

SmolLM2-360M-Instruct is enough, though its own template has no tools. Serve it with
`llama-server -m MODEL.gguf -c 8192 --jinja --chat-template-file tests/evaluation/tools.jinja`.
"""

import asyncio
import os

import pytest

from deskwork import make
from deskwork.rollouts import STOP, Conversation, LocalEnv, model, rollout
from deskwork.rollouts.agent import ChatAgent
from deskwork.rollouts.conversation import tools_of

pytestmark = pytest.mark.llama


def one_call(keys):
    """An example from another instance. With none, a small model talks until it is cut off."""
    action = make(**keys | {"seed": 1}).reference_action()
    arguments = action.model_dump_json(exclude={"action_type"})
    function = {"name": action.action_type, "arguments": arguments}
    call = {"id": "example", "type": "function", "function": function}
    return [
        {"role": "user", "content": "Call a tool."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "example", "content": "Done."},
    ]


@pytest.mark.parametrize(
    ("task", "level"), [("20", 2), ("task_easy", 1), ("cards/easy", 4), ("retrieval", 4)]
)
def test_a_native_call_is_made_read_and_answered(task, level):
    # A small model calls a tool only when the server's grammar makes it.
    params = {"tool_choice": "required"}
    url = os.environ["LLAMA_URL"]
    agent = ChatAgent("any", url, None, 120, timeout=900, tools="native", params=params)
    keys = {"task_id": task, "seed": 0, "level": level}
    setup = make(**keys).setup
    policy = model(agent, Conversation(tools_of(setup.family, setup.task), one_call(keys)))

    async def two_turns(trajectory):
        return STOP if len(trajectory.moves) == 2 else await policy(trajectory)

    async def played():
        try:
            return await rollout(two_turns, LocalEnv(), keys)
        finally:
            await agent.close()

    trajectory = asyncio.run(played())
    steps = zip(trajectory.moves, trajectory.results[1:], strict=True)
    assert any(reply.tool_message and result.observation.last_action for reply, result in steps), (
        trajectory.moves
    )
