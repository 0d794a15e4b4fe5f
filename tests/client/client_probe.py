"""Drives librandd through test-client-probe: probe/probe.h has the rules."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from support import PATIENCE, program
from support.build import environment

TRANSPORTS = {"auto": 0, "socket": 1, "shm": 2}
Answer = SimpleNamespace


def _parameter(name: str, value: Any) -> tuple[str, Any]:
    if isinstance(value, np.ndarray):
        return f"file{value.dtype.str[1:]}:{name}", value
    if isinstance(value, list):
        return f"array:{name}", ",".join(map(repr, value))
    if isinstance(value, int):
        return f"{'int' if value < 2**63 else 'uint'}:{name}", value
    return f"{'word' if isinstance(value, str) else 'real'}:{name}", value


class Probe:
    """probe.fill(count=1) makes a call. begin and answer let a test play the server in between."""

    def __init__(self, env: Mapping[str, object] | None = None) -> None:
        pipe = subprocess.PIPE
        self._busy = False
        self._files: list[Any] = []
        self.popen = subprocess.Popen(
            program("test-client-probe"), stdin=pipe, stdout=pipe, env=environment(env)
        )

    def _spell(self, value: Any) -> Any:
        """An array goes in a file, which lasts until the answer."""
        if not isinstance(value, np.ndarray):
            return value
        self._files.append(tempfile.NamedTemporaryFile())  # noqa: SIM115
        value.tofile(self._files[-1].name)
        return self._files[-1].name

    def begin(self, command: str, params: Mapping[str, Any] | None = None, **words: Any) -> None:
        words.update(_parameter(*each) for each in (params or {}).items())
        if words.get("box"):
            words["box"] = "".join("{}:{}:{},".format(*axis) for axis in words["box"])
        given = (f"{k}={self._spell(v)}" for k, v in words.items() if v is not None)
        line = "\t".join([command, *given])
        assert self.popen.stdin
        self.popen.stdin.write(f"{line}\n".encode())
        self.popen.stdin.flush()
        self._busy = True

    def answer(self, status: str | None = "ok") -> Answer:
        """Checks the status unless that is None."""
        assert self.popen.stdout
        line = self.popen.stdout.readline().decode()
        assert line, f"the probe ended with {self.popen.wait()}"
        self._busy = False
        while self._files:
            self._files.pop().close()
        words: dict[str, Any] = {}
        for name, value in (word.split("=", 1) for word in line[:-1].split("\t")):
            if name.endswith("[]"):
                words.setdefault(name[:-2], []).append(value)
            else:
                words[name] = int(value) if value.isdigit() else value
        answer = Answer(**words, data=self.popen.stdout.read(words["bytes"]))
        assert status in (None, words.get("status", "ok")), line
        return answer

    def call(self, command: str, status: str | None = "ok", **words: Any) -> Answer:
        self.begin(command, **words)
        return self.answer(status)

    def __getattr__(self, command: str) -> Callable[..., Answer]:
        return partial(self.call, command)

    def open(self, *servers: str, transport: str = "auto", **options: Any) -> None:
        """Closes the last client. Deadlines that are not given outlast any pause."""
        patient = dict.fromkeys(["connect_ms", "silence_ms", "failover_ms"], int(PATIENCE * 1000))
        words = {**patient, "transport": TRANSPORTS[transport], **options}
        self.call("open", servers=",".join(servers) if servers else None, **words)

    def connect_to(
        self, *mocks: Any, options: Mapping[str, Any] | None = None, **welcome: Any
    ) -> Any:
        """Opens a client for these mocks or addresses, and returns the first mock's Peer."""
        self.open(*(getattr(mock, "address", mock) for mock in mocks), **(options or {}))
        self.begin("connect")
        peer = mocks[0].accept().welcome(**welcome)
        self.answer()
        return peer

    def blocks(self, slot: int = 0) -> Iterator[Answer]:
        """A read's blocks to its end, which must be a good one."""
        while (block := self.call("next_block", None, slot=slot)).status == "ok":
            yield block
        assert block.status == "end", block.message

    def read(self, slot: int = 0) -> bytes:
        return b"".join(block.data for block in self.blocks(slot))

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.popen.pid}/fd"))

    def shared_mappings(self) -> int:
        return Path(f"/proc/{self.popen.pid}/maps").read_text().count("/memfd:")

    def __enter__(self) -> Probe:
        return self

    def __exit__(self, *_: object) -> None:
        """The probe fails here if the library has leaked."""
        if self._busy:
            self.popen.kill()
        try:
            self.popen.communicate(timeout=PATIENCE)
        finally:
            self.popen.kill()
        assert self.popen.wait() == 0
