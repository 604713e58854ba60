"""Walk a split with OpenEnv's task API and `AutoEnv`: `python openenv_tasks.py [SERVER_URL]`."""

import sys

import httpx
from openenv import AutoAction, AutoEnv


def main(url: str = "http://localhost:8000") -> None:
    listing = httpx.post(f"{url}/supply_chain/task_range", json={"split": "test", "stop": 3})
    action = AutoAction.from_env("deskwork")
    with AutoEnv.from_env("deskwork", base_url=url).sync() as env:
        for keys in listing.raise_for_status().json()["tasks"]:
            env.reset(**keys)
            result = env.step(action(action_type="get_inventory"))
            print(keys, result.observation.text.splitlines()[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
