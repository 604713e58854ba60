"""What HTTP and WebSocket share: reading a message within the limits, and wording an answer."""

import codecs
import gc
import re
from typing import Any

from pydantic_core import from_json

from deskwork.core import StepResult
from deskwork.core.errors import (
    DeskworkError,
    InvalidJsonError,
    InvalidRequestError,
    TooLargeError,
)
from deskwork.core.names import quote, unknown_name
from deskwork.server.sessions import Session
from deskwork.settings import Settings

_LONGEST_REQUEST_ID = 255
_SURROGATE_ESCAPE = re.compile(
    rb"(?P<sound>\\\\|\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2})|\\ud[89a-f][\da-f]{2}", re.IGNORECASE
)


def check_size(size: int, settings: Settings) -> None:
    if size > settings.max_message_bytes:
        raise TooLargeError(f"The message is over the limit of {settings.max_message_bytes} bytes.")


def check_batch(items: list[Any], what: str, settings: Settings) -> None:
    if len(items) > settings.max_batch:
        raise TooLargeError(
            f"{what} has {len(items)} items, over the limit of {settings.max_batch}."
        )


def decode(message: bytes, settings: Settings) -> Any:
    check_size(len(message), settings)
    limit = settings.max_json_depth
    too_deep = f"The JSON is nested deeper than the limit of {limit} levels."
    try:
        value = _parsed(message.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        if "recursion limit" in str(error):
            raise InvalidRequestError(too_deep) from None
        raise InvalidJsonError(f"The message is not valid JSON: {error}.") from None
    # Counting brackets clears nearly every message without a walk.
    if message.count(b"{") + message.count(b"[") > limit and _is_deeper(value, limit):
        raise InvalidRequestError(too_deep)
    return value


def as_object(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InvalidRequestError(f"{what} should be a JSON object, not {quote(value)}.")
    return value


def read_request_id(value: Any) -> str | None:
    if value is None:
        return None
    if type(value) not in (str, int) or len(str(value)) > _LONGEST_REQUEST_ID:
        raise InvalidRequestError(
            f"request_id should be a string of up to {_LONGEST_REQUEST_ID} characters, "
            f"or a whole number, not {quote(value)}."
        )
    return str(value)


def read_at_step(fields: dict[str, Any]) -> Any:
    """A fork's one key. The desk checks its value against the episode."""
    for key in fields.keys() - {"at_step"}:
        raise InvalidRequestError(unknown_name("fork key", key, ["at_step"]))
    at_step = fields.get("at_step")
    is_number = isinstance(at_step, str) and at_step.isdecimal() and len(at_step) < 10
    return int(fields["at_step"]) if is_number else at_step


def result_body(session: Session, result: StepResult | None = None) -> dict[str, Any]:
    return {**vars(result or session.episode.result), "metadata": {"session_id": session.id}}


def fork_body(branch: Session) -> dict[str, Any]:
    metadata = {"session_id": branch.id, "forked_at": branch.episode.observation.step_count}
    return {**vars(branch.episode.result), "metadata": metadata}


def error_body(error: DeskworkError) -> dict[str, Any]:
    return {"error": {"code": error.code, "message": str(error)}}


def _parsed(message: bytes) -> Any:
    # The cache of strings would double the time that many keys take.
    try:
        return from_json(message, cache_strings=False)
    except ValueError as error:
        if "hex escape" not in str(error):
            raise
    # Half an emoji is replaced: a reply that was cut off inside one is still a reply.
    mended = _SURROGATE_ESCAPE.sub(lambda escape: escape["sound"] or rb"\ufffd", message)
    return from_json(mended, cache_strings=False)


def _is_deeper(value: Any, limit: int) -> bool:
    level = [value]
    for _ in range(limit):
        # What the lists and objects hold, without a loop in Python.
        level = gc.get_referents(*level)
    return not {dict, list}.isdisjoint(map(type, level))
