"""Score the model-played level-5 episodes again, and record them in the shipped baseline table.

A frontier model played each once, from the text alone: no code, and no look at the source.
"""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from deskwork.baseline import FILE_NAME
from deskwork.evaluation import Plan, evaluate
from deskwork.evaluation.recording import record
from deskwork.judging import start
from deskwork.launcher import home_launcher
from deskwork.rollouts.batching import BatchingAgent
from deskwork.rollouts.conversation import Message
from deskwork.rollouts.instances import Instance

HERE = Path(__file__).parent


def main() -> None:
    launcher, played = home_launcher(), json.loads((HERE / "level_5.json").read_bytes())
    setups = [
        launcher.setup({"task_id": each["task"], "seed": each["seed"], "split": "test", "level": 5})
        for each in played
    ]
    replies = {
        start(setup).observation.text: each["replies"]
        for setup, each in zip(setups, played, strict=True)
    }

    def as_played(chats: list[Sequence[Message]]) -> list[str]:
        return [replies[chat[1]["content"]][len(chat) // 2 - 1] for chat in chats]

    plan = Plan.of_instances(list(map(Instance.of, setups)), launcher)
    with TemporaryDirectory() as folder:
        agent, out = BatchingAgent(as_played), Path(folder)
        summary = asyncio.run(evaluate(agent, plan, out, name="a frontier model", scale=False))
        for row in record(out, summary, HERE.parent / "deskwork" / FILE_NAME):
            print(f"{row.family}: {row.mean_score:.2f} on {row.episodes} episodes")


if __name__ == "__main__":
    main()
