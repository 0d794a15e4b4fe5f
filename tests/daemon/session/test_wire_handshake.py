"""The handshake, and bytes that are not the protocol."""

import random
import socket
import ssl
import struct

import pytest

from support import ROOT, Closed, frame, pb
from support.checks import assert_closed, assert_done, assert_fatal, assert_serves
from support.philox import philox_bits

HELLO = frame(hello={"protocol_version": 1})

FORMS = ["arrays", "stream-ids", "boxes", "narrow-dtypes", "epochs"]


def framed(body):
    return struct.pack("<I", len(body)) + body


def names_after_1_0_0(wire):
    catalogue = wire.catalogue()
    released = (ROOT / "tests/compatibility/catalogue-1.txt").read_text().split()
    return {each.name for each in (*catalogue.distributions, *catalogue.engines)} - set(released)


def test_welcome_gives_versions_features_and_limits(start_server, dial):
    daemon = start_server(max_requests=7, max_frame_size="2M", block_size="128K")
    local, remote = (dial(address).welcome for address in daemon.addresses)
    for welcome in local, remote:
        assert (welcome.protocol_version, welcome.stream_version) == (1, 1)
        assert welcome.software.startswith("randd")
        assert (welcome.max_requests, welcome.max_frame_bytes) == (7, 2 << 20)
        assert welcome.max_payload_bytes >= 128 << 10
        assert ("curand" in welcome.features) == (welcome.curand_version != 0)
    common = {"tenants", "curand-history", *FORMS, *names_after_1_0_0(dial(daemon.address))}
    assert set(local.features) - {"curand"} == {"shm", *common}
    assert set(remote.features) - {"curand"} == common


def test_a_later_client_is_met_at_version_one(server, dial):
    wire = dial(server.address, hello=False)
    hello = pb.Hello.FromString(pb.Hello(protocol_version=9).SerializeToString() + b"\xf8\x07\x01")
    wire.send(hello=hello)
    assert wire.expect("welcome").protocol_version == 1
    assert_serves(wire)


def test_version_zero_is_turned_away(server, dial):
    wire = dial(server.address, hello=False)
    wire.send(hello={})
    assert_fatal(wire, pb.CODE_PROTOCOL, "version")


@pytest.mark.parametrize("piece", [1, 3, 1000])
def test_frames_may_be_cut_anywhere_and_need_not_wait_for_the_welcome(server, dial, piece):
    wire = dial(server.addresses[1], hello=False)
    said = HELLO + frame(request={"id": 5, "distribution": "bits", "seed": 3, "count": 9})
    for start in range(0, len(said), piece):
        wire.socket.sendall(said[start : start + piece])
    wire.expect("welcome")
    assert_done(wire.collect(5)[0], philox_bits(9, 3))


@pytest.mark.parametrize(
    "said",
    [
        pytest.param(frame(request={"distribution": "bits", "count": 1}), id="no hello"),
        pytest.param(HELLO + HELLO, id="two hellos"),
        pytest.param(HELLO + framed(b""), id="empty frame"),
        pytest.param(HELLO + framed(b"\x9a\x06\x00"), id="unknown kind"),
        pytest.param(HELLO + framed(b"\x12\x7f\x08"), id="field longer than its frame"),
        pytest.param(HELLO + framed(b"\xff" * 40), id="unending varint"),
        pytest.param(HELLO + framed(b"\x10\x01"), id="wrong wire type"),
        pytest.param(
            HELLO + 2 * frame(request={"distribution": "bits", "endless": True, "window": 1}),
            id="id in flight",
        ),
    ],
)
def test_a_broken_rule_closes_that_connection_only(server, dial, wire, said):
    broken = dial(server.address, hello=False)
    broken.socket.sendall(said)
    assert_fatal(broken, pb.CODE_PROTOCOL)
    assert_serves(wire)


@pytest.mark.parametrize("length", [(16 << 20) + 1, 2**31, 2**32 - 1])
def test_an_oversized_frame_is_turned_away_on_its_length_alone(server, dial, wire, length):
    broken = dial(server.address)
    broken.socket.sendall(struct.pack("<I", length))
    assert_fatal(broken, pb.CODE_LIMIT, str(16 << 20))
    assert_serves(wire)


@pytest.mark.parametrize(
    "said", [b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n", b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"]
)
def test_http_closes_that_connection_only(server, dial, wire, said):
    browser = dial(server.addresses[1], hello=False)
    browser.socket.sendall(said)
    assert_fatal(browser, pb.CODE_PROTOCOL, "HTTP")
    assert_serves(wire)


def test_tls_on_a_plain_port_fails_without_waiting(start_server, dial, certificates):
    daemon = start_server(handshake_timeout="1d")
    with pytest.raises((ssl.SSLError, ConnectionError)):
        dial(daemon.addresses[1], tls=certificates.context(certificates.client))
    assert_serves(dial(daemon.addresses[1]))


def test_tls_on_a_plain_port_is_named(server, dial):
    wire = dial(server.addresses[1], hello=False)
    wire.socket.sendall(b"\x16\x03\x01\x00\xc4")  # as a length, this is within max-frame-size
    assert_fatal(wire, pb.CODE_PROTOCOL, "TLS")


def test_a_frame_cut_short_gets_no_answer(server, dial):
    wire = dial(server.address)
    wire.socket.sendall(frame(request={"distribution": "bits", "count": 1})[:-1])
    wire.socket.shutdown(socket.SHUT_WR)
    assert_closed(wire)


def test_damaged_requests_never_harm_the_daemon(server, dial, wire):
    chance = random.Random(1)
    weights = [{"name": "weights", "array": {"values": [1, 2]}}]
    whole = frame(request={"distribution": "categorical", "parameters": weights, "count": 3})[4:]
    answers = set()
    for _ in range(200):
        body = bytearray(whole)
        body[chance.randrange(len(body))] = chance.randrange(256)
        with dial(server.address) as damaged:
            damaged.socket.sendall(framed(body) + frame(describe={}))
            try:
                answers.add(damaged.receive()[0])
            except Closed:
                pytest.fail(f"closed with no reason after {body.hex()}")
    assert answers >= {"start", "end", "fatal"}
    assert_serves(wire)
