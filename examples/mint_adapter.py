"""`RLAdapter` both ways.

python examples/mint_adapter.py
deskwork serve --family examples/mint_adapter.py:Backwards
"""

from deskwork.adapters.mint import Reward, RLAdapter, TaskAdapter

WORDS = ("swapper", "ledger", "invoice", "pallet", "docket", "voucher", "tariff", "cheque")


class Backwards(RLAdapter):
    """Spell a word backwards."""

    prompts = tuple(f"Spell this backwards, and say nothing else: {word}" for word in WORDS)

    def __call__(self, prompt: str, response: str) -> Reward:
        wanted = self.reference(prompt)
        return Reward(float(response.strip().lower() == wanted), {"wanted": wanted})

    def reference(self, sample: str) -> str:
        return sample.split()[-1][::-1]


if __name__ == "__main__":
    print(Backwards()(Backwards.prompts[0], "reppaws"))

    # The other way: one of Deskwork's tasks, with the methods that Mint's loop calls.
    holding = TaskAdapter("holding", size=4)
    rewards = [holding.compute_reward("A", sample) for sample in holding.build_dataset()]
    holding.evaluate(1, rewards, len(rewards))
