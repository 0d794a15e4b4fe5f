"""Black-box tests of the daemon: they see its sockets, its log, its metrics and /proc."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import Daemon, Wire

# Small blocks reach every path with few bytes.
SMALL_BLOCKS = {"backend": "cpu", "block_size": "64K", "threads": 2, "loops": 2}


@pytest.fixture(scope="session")
def server():
    """Shared, on a Unix socket and on TCP."""
    with Daemon(listen=["unix", "tcp"], config=SMALL_BLOCKS) as running:
        yield running


@pytest.fixture
def start_server(start_daemon):
    """One of the test's own, with metrics. Keywords are settings."""

    def start(listen=("unix", "tcp"), binary="randd", env=None, **settings):
        config = {**SMALL_BLOCKS, **settings}
        return start_daemon(listen=listen, binary=binary, env=env, config=config, metrics=True)

    return start


@pytest.fixture
def dial():
    """Takes Wire's arguments and gives a connection that closes with the test."""
    with ExitStack() as wires:
        yield lambda *arguments, **options: wires.enter_context(Wire(*arguments, **options))


@pytest.fixture
def wire(server, dial):
    return dial(server.address)


@pytest.fixture
def socket_path():
    """In an empty folder with a short name."""
    with tempfile.TemporaryDirectory(prefix="randd-") as folder:
        yield Path(folder) / "socket"
