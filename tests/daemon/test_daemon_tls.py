"""The daemon's side of TLS."""

import ssl

import pytest

from support import Closed, Daemon, pb, wait_for
from support.checks import (
    MIB,
    assert_closed,
    assert_done,
    assert_failed,
    assert_fatal,
    assert_serves,
    gauge,
    wait_until_empty,
)
from support.philox import philox_bits


@pytest.fixture(scope="module")
def guarded(certificates):
    config = {"backend": "cpu", "handshake_timeout": "1d", **certificates.daemon_config()}
    with Daemon(listen=["tls"], config=config, metrics=True) as running:
        yield running


@pytest.fixture
def trusted(guarded, certificates, dial):
    return dial(guarded.address, tls=certificates.context(certificates.client))


def test_large_frames_and_blocks_pass_both_ways(trusted):
    assert trusted.socket.version() == "TLSv1.3"
    assert "shm" not in trusted.welcome.features
    ids = [trusted.request("bits", seed=seed, count=MIB + seed) for seed in range(2)]
    for seed, reply in enumerate(trusted.collect(*ids)):
        assert_done(reply, philox_bits(MIB + seed, seed))
    weights = [0.0] * 100_000 + [1.0]
    drawn = trusted.draw("categorical", {"weights": weights}, dtype="i32", count=1)
    assert int.from_bytes(drawn, "little") == 100_000


@pytest.mark.parametrize("who", ["nobody", "expired_client", "foreign_client", "server"])
def test_a_wrong_certificate_gets_nothing(guarded, certificates, dial, trusted, who):
    failures = gauge(guarded, "tls_failures_total")
    with pytest.raises((ssl.SSLError, ConnectionError)):
        dial(guarded.address, tls=certificates.context(getattr(certificates, who, None)))
    wait_for(lambda: gauge(guarded, "tls_failures_total") == failures + 1, "the count")
    assert_serves(trusted)


def test_tls_1_2_is_turned_away(guarded, certificates, dial):
    context = certificates.context(certificates.client)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    with pytest.raises(ssl.SSLError, match="PROTOCOL_VERSION"):
        dial(guarded.address, tls=context)


def test_plain_text_gets_nothing(guarded, dial):
    wire = dial(guarded.address, hello=False)
    wire.send(hello={"protocol_version": 1})
    with pytest.raises(Closed):
        wire.read(8)  # more than an alert


def test_errors_arrive_inside_tls(trusted):
    trusted.send(map={"id": 1})
    assert_failed(trusted.expect("end"), pb.CODE_UNSUPPORTED, "Unix")
    trusted.send(hello={"protocol_version": 1})
    assert_fatal(trusted, pb.CODE_PROTOCOL)


def test_a_client_that_vanishes_mid_block_leaves_nothing(guarded, trusted):
    trusted.request("bits", endless=True)
    trusted.read(100_000)
    trusted.close()
    wait_until_empty(guarded)


def test_the_handshake_timeout_covers_tls(start_server, certificates, dial):
    daemon = start_server(listen=["tls"], handshake_timeout="50ms", **certificates.daemon_config())
    wire = dial(daemon.address, hello=False)
    wire.socket.sendall(b"\x16\x03\x01")
    assert_closed(wire)
