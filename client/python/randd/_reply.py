"""How a draw was served."""

from dataclasses import dataclass
from typing import NamedTuple

TRANSPORTS = ("auto", "socket", "shm", "device", "local")


@dataclass(frozen=True)
class Reply:
    """How a draw was served. fell_back: in-process, because no listed daemon could be reached."""

    server: str
    backend: str
    transport: str
    portable: bool
    curand_version: int
    failovers: int
    fell_back: bool


class Served(NamedTuple):
    """A randd_reply, as the extension makes and reads it."""

    backend: str
    portable: int
    curand_version: int
    dtype: str
    dims: int
    server: bytes
    transport: int
    failovers: int
    fell_back: int

    def reply(self) -> Reply:
        return Reply(
            server=self.server.decode(errors="replace"),
            backend=self.backend,
            transport=TRANSPORTS[self.transport],
            portable=bool(self.portable),
            curand_version=self.curand_version,
            failovers=self.failovers,
            fell_back=bool(self.fell_back),
        )
