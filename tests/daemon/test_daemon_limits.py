"""Each limit turns away what passes it, says so, and lets go afterwards."""

import resource
import struct
import time

import pytest

from support import frame, pb
from support.checks import (
    KIB,
    MIB,
    assert_done,
    assert_failed,
    assert_fatal,
    assert_serves,
    gauge,
    limit_hits,
    wait_for_gauges,
    wait_until_empty,
)
from support.philox import philox_bits
from support.ring import Ring


def pause(wire, distribution="bits", params=None):
    """Leaves a request in flight, waiting for credit."""
    request = wire.request(distribution, params, endless=True, window=1)
    wire.expect("start")
    wire.expect("block")
    return request


def test_max_connections(start_server, dial):
    daemon = start_server(max_connections=3, tenant_connections=100)
    wires = [dial(address) for address in [*daemon.addresses, daemon.address]]
    for address in daemon.addresses:
        assert_fatal(dial(address, hello=False), pb.CODE_LIMIT, "connections")
    assert limit_hits(daemon, "connections") == 2
    wires.pop().close()
    wait_for_gauges(daemon, connections=2)
    for wire in [*wires, dial(daemon.address)]:
        assert_serves(wire)


def test_running_short_of_descriptors_is_a_refusal_too(start_daemon, dial):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 300))

    daemon = start_daemon("--backend", "cpu", "--loops", 2, preexec_fn=few_descriptors)
    wires = [dial(daemon.address, hello=False) for _ in range(200)]
    assert_fatal(wires[-1], pb.CODE_LIMIT, "connections")
    wires[64].send(hello={"protocol_version": 1})  # beyond the soft limit
    wires[64].expect("welcome")
    assert_done(Ring(wires[64]).ask("bits", count=9), philox_bits(9))


def test_max_frame_size_is_exact(start_server, dial):
    daemon = start_server(max_frame_size="1K")
    wire = dial(daemon.address)
    longest = frame(request={"distribution": "x" * 1018})
    assert len(longest) == 4 + KIB
    wire.socket.sendall(longest)
    assert_failed(wire.expect("end"), pb.CODE_UNKNOWN_NAME)
    wire.send(request={"distribution": "x" * 1019})
    assert_fatal(wire, pb.CODE_LIMIT, "1024")
    assert limit_hits(daemon, "frame-size") == 1


def test_max_requests(start_server, dial):
    daemon = start_server(max_requests=2)
    wire = dial(daemon.address)
    first, _ = pause(wire), pause(wire)
    assert_failed(wire.ask("bits", count=1).end, pb.CODE_LIMIT, "2", "requests")
    assert limit_hits(daemon, "requests") == 1
    assert_serves(dial(daemon.address))
    wire.send(cancel={"id": first})
    wire.collect(first)
    assert_serves(wire)


def test_a_client_that_keeps_to_max_requests_is_never_refused(start_server, dial):
    wire = dial(start_server(max_requests=1).address)
    for _ in range(100):
        assert len(wire.draw("bits", count=40_000)) == 160_000


def test_max_host_memory_bounds_rings_and_leaves_the_socket(start_server, dial):
    daemon = start_server(max_host_memory="8M", pool_size="1M", tenant_memory_share="100%")
    wire = dial(daemon.address)
    Ring(wire, id=100, slots=5, slot_bytes=MIB).close()
    wire.send(map={"id": 101, "slots": 5, "slot_bytes": MIB})
    assert_failed(wire.expect("end"), pb.CODE_LIMIT, "memory")
    assert limit_hits(daemon, "host-memory") == 1
    assert_done(wire.ask("bits", count=MIB), philox_bits(MIB))
    wire.send(unmap={"mapping": 100})
    wait_for_gauges(daemon, host_memory_used_bytes=MIB)
    Ring(wire, id=101, slots=5, slot_bytes=MIB)


def test_rings_cannot_take_the_memory_that_sockets_need(start_server, dial):
    daemon = start_server(max_host_memory="2M", pool_size="1M", tenant_memory_share="100%")
    greedy = dial(daemon.address)
    for power in range(20, 11, -1):
        for _ in range(2):
            greedy.send(map={"id": 1 + len(greedy.descriptors), "slots": 1, "slot_bytes": 2**power})
            kind = greedy.receive()[0]
    assert kind == "end"
    assert_done(dial(daemon.addresses[1]).ask("bits", count=MIB), philox_bits(MIB))


def test_max_host_memory_bounds_tables(start_server, dial):
    daemon = start_server(max_host_memory="8M", pool_size="1M")
    wire = dial(daemon.address)
    weights = {"weights": [1.0] * 50_000}
    for _ in range(30):
        wire.request("categorical", weights, endless=True, window=1)
        kind, content, _ = wire.receive()
        if kind == "end":
            break
        wire.expect("block")
        assert gauge(daemon, "host_memory_used_bytes") <= 8 * MIB
    assert_failed(content, pb.CODE_LIMIT, "memory")
    assert_serves(wire)
    wire.close()
    wait_until_empty(daemon)


def test_max_host_memory_bounds_frames(start_server, dial):
    daemon = start_server(max_host_memory="2M", pool_size="128K")
    wire = dial(daemon.address)
    wire.socket.sendall(struct.pack("<I", 16 * MIB) + bytes(2 * MIB))
    assert_fatal(wire, pb.CODE_LIMIT, "memory")
    wait_until_empty(daemon)


def test_a_frame_that_would_unpack_to_gigabytes_is_turned_away(start_server, dial):
    daemon = start_server()
    wire = dial(daemon.address)
    before = daemon.memory("VmHWM")
    body = frame(request={"id": 1, "distribution": "bits"})[4:] + b"\x78\x00" * (2 * MIB)
    wire.socket.sendall(struct.pack("<I", len(body)) + body)
    assert_fatal(wire, pb.CODE_LIMIT)
    assert daemon.memory("VmHWM") - before < 64 * MIB


def test_the_smallest_pool_serves_many_at_once(start_server, dial):
    daemon = start_server(pool_size="128K")
    wires = [dial(address) for address in daemon.addresses * 3]
    ids = [wire.request("bits", seed=seed, count=300_000) for seed, wire in enumerate(wires)]
    for seed in reversed(range(len(wires))):  # the others are stalled meanwhile
        assert_done(wires[seed].collect(ids[seed])[0], philox_bits(300_000, seed))
        assert gauge(daemon, "pool_used_bytes") <= gauge(daemon, "pool_limit_bytes") == 128 * KIB


@pytest.mark.parametrize("said", [b"", b"\x04\x00\x00\x00\x0a"], ids=["silent", "half a hello"])
def test_handshake_timeout(start_server, dial, said):
    daemon = start_server(handshake_timeout="50ms", stall_timeout="1d")
    wire = dial(daemon.address, hello=False)
    wire.socket.sendall(said)
    assert_fatal(wire, pb.CODE_TIMEOUT)
    assert limit_hits(daemon, "handshake-time") == 1


def test_stall_timeout_closes_the_stalled_and_nobody_else(start_server, dial):
    daemon = start_server(stall_timeout="500ms")
    idle, paused, holding, deaf, halting = (dial(daemon.address) for _ in range(5))
    pause(paused)
    Ring(holding, slots=1).fill()
    deaf.request("bits", endless=True)
    halting.socket.sendall(frame(describe={"id": 1})[:-1])
    assert_fatal(halting, pb.CODE_TIMEOUT)
    wait_for_gauges(daemon, connections=3)
    assert limit_hits(daemon, "stall-time") == 2
    for wire in idle, paused, holding:
        assert_serves(wire)


def test_a_trickle_does_not_keep_a_frame_open_for_ever(start_server, dial):
    wire = dial(start_server(stall_timeout="100ms").address)
    wire.socket.sendall(struct.pack("<I", MIB))
    with pytest.raises(ConnectionError):
        for _ in range(3000):
            wire.socket.sendall(b"\0")
            time.sleep(0.01)
    assert_fatal(wire, pb.CODE_TIMEOUT)
