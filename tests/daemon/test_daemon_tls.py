"""The daemon's side of TLS."""

import re
import ssl

import pytest

from support import Closed, Daemon, pb, run, wait_for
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

AES_128, AES_256 = "TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384"
CHACHA = "TLS_CHACHA20_POLY1305_SHA256"


@pytest.fixture(scope="module")
def guarded(certificates):
    config = {"backend": "cpu", "handshake_timeout": "1d", **certificates.daemon_config()}
    with Daemon(listen=["tls"], config=config, metrics=True) as running:
        yield running


@pytest.fixture
def trusted(guarded, certificates, dial):
    return dial(guarded.address, tls=certificates.context(certificates.client))


@pytest.fixture
def start_tls(start_server, certificates, dial):
    """Gives a daemon with these settings, and a connection to it."""

    def start(**settings):
        daemon = start_server(listen=["tls"], **settings, **certificates.daemon_config())
        return daemon, dial(daemon.address, tls=certificates.context(certificates.client))

    return start


def negotiate(daemon, certificates, *suites):
    """Python's ssl cannot choose among TLS 1.3 suites."""
    identity = ["-cert", certificates.client.certificate, "-key", certificates.client.key]
    offer = ["-connect", daemon.address.removeprefix("tls:"), "-ciphersuites", ":".join(suites)]
    done = run("openssl", "s_client", "-brief", *identity, *offer, input="")
    return re.search(r"Ciphersuite: (\w+)", done.stderr)[1]


@pytest.mark.parametrize(
    ("offered", "chosen"),
    [
        ([AES_256, CHACHA, AES_128], AES_128),
        ([CHACHA, AES_256, AES_128], CHACHA),
        ([AES_256, CHACHA], AES_256),
    ],
)
def test_aes_128_is_chosen_unless_the_client_lacks_it_or_prefers_chacha(
    guarded, certificates, offered, chosen
):
    assert negotiate(guarded, certificates, *offered) == chosen


@pytest.mark.parametrize("configured", [[AES_256, CHACHA], [CHACHA, AES_128, AES_256]])
def test_the_systems_own_choice_of_suites_is_kept(start_tls, certificates, tmp_path, configured):
    path = tmp_path / "openssl.cnf"
    path.write_text(
        "openssl_conf = init\n[init]\nssl_conf = ssl\n[ssl]\nsystem_default = tls\n"
        f"[tls]\nCiphersuites = {':'.join(configured)}\n"
    )
    daemon, _ = start_tls(env={"OPENSSL_CONF": path})
    assert negotiate(daemon, certificates, AES_128, AES_256, CHACHA) == configured[0]


@pytest.mark.parametrize("socket_buffer", ["4K", "64K"])
def test_a_slow_reader_gets_every_byte_while_replies_pile_up(start_tls, socket_buffer):
    # Records are then half sent, and more frames join them before they are tried again.
    _, wire = start_tls(socket_buffer=socket_buffer)
    counts = [1, 4095, 4096, 4097, 8192, 50_001] * 8
    ids = [wire.request("bits", seed=seed, count=count) for seed, count in enumerate(counts)]
    receive = wire.socket.recv
    wire.socket.recv = lambda size: receive(min(size, 61))
    for seed, reply in enumerate(wire.collect(*ids)):
        assert_done(reply, philox_bits(counts[seed], seed))


def test_a_block_that_is_reclaimed_while_half_written_goes_on_rightly(
    start_tls, certificates, dial
):
    daemon, stalled = start_tls(pool_size="2M", block_size="1M", socket_buffer="64K")
    other = dial(daemon.address, tls=certificates.context(certificates.client))
    request = stalled.request("bits", seed=5, count=4 * MIB)
    stalled.expect("start")

    def pool_is_free_after_a_read():
        assert_done(other.ask("bits", count=100_000), philox_bits(100_000))
        return gauge(daemon, "pool_used_bytes") == 0

    data = b""
    for _ in range(2):
        data += stalled.receive()[2]
        wait_for(pool_is_free_after_a_read, "the stalled reader to give up its buffers")
    (reply,) = stalled.collect(request)
    reply.data[:0] = data
    assert_done(reply, philox_bits(4 * MIB, 5))


def test_a_stop_sends_all_that_is_owed_and_then_closes_tls(start_tls):
    daemon, wire = start_tls(socket_buffer="64K", drain_timeout="1h")
    wire.socket.suppress_ragged_eofs = False
    request = wire.request("bits", count=MIB + 1, window=1)
    wire.expect("start")
    first = wire.receive()[2]
    daemon.process.terminate()
    wire.expect("stopping")
    wire.send(credit={"id": request, "bytes": 8 * MIB})
    (reply,) = wire.collect(request)
    reply.data[:0] = first
    assert_done(reply, philox_bits(MIB + 1))
    assert_closed(wire)
    assert daemon.wait() == 0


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
