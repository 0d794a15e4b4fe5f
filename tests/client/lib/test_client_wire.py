"""What the library sends, and how it takes all that a well-behaved server may send."""

import time

import pytest
from mock_server import BITS, WELCOME, block, end, failure, frame, start, values

from support import parameters, pb
from support.checks import MIB


def test_a_request_travels_whole(probe, mock):
    address = {"seed": 2**64 - 1, "stream": 3, "origin": 4, "offset": 5, "count": 2, "version": 1}
    params = {"a": 0.1, "b": -2, "c": 2**63, "d": "word", "e": [1.0, 2.5]}
    probe.open(mock.address)
    probe.begin("fill", **BITS, **address, engine="xorwow", params=params, capacity=8)
    request = mock.accept().welcome().serve()
    assert probe.answer().data == values(0, 2)
    assert request == pb.Request(
        id=request.id, **BITS, **address, engine="xorwow", parameters=parameters(params)
    )


@pytest.mark.parametrize("length", [15, 400, 70_000])
def test_the_longest_fields_fit_their_frame(probe, mock, length):
    """For the sanitizers: a request is packed into room that is only estimated."""
    peer = probe.connect_to(mock)
    numbers = dict.fromkeys(["seed", "stream", "streams", "origin", "offset", "count"], 2**64 - 1)
    names = dict.fromkeys(["distribution", "dtype", "engine"], "x" * length)
    probe.begin("shape", **numbers, **names, version=2**32 - 1)
    request = peer.expect("request")
    assert request == pb.Request(id=1, **numbers, **names, version=2**32 - 1, part={})
    peer.send(failure(request.id, pb.CODE_INVALID))
    probe.answer("invalid")


def test_a_small_fill_is_one_write_one_read_and_no_allocation(probe, mock):
    peer = probe.connect_to(mock)
    costs = []
    # A reply that takes the mock long costs a poll more, so the best of several counts.
    for _ in range(50):
        probe.begin("fill", **BITS, count=16, params={"a": 1.0}, capacity=64)
        peer.serve()
        costs.append(probe.answer())
    assert min((c.sends, c.receives, c.polls) for c in costs) == (1, 1, 0)
    assert costs[0].allocations == costs[-1].allocations


def test_replies_may_come_a_byte_at_a_time_and_under_signals(probe, mock):
    peer = probe.connect_to(mock)
    probe.interrupt()
    probe.begin("fill", **BITS, count=5, capacity=20)
    id = peer.expect("request").id
    for byte in start(id) + block(id, 0, 2) + block(id, 2, 3) + end(id):
        peer.send(bytes([byte]))
        time.sleep(0.001)
    assert probe.answer().data == values(0, 5)
    probe.interrupt(on=0)


def test_requests_are_pipelined_and_their_blocks_may_interleave(probe, mock):
    peer = probe.connect_to(mock)
    probe.start_fill(**BITS, count=4, capacity=16, slot=0)
    probe.start_read(**BITS, count=3, slot=1)
    probe.start_fill(**BITS, count=1, capacity=4, slot=2)
    a, b, c = (peer.expect("request").id for _ in range(3))
    peer.send(start(b), start(a), block(a, 0, 1), block(b, 0, 2), failure(c, pb.CODE_INVALID))
    peer.send(block(a, 1, 3), block(b, 2, 1), end(b), end(a))
    assert probe.wait(slot=0).data == values(0, 4)
    assert probe.wait(slot=2, status="invalid").message == "the mock's reason"
    assert probe.read(slot=1) == values(0, 3)


def test_requests_past_the_servers_limit_wait_their_turn(probe, mock):
    peer = probe.connect_to(mock, max_requests=1)
    for slot in range(2):
        probe.start_fill(**BITS, count=1, capacity=4, slot=slot)
    id = peer.expect("request").id
    assert not peer.unread()
    probe.begin("wait", slot=1)
    peer.send(start(id), block(id, 0, 1), end(id))
    peer.serve()
    assert probe.answer().data == probe.wait(slot=0).data == values(0, 1)


def test_a_request_past_the_frame_limit_is_refused_unsent(probe, mock):
    peer = probe.connect_to(mock, max_frame_bytes=1024)
    refusal = probe.fill(status="limit", **BITS, params={"weights": [1.0] * 200})
    assert "1024" in refusal.message and not peer.unread()


def test_a_request_longer_than_the_sockets_buffer_is_sent_whole(probe, mock):
    peer = probe.connect_to(mock)
    weights = [float(i) for i in range(65536)]
    probe.begin("fill", **BITS, count=1, capacity=4, params={"weights": weights})
    assert list(peer.serve().parameters[0].array.values) == weights
    probe.answer()


def test_closing_mid_block_cancels_and_leaves_the_buffer_alone(probe, mock):
    peer = probe.connect_to(mock)
    probe.start_fill(**BITS, count=100, capacity=400)
    id = peer.expect("request").id
    whole = block(id, 0, 100)
    peer.send(start(id), whole[:-200])
    probe.wait(status="again", timeout=0)
    half = values(0, 50) + bytes(200)
    assert probe.transfer_close().data == half
    assert peer.expect("cancel").id == id
    peer.send(whole[-200:], end(id, "CANCELLED"))
    probe.begin("fill", **BITS, count=2, capacity=8, slot=1)
    peer.serve()
    assert probe.answer().data == values(0, 2)
    assert probe.transfer_close().data == half


def test_a_buffer_that_proves_too_small_is_not_overrun(probe, mock):
    peer = probe.connect_to(mock)
    probe.begin("fill", **BITS, count=100, capacity=399)
    peer.serve()
    assert "399 bytes" in probe.answer("invalid").message


def test_a_read_earns_credit_only_as_its_blocks_are_taken(probe, mock):
    peer = probe.connect_to(mock)
    probe.start_read(**BITS, endless=1)
    request = peer.expect("request")
    assert request.endless and 0 < request.window <= 16 * MIB
    probe.begin("fill", **BITS, count=1, capacity=4, slot=1)
    peer.send(start(request.id))
    for at in range(0, request.window, MIB):
        peer.send(frame(block={"id": request.id, "position": at // 4, "bytes": MIB}), bytes(MIB))
    peer.serve()
    probe.answer()
    assert not peer.unread()
    taken = 0
    while not peer.unread():
        taken += probe.next_block().bytes
    assert peer.expect("credit") == pb.Credit(id=request.id, bytes=taken)


def test_a_read_that_the_caller_has_paused_does_not_time_out(probe, mock):
    peer = probe.connect_to(mock, options={"silence_ms": 50})
    probe.start_read(**BITS, count=2)
    id = peer.expect("request").id
    peer.send(start(id), block(id, 0, 1))
    probe.next_block()
    peer.send(block(id, 1, 1), end(id))
    time.sleep(0.1)
    assert probe.read() == values(1, 1)


def test_a_servers_words_are_made_printable(probe, mock):
    peer = probe.connect_to(mock, software="a\x1b[2J")
    probe.begin("describe")
    catalogue = {"id": peer.expect("describe").id, "distributions": [{"name": "b\nc"}]}
    peer.send(frame(catalogue=catalogue))
    info = probe.answer()
    assert (info.software, info.distributions) == ("a?[2J", ["b?c"])
    probe.begin("shape", **BITS)
    peer.send(failure(peer.expect("request").id, pb.CODE_INVALID, "%s%n\x07"))
    assert probe.answer("invalid").message == "%s%n?"


@pytest.mark.parametrize(("code", "status"), [(150, "invalid"), (250, "server"), (0, "server")])
def test_an_unknown_code_keeps_its_class(probe, mock, code, status):
    peer = probe.connect_to(mock)
    probe.begin("shape", **BITS)
    peer.send(failure(peer.expect("request").id, code))
    probe.answer(status)


def test_the_descriptor_is_readable_only_while_there_is_work(probe, mock):
    peer = probe.connect_to(mock)
    probe.poll(status="again", timeout=0)
    probe.start_read(**BITS, count=2)
    probe.poll(status="again", timeout=0)
    id = peer.expect("request").id
    peer.send(start(id), block(id, 0, 1), block(id, 1, 1))
    for position in range(2):
        probe.poll()
        probe.process()
        assert probe.next_block(timeout=0).position == position
    probe.process()
    probe.next_block(status="again", timeout=0)
    probe.poll(status="again", timeout=0)


def test_the_descriptor_announces_deadlines_and_outlasts_failover(probe, start_mock):
    mute, good = start_mock(), start_mock(tcp=True)
    probe.open(mute.address, good.address, connect_ms=200)
    descriptor = probe.poll(status="again", timeout=0).descriptor
    probe.start_fill(**BITS, count=2, capacity=8)

    def turn_until(condition):
        while not condition():
            assert probe.poll().descriptor == descriptor
            probe.process()

    turn_until(good.was_dialled)
    peer = good.accept()
    peer.send(frame(welcome=WELCOME))
    turn_until(lambda: b"bits" in peer.unread())
    peer.expect("hello")
    peer.serve()
    turn_until(lambda: probe.wait(status=None, timeout=0).status != "again")
    assert probe.wait().data == values(0, 2)


def test_a_forked_child_leaves_the_parents_connection_alone(probe, mock):
    peer = probe.connect_to(mock)
    probe.poll(status="again", timeout=0)
    probe.start_read(**BITS, count=2)
    id = peer.expect("request").id
    peer.send(start(id), block(id, 0, 2), end(id))

    probe.fork()
    assert "parent" in probe.next_block(status="forked").message
    probe.transfer_close()
    probe.begin("fill", **BITS, count=3, capacity=12, slot=1)
    mock.accept().welcome().serve()
    assert probe.answer().data == values(0, 3)
    assert probe.exit().child_status == 0

    assert not peer.unread()
    probe.poll()
    assert probe.read() == values(0, 2)
    assert not mock.was_dialled()


def test_a_child_that_only_closes_sends_nothing(probe, mock):
    peer = probe.connect_to(mock)
    probe.start_fill(**BITS, count=2, capacity=8)
    probe.fork()
    assert probe.exit().child_status == 0
    peer.serve()
    assert probe.wait().data == values(0, 2) and not peer.unread()
