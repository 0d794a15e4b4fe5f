"""Shared memory, against a mock: when slots go back, and when a ring is worth making."""

import resource

import pytest
from mock_server import BITS, end, failure, start, values

from support import pb
from support.checks import MIB

SHM = {"transport": "shm"}


def begin_read(probe, peer, slot_bytes=4096):
    probe.start_read(**BITS, count=100)
    peer.grant(2, slot_bytes)
    probe.next_block(status="again", timeout=0)
    request = peer.expect("request")
    peer.send(start(request.id))
    return request


def test_a_slot_is_the_callers_until_it_asks_for_more(probe, mock):
    peer = probe.connect_to(mock, options=SHM)
    request = begin_read(probe, peer)
    peer.send(peer.fill_slot(request, 1, 0, 10), peer.fill_slot(request, 0, 10, 90))
    got = probe.next_block()
    assert (got.data, got.transport) == (values(0, 10), "shm") and not peer.unread()
    peer.fill_slot(request, 1, 500, 10)
    assert probe.peek().data == values(500, 10), "the block is the slot itself"
    assert probe.next_block().data == values(10, 90)
    assert peer.expect("release") == pb.Release(mapping=request.mapping, slot=1)
    assert not peer.unread()
    probe.release_block()
    probe.release_block()
    assert peer.expect("release").slot == 0 and not peer.unread()


def test_a_cancelled_reads_slots_go_back_and_its_ring_is_used_again(probe, mock):
    peer = probe.connect_to(mock, options=SHM)
    request = begin_read(probe, peer)
    peer.send(peer.fill_slot(request, 0, 0, 10))
    probe.next_block()
    probe.transfer_close()
    peer.send(peer.fill_slot(request, 1, 10, 10), end(request.id, "CANCELLED"))
    probe.process()
    assert peer.expect("release").slot == 0
    peer.expect("cancel")
    assert peer.expect("release").slot == 1

    probe.begin("fill", **BITS, count=3, capacity=12)
    again = peer.expect("request")
    assert again.mapping == request.mapping
    peer.send(start(again.id), peer.fill_slot(again, 1, 0, 3), end(again.id))
    assert probe.answer().data == values(0, 3)


def test_a_lent_block_outlives_its_daemon_and_an_unannounced_one_is_never_seen(probe, mock):
    peer = probe.connect_to(mock, options={**SHM, "failover_ms": 1})
    request = begin_read(probe, peer)
    peer.send(peer.fill_slot(request, 0, 0, 10), peer.fill_slot(request, 1, 10, 10)[:-1])
    probe.next_block()
    mock.close()
    probe.process()
    assert probe.peek().data == values(0, 10)
    probe.next_block(status="connection")
    probe.transfer_close()
    assert probe.shared_mappings() == 0


def test_a_ring_is_unmapped_before_its_unmap_goes_out(probe, mock):
    """The read is still open, so the ring's addresses have to stay readable."""
    peer = probe.connect_to(mock, "local", options=SHM)
    request = begin_read(probe, peer, slot_bytes=400)
    peer.send(peer.fill_slot(request, 0, 0, 100), end(request.id))
    assert probe.read() == values(0, 100) and probe.shared_mappings() == 1
    peer.expect("release")
    probe.begin("fill", distribution="sphere", params={"dims": 64}, count=1, capacity=512)
    peer.send(failure(peer.expect("map").id, pb.CODE_LIMIT))
    assert peer.expect("unmap").mapping == request.mapping
    assert probe.shared_mappings() == 0
    peer.send(failure(peer.expect("map").id, pb.CODE_LIMIT))
    probe.answer("limit")


def test_a_refused_ring_is_an_error_when_it_was_demanded(probe, mock):
    peer = probe.connect_to(mock, "local", options=SHM)
    probe.begin("fill", **BITS, count=3, capacity=12)
    peer.send(failure(peer.expect("map").id, pb.CODE_LIMIT, "no room"))
    assert "no room" in probe.answer("limit").message
    assert not peer.unread()


def test_auto_goes_on_by_socket_when_a_ring_is_refused(probe, mock):
    peer = probe.connect_to(mock, features=["shm"])
    probe.start_read(**BITS, endless=1)
    peer.send(failure(peer.expect("map").id, pb.CODE_LIMIT))
    probe.next_block(status="again", timeout=0)
    assert peer.expect("request").mapping == 0


@pytest.mark.parametrize(
    ("size", "features", "transport", "first"),
    [
        (64 * MIB, ["shm"], "auto", "map"),
        (MIB, ["shm"], "auto", "request"),
        (64 * MIB, [], "auto", "request"),
        (64 * MIB, ["shm"], "socket", "request"),
    ],
)
def test_a_ring_is_made_only_where_it_pays(probe, mock, size, features, transport, first):
    peer = probe.connect_to(mock, features=features, options={"transport": transport})
    probe.start_read(**BITS, count=size // 4)
    peer.expect(first)


def test_shared_memory_is_not_asked_of_tcp(probe, start_mock):
    mock = start_mock(tcp=True)
    probe.open(mock.address, transport="shm")
    assert "Unix socket" in probe.fill(status="unsupported", **BITS, count=1, capacity=4).message
    assert not mock.was_dialled()


def test_with_no_descriptor_to_spare_auto_goes_on_by_socket(probe, mock):
    peer = probe.connect_to(mock, features=["shm"])
    usual = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.prlimit(probe.popen.pid, resource.RLIMIT_NOFILE, (probe.descriptors(), usual[1]))
    probe.start_read(**BITS, endless=1)
    asked = peer.grant(2, 4096)
    probe.next_block(status="again", timeout=0)
    assert peer.expect("unmap").mapping == asked.id
    assert peer.expect("request").mapping == 0
    assert "Too many open files" in probe.poll(status="system").message
    resource.prlimit(probe.popen.pid, resource.RLIMIT_NOFILE, usual)
