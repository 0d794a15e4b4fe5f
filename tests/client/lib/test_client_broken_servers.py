"""A server that breaks the protocol gets an error: never wrong values, a crash or a hang."""

import os
import socket
import struct

import pytest
from mock_server import BITS, WELCOME, block, end, frame, memory_file, start, values

from support import pb

ID = 1  # of a connection's first call


def header(position, size, **place):
    return frame(block={"id": ID, "position": position, "bytes": size, **place})


GREETINGS = {
    "HTTP": (b"HTTP/1.1 400 Bad Request\r\n\r\n", "is it randd"),
    "a TLS alert": (b"\x15\x03\x03\x00\x02\x02\x46", "is it randd"),
    "a later version": (frame(welcome={**WELCOME, "protocol_version": 2}), "version"),
    "no requests allowed": (frame(welcome={**WELCOME, "max_requests": 0}), "no request"),
    "a long Welcome": (frame(welcome={**WELCOME, "software": "x" * 60000}), "oversized"),
    "a Start": (start(ID), "no request awaits"),
}

REPLIES = {
    "a huge frame": (struct.pack("<I", 2**32 - 1), "oversized frame"),
    "an empty frame": (bytes(4), "no known kind"),
    "not protobuf": (b"\x03\0\0\0\xff\xff\xff", "malformed"),
    "a second Welcome": (frame(welcome=WELCOME), "second Welcome"),
    "another id": (start(ID + 1), "no request awaits"),
    "two Starts": (start(ID) * 2, "no request awaits"),
    "values of no size": (start(ID, value_bytes=0), "no sense"),
    "a size against the dtype": (start(ID, value_bytes=8), "no sense"),
    "a long dtype": (start(ID, dtype="u" * 100), "no sense"),
    "another dtype": (start(ID, dtype="f32"), "other values"),
    "not portable": (start(ID, not_portable=True), "other values"),
    "a block before Start": (block(ID, 0, 4), "no started request"),
    "a gap": (start(ID) + block(ID, 1, 3), "out of order"),
    "a repeat": (start(ID) + block(ID, 0, 2) * 2, "out of order"),
    "an empty block": (start(ID) + header(0, 0), "whole values"),
    "part of a value": (start(ID) + header(0, 6), "whole values"),
    "too many values": (start(ID) + block(ID, 0, 5), "more values"),
    "a size that wraps": (start(ID) + header(0, 2**64 - 4), "more values"),
    "a slot with no ring": (start(ID) + header(0, 16, slot=0), "wrong delivery"),
    "done with no Start": (end(ID), "before all the values"),
    "done early": (start(ID) + block(ID, 0, 3) + end(ID), "before all the values"),
    "cancelled unasked": (start(ID) + end(ID, "CANCELLED"), "impossible outcome"),
    "no outcome": (start(ID) + block(ID, 0, 4) + end(ID, "UNSPECIFIED"), "impossible outcome"),
    "a Mapping": (frame(mapping={"id": ID}), "not asked for"),
    "a Catalogue": (frame(catalogue={"id": ID}), "not asked for"),
}


def assert_recovers(probe, mock):
    probe.begin("fill", **BITS, count=4, capacity=16)
    peer = mock.accept().welcome()
    peer.serve()
    assert probe.answer().data == values(0, 4)


@pytest.mark.parametrize("case", GREETINGS)
def test_greeting(probe, mock, case):
    sent, cause = GREETINGS[case]
    probe.open(mock.address)
    probe.begin("connect")
    mock.accept().send(sent)
    message = probe.answer("protocol").message
    assert cause in message and mock.address in message
    assert_recovers(probe, mock)


@pytest.mark.parametrize("case", REPLIES)
def test_reply(probe, mock, case):
    sent, cause = REPLIES[case]
    peer = probe.connect_to(mock)
    probe.begin("fill", **BITS, count=4, capacity=16)
    assert peer.expect("request").id == ID
    peer.send(sent)
    assert cause in probe.answer("protocol").message
    peer.close()
    assert_recovers(probe, mock)


def test_a_block_past_the_stated_limit_takes_no_memory(probe, mock):
    peer = probe.connect_to(mock, max_payload_bytes=2**60)
    probe.start_read(**BITS, endless=1)
    peer.send(start(ID), block(ID, 0, 1), header(1, 2**40))
    assert probe.next_block().data == values(0, 1)
    assert "oversized block" in probe.next_block(status="protocol").message


def test_a_server_cannot_overrun_the_window_of_a_read_that_is_paused(probe, mock):
    peer = probe.connect_to(mock, max_payload_bytes=1 << 26)
    probe.start_read(**BITS, endless=1)
    window = peer.expect("request").window
    probe.begin("describe")
    peer.send(start(ID), header(0, window), bytes(window), header(window // 4, 4))
    assert "beyond the window" in probe.answer("protocol").message


def test_a_server_that_never_greets_meets_the_deadline(probe, mock):
    probe.open(mock.address, connect_ms=30)
    assert "within 30 ms" in probe.connect(status="timeout").message


def test_a_full_backlog_meets_the_deadline(probe, mock):
    mock.listener.listen(0)
    with socket.socket(socket.AF_UNIX) as earlier:
        earlier.connect(str(mock.path))
        probe.open(mock.address, connect_ms=30)
        probe.connect(status="timeout")


def test_a_server_that_falls_silent_meets_the_deadline(probe, mock):
    probe.connect_to(mock, options={"silence_ms": 30, "failover_ms": 1})
    probe.interrupt()
    probe.begin("fill", **BITS, count=4, capacity=16)
    mock.accept().welcome()
    assert "silent for 30 ms" in probe.answer("timeout").message
    probe.interrupt(on=0)


def test_a_servers_last_words_are_reported_though_it_has_gone(probe, mock):
    probe.open(mock.address)
    probe.begin("connect")
    peer = mock.accept()
    peer.send(frame(fatal={"code": pb.CODE_LIMIT, "message": "too many connections"}))
    peer.close()
    assert "too many connections" in probe.answer("limit").message


def test_descriptors_that_nothing_claims_are_closed(probe, mock):
    probe.open("local")
    before = probe.descriptors()
    peer = probe.connect_to(mock)
    probe.begin("fill", **BITS, count=4, capacity=16)
    peer.expect("request")
    socket.send_fds(peer.socket, [start(ID) + block(ID, 0, 4) + end(ID)], [0])
    probe.answer()
    assert probe.descriptors() == before + 1

    peer = probe.connect_to(mock, options={"transport": "shm"})
    probe.begin("fill", **BITS, count=4, capacity=16)
    peer.expect("map")
    socket.send_fds(peer.socket, [b"\0"], [0, 0, 0])
    assert "too many descriptors" in probe.answer("protocol").message
    assert probe.descriptors() == before


@pytest.mark.parametrize(
    ("file", "mapping", "cause"),
    [
        (lambda: memory_file(8192, sealed=False), {}, "not sealed"),
        (lambda: memory_file(4096), {}, "not sealed at its size"),
        (lambda: os.open(os.devnull, os.O_RDONLY), {}, "not sealed"),
        (lambda: memory_file(2**31), {"bytes": 2**31}, "oversized"),
        (lambda: None, {"bytes": 8191}, "do not fit"),
    ],
)
def test_a_ring_that_could_raise_sigbus_is_not_mapped(probe, mock, file, mapping, cause):
    peer = probe.connect_to(mock, options={"transport": "shm"})
    probe.begin("fill", **BITS, count=4, capacity=16)
    peer.grant(2, 4096, file(), **mapping)
    assert cause in probe.answer("protocol").message
    assert probe.shared_mappings() == 0


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [
        ([{"slot": 2}], "not its to fill"),
        ([{"slot": 2**32 - 1}], "not its to fill"),
        ([{"slot": 0}, {"slot": 0, "position": 1}], "not its to fill"),
        ([{"slot": 1, "bytes": 4100}], "oversized block"),
        ([{}], "wrong delivery"),
    ],
)
def test_a_block_outside_the_free_slots(probe, mock, blocks, cause):
    peer = probe.connect_to(mock, options={"transport": "shm"})
    probe.start_read(**BITS, endless=1)
    peer.grant(2, 4096)
    probe.next_block(status="again", timeout=0)
    id = peer.expect("request").id
    peer.send(start(id), *(frame(block={"id": id, "bytes": 4, **each}) for each in blocks))
    for _ in blocks[1:]:
        probe.next_block()
    assert cause in probe.next_block(status="protocol").message
