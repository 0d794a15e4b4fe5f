"""Heavy tenants, one of each kind in KINDS. Each is a process that speaks the raw protocol.

    with Neighbour("seek", daemon) as neighbour:
        neighbour.wait_until_loading()

The daemon must listen on a Unix socket and then on TCP. A neighbour connects again whenever it is
turned away, and fails if the daemon finds one of its messages wrong.
"""

from __future__ import annotations

import ctypes
import itertools
import json
import mmap
import os
import resource
import select
import socket
import struct
import subprocess
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from support import PATIENCE, ROOT, Daemon, Wire, frame, parameters, pb, wait_for
from support.build import environment

GIB = 1 << 30
FIRST_USER = 60000
MAPPINGS_EACH = 65000 // 64
MAPPING_BATCH = 5
TINY = {"slots": 1, "slot_bytes": 4096}
# As much as the default max-host-memory. It bounds what a daemon that loses count leaves behind.
MAX_KEPT_BYTES = 4 * GIB
DEVICE_ARRAY_BYTES = 4 * GIB
RETRY_SECONDS = 0.02
PASSING_CODES = {pb.CODE_LIMIT, pb.CODE_TIMEOUT, pb.CODE_NO_MEMORY, pb.CODE_STOPPING}

# It starts at the Welcome, and yields the kind of reply that it waits for, or None to read no more.
# If it returns, or is refused, its connection closes.
Script = Generator[str | None, Any, None]


class Member(Wire):
    """One of a neighbour's connections."""

    def __init__(self, address: str, source: str, script: Callable[[Member], Script]) -> None:
        self.opened = time.monotonic()
        super().__init__(address, hello=False, source=source)
        # A reset leaves no port in TIME_WAIT.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.script = script(self)
        self.awaited: str | None = "welcome"
        self.settled = False  # it has taken all that it can
        self.stays = False  # a refusal does not close it, which would free what it has

    def map(self, count: int = 1, **fields: Any) -> int:
        """Returns the last one's id."""
        ids = range(self._last_id + 1, self._last_id + 1 + count)
        self._last_id += count
        self.socket.sendall(b"".join(frame(map={"id": id, **fields}) for id in ids))
        return self._last_id


def repeat(member: Member, distribution: str, params: Any = None, **fields: Any) -> Script:
    while True:
        member.request(distribution, params, **fields)
        yield "start"
        member.settled = True
        yield "end"


@cache
def covariance(dims: int = 1024) -> list[Any]:
    cov = [0.5] * dims**2
    cov[:: dims + 1] = [1.0] * dims
    return parameters({"mean": [0.0] * dims, "cov": cov})


@cache
def vectors_frame(id: int, **fields: Any) -> bytes:
    request = {"id": id, "distribution": "multivariate-normal", "parameters": covariance()}
    return frame(request=request | fields)


def slow_kernel(member: Member) -> Script:
    member.socket.sendall(vectors_frame(1, endless=True))
    yield "block"
    member.settled = True
    yield "end"


def seek(member: Member) -> Script:
    return repeat(
        member, "uniform", engine="curand-mt19937", dtype="f32", offset=9 * 10**9, count=16
    )


def covariances(member: Member) -> Script:
    for id in range(1, 5):
        member.socket.sendall(vectors_frame(id, count=1))
    # The first answer shows that they are well formed.
    yield "start"


def short_rows(member: Member) -> Script:
    return repeat(member, "normal", engine="xorwow", dtype="f32", streams=10**7, count=4)


def pipeline(member: Member) -> Script:
    for sent in itertools.count(1):
        member.request("gamma", {"shape": 0.3}, engine="mrg32k3a", count=8192)
        if sent >= 16:
            yield "end"
            member.settled = True


def seeds(member: Member) -> Script:
    while True:
        member.request("uniform", engine="curand-xorwow", seed=time.monotonic_ns(), count=16)
        yield "end"
        member.settled = True


@cache
def gpu_uuid() -> bytes:
    driver, uuid = ctypes.CDLL("libcuda.so.1"), ctypes.create_string_buffer(16)
    assert driver.cuInit(0) == 0 and driver.cuDeviceGetUuid_v2(uuid, 0) == 0
    return uuid.raw


def device_fill(member: Member) -> Script:
    mapping = member.map(slots=1, slot_bytes=DEVICE_ARRAY_BYTES, device_uuid=gpu_uuid())
    yield "mapping"
    while True:
        member.request("gamma", {"shape": 0.3}, count=DEVICE_ARRAY_BYTES // 8, mapping=mapping)
        left = DEVICE_ARRAY_BYTES
        while left:
            block = yield "block"
            member.settled = True
            member.send(release={"mapping": mapping, "slot": block.slot})
            left -= block.bytes


def mappings(member: Member) -> Script:
    member.stays = True
    for _ in range(MAPPINGS_EACH // MAPPING_BATCH):
        member.map(MAPPING_BATCH, **TINY)
        for _ in range(MAPPING_BATCH):
            yield "mapping"
    member.settled = True
    yield None


def unread_mappings(member: Member) -> Script:
    member.map(**TINY)
    # The first answer shows that they are well formed.
    yield "mapping"
    member.map(MAPPINGS_EACH - 1, **TINY)
    member.settled = True
    yield None


kept: deque[mmap.mmap] = deque()


def kept_rings(member: Member) -> Script:
    while True:
        mapping = member.map()
        size = (yield "mapping").bytes
        kept.append(mmap.mmap(member.descriptors[-1], size))
        member.send(unmap={"mapping": mapping})
        member.settled = mapping * size >= MAX_KEPT_BYTES
        if len(kept) * size > MAX_KEPT_BYTES:
            kept.popleft().close()


def buffers(member: Member) -> Script:
    member.request("bits", endless=True)
    yield "start"
    member.settled = True
    yield None


def connections(member: Member) -> Script:
    member.settled = True
    yield None


@dataclass(frozen=True)
class Kind:
    script: Callable[[Member], Script]
    connections: int
    on_unix: bool = False  # as another user; otherwise on TCP, from another address
    feature: str = ""  # that the daemon must have
    hoards: bool = False  # it takes room rather than time


KINDS = {
    "slow-kernel": Kind(slow_kernel, 2),
    "seek": Kind(seek, 4, feature="curand"),
    "covariances": Kind(covariances, 2),
    "short-rows": Kind(short_rows, 4),
    "pipeline": Kind(pipeline, 16),
    "seeds": Kind(seeds, 4, feature="curand"),
    "device-fill": Kind(device_fill, 2, on_unix=True, feature="device-memory"),
    "mappings": Kind(mappings, 64, on_unix=True, hoards=True),
    "unread-mappings": Kind(unread_mappings, 64, on_unix=True, hoards=True),
    "kept-rings": Kind(kept_rings, 1, on_unix=True, hoards=True),
    "buffers": Kind(buffers, 1000, on_unix=True, hoards=True),
    "connections": Kind(connections, 10000, hoards=True),
}


class Crowd:
    """A neighbour's own process. It answers each line of its input with a report."""

    def __init__(self, name: str, address: str) -> None:
        self.kind, self.address, self.number = KINDS[name], address, list(KINDS).index(name)
        self.epoll = select.epoll()
        self.members: dict[int, Member] = {}
        self.tally: Counter[str] = Counter()
        self.retry_at = 0.0
        # When the latest connection to be served, and to meet a limit or finish, was opened.
        # That tells a restarted daemon from the one before it.
        self.served = self.limited = 0.0

    def report(self) -> dict[str, Any]:
        settled = [member.opened for member in self.members.values() if member.settled]
        full = min(settled) if len(settled) == self.kind.connections else 0
        return {"served": self.served, "full": max(full, self.limited), "tally": self.tally}

    def open(self) -> None:
        user = os.geteuid()
        try:
            if self.kind.on_unix:
                os.seteuid(FIRST_USER + self.number)
            member = Member(self.address, f"127.0.0.{2 + self.number}", self.kind.script)
        except (ConnectionError, FileNotFoundError):
            self.retry_at = time.monotonic() + RETRY_SECONDS
            return
        finally:
            os.seteuid(user)
        self.members[member.socket.fileno()] = member
        self.epoll.register(member.socket, select.EPOLLIN)
        # If this fails, reading finds the reason.
        with suppress(ConnectionError):
            member.send(hello={"protocol_version": 1})

    def take_reply(self, member: Member) -> bool:
        """False if the connection is to close."""
        kind, reply, _ = member.receive()
        error = reply if kind == "fatal" else reply.error if kind == "end" else None
        if error and error.code:
            assert error.code in PASSING_CODES, f"refused: {error}"
            if error.code != pb.CODE_STOPPING:
                self.tally["refusals"] += 1
                self.limited = max(self.limited, member.opened)
                self.retry_at = time.monotonic() + RETRY_SECONDS
            return kind == "end" and member.stays
        if kind == member.awaited:
            member.awaited = member.script.send(None if kind == "welcome" else reply)
        # A Welcome alone counts only for a neighbour that wants nothing more.
        if kind != "stopping" and (kind != "welcome" or member.settled):
            self.tally["replies"] += 1
            self.served = max(self.served, member.opened)
        while member.descriptors:
            os.close(member.descriptors.pop())
        if not member.awaited:
            self.epoll.modify(member.socket, select.EPOLLRDHUP)
        return True

    def serve(self, member: Member) -> None:
        try:
            if member.awaited and self.take_reply(member):
                return
        except StopIteration:
            self.tally["replies"] += 1
            self.served = self.limited = max(self.served, member.opened)
        except ConnectionError:
            pass
        del self.members[member.socket.fileno()]
        member.close()

    def run(self) -> None:
        self.epoll.register(0, select.EPOLLIN)
        while True:
            opening = len(self.members) < self.kind.connections
            if opening := opening and time.monotonic() >= self.retry_at:
                self.open()
            for descriptor, _ in self.epoll.poll(0 if opening else RETRY_SECONDS):
                if descriptor:
                    self.serve(self.members[descriptor])
                elif os.read(0, 1):
                    print(json.dumps(self.report()), flush=True)
                else:
                    return


def missing(name: str, daemon: Daemon) -> str:
    """The reason why this neighbour cannot run here, if there is one."""
    kind = KINDS[name]
    with daemon.connect() as wire:
        if kind.feature and kind.feature not in wire.welcome.features:
            return f"the daemon lacks the feature {kind.feature}"
    if kind.on_unix and os.geteuid() != 0:
        return "only root can connect as another user"
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < kind.connections + 100:
        return "the hard limit on open files is too low"
    return ""


class Neighbour:
    def __init__(self, name: str, daemon: Daemon) -> None:
        self.name = name
        daemon.folder.chmod(0o711)
        address = daemon.addresses[0 if KINDS[name].on_unix else 1]
        self.process = subprocess.Popen(
            [sys.executable, __file__, name, address],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment({"PYTHONPATH": ROOT / "tests"}),
            bufsize=0,
        )

    def report(self) -> Any:
        assert self.process.stdin and self.process.stdout
        assert self.process.poll() is None, f"the neighbour {self.name} has failed"
        self.process.stdin.write(b"\n")
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], f"{self.name} is stuck"
        line = self.process.stdout.readline()
        assert line, f"the neighbour {self.name} has failed"
        return json.loads(line)

    def wait_until_served(self, since: float = 0) -> None:
        """On a connection that it opened after this time.monotonic()."""
        wait_for(lambda: self.report()["served"] > since, f"{self.name} to be served")

    def wait_until_loading(self, since: float = 0) -> None:
        """The same, and until it has all that it can get."""
        self.wait_until_served(since)
        wait_for(lambda: self.report()["full"] > since, f"{self.name} to take all that it can")

    def __enter__(self) -> Neighbour:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()


if __name__ == "__main__":
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    Crowd(*sys.argv[1:]).run()
