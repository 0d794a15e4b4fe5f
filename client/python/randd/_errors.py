"""librandd's statuses as exceptions."""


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


def error_for(message: bytes, status: str, is_refusal: bool) -> Error:
    """The extension raises these."""
    return (RefusedError if is_refusal else FailedError)(message.decode(errors="replace"), status)
