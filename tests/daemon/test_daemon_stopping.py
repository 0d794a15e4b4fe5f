"""SIGTERM: what each kind of client sees."""

import signal

import pytest

from support import connect, pb, wait_for
from support.checks import MIB, assert_closed, assert_done, assert_failed
from support.philox import philox_bits
from support.ring import Ring


def paused_request(wire, count):
    request = wire.request("bits", count=count, window=1)
    wire.expect("start")
    return request, wire.receive()[2]


def refuses_connections(address):
    try:
        connect(address).close()
    except (ConnectionError, FileNotFoundError):
        return True
    return False


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_idle_connections_and_endless_requests_do_not_delay_a_stop(start_server, dial, number):
    daemon = start_server(drain_timeout="1d")
    idle, reading = dial(daemon.address), dial(daemon.address)
    request = reading.request("bits", endless=True)
    reading.expect("start")
    daemon.process.send_signal(number)
    (reply,) = reading.collect(request)
    assert_failed(reply.end, pb.CODE_STOPPING)
    assert reply.data == philox_bits(len(reply.data) // 4)
    assert daemon.wait() == 0
    idle.expect("stopping")
    assert_closed(idle)


def test_a_client_that_greets_during_a_drain_is_told_of_it(start_server, dial):
    daemon = start_server(drain_timeout="1d", loops=1)
    late, witness = dial(daemon.address, hello=False), dial(daemon.address)
    daemon.process.terminate()
    witness.expect("stopping")
    late.send(hello={"protocol_version": 1})
    late.expect("welcome")
    late.expect("stopping")
    assert daemon.wait() == 0


def test_a_drain_finishes_old_requests_and_takes_nothing_new(start_server, dial):
    daemon = start_server(drain_timeout="1h")
    wire = dial(daemon.address)
    request, first = paused_request(wire, MIB)
    daemon.process.terminate()
    assert 3_500_000 < wire.expect("stopping").deadline_ms <= 3_600_000
    assert_failed(wire.ask("bits", count=1).end, pb.CODE_STOPPING)
    for address in daemon.addresses:
        wait_for(lambda address=address: refuses_connections(address), "the listener to close")

    wire.send(credit={"id": request, "bytes": 4 * MIB})
    (reply,) = wire.collect(request)
    reply.data[:0] = first
    assert_done(reply, philox_bits(MIB))
    assert_closed(wire)
    assert daemon.wait() == 0


@pytest.mark.parametrize("transport", [0, 1], ids=["unix", "tcp"])
def test_a_request_cut_by_the_deadline_resumes_after_a_restart(start_server, dial, transport):
    daemon = start_server(drain_timeout="20ms")
    wire = dial(daemon.addresses[transport])
    request, first = paused_request(wire, 100_000)
    daemon.process.terminate()
    assert_failed(wire.collect(request)[0].end, pb.CODE_STOPPING)
    assert_closed(wire)
    assert daemon.wait() == 0

    daemon.start()
    part = {"first": len(first) // 4, "count": 100_000 - len(first) // 4}
    rest = dial(daemon.addresses[transport]).draw("bits", count=100_000, part=part)
    assert first + rest == philox_bits(100_000)


def test_stalled_clients_cannot_hold_a_stop_past_its_deadline(start_server, dial):
    daemon = start_server(drain_timeout="20ms", stall_timeout="1d")
    for address in daemon.addresses:
        deaf = dial(address)
        deaf.request("bits", endless=True)
        deaf.expect("start")
    ring = Ring(dial(daemon.address), slots=2)
    _, held = ring.fill()
    assert daemon.stop() == 0
    assert ring.read(held[0]) == philox_bits(held[0].bytes // 4)


def test_a_second_signal_ends_the_drain(start_server, dial):
    daemon = start_server(drain_timeout="1d")
    wire = dial(daemon.address)
    paused_request(wire, MIB)
    daemon.process.terminate()
    wire.expect("stopping")
    assert daemon.stop() == 0
    assert_failed(wire.expect("end"), pb.CODE_STOPPING)
