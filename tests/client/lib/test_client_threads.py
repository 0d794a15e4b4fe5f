"""A client's threads, with local and with real daemons."""

import functools
import re
import signal
from pathlib import Path

import pytest
from mock_server import BITS, block, failure, start, values

from support import SANITIZERS, pb
from support.checks import MIB
from support.philox import philox_bits

COUNT = 5 * MIB + 3
FILL = {**BITS, "count": COUNT, "capacity": 4 * COUNT}


@functools.cache
def expected():
    return philox_bits(COUNT)


def workers(probe):
    tasks = Path(f"/proc/{probe.popen.pid}/task").iterdir()
    return sorted(task for task in tasks if (task / "comm").read_text() == "librandd\n")


def metric(daemon, name):
    return sum(value for series, value in daemon.metrics().items() if series.startswith(name))


@pytest.fixture(params=["local", "socket", "shm", "tcp", "tls"])
def threaded(request, probe, start_daemon, certificates, tls_options):
    """A probe whose client has three threads."""
    if request.param == "local":
        probe.open("local", threads=3)
    elif request.param in ("socket", "shm"):
        probe.open(start_daemon().address, transport=request.param, threads=3)
    else:
        daemon = start_daemon(*certificates.daemon_flags(), listen=["tls", "tcp"])
        probe.open(daemon.addresses[request.param == "tcp"], threads=3, **tls_options())
    return probe


def test_fills_and_reads_give_the_same_bytes_on_the_same_threads(threaded):
    assert threaded.fill(**FILL).data == expected()
    started = workers(threaded)
    assert len(started) == 3
    threaded.start_read(**FILL)
    threaded.start_fill(**FILL, slot=1)
    assert threaded.read() == expected()
    got = threaded.wait(slot=1)
    assert (got.data, got.failovers) == (expected(), 0)
    assert workers(threaded) == started


def test_the_poll_descriptor_announces_what_threads_have_done(threaded):
    threaded.start_fill(**FILL, slot=1)
    threaded.start_read(**FILL)
    read, last, fill = b"", None, None
    while (last, fill) != ("end", "ok"):
        threaded.poll()
        threaded.process()
        fill = threaded.wait(status=None, timeout=0, slot=1).status
        while (last := (got := threaded.next_block(status=None, timeout=0)).status) == "ok":
            read += got.data
    assert read == threaded.wait(slot=1).data == expected()
    threaded.process()
    threaded.poll(status="again", timeout=0)


@pytest.mark.skipif("thread" in SANITIZERS, reason="TSan allows no new thread after such a fork")
def test_a_child_starts_threads_of_its_own_and_leaves_its_parents_alone(threaded):
    threaded.start_read(**FILL)
    first = threaded.next_block().data
    threaded.start_fill(**FILL, slot=1)
    threaded.fork()
    threaded.next_block(status="forked")
    threaded.wait(status="forked", slot=1)
    assert threaded.fill(**FILL, slot=2).data == expected()
    assert threaded.exit().child_status == 0
    assert first + threaded.read() == expected()
    got = threaded.wait(slot=1)
    assert (got.data, got.failovers) == (expected(), 0)


def test_nothing_is_written_after_a_transfer_is_closed(threaded):
    for _ in range(5):
        threaded.start_fill(**FILL)
        threaded.wait(status=None, timeout=1)
        threaded.transfer_close(protect=1)
    assert threaded.fill(**FILL).data == expected()


def test_an_endless_read_ends_with_its_stream(threaded):
    request = {**BITS, "dtype": "u64", "endless": 1, "origin": 2**64 - 6 * MIB}
    threaded.start_read(**request)
    data = b""
    while (got := threaded.next_block(status=None)).status == "ok":
        data += got.data
    assert len(workers(threaded)) == 3
    assert data == philox_bits(6 * MIB, offset=request["origin"])
    assert got.status == "invalid" and "stream's end" in got.message


def test_tables_and_vectors_are_the_same_with_threads(probe, daemon):
    weights = {"distribution": "categorical", "params": {"weights": [1.0, 0.5, 3.0] * 100}}
    sphere = {"distribution": "sphere", "params": {"dims": 3}, "streams": 7, "engine": "xorwow"}
    requests = [
        {**weights, "dtype": "i64", "count": MIB + 1, "capacity": 8 * MIB + 8},
        {**sphere, "count": 70_001, "capacity": 7 * 70_001 * 24},
    ]
    for request in requests:
        probe.open("local")
        whole = probe.fill(**request).data
        for address in ("local", daemon.address):
            probe.open(address, threads=4)
            probe.start_read(**request)
            assert probe.read() == probe.fill(**request, slot=1).data == whole


@pytest.mark.parametrize(("threads", "count"), [(0, COUNT), (1, COUNT), (8, 2 * MIB - 1)])
def test_no_thread_starts_unless_it_is_asked_for_and_needed(probe, threads, count):
    probe.open("local", threads=threads)
    assert probe.fill(**BITS, count=count, capacity=4 * count).data == expected()[: 4 * count]
    assert not workers(probe)


def test_values_that_are_not_portable_stay_on_one_connection(probe, mock):
    peer = probe.connect_to(mock, options={"threads": 4})
    probe.begin("fill", **FILL, engine="curand-xorwow")
    request = peer.expect("request")
    assert not request.HasField("part")
    peer.send(failure(request.id, pb.CODE_UNSUPPORTED))
    probe.answer("unsupported")
    assert not workers(probe) and not mock.was_dialled()


def test_threads_block_signals_and_end_with_the_client(probe, daemon):
    before = probe.close() and probe.descriptors()
    probe.open(daemon.address, threads=2)
    probe.fill(**FILL)
    masks = [re.findall(r"SigBlk:\s+(\w+)", (t / "status").read_text())[0] for t in workers(probe)]
    blockable = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}
    assert len(masks) == 2
    assert all(int(mask, 16) >> (number - 1) & 1 for mask in masks for number in blockable)
    probe.close()
    assert probe.descriptors() == before


def test_each_thread_keeps_one_connection_and_one_ring(probe, start_daemon):
    daemon = start_daemon(metrics=True)
    probe.open(daemon.address, threads=3)
    for _ in range(8):
        probe.fill(**FILL)
    assert metric(daemon, "randd_connections_accepted_total") == 1 + 3
    assert 1 <= probe.shared_mappings() <= 3


@pytest.mark.parametrize("limit", [1, 3])
def test_a_daemon_may_refuse_the_threads_connections(probe, start_daemon, limit):
    probe.open(start_daemon(f"--tenant-connections={limit}").address, threads=6)
    got = probe.fill(**FILL)
    assert (got.data, got.failovers) == (expected(), 0)
    probe.start_read(**FILL)
    assert probe.read() == expected()
    assert probe.fill(**BITS, count=2, capacity=8).data == expected()[:8]


def test_a_buffer_that_is_too_small_is_refused(threaded):
    assert "too few" in threaded.fill(status="invalid", **{**FILL, "capacity": 4 * MIB}).message


@pytest.mark.parametrize("stripe", [0, 1])
@pytest.mark.parametrize("spare", ["daemon", "local"])
def test_threads_fail_over(probe, start_daemon, spare, stripe):
    first = start_daemon()
    second = start_daemon().address if spare == "daemon" else "local"
    probe.open(first.address, second, threads=2, stripe=stripe)
    count = 3 * COUNT
    probe.start_read(**BITS, count=count)
    data = probe.next_block().data
    first.kill()
    rest = list(probe.blocks())
    assert data + b"".join(each.data for each in rest) == philox_bits(count)
    assert rest[-1].server == second


def test_a_thread_that_loses_its_connection_keeps_the_whole_blocks(probe, mock):
    probe.connect_to(mock, options={"threads": 2})
    probe.start_read(**BITS, count=2 * MIB)
    peers = [mock.accept().welcome() for _ in range(2)]
    asked = {peer.expect("request").part.first: peer for peer in peers}
    asked[0].send(start(1), block(1, 0, 5), block(1, 5, 5)[:-1])
    asked[0].expect("request")
    asked[0].close()
    assert probe.next_block().data == values(0, 5)
    probe.next_block(status="again", timeout=0)
    again = mock.accept().welcome()
    assert 5 in {again.expect("request").part.first for _ in range(2)}
