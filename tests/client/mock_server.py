"""A server that a test plays by hand, and that can say what no daemon would."""

from __future__ import annotations

import fcntl
import os
import select
import socket
import ssl
import struct
import tempfile
from pathlib import Path
from typing import Any

from support import PATIENCE, pb

WELCOME = {
    "protocol_version": 1,
    "software": "mock",
    "stream_version": 1,
    "max_requests": 8,
    "max_frame_bytes": 1 << 20,
    "max_payload_bytes": 1 << 20,
}
BITS = {"distribution": "bits", "dtype": "u32"}
START = {
    "dtype": "u32",
    "dims": 1,
    "value_bytes": 4,
    "words_per_draw": 1,
    "values_per_draw": 1,
    "backend": "cpu",
}


def values(first: int, count: int) -> bytes:
    """What the mock serves for BITS: each value is its position."""
    return struct.pack(f"<{count}I", *range(first, first + count))


def frame(**kind: Any) -> bytes:
    body: bytes = pb.ServerMessage(**kind).SerializeToString()
    return struct.pack("<I", len(body)) + body


def start(id: int, **changes: Any) -> bytes:
    return frame(start={"id": id, **START, **changes})


def block(id: int, first: int, count: int) -> bytes:
    return frame(block={"id": id, "position": first, "bytes": 4 * count}) + values(first, count)


def end(id: int, outcome: str = "DONE") -> bytes:
    return frame(end={"id": id, "outcome": f"OUTCOME_{outcome}"})


def failure(id: int, code: int, message: str = "the mock's reason") -> bytes:
    error = {"code": code, "message": message}
    return frame(end={"id": id, "outcome": "OUTCOME_FAILED", "error": error})


def fatal(code: int, message: str = "the mock's reason") -> bytes:
    return frame(fatal={"code": code, "message": message})


def memory_file(size: int, sealed: bool = True) -> int:
    descriptor = os.memfd_create("mock", os.MFD_ALLOW_SEALING)
    os.ftruncate(descriptor, size)
    if sealed:
        fcntl.fcntl(descriptor, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW)
    return descriptor


class Peer:
    """The server's end of one connection."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket = connection
        self.files: dict[int, tuple[int, int]] = {}  # by mapping: descriptor, bytes in a slot

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            piece = self.socket.recv(size - len(data))
            assert piece, "the client closed the connection"
            data += piece
        return data

    def expect(self, kind: str) -> Any:
        message = pb.ClientMessage.FromString(self._read(*struct.unpack("<I", self._read(4))))
        assert message.WhichOneof("kind") == kind, message
        return getattr(message, kind)

    def send(self, *pieces: bytes) -> None:
        self.socket.sendall(b"".join(pieces))

    def welcome(self, **changes: Any) -> Peer:
        self.expect("hello")
        self.send(frame(welcome={**WELCOME, **changes}))
        return self

    def serve(self, **changes: Any) -> Any:
        """Answers the next request in full, and returns it."""
        request = self.expect("request")
        part = request.part if request.HasField("part") else pb.Part(count=request.count)
        data = block(request.id, part.first, part.count) if part.count else b""
        self.send(start(request.id, **changes), data, end(request.id))
        return request

    def grant(self, slots: int, slot_bytes: int, file: int | None = None, **changes: Any) -> Any:
        """Answers the next Map, and returns it."""
        asked = self.expect("map")
        size = slots * slot_bytes
        descriptor = memory_file(size) if file is None else file
        self.files[asked.id] = descriptor, slot_bytes
        mapping = {"id": asked.id, "slots": slots, "slot_bytes": slot_bytes, "bytes": size}
        mapping = {**mapping, "device_uuid": asked.device_uuid, **changes}
        socket.send_fds(self.socket, [frame(mapping=mapping)], [descriptor])
        return asked

    def fill_slot(self, request: Any, slot: int, first: int, count: int) -> bytes:
        """Writes the values, and returns the frame that announces them."""
        descriptor, slot_bytes = self.files[request.mapping]
        os.pwrite(descriptor, values(first, count), slot * slot_bytes)
        return frame(block={"id": request.id, "position": first, "bytes": 4 * count, "slot": slot})

    def unread(self) -> bytes:
        ready = select.select([self.socket], [], [], 0)[0]
        return self.socket.recv(1 << 16, socket.MSG_PEEK) if ready else b""

    def close(self) -> None:
        self.socket.close()
        while self.files:
            os.close(self.files.popitem()[1][0])


class MockServer:
    """Listens on a Unix socket, or on loopback TCP, with TLS if it is given a context."""

    def __init__(self, tcp: bool = False, tls: ssl.SSLContext | None = None) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="randd-")
        self._tls = tls
        self._peers: list[Peer] = []
        if tcp or tls:
            self.listener = socket.create_server(("127.0.0.1", 0))
            self.address = f"{'tls:' if tls else ''}127.0.0.1:{self.listener.getsockname()[1]}"
        else:
            self.path = Path(self._folder.name, "randd.sock")
            self.listener = socket.create_server(str(self.path), family=socket.AF_UNIX)
            self.address = f"unix:{self.path}"
        self.listener.settimeout(PATIENCE)

    def accept(self) -> Peer:
        connection, _ = self.listener.accept()
        connection.settimeout(PATIENCE)
        if self._tls:
            connection = self._tls.wrap_socket(connection, server_side=True)
        self._peers.append(Peer(connection))
        return self._peers[-1]

    def was_dialled(self) -> bool:
        return bool(select.select([self.listener], [], [], 0)[0])

    def close(self) -> None:
        self.listener.close()
        for peer in self._peers:
            peer.close()
        self._folder.cleanup()
