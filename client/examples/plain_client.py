"""A randd client that needs only stock protobuf and a socket, as docs/protocol.md describes.

It writes raw values to standard output. If it loses a daemon, it goes on at the next value on the
next daemon of the list.

    protoc --python_out=. -I proto randd.proto
    PYTHONPATH=. python3 plain_client.py unix:/run/randd/randd.sock normal mean=5 --count 1000
"""

import argparse
import hashlib
import socket
import struct
import sys
from collections.abc import Iterator
from typing import Any

import randd_pb2 as pb  # type: ignore[import-not-found]

PROTOCOL_VERSION = 1
TIMEOUT_SECONDS = 60
REFUSALS = range(100, 200)
LENGTH = struct.Struct("<I")


class Refused(Exception):
    """Asking again would not help."""


def connect(address: str) -> socket.socket:
    if not address.startswith("unix:"):
        host, _, port = address.rpartition(":")
        return socket.create_connection((host.strip("[]"), int(port)), TIMEOUT_SECONDS)
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(TIMEOUT_SECONDS)
    connection.connect(address.removeprefix("unix:"))
    return connection


def replies(address: str, request: Any) -> Iterator[tuple[Any, bytes]]:
    """Sends a request, and yields each message of the reply with the payload that follows it."""
    with connect(address) as connection, connection.makefile("rb") as incoming:

        def read(size: int) -> bytes:
            data = incoming.read(size)
            if len(data) < size:
                raise ConnectionError("the daemon closed the connection")
            return data

        for kind in ({"hello": pb.Hello(protocol_version=PROTOCOL_VERSION)}, {"request": request}):
            body = pb.ClientMessage(**kind).SerializeToString()
            connection.sendall(LENGTH.pack(len(body)) + body)
        while True:
            message = pb.ServerMessage.FromString(read(*LENGTH.unpack(read(LENGTH.size))))
            if message.HasField("fatal"):
                raise ConnectionError(message.fatal.message)
            if not message.HasField("end"):
                yield message, read(message.block.bytes)
            elif message.end.outcome == pb.End.OUTCOME_DONE:
                return
            elif message.end.error.code in REFUSALS:
                raise Refused(message.end.error.message)
            else:
                raise ConnectionError(message.end.error.message)


def draw(addresses: list[str], request: Any) -> Iterator[bytes]:
    """Yields the request's values, block by block."""
    total = max(request.streams, 1) * request.count
    done = 0
    first_source = None
    problems = []
    for address in addresses:
        if done:
            request.part.CopyFrom(pb.Part(first=done, count=total - done))
        try:
            for message, payload in replies(address, request):
                if message.HasField("start"):
                    start = message.start
                    source = start.not_portable and (start.backend, start.curand_version)
                    if done and source != first_source:
                        raise ConnectionError("it would not give the same non-portable values")
                    first_source = source
                elif payload:
                    done += len(payload) // start.value_bytes
                    yield payload
            return
        except OSError as problem:
            problems.append(f"{address}: {problem}")
    raise ConnectionError("; ".join(problems))


def parameter(word: str) -> Any:
    """Reads NAME=VALUE."""
    name, value = word.split("=")
    if "," in value:
        return pb.Parameter(name=name, array=pb.Array(values=map(float, value.split(","))))
    if value.isdigit():
        return pb.Parameter(name=name, unsigned_integer=int(value))
    if value.removeprefix("-").isdigit():
        return pb.Parameter(name=name, integer=int(value))
    try:
        return pb.Parameter(name=name, real=float(value))
    except ValueError:
        return pb.Parameter(name=name, word=value)


def named_stream(name: str, engine: str | None) -> int:
    digest = hashlib.sha256(name.encode()).digest()
    return int.from_bytes(digest[:8], "little") % (1 << (50 if engine == "mrg32k3a" else 63))


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes raw random values from a randd daemon.")
    parser.add_argument("addresses", help="a comma list of unix:PATH and HOST:PORT")
    parser.add_argument("distribution")
    parser.add_argument("parameters", nargs="*", type=parameter, metavar="NAME=VALUE")
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--stream", type=int, default=0)
    for option in ("--seed", "--streams", "--offset", "--origin"):
        parser.add_argument(option, type=int)
    for option in ("--stream-name", "--engine", "--dtype"):
        parser.add_argument(option)
    fields = vars(parser.parse_args())
    addresses = fields.pop("addresses").split(",")
    if name := fields.pop("stream_name"):
        fields["stream"] += named_stream(name, fields["engine"])
    try:
        sys.stdout.buffer.writelines(draw(addresses, pb.Request(id=1, **fields)))
    except (Refused, ValueError) as refusal:
        parser.exit(2, f"{refusal}\n")
    except ConnectionError as failure:
        parser.exit(1, f"{failure}\n")


if __name__ == "__main__":
    main()
