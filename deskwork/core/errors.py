"""Failures of the caller or of Deskwork. A model's mistake is never one: that is feedback."""

from typing import ClassVar


class DeskworkError(Exception):
    """The base of all errors. `code` names the kind on the wire."""

    code: ClassVar[str] = "internal_error"


class InvalidRequestError(DeskworkError, ValueError):
    """A request, key or file that cannot be used as given."""

    code = "invalid_request"


class InvalidJsonError(InvalidRequestError):
    """A message that is not JSON."""

    code = "invalid_json"


class UnknownTaskError(InvalidRequestError):
    """A task id that names no task, or more than one."""

    code = "unknown_task"


class TooLargeError(DeskworkError):
    """A message or batch past its limit."""

    code = "too_large"


class UnauthorizedError(DeskworkError):
    """A call that needs a key, or that this server does not offer."""

    code = "unauthorized"


class NotFoundError(DeskworkError):
    """A route or resource that does not exist."""

    code = "not_found"


class UnknownSessionError(NotFoundError):
    """A session that never existed, was ended, or expired."""

    code = "unknown_session"


class OutOfOrderError(DeskworkError):
    """A step before reset or after the end."""

    code = "out_of_order"


class ServerFullError(DeskworkError):
    """Every session slot holds a live episode."""

    code = "server_full"


class JournalError(DeskworkError):
    """The journal could not be opened or written, so nothing was applied."""

    code = "journal_unavailable"


class FamilyError(DeskworkError):
    """A family's own code failed. The episode stays as it was, and no reward is given."""

    code = "family_error"


class JudgeError(FamilyError):
    """A family's judge raised, ran out of time, or gave an unusable verdict."""

    code = "judge_error"


class ChangedError(DeskworkError):
    """Stored work is of an instance that its family or data pack no longer gives."""

    code = "changed"


class ConnectionLostError(DeskworkError, ConnectionError):
    """The client cannot reach its server."""

    code = "connection_lost"


def error_from_code(code: str | None, message: str) -> DeskworkError:
    """Rebuild on the client the error that the server raised."""
    kinds: list[type[DeskworkError]] = [DeskworkError]
    for kind in kinds:
        if kind.code == code:
            return kind(message)
        kinds.extend(kind.__subclasses__())
    return DeskworkError(message)
