"""A client on stock protobuf and a socket, which can also send what librandd never would."""

from __future__ import annotations

import os
import socket
import ssl
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from .build import BUILD
from .wait import PATIENCE


def _load_schema() -> SimpleNamespace:
    (file,) = descriptor_pb2.FileDescriptorSet.FromString(
        (BUILD / "share/randd.desc").read_bytes()
    ).file
    schema = descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString())
    messages = schema.message_types_by_name.items()
    return SimpleNamespace(
        **{name: message_factory.GetMessageClass(message) for name, message in messages},
        **{code.name: code.number for code in schema.enum_types_by_name["Code"].values},
    )


# As a generated module: pb.Request, pb.CODE_INVALID, pb.End.OUTCOME_DONE.
pb = _load_schema()


class Closed(ConnectionError):
    """The daemon closed the connection."""


@dataclass
class Reply:
    """All that one request got. start is None after a refusal."""

    start: Any = None
    blocks: list[Any] = field(default_factory=list)
    data: bytearray = field(default_factory=bytearray)
    end: Any = None


def frame(**kind: Any) -> bytes:
    """frame(cancel={"id": 1}) is that ClientMessage behind its length."""
    body: bytes = pb.ClientMessage(**kind).SerializeToString()
    return struct.pack("<I", len(body)) + body


def parameters(values: Mapping[str, Any]) -> list[Any]:
    """Parameter messages, typed as the Python values are."""

    def typed(value: Any) -> dict[str, Any]:
        if isinstance(value, str):
            return {"word": value}
        if isinstance(value, float):
            return {"real": value}
        if isinstance(value, int):
            return {"integer" if value < 2**63 else "unsigned_integer": int(value)}
        return {"array": {"values": value}}

    return [pb.Parameter(name=name, **typed(value)) for name, value in values.items()]


def connect(address: str, tls: ssl.SSLContext | None = None, source: str = "") -> socket.socket:
    """source is the loopback address that a TCP connection comes from."""
    if address.startswith("unix:"):
        local = socket.socket(socket.AF_UNIX)
        # Blocking, because with a timeout a full backlog is an error.
        local.connect(address.removeprefix("unix:"))
        local.settimeout(PATIENCE)
        return local
    host, port = address.removeprefix("tls:").rsplit(":", 1)
    host = host.strip("[]")
    remote = socket.create_connection((host, int(port)), PATIENCE, (source, 0) if source else None)
    remote.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return tls.wrap_socket(remote, server_hostname=host) if tls else remote


class Wire:
    """One connection. Descriptors that arrive gather in .descriptors, and close with it."""

    def __init__(
        self, address: str, hello: bool = True, tls: ssl.SSLContext | None = None, source: str = ""
    ) -> None:
        self.socket = connect(address, tls, source)
        self.descriptors: list[int] = []
        self._last_id = 0
        if hello:
            self.send(hello={"protocol_version": 1, "software": "tests"})
            self.welcome = self.expect("welcome")

    def send(self, **kind: Any) -> None:
        self.socket.sendall(frame(**kind))

    def read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            wanted = min(size - len(data), 1 << 18)
            try:
                if self.socket.family == socket.AF_UNIX:
                    piece, descriptors, _, _ = socket.recv_fds(self.socket, wanted, 4)
                    self.descriptors += descriptors
                else:
                    piece = self.socket.recv(wanted)
            except ConnectionResetError:
                piece = b""
            if not piece:
                raise Closed(f"closed after {len(data)} of {size} bytes")
            data += piece
        return bytes(data)

    def receive(self) -> tuple[str, Any, bytes]:
        """The next message's kind, its content, and the payload that followed it."""
        (size,) = struct.unpack("<I", self.read(4))
        message = pb.ServerMessage.FromString(self.read(size))
        kind = message.WhichOneof("kind")
        content = getattr(message, kind)
        follows = kind == "block" and not content.HasField("slot")
        return kind, content, self.read(content.bytes) if follows else b""

    def expect(self, kind: str) -> Any:
        got, content, _ = self.receive()
        assert got == kind, f"expected {kind}, got {got}: {content}"
        return content

    def catalogue(self) -> Any:
        self._last_id += 1
        self.send(describe={"id": self._last_id})
        return self.expect("catalogue")

    def request(
        self, distribution: str, params: Mapping[str, Any] | None = None, **fields: Any
    ) -> int:
        """Sends a Request with these fields, and returns its id."""
        self._last_id += 1
        fields = {"id": self._last_id, "parameters": parameters(params or {}), **fields}
        self.send(request={"distribution": distribution, **fields})
        return int(fields["id"])

    def collect(self, *ids: int) -> list[Reply]:
        """Reads until these requests have ended. Any other message but Stopping is an error."""
        replies = {each: Reply() for each in ids}
        pending = set(ids)
        while pending:
            kind, content, payload = self.receive()
            if kind == "stopping":
                continue
            assert getattr(content, "id", None) in pending, f"unexpected {kind}: {content}"
            reply = replies[content.id]
            if kind == "block":
                reply.blocks.append(content)
                reply.data += payload
            elif kind == "start":
                reply.start = content
            else:
                reply.end = content
                pending.remove(content.id)
        return list(replies.values())

    def ask(
        self, distribution: str, params: Mapping[str, Any] | None = None, **fields: Any
    ) -> Reply:
        return self.collect(self.request(distribution, params, **fields))[0]

    def draw(
        self, distribution: str, params: Mapping[str, Any] | None = None, **fields: Any
    ) -> bytes:
        """The bytes of a request that must succeed."""
        reply = self.ask(distribution, params, **fields)
        assert reply.end.outcome == pb.End.OUTCOME_DONE, reply.end
        return bytes(reply.data)

    def close(self) -> None:
        self.socket.close()
        while self.descriptors:
            os.close(self.descriptors.pop())

    def __enter__(self) -> Wire:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
