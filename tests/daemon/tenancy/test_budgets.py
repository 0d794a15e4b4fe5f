"""What a client makes the daemon hold counts against its tenant, and leaves others room."""

import fcntl
import os
import signal
import socket
import struct
import termios
from contextlib import suppress

import pytest

from support import Closed, frame, pb, wait_for
from support.checks import (
    KIB,
    MIB,
    assert_closed,
    assert_done,
    assert_failed,
    assert_fatal,
    assert_serves,
    gauge,
    held_memory,
    limit_hits,
    wait_for_gauges,
    wait_until_empty,
)
from support.philox import philox_bits
from support.ring import Ring
from support.tenants import as_user, tenant

TINY = {"slots": 1, "slot_bytes": 4 * KIB}


def map_all(wire, **shape):
    """Maps until it is refused, and returns how many it got and the End."""
    for count in range(1000):
        wire.send(map={"id": 1 + count, **shape})
        kind, content, _ = wire.receive()
        if kind == "end":
            return count, content
    pytest.fail("there is no limit")


def dial_as(user, daemon, dial):
    with as_user(daemon, user):
        return dial(daemon.address)


# ---- Mappings ----


def test_a_tenant_has_a_share_of_the_mappings(start_server, dial):
    daemon = start_server(max_mappings=40)
    count, end = map_all(dial(daemon.address), **TINY)
    assert count == 30
    assert_failed(end, pb.CODE_LIMIT, "tenant-memory-share of max-mappings")
    assert map_all(dial(daemon.address), **TINY)[0] == 0
    assert_done(Ring(dial_as(1, daemon, dial)).ask("bits", count=MIB), philox_bits(MIB))


@pytest.mark.parametrize(
    ("limit", "shape"),
    [
        ({"max_mappings": 256}, TINY),
        ({"max_host_memory": "256M", "pool_size": "1M"}, {"slots": 1, "slot_bytes": MIB}),
    ],
)
def test_several_greedy_tenants_leave_room_for_a_modest_one(start_server, dial, limit, shape):
    daemon = start_server(**limit)
    counts = [map_all(dial_as(user, daemon, dial), **shape)[0] for user in range(1, 5)]
    assert counts[0] > 180 and counts[1] > 40
    Ring(dial(daemon.address), **shape)


def test_a_ring_counts_for_as_long_as_its_client_keeps_it(start_server, dial):
    daemon = start_server(max_host_memory="17M", pool_size="1M")
    wire = dial(daemon.address)
    shape = {"slots": 5, "slot_bytes": MIB}
    rings = []
    for number in 1, 2:
        rings.append(Ring(wire, id=number, **shape))
        wire.send(unmap={"mapping": number})
    wire.send(map={"id": 3, **shape})
    assert_failed(wire.expect("end"), pb.CODE_LIMIT, "max-host-memory")
    rings.pop().close()
    Ring(wire, id=3, **shape).close()

    wire.close()
    wait_for_gauges(daemon, connections=0, mappings=0, mappings_held=1)
    assert held_memory(daemon) == 5 * MIB
    rings.pop().close()
    wait_until_empty(daemon)


def test_a_descriptor_counts_until_it_is_received_or_thrown_away(start_server, dial):
    daemon = start_server(max_mappings=40)
    deaf = dial(daemon.address)
    deaf.socket.sendall((frame(map={"id": 1, **TINY}) + frame(unmap={"mapping": 1})) * 50)
    wait_for(lambda: limit_hits(daemon, "tenant-share") == 20, "the refusals")
    deaf.socket.shutdown(socket.SHUT_WR)
    wait_for_gauges(daemon, connections=0, mappings=0, mappings_held=30)
    deaf.close()
    wait_for_gauges(daemon, mappings_held=0)


def test_unsent_descriptors_cannot_use_up_the_open_files(start_daemon, dial):
    daemon = start_daemon(
        "--backend=cpu",
        "--socket-buffer=4K",
        "--block-size=64K",
        metrics=True,
        wrapper=["prlimit", "--nofile=1024"],
    )
    for wire in [dial(daemon.address) for _ in range(100)]:
        wire.request("bits", count=MIB)
        wire.expect("start")
        wire.expect("block")
        wait_for(lambda wire=wire: unread_bytes(wire), "the next block")
        wire.send(map={"id": 9, **TINY})
    wait_for(lambda: limit_hits(daemon, "tenant-share") == 76, "the refusals")
    assert gauge(daemon, "mappings_unsent") == 24
    Ring(dial_as(1, daemon, dial), **TINY)


def test_a_freed_ring_makes_room_at_once_beside_many_others(start_server, dial):
    daemon = start_server(max_host_memory="129M", pool_size="1M", max_requests=4000)
    neighbour = dial_as(1, daemon, dial)
    for number in range(1, 3000):
        neighbour.send(map={"id": number, **TINY})
        neighbour.expect("mapping")
        os.close(neighbour.descriptors.pop())
    wire = dial(daemon.address)
    for _ in range(20):
        Ring(wire, id=1, slots=1, slot_bytes=64 * MIB).close()
        wire.send(unmap={"mapping": 1})


# ---- Sockets ----


def unread_bytes(wire):
    return struct.unpack("i", fcntl.ioctl(wire.socket, termios.FIONREAD, b"1234"))[0]


def test_stalled_readers_hold_only_their_share_of_socket_buffers(start_server, dial):
    daemon = start_server(max_socket_memory="2M", socket_buffer="128K")
    wires = [dial(daemon.address) for _ in range(40)]
    for wire in wires:
        wire.request("bits", count=MIB)
    wait_for(lambda: all(unread_bytes(wire) > 32 * KIB for wire in wires), "the buffers to fill")
    wait_for_gauges(daemon, socket_memory_used_bytes=1536 * KIB)
    assert sum(map(unread_bytes, wires)) <= 1536 * KIB + 40 * 100 * KIB
    for wire in wires:
        assert_done(wire.collect(1)[0], philox_bits(MIB))
    wait_for_gauges(daemon, socket_memory_used_bytes=0, connections=40)


def test_unread_bytes_count_after_the_daemon_has_closed(start_server, dial):
    daemon = start_server(socket_buffer="128K")
    for keeps_its_end in False, True:
        wire = dial(daemon.address)
        wire.request("bits", endless=True)
        wait_for(lambda wire=wire: unread_bytes(wire) > 128 * KIB, "the buffer to fill")
        wire.socket.shutdown(socket.SHUT_WR) if keeps_its_end else wire.close()
        wait_for_gauges(daemon, connections=0, socket_memory_used_bytes=256 * KIB * keeps_its_end)


def test_unread_replies_count(start_server, dial):
    daemon = start_server(max_host_memory="1M", pool_size="128K", max_socket_memory=0)
    wires = [dial(daemon.address) for _ in range(20)]
    small = frame(request={"id": 1, "distribution": "bits", "count": 8000})
    for wire in wires:
        wire.socket.sendall(small * 20)
    wait_for(
        lambda: limit_hits(daemon, "tenant-share") + limit_hits(daemon, "host-memory"), "the limit"
    )
    wait_for(lambda: 0 < gauge(daemon, "connections") < 20, "some to be closed")
    assert 256 * KIB < held_memory(daemon) < MIB
    for wire in wires:
        wire.close()
    wait_until_empty(daemon)


# ---- Connections ----


def test_a_lone_tenant_may_have_every_connection_until_another_needs_one(start_server, dial):
    daemon = start_server(listen=["tcp"], max_connections=20)
    hog = [dial(daemon.address, source="127.0.0.2") for _ in range(20)]
    assert_fatal(dial(daemon.address, source="127.0.0.2", hello=False), pb.CODE_LIMIT)
    hog[0].request("bits", endless=True, window=1)
    hog[0].expect("start")

    others = [dial(daemon.address) for _ in range(10)]
    assert_fatal(dial(daemon.address, hello=False), pb.CODE_LIMIT, "max-connections")
    wait_for_gauges(daemon, connections=20, connections_reclaimed_total=10, requests_in_flight=1)
    for wire in others:
        assert_serves(wire)
    kept = 0
    for wire in hog[1:]:
        with suppress(AssertionError, OSError):
            assert_serves(wire)
            kept += 1
    assert kept == 9


@pytest.mark.parametrize("listen", ["tcp", "tls"])
def test_a_burst_of_connections_finds_room(start_server, dial, certificates, listen):
    daemon = start_server(
        listen=["unix", listen], max_connections=400, **certificates.daemon_config()
    )
    for _ in range(400):
        dial(daemon.address)
    daemon.process.send_signal(signal.SIGSTOP)
    burst = [dial(daemon.addresses[1], hello=False) for _ in range(150)]
    daemon.process.send_signal(signal.SIGCONT)
    for wire in burst:
        if listen == "tls":
            wire.socket = certificates.context(certificates.client).wrap_socket(
                wire.socket, server_hostname="localhost"
            )
        wire.send(hello={"protocol_version": 1})
        wire.expect("welcome")


def test_busy_connections_are_taken_only_for_a_tenant_with_next_to_none(start_server, dial):
    daemon = start_server(listen=["tcp"], max_connections=20)
    for _ in range(20):
        dial(daemon.address, source="127.0.0.2").request("bits", endless=True, window=1)
    wait_for_gauges(daemon, requests_in_flight=20)
    for _ in range(2):
        assert_serves(dial(daemon.address))
    assert_fatal(dial(daemon.address, hello=False), pb.CODE_LIMIT, "max-connections")


def test_the_idle_connection_is_taken_and_told_to_connect_again(start_server, dial):
    daemon = start_server(max_connections=2)
    # The newcomer races the loop that has just sent Start, and seldom wins.
    for _ in range(500):
        idle, busy = dial(daemon.address), dial(daemon.address)
        busy.request("bits", endless=True, window=1)
        busy.expect("start")
        newcomer = dial(daemon.addresses[1])
        assert_serves(newcomer)
        assert_fatal(idle, pb.CODE_TIMEOUT, "another tenant")
        for wire in idle, busy, newcomer:
            wire.close()
        wait_for_gauges(daemon, connections=0)


@pytest.mark.parametrize("hog", ["certificate", "handshakes", "both"])
def test_no_tls_client_shuts_out_another(start_server, dial, certificates, hog):
    daemon = start_server(
        listen=["tls"], max_connections=4, handshake_timeout="1h", **certificates.daemon_config()
    )
    for _ in range(4 * (hog != "handshakes")):
        dial(daemon.address, tls=certificates.context(certificates.client))
    silent = [
        dial(daemon.address, hello=False, source="127.0.0.2")
        for _ in range(250 * (hog != "certificate"))
    ]
    if silent:
        with suppress(Closed):
            assert_closed(silent[-1])  # there is not even room to refuse it
    assert_serves(dial(daemon.address, tls=certificates.context(certificates.other_client)))


def test_the_status_shows_what_a_tenant_holds(start_server, dial):
    daemon = start_server()
    wire = dial_as(4242, daemon, dial)
    Ring(wire, slots=3, slot_bytes=MIB).fill()
    row = tenant(daemon, "4242")
    assert (row["connections"], row["requests"], row["mappings"]) == (1, 1, 1)
    assert 3 * MIB <= row["host_bytes"] < 3 * MIB + 64 * KIB
