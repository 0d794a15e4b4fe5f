"""Assertions and queries that the tests of the daemon share."""

from typing import Any

import pytest

from .daemon import Daemon
from .philox import philox_bits
from .wait import wait_for
from .wire import Closed, Reply, Wire, pb

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30


def assert_serves(wire: Wire) -> None:
    """Checks that the connection works, and that no other reply was in flight."""
    assert wire.draw("bits", seed=77, count=5) == philox_bits(5, 77)


def assert_done(reply: Reply, expected: bytes) -> None:
    assert reply.end.outcome == pb.End.OUTCOME_DONE, reply.end
    same = reply.data == expected  # pytest would take minutes to show a difference
    assert same, f"{len(reply.data)} bytes differ from the {len(expected)} expected"


def assert_failed(end: Any, code: int, *words: str) -> None:
    assert (end.outcome, end.error.code) == (pb.End.OUTCOME_FAILED, code), end
    assert all(word in end.error.message for word in words), end


def assert_closed(wire: Wire) -> None:
    with pytest.raises(Closed, match="after 0 of"):
        wire.read(1)


def assert_fatal(wire: Wire, code: int, *words: str) -> None:
    """Skips replies in flight, then expects this error and the end of the connection."""
    while (received := wire.receive())[0] != "fatal":
        pass
    error = received[1]
    assert error.code == code and all(word in error.message for word in words), error
    assert_closed(wire)


def gauge(daemon: Daemon, name: str) -> float:
    return daemon.metrics()[f"randd_{name}"]


def held_memory(daemon: Daemon) -> float:
    """Host memory that is counted for clients. The pool always counts, and is left out."""
    return gauge(daemon, "host_memory_used_bytes") - gauge(daemon, "pool_limit_bytes")


def limit_hits(daemon: Daemon, limit: str) -> float:
    return gauge(daemon, f'limit_hits_total{{limit="{limit}"}}')


def wait_for_gauges(daemon: Daemon, **values: float) -> None:
    def reached() -> bool:
        now = daemon.metrics()
        return all(now[f"randd_{name}"] == value for name, value in values.items())

    wait_for(reached, str(values))


def wait_until_empty(daemon: Daemon) -> None:
    """Waits until the daemon's metrics show that it holds nothing for any client."""
    counts = ["connections", "tenants", "requests_in_flight", "mappings"]
    sizes = ["pool_used_bytes", "gpu_memory_used_bytes"]
    wait_for_gauges(daemon, **dict.fromkeys(counts + sizes, 0))
    wait_for_gauges(daemon, host_memory_used_bytes=gauge(daemon, "pool_limit_bytes"))
