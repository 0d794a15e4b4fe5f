"""A real daemon in a folder of its own."""

from __future__ import annotations

import http.client
import itertools
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .build import environment, program, randc
from .wait import PATIENCE, wait_for
from .wire import Wire

_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|runtime error:")


def _own_ports() -> list[int]:
    """This pytest worker's part of the ports, shuffled because another run may use them too."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = range(20000 + worker, 32000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
    return random.SystemRandom().sample(ports, len(ports))


# In turn, because a port that has been given out looks free until its server binds it.
_PORTS = itertools.cycle(_own_ports())


def free_port() -> int:
    """A loopback port below the ephemeral range, so that it stays free while a server restarts."""
    while True:
        port = next(_PORTS)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


class Daemon:
    """Starts on entering a `with` block. Leaving it checks that the daemon stops cleanly.

    listen: addresses; "unix", "tcp" and "tls" stand for fresh ones.
    config: keys for a configuration file, with _ for -; a list repeats its key.
    metrics: serve /metrics on a free port.
    wrapper: a command to run the daemon under; popen: arguments for subprocess.Popen.
    """

    def __init__(
        self,
        *flags: object,
        listen: Sequence[str] = ("unix",),
        config: Mapping[str, object] | None = None,
        metrics: bool = False,
        env: Mapping[str, object] | None = None,
        binary: str = "randd",
        wrapper: Sequence[object] = (),
        wait: bool = True,
        **popen: Any,
    ) -> None:
        # pytest's own folders can be too long for a socket's path.
        self.folder = Path(tempfile.mkdtemp(prefix="randd-"))
        self.socket_path = self.folder / "randd.sock"
        self.config_path = self.folder / "randd.conf"
        words = [*wrapper, program(binary), *flags]
        for address in listen:
            words += ["--listen", self._expand(address)]
        if metrics:
            words += ["--metrics", self._expand("tcp")]
        if config is not None:
            self.write_config(config)
            words += ["--config", self.config_path]
        self.command = [str(word) for word in words]
        self._env = environment({"XDG_RUNTIME_DIR": self.folder, **(env or {})})
        self._popen = popen
        self._wait = wait
        self._end_seen = True

    def _expand(self, address: str) -> str:
        if address == "unix":
            return f"unix:{self.socket_path}"
        if address in ("tcp", "tls"):
            return f"{'tls:' if address == 'tls' else ''}127.0.0.1:{free_port()}"
        return address

    def write_config(self, config: Mapping[str, object]) -> None:
        with self.config_path.open("w") as file:
            for key, values in config.items():
                for value in values if isinstance(values, list) else [values]:
                    print(key.replace("_", "-"), "=", value, file=file)

    def start(self) -> None:
        """Starts it, or starts it again on the same addresses with a fresh log."""
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stderr=log, env=self._env, **self._popen
            )
        self._end_seen = False
        if self._wait:
            self.wait_for_log(r"\bready$")

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    @property
    def addresses(self) -> list[str]:
        return re.findall(r"listening on (.+)$", self.log, re.MULTILINE)

    @property
    def address(self) -> str:
        return self.addresses[0]

    @property
    def metrics_address(self) -> str:
        return str(re.findall(r"metrics on (.+)$", self.log, re.MULTILINE)[0])

    def wait_for_log(self, pattern: str, times: int = 1) -> list[Any]:
        """Returns re.findall's result once it has that many matches."""

        def matches() -> list[Any] | None:
            ended = self.process.poll() is not None
            found = re.findall(pattern, self.log, re.MULTILINE)
            if len(found) >= times:
                return found
            assert not ended, f"randd exited with {self.process.returncode}:\n{self.log}"
            return None

        return wait_for(matches, f"{pattern!r} in the log")

    def connect(self, **options: Any) -> Wire:
        return Wire(self.address, **options)

    def randc(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[Any]:
        return randc(*arguments, "--server", self.address, **options)

    def http(self, path: str, method: str = "GET") -> tuple[int, str]:
        connection = http.client.HTTPConnection(self.metrics_address, timeout=PATIENCE)
        try:
            connection.request(method, path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def metrics(self) -> dict[str, float]:
        """Each series, spelt as in /metrics, with its value."""
        lines = [line for line in self.http("/metrics")[1].splitlines() if line[0] != "#"]
        return {series: float(value) for series, value in (x.rsplit(" ", 1) for x in lines)}

    def memory(self, field: str = "VmRSS") -> int:
        """Bytes, from /proc/PID/status. VmHWM is the peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(rf"^{field}:\s+(\d+) kB", status, re.MULTILINE)[0]) * 1024

    def descriptors(self) -> int:
        return len(list(Path(f"/proc/{self.pid}/fd").iterdir()))

    def reload(self, config: Mapping[str, object] | None = None) -> bool:
        """Sends SIGHUP, and says whether the daemon took the new settings."""
        outcome = r"\b(reloaded|reload failed)\b"
        earlier = len(re.findall(outcome, self.log))
        if config is not None:
            self.write_config(config)
        self.process.send_signal(signal.SIGHUP)
        return bool(self.wait_for_log(outcome, earlier + 1)[-1] == "reloaded")

    def wait(self) -> int:
        """Waits for it to end. The status is then the test's to check."""
        status = self.process.wait(PATIENCE)
        self._end_seen = True
        assert not _SANITIZER_REPORT.search(self.log), self.log
        return status

    def stop(self, number: int = signal.SIGTERM) -> int:
        self.process.send_signal(number)
        return self.wait()

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def __enter__(self) -> Daemon:
        try:
            self.start()
        except BaseException:
            self._discard()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if not self._end_seen:
                status = self.stop()
                assert status == 0, f"randd exited with {status}:\n{self.log}"
        finally:
            self._discard()

    def _discard(self) -> None:
        if hasattr(self, "process"):
            self.process.kill()
            self.process.wait()
            print(self.log[-8000:], end="")  # pytest shows it if the test failed
        shutil.rmtree(self.folder)
