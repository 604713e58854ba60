"""What `eval --env-url` finds at a URL that may be anyone's server."""

import asyncio
import os
from collections.abc import Sequence
from typing import Any

from anyio.from_thread import start_blocking_portal

from deskwork.cli.output import parse_reset
from deskwork.core.errors import ConnectionLostError, InvalidRequestError
from deskwork.core.names import unknown_name
from deskwork.hunt.targets import ServerTarget
from deskwork.packs.progress import note
from deskwork.rollouts.any_server import Address, AnyServer, discover


def other_server(url: str | None, by_keys: bool) -> AnyServer | None:
    """None where Deskwork's own client plays, which knows the tasks and outlasts a restart."""
    if url is None:
        if by_keys:
            raise InvalidRequestError("--reset needs --env-url. In process, use --task.")
        return None
    key = os.getenv("DESKWORK_API_KEY", "").strip()
    try:
        server = asyncio.run(discover(Address(url, headers={"X-API-Key": key} if key else {})))
    except ConnectionLostError as error:
        if by_keys or not error.__cause__:
            raise
        return None
    return server if by_keys or server.metadata.get("name") != "deskwork" else None


def resets_on(
    server: AnyServer, given: Sequence[str] | None, names: Sequence[str] | None
) -> list[dict[str, Any]]:
    """The keys of `--reset`, or else those of the listed tasks that `--task` names, or of all."""
    if given:
        return list(map(parse_reset, given))
    with start_blocking_portal() as portal:
        target = ServerTarget(server, portal)
        try:
            listed = {str(next(iter(keys.values()), "")): keys for keys in target.tasks()}
        finally:
            portal.call(target.env.close)
    wanted = [name.strip() for name in ",".join(names or ["all"]).split(",")]
    if wanted == ["all"]:
        for remark in target.remarks:
            note(remark)
        return list(listed.values())
    if unknown := [name for name in wanted if name not in listed]:
        raise InvalidRequestError(f"{unknown_name('task', unknown[0], listed)} Or give --reset.")
    return [listed[name] for name in wanted]
