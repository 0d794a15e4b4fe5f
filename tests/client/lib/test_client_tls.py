"""TLS in the library, against Python's ssl as the server."""

import socket
import ssl

import pytest
from mock_server import BITS, block, end, frame, start, values

from support import pb, run

FILL = {**BITS, "count": 100_000, "capacity": 400_000}


@pytest.fixture
def serve_tls(start_mock, certificates):
    def serve(identity=certificates.server, highest=ssl.TLSVersion.TLSv1_3):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.maximum_version = highest
        context.options &= ~ssl.OP_CIPHER_SERVER_PREFERENCE
        context.load_cert_chain(identity.certificate, identity.key)
        context.load_verify_locations(certificates.ca.certificate)
        context.verify_mode = ssl.CERT_REQUIRED
        return start_mock(tls=context)

    return serve


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_values_come_by_address_and_by_name(probe, serve_tls, tls_options, host):
    mock = serve_tls()
    probe.open(mock.address.replace("127.0.0.1", host), **tls_options())
    probe.begin("fill", **FILL)
    peer = mock.accept().welcome()
    assert peer.socket.getpeercert()["subject"] == ((("commonName", "client"),),)
    peer.serve()
    assert probe.answer().data == values(0, FILL["count"])


def test_aes_128_is_asked_for_first_and_the_other_suites_too(probe, serve_tls, tls_options):
    peer = probe.connect_to(serve_tls(), options=tls_options())
    assert peer.socket.cipher()[0] == "TLS_AES_128_GCM_SHA256"
    offered = {name for name, _, _ in peer.socket.shared_ciphers()}
    assert offered >= {"TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"}


def test_the_environment_names_the_files(start_probe, serve_tls, tls_options):
    probe = start_probe(**{f"RANDD_{k.upper()}": path for k, path in tls_options().items()})
    probe.connect_to(serve_tls())


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ("misnamed_server", "mismatch"),
        ("expired_server", "expired"),
        ("foreign_server", "not accepted"),
    ],
)
def test_a_bad_server_is_told_nothing_and_local_does_not_hide_it(
    probe, serve_tls, tls_options, certificates, server, cause, host
):
    mock = serve_tls(getattr(certificates, server))
    probe.open(mock.address.replace("127.0.0.1", host), "local", **tls_options())
    probe.begin("fill", **FILL)
    with pytest.raises(OSError):
        mock.accept()
    assert cause in probe.answer("tls").message


def test_tls_1_2_is_not_spoken(probe, serve_tls, tls_options):
    mock = serve_tls(highest=ssl.TLSVersion.TLSv1_2)
    probe.open(mock.address, **tls_options())
    probe.begin("connect")
    with pytest.raises(OSError):
        mock.accept()
    assert "protocol version" in probe.answer("tls").message


@pytest.mark.parametrize("option", ["tls_ca", "tls_cert", "tls_key"])
def test_a_missing_file_is_named(probe, serve_tls, tls_options, tmp_path, option):
    probe.open(serve_tls().address, **{**tls_options(), option: tmp_path / "absent"})
    assert f"{tmp_path}/absent: No such file" in probe.connect(status="tls").message


def test_a_wrong_or_locked_key_is_an_error_and_no_prompt(
    probe, serve_tls, tls_options, certificates, tmp_path
):
    locked = tmp_path / "locked.key"
    lock = ("-aes128", "-passout", "pass:test")
    run("openssl", "pkey", "-in", certificates.client.key, *lock, "-out", locked)
    for key in (locked, certificates.other_client.key):
        probe.open(serve_tls().address, **{**tls_options(), "tls_key": key})
        assert f"cannot use the TLS key {key}" in probe.connect(status="tls").message


def test_last_words_before_the_close_are_read(probe, serve_tls, tls_options):
    peer = probe.connect_to(serve_tls(), options=tls_options())
    probe.start_fill(**FILL)
    peer.expect("request")
    peer.send(frame(fatal={"code": pb.CODE_LIMIT, "message": "last words"}))
    peer.socket.setblocking(False)
    with pytest.raises(ssl.SSLWantReadError):
        peer.socket.unwrap()
    assert "last words" in probe.wait(status="limit").message


def test_writing_to_a_closed_peer_raises_no_sigpipe(probe, serve_tls, tls_options):
    mock = serve_tls()
    probe.connect_to(mock, options={**tls_options(), "failover_ms": 1})
    mock.close()
    for slot in range(3):
        probe.start_read(**BITS, count=1, slot=slot)
    probe.next_block(status="connection")


def test_the_descriptor_tells_of_records_read_ahead_but_not_of_half_of_one(
    probe, serve_tls, tls_options
):
    peer = probe.connect_to(serve_tls(), options=tls_options())
    probe.start_read(**BITS, count=20_000)
    id = peer.expect("request").id
    peer.send(start(id), *(block(id, first, 5000) for first in range(0, 20_000, 5000)), end(id))
    socket.socket.send(peer.socket, b"\x17\x03\x03\x00\x40half")
    got = b""
    while len(got) < 80_000:
        probe.poll()
        got += probe.next_block(status=None, timeout=0).data
    assert got == values(0, 20_000)
    probe.next_block(status="end")
    probe.process()
    probe.poll(status="again", timeout=0)


def test_with_no_authority_given_only_the_systems_are_trusted(probe, serve_tls, tls_options):
    mock = serve_tls()
    probe.open(mock.address, **{**tls_options(), "tls_ca": None})
    probe.begin("connect")
    with pytest.raises(OSError):
        mock.accept()
    assert "not accepted" in probe.answer("tls").message
