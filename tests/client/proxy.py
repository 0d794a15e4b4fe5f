"""A loopback proxy that makes a daemon slow or mute."""

from __future__ import annotations

import contextlib
import math
import socket
import threading


class Proxy:
    """Passes on rate bytes a second from the daemon, and nothing after mute_after in all.

    Both may be changed while it runs. passed counts those bytes.
    """

    def __init__(self, address: str, rate: float = math.inf, mute_after: float = math.inf) -> None:
        self.rate, self.mute_after, self.passed = rate, mute_after, 0
        self._path = address.removeprefix("unix:")
        self._closed = threading.Event()
        self._turn = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, daemon = self._listener.accept()[0], socket.socket(socket.AF_UNIX)
                self._sockets += [client, daemon]
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                daemon.connect(self._path)
                for ends in (client, daemon, False), (daemon, client, True):
                    threading.Thread(target=self._forward, args=ends, daemon=True).start()

    def _admit(self, size: int) -> None:
        with self._turn:
            while self.passed + size > self.mute_after and not self._closed.wait(0.01):
                pass
            self._closed.wait(size / self.rate)
            self.passed += size

    def _forward(self, source: socket.socket, sink: socket.socket, limited: bool) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if limited:
                    self._admit(len(data))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self._closed.set()
        for each in self._sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()


class Unreachable:
    """A loopback port whose backlog is full, so that a connect to it hangs."""

    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=0)
        self._filler = socket.create_connection(self._listener.getsockname())
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"

    def close(self) -> None:
        self._filler.close()
        self._listener.close()
