"""Delivery by shared memory, and clients that misuse it."""

import fcntl
import os
import socket
from contextlib import suppress

import pytest

from support import Closed, frame, pb, wait_for
from support.checks import (
    KIB,
    MIB,
    assert_done,
    assert_failed,
    assert_fatal,
    assert_serves,
    gauge,
    held_memory,
    wait_until_empty,
)
from support.philox import philox_bits
from support.ring import Ring

SMALL = {"slots": 3, "slot_bytes": 64 * KIB}


def assert_block_is_right(ring, block, **address):
    same = ring.read(block) == philox_bits(block.bytes // 4, offset=block.position, **address)
    assert same, block


@pytest.mark.parametrize("slots", [1, 2, 64])
def test_one_ring_serves_request_after_request(wire, slots):
    ring = Ring(wire, slots=slots, slot_bytes=64 * KIB)
    assert ring.shape.slots == slots
    for count in 0, 1, 16 * KIB, 16 * KIB + 1, 300_001:
        assert_done(ring.ask("bits", seed=count, count=count), philox_bits(count, count))
    for name, params in [("sphere", {"dims": 7}), ("categorical", {"weights": [1.0, 2.0]})]:
        request = {"streams": 3, "count": 5001}
        assert_done(ring.ask(name, params, **request), wire.draw(name, params, **request))


def test_the_settings_shape_a_ring_whose_client_does_not(start_server, dial):
    ring = Ring(dial(start_server(ring_slots=5, ring_slot_size="128K").address))
    assert (ring.shape.slots, ring.shape.slot_bytes) == (5, 128 * KIB)


def test_huge_slots_do_not_make_blocks_longer_than_the_setting(start_server, dial):
    ring = Ring(dial(start_server(ring_slot_size="128K").address), slots=2, slot_bytes=8 * MIB)
    reply = ring.ask("bits", count=MIB)
    assert_done(reply, philox_bits(MIB))
    assert max(block.bytes for block in reply.blocks) == 128 * KIB
    assert len(ring.ask("sphere", {"dims": 65536}, count=2).data) == MIB  # but for one value


def test_an_odd_slot_size_is_rounded_up(wire):
    ring = Ring(wire, slots=2, slot_bytes=70_001)
    assert ring.shape.slot_bytes >= 70_001 and ring.shape.slot_bytes % 16 == 0
    assert_done(ring.ask("bits", count=100_000), philox_bits(100_000))


def test_a_ring_is_sealed_and_starts_empty(wire):
    for number in 1, 2:
        ring = Ring(wire, id=100 + number, **SMALL)
        assert not any(ring.memory[:])
        for size in 0, 2 * ring.shape.bytes:
            with pytest.raises(PermissionError):
                os.ftruncate(ring.descriptor, size)
        assert fcntl.fcntl(ring.descriptor, fcntl.F_GET_SEALS) & fcntl.F_SEAL_SEAL
        ring.ask("bits", count=100_000)
        wire.send(unmap={"mapping": ring.id})


def test_descriptors_arrive_on_their_frames_behind_unread_blocks(wire):
    request = wire.request("bits", count=MIB)
    wire.expect("start")
    for number in range(1, 6):
        wire.send(map={"id": 100 + number, "slots": number, "slot_bytes": 64 * KIB})
    mappings, ended = 0, False
    while mappings < 5 or not ended:
        kind, content, _ = wire.receive()
        ended |= kind == "end" and content.id == request
        mappings += kind == "mapping"
        assert len(wire.descriptors) == mappings
        if kind == "mapping":
            assert os.fstat(wire.descriptors[-1]).st_size == content.bytes


def test_a_held_slot_is_left_alone_even_after_its_request(wire):
    ring = Ring(wire, **SMALL)
    request, blocks = ring.fill(seed=1)
    assert {block.slot for block in blocks} == {0, 1, 2}
    assert_serves(wire)  # and no fourth block
    wire.send(cancel={"id": request})
    assert wire.expect("end").outcome == pb.End.OUTCOME_CANCELLED
    ring.release(blocks[1].slot)
    assert_done(ring.ask("bits", seed=2, count=200_000), philox_bits(200_000, 2))
    for block in blocks[0], blocks[2]:
        assert_block_is_right(ring, block, seed=1)


def test_requests_share_a_ring_of_one_slot(wire):
    ring = Ring(wire, slots=1, slot_bytes=64 * KIB)
    endless = wire.request("bits", seed=1, endless=True, mapping=ring.id)
    wire.request("bits", seed=2, count=100_000, mapping=ring.id)
    for _ in range(500):
        kind, content, _ = wire.receive()
        if kind == "end":
            break
        if kind == "block":
            assert_block_is_right(ring, content, seed=1 if content.id == endless else 2)
            ring.release(content.slot)
    assert (kind, content.outcome) == ("end", pb.End.OUTCOME_DONE)


def test_cancelled_requests_give_back_the_slots_that_they_never_delivered(wire):
    ring = Ring(wire, **SMALL)
    for _ in range(30):
        request = wire.request("bits", endless=True, mapping=ring.id)
        wire.send(cancel={"id": request})
        for block in wire.collect(request)[0].blocks:
            ring.release(block.slot)
    assert len(ring.fill()[1]) == 3


def test_unmap_cancels_and_leaves_the_clients_memory_valid(start_server, dial):
    daemon = start_server()
    wire = dial(daemon.address)
    ring = Ring(wire, **SMALL)
    _, blocks = ring.fill()
    assert held_memory(daemon) >= ring.shape.bytes
    wire.send(unmap={"mapping": ring.id})
    assert wire.expect("end").outcome == pb.End.OUTCOME_CANCELLED
    wait_for(lambda: gauge(daemon, "mappings") == 0, "the ring to go")
    assert_failed(ring.ask("bits", count=1).end, pb.CODE_INVALID, "mapping")
    assert_done(Ring(wire, **SMALL).ask("bits", seed=3, count=99_999), philox_bits(99_999, 3))
    for block in blocks:
        assert_block_is_right(ring, block)


def test_a_ring_belongs_to_its_connection(server, dial, wire):
    ring = Ring(wire, **SMALL)
    stranger = dial(server.address)
    assert_failed(stranger.ask("bits", count=1, mapping=ring.id).end, pb.CODE_INVALID, "mapping")
    assert not any(ring.memory[:])


@pytest.mark.parametrize(
    ("fields", "code", "word"),
    [
        ({"id": 0}, pb.CODE_INVALID, "id"),
        ({"slots": 65}, pb.CODE_INVALID, "slots"),
        ({"slots": 2**32 - 1}, pb.CODE_INVALID, "slots"),
        ({"slots": 64, "slot_bytes": 2**58}, pb.CODE_LIMIT, ""),
        ({"slot_bytes": 2**64 - 1}, pb.CODE_LIMIT, ""),
        ({"device_uuid": b"short"}, pb.CODE_INVALID, "uuid"),
        ({"device_uuid": bytes(16)}, pb.CODE_UNSUPPORTED, "GPU"),
    ],
)
def test_a_bad_map_is_refused(wire, fields, code, word):
    wire.send(map={"id": 9, **fields})
    assert_failed(wire.expect("end"), code, word)
    assert not wire.descriptors
    assert_serves(wire)


@pytest.mark.parametrize("uuid", [b"", bytes(16)], ids=["host", "device"])
def test_tcp_has_no_mappings(server, dial, uuid):
    wire = dial(server.addresses[1])
    wire.send(map={"id": 9, "device_uuid": uuid})
    assert_failed(wire.expect("end"), pb.CODE_UNSUPPORTED, "Unix")
    assert_serves(wire)


def test_a_value_larger_than_a_slot_is_refused(wire):
    reply = Ring(wire, **SMALL).ask("sphere", {"dims": 65536}, count=1)
    assert_failed(reply.end, pb.CODE_INVALID, "slot")


def test_scribbling_changes_no_later_block(server, dial, wire):
    ring, other = Ring(wire, slots=1, slot_bytes=64 * KIB), Ring(dial(server.address), **SMALL)
    _, others = other.fill(seed=2)
    _, (block,) = ring.fill(seed=1)
    for _ in range(10):
        ring.memory[:] = b"\xff" * len(ring.memory)
        ring.release(0)
        block = wire.expect("block")
        assert_block_is_right(ring, block, seed=1)
    for block in others:
        assert_block_is_right(other, block, seed=2)


@pytest.mark.parametrize("slots", [[0, 0], [1], [3], [2**32 - 1]], ids=str)
def test_releasing_a_slot_that_is_not_held_closes_that_connection(server, dial, wire, slots):
    ring, other = Ring(wire, **SMALL), Ring(dial(server.address), **SMALL)
    _, others = other.fill(seed=2)
    (reply,) = wire.collect(wire.request("bits", count=1, mapping=ring.id))
    assert reply.blocks[0].slot == 0
    for slot in slots:
        ring.release(slot)
    assert_fatal(wire, pb.CODE_PROTOCOL, "slot")
    assert_serves(other.wire)
    for block in others:
        assert_block_is_right(other, block, seed=2)


def test_descriptors_from_a_client_are_not_kept(start_server, dial):
    daemon = start_server()
    wire = dial(daemon.address)
    before = daemon.descriptors()
    reading, writing = os.pipe()
    for _ in range(50):
        socket.send_fds(wire.socket, [frame(cancel={"id": 1})], [writing] * 20)
    os.close(writing)
    assert_serves(wire)
    assert daemon.descriptors() <= before
    os.set_blocking(reading, False)
    assert os.read(reading, 1) == b""  # no writer is left
    os.close(reading)


def test_a_client_that_leaves_before_its_mapping_arrives(start_server, dial):
    daemon = start_server()
    before = daemon.descriptors()
    for _ in range(20):
        with dial(daemon.address) as wire:
            wire.send(map={"id": 1, **SMALL})
            wire.send(map={"id": 2, **SMALL})
    wait_until_empty(daemon)
    wait_for(lambda: daemon.descriptors() <= before, "the descriptors to close")


def test_a_killed_daemon_leaves_whole_blocks_and_no_sigbus(start_server, dial):
    daemon = start_server()
    ring = Ring(dial(daemon.address), slots=8, slot_bytes=256 * KIB)
    ring.wire.request("bits", endless=True, mapping=ring.id)
    ring.wire.expect("start")
    blocks = [ring.wire.expect("block")]
    daemon.kill()
    with suppress(Closed):
        while True:
            blocks.append(ring.wire.expect("block"))
    for block in blocks:
        assert_block_is_right(ring, block)
    assert len(ring.memory[:]) == ring.shape.bytes
