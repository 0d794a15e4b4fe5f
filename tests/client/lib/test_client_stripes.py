"""Striping with bad servers. Every timeout is an hour, so only moving late stripes ends a call."""

import functools
import math
from contextlib import ExitStack, closing

import pytest
from mock_server import BITS, MockServer, block, end, start, values
from proxy import Proxy, Unreachable

from support import pb
from support.checks import MIB
from support.philox import philox_bits

COUNT = 10 * MIB + 1
FILL = {**BITS, "count": COUNT, "capacity": 4 * COUNT}
HOUR = dict.fromkeys(["connect_ms", "silence_ms", "failover_ms"], 3_600_000)
FAULTS = {
    "slow": lambda daemon: Proxy(daemon.address, rate=1000),
    "mute in a block": lambda daemon: Proxy(daemon.address, mute_after=1.5 * MIB),
    "never greets": lambda _: MockServer(tcp=True),
    "connect hangs": lambda _: Unreachable(),
}


@functools.cache
def expected():
    return philox_bits(COUNT)


@pytest.fixture
def keep():
    with ExitStack() as servers:
        yield lambda server: servers.enter_context(closing(server))


@pytest.mark.parametrize("threads", [0, 3])
@pytest.mark.parametrize("kind", ["fill", "read"])
@pytest.mark.parametrize("fault", FAULTS)
def test_the_good_daemon_takes_over(probe, daemon, keep, fault, kind, threads):
    bad = keep(FAULTS[fault](daemon))
    probe.open(bad.address, daemon.address, stripe=1, threads=threads, **HOUR)
    probe.call(f"start_{kind}", **FILL)
    assert (probe.wait().data if kind == "fill" else probe.read()) == expected()
    got = probe.fill(**BITS, count=2, capacity=8, slot=1)
    assert (got.data, got.server) == (expected()[:8], daemon.address)


@pytest.mark.parametrize("kind", ["fill", "read"])
def test_stripes_that_fail_over_to_a_mute_daemon_move_on(probe, daemon, mock, tmp_path, kind):
    probe.open(f"unix:{tmp_path}/absent", mock.address, daemon.address, stripe=1, **HOUR)
    probe.call(f"start_{kind}", **FILL)
    assert (probe.wait().data if kind == "fill" else probe.read()) == expected()


@pytest.mark.parametrize("transport", ["auto", "shm"])
def test_a_daemon_whose_ring_is_full_counts_as_done(probe, start_daemon, mock, transport):
    daemon = start_daemon("--ring-slots=2", "--ring-slot-size=64K")
    probe.open(mock.address, daemon.address, stripe=1, transport=transport, **HOUR)
    probe.start_read(**FILL)
    assert probe.read() == expected()


def test_the_poll_descriptor_announces_a_late_stripe(probe, daemon, mock):
    probe.open(mock.address, daemon.address, stripe=1, **HOUR)
    probe.start_fill(**FILL)
    while probe.poll() and probe.process() and probe.wait(status=None, timeout=0).status == "again":
        pass
    assert probe.wait().data == expected()


def test_only_the_rest_of_a_late_stripe_moves_and_what_comes_later_is_dropped(probe, start_mock):
    late, good = start_mock(), start_mock()
    probe.open(late.address, good.address, stripe=1, **HOUR)
    probe.begin("fill", **BITS, count=2 * MIB, capacity=8 * MIB)
    slow, quick = (mock.accept().welcome(max_payload_bytes=4 * MIB) for mock in (late, good))
    id = slow.expect("request").id
    slow.send(start(id), block(id, 0, 7))
    assert quick.serve().part == pb.Part(first=MIB, count=MIB)
    assert slow.expect("cancel").id == id
    slow.send(block(id, 7, 1)[:-4], b"late", end(id, "CANCELLED"))
    assert quick.serve().part == pb.Part(first=7, count=MIB - 7)
    got = probe.answer()
    assert (got.data, got.server, got.failovers) == (values(0, 2 * MIB), good.address, 0)


def test_a_late_daemon_is_left_out_of_the_next_request(probe, start_mock):
    late, good = start_mock(), start_mock()
    request = {**BITS, "count": 2 * MIB, "capacity": 8 * MIB}
    probe.open(late.address, good.address, stripe=1, **HOUR)
    probe.start_fill(**request)
    peer = good.accept()
    # The penalty is 12 times what the good daemon took, so this makes it outlast the test.
    probe.wait(status="again", timeout=500)
    probe.begin("wait")
    peer.welcome(max_payload_bytes=4 * MIB).serve()
    peer.serve()
    probe.answer()
    probe.start_fill(**request, slot=1)
    assert [peer.expect("request").part.first for _ in range(2)] == [0, MIB]


def test_a_daemon_that_was_late_takes_over_when_the_other_goes_mute(probe, daemon, keep):
    first, second = keep(Proxy(daemon.address, mute_after=0)), keep(Proxy(daemon.address))
    probe.open(first.address, second.address, stripe=1, **HOUR)
    assert probe.fill(**FILL).data == expected()
    first.mute_after, second.mute_after = math.inf, 0
    got = probe.fill(**FILL)
    assert (got.data, got.server) == (expected(), first.address)
