"""What clients cost the daemon in memory, descriptors and CPU, and that it gets them back."""

import os
import re
import resource
import signal
import socket
import struct
import time
from pathlib import Path

import pytest

from support import SANITIZERS, frame, pb, wait_for
from support.checks import (
    GIB,
    KIB,
    MIB,
    assert_done,
    assert_serves,
    gauge,
    held_memory,
    wait_for_gauges,
    wait_until_empty,
)
from support.philox import philox_bits
from support.ring import Ring

MEASURES_MEMORY = pytest.mark.skipif(bool(SANITIZERS), reason="a sanitizer keeps freed memory")


@pytest.fixture
def many_descriptors():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < 10_500:
        pytest.skip(f"this user may open only {hard} files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 10_500), hard))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def mapped_memfds(daemon):
    return Path(f"/proc/{daemon.pid}/maps").read_text().count("memfd:")


def test_clients_that_vanish_at_any_point_leave_nothing(start_server, dial):
    daemon = start_server()
    descriptors = daemon.descriptors()
    weights = [{"name": "weights", "array": {"values": [1.0] * 5000}}]
    said = frame(hello={"protocol_version": 1})
    said += frame(request={"id": 1, "distribution": "bits", "endless": True})
    said += frame(request={"id": 2, "distribution": "categorical", "parameters": weights})
    for address in daemon.addresses:
        for sent, read in [(0, 0), (3, 0), (8, 1), (99, 1), (None, 0), (None, 1), (None, 200_000)]:
            for reset in False, True:
                with dial(address, hello=False) as wire:
                    wire.socket.setsockopt(
                        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0)
                    )
                    wire.socket.sendall(said[:sent])
                    wire.read(read)
    wait_until_empty(daemon)
    wait_for(lambda: daemon.descriptors() <= descriptors, "the descriptors to close")
    assert_serves(dial(daemon.address))


def killed_while_holding_slots(daemon, dial):
    """The connection and the mapping are a child's alone when it is killed."""
    with dial(daemon.address) as wire:
        ring = Ring(wire, slots=2, slot_bytes=64 * KIB)
        ring.fill()
        ring.release(0)
        inherit = [(os.POSIX_SPAWN_DUP2, wire.socket.fileno(), 0)]
        inherit += [(os.POSIX_SPAWN_DUP2, ring.descriptor, 1)]
        child = os.posix_spawnp("sleep", ["sleep", "600"], os.environ, file_actions=inherit)
        ring.memory.close()
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


@pytest.mark.parametrize("cycles", [200, pytest.param(10_000, marks=pytest.mark.slow)])
def test_connect_map_kill_cycles_leave_descriptors_and_memory_flat(start_server, dial, cycles):
    daemon = start_server(listen=["unix"])
    descriptors, memfds = daemon.descriptors(), mapped_memfds(daemon)

    def memory_after(count):
        for _ in range(count):
            killed_while_holding_slots(daemon, dial)
        wait_until_empty(daemon)
        wait_for(lambda: daemon.descriptors() <= descriptors, "the descriptors to close")
        wait_for(lambda: mapped_memfds(daemon) == memfds, "the rings to go")
        return daemon.memory()

    before, after = memory_after(cycles // 10), memory_after(cycles)
    print(f"resident: {before} bytes before {cycles} cycles, {after} after")
    assert SANITIZERS or after - before < 512 * KIB


@pytest.mark.parametrize("transport", ["unix", "tcp", "tls"])
def test_stalled_readers_hold_nobody_up_and_lose_nothing(
    start_server, dial, certificates, transport
):
    # Between them they could hold the pool many times over.
    daemon = start_server(
        listen=[transport], pool_size="256K", socket_buffer="64K", **certificates.daemon_config()
    )
    tls = certificates.context(certificates.client) if transport == "tls" else None
    other, *stalled = (dial(daemon.address, tls=tls) for _ in range(7))
    ids = [wire.request("bits", seed=seed, count=MIB // 2) for seed, wire in enumerate(stalled)]
    wait_for(lambda: gauge(daemon, "pool_used_bytes"), "the pool to be taken")

    def pool_is_free_after_a_read():
        assert_done(other.ask("bits", count=100_000), philox_bits(100_000))
        return gauge(daemon, "pool_used_bytes") == 0

    wait_for(pool_is_free_after_a_read, "the stalled readers to give up their buffers")
    for seed, wire in enumerate(stalled):
        assert_done(wire.collect(ids[seed])[0], philox_bits(MIB // 2, seed))


def test_a_stalled_reader_costs_no_more_for_having_many_requests(start_server, dial):
    daemon = start_server()
    wire = dial(daemon.address)
    for stream in range(500):
        wire.request("bits", stream=stream, endless=True)
    wait_for(lambda: gauge(daemon, "requests_in_flight") > 0, "the requests")
    assert_done(dial(daemon.address).ask("bits", count=MIB), philox_bits(MIB))
    assert gauge(daemon, "pool_used_bytes") <= MIB


@pytest.mark.parametrize(
    "message",
    [
        {"describe": {}},
        {"request": {"distribution": "none"}},
        {"request": {"distribution": "bits"}},
    ],
    ids=["catalogues", "refusals", "empty requests"],
)
def test_a_client_that_sends_and_never_reads_is_not_read_either(start_server, dial, message):
    daemon = start_server()
    wire = dial(daemon.address)
    before = daemon.memory("VmHWM")
    wire.socket.settimeout(0.2)
    with pytest.raises(TimeoutError):
        for _ in range(1000):
            wire.socket.sendall(frame(**message) * 10_000)
    assert_serves(dial(daemon.address))
    assert SANITIZERS or daemon.memory("VmHWM") - before < 8 * MIB


def test_a_half_sent_frame_costs_only_the_bytes_received(start_server, dial):
    daemon = start_server()
    before = daemon.memory("VmData")
    for _ in range(200):
        dial(daemon.address).socket.sendall(struct.pack("<I", 16 * MIB) + bytes(100))
    for _ in range(2):  # once for each loop
        assert_serves(dial(daemon.address))
    assert held_memory(daemon) < 2 * MIB
    assert daemon.memory("VmData") - before < 200 * MIB  # of the 3200 that were announced


@MEASURES_MEMORY
def test_ten_thousand_idle_connections(many_descriptors, start_server, dial):
    daemon = start_server(listen=["unix"])
    before = daemon.memory()
    wires = []
    for _ in range(10_000):
        wires.append(dial(daemon.address, hello=False))
        wires[-1].send(hello={"protocol_version": 1})
    for wire in wires:
        wire.expect("welcome")
    wait_for_gauges(daemon, connections=10_000)
    print(f"10,000 idle connections: {daemon.memory() - before} bytes")
    assert daemon.memory() - before < 64 * MIB
    assert_serves(wires[0])


def skip_request(wire, size):
    """Reads a request of this many bytes into one buffer."""
    wire.request("bits", count=size // 4)
    wire.expect("start")
    buffer = memoryview(bytearray(wire.welcome.max_payload_bytes))
    while size:
        (length,) = struct.unpack("<I", wire.read(4))
        missing = pb.ServerMessage.FromString(wire.read(length)).block.bytes
        assert missing
        size -= missing
        while missing:
            got = wire.socket.recv_into(buffer, missing)
            assert got
            missing -= got
    assert wire.expect("end").outcome == pb.End.OUTCOME_DONE


@MEASURES_MEMORY
@pytest.mark.parametrize(
    ("short", "long"), [(64 * MIB, GIB), pytest.param(GIB, 100 * GIB, marks=pytest.mark.slow)]
)
def test_a_long_request_peaks_at_the_memory_of_a_short_one(start_daemon, dial, short, long):
    daemon = start_daemon()
    wire = dial(daemon.address)
    skip_request(wire, short)
    peak = daemon.memory("VmHWM")
    skip_request(wire, long)
    print(f"peak: {peak} bytes after {short}, {daemon.memory('VmHWM')} after {long}")
    assert daemon.memory("VmHWM") - peak < 2 * MIB


def wake_ups_and_ticks(daemon):
    tasks = Path(f"/proc/{daemon.pid}/task").glob("*/status")
    switches = re.findall(r"ctxt_switches:\s+(\d+)", "".join(task.read_text() for task in tasks))
    user, system = Path(f"/proc/{daemon.pid}/stat").read_text().split()[13:15]
    return sum(map(int, switches)), int(user) + int(system)


def test_with_only_waiting_clients_it_neither_spins_nor_polls(start_server, dial):
    daemon = start_server()
    dial(daemon.address)
    dial(daemon.address).request("bits", endless=True)
    dial(daemon.address).request("bits", endless=True, window=1)
    Ring(dial(daemon.address)).fill()

    def rests():
        before = wake_ups_and_ticks(daemon)
        time.sleep(0.5)
        wake_ups, ticks = (now - then for now, then in zip(wake_ups_and_ticks(daemon), before))
        return wake_ups <= 20 and ticks <= 1

    wait_for(rests, "half a second of rest", 20)
