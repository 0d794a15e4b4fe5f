"""librandd's statuses as exceptions."""

from ._library import lib


class Error(Exception):
    """status is librandd's stable name for the cause, such as "invalid" or "connection"."""

    def __init__(self, message: str, status: str = "invalid") -> None:
        super().__init__(message)
        self.status = status


class RefusedError(Error, ValueError):
    """The request cannot be served as it stands."""


class BoxError(RefusedError, IndexError):
    """NumPy raises IndexError for such an index."""


class FailedError(Error, RuntimeError):
    """The request was not served. The generator has not moved."""


def error_for(status: int, message: bytes) -> Error:
    kind = RefusedError if lib.randd_is_refusal(status) else FailedError
    return kind(message.decode(errors="replace"), lib.randd_status_name(status).decode())
