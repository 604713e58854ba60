import asyncio

from deskwork.rollouts.runner import LocalEnv, rollout

from deskwork.rollouts.conversation import Conversation

ORDER = 'place_order("SupplierA", "bottled_water", 200)'


def test_the_old_rollout_yields_each_step_and_fills_the_conversation():
    class Agent:
        async def reply(self, messages):
            return "get_inventory()" if len(messages) == 2 else ORDER

    async def steps():
        played = rollout(LocalEnv(), Agent(), {"task_id": 0}, chat)
        return [(reply, result.done, len(chat.turns)) async for reply, result in played]

    chat = Conversation()
    assert asyncio.run(steps()) == [("get_inventory()", False, 3), (ORDER, True, 5)]
