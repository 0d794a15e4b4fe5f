"""Caps, the deny list and revocations, which a reload applies to open connections too."""

import ssl
import time

import pytest

from support import pb, program, randc, run, wait_for
from support.checks import (
    KIB,
    MIB,
    assert_done,
    assert_failed,
    assert_fatal,
    assert_serves,
    limit_hits,
)
from support.philox import philox_bits
from support.ring import Ring
from support.tenants import as_user, tenant


def reload_with(daemon, *lines):
    """Replaces the lines of the last call."""
    settings = daemon.config_path.read_text().split("# policy\n")[0]
    daemon.config_path.write_text("\n".join([settings + "# policy", *lines, ""]))
    return daemon.reload()


# ---- Caps. A slow machine only makes these pass more easily. ----


def draw_in_bulk(daemon, dial):
    assert_done(dial(daemon.address).ask("bits", count=MIB // 4), philox_bits(MIB // 4))


def draw_by_ring(daemon, dial):
    assert_done(Ring(dial(daemon.address)).ask("bits", count=MIB // 4), philox_bits(MIB // 4))


def draw_in_small_requests(daemon, dial):
    wire = dial(daemon.address)
    for _ in range(256):
        assert_done(wire.ask("bits", count=KIB), philox_bits(KIB))


def draw_on_new_connections(daemon, dial):
    for _ in range(32):
        with dial(daemon.address) as wire:
            assert_done(wire.ask("bits", count=8 * KIB), philox_bits(8 * KIB))


def draw_on_many_connections(daemon, dial):
    wires = [dial(daemon.address) for _ in range(32)]
    for wire in wires:
        wire.request("bits", count=8 * KIB)
    for wire in wires:
        assert_done(wire.collect(1)[0], philox_bits(8 * KIB))


def draw_an_array(daemon, dial):
    ring = Ring(dial(daemon.address), slots=1, slot_bytes=MIB, device_uuid=b"\xa0" * 16)
    assert len(ring.ask("bits", count=MIB // 4).blocks) == 1


@pytest.mark.parametrize(
    "draw_a_mebibyte",
    [
        draw_in_bulk,
        draw_by_ring,
        draw_in_small_requests,
        draw_on_new_connections,
        draw_on_many_connections,
        draw_an_array,
    ],
)
def test_no_way_of_asking_beats_the_cap(start_server, dial, draw_a_mebibyte):
    daemon = start_server(binary="randd-fake-gpu", backend="auto", tenant_rate="1M/s")
    began = time.monotonic()
    draw_a_mebibyte(daemon, dial)
    assert time.monotonic() - began > 0.8  # a second, less the burst


def test_a_cap_is_one_tenants_and_a_reload_lifts_it(start_server, dial):
    daemon = start_server()
    capped, free = (dial(daemon.addresses[1], source=f"127.0.0.{n}") for n in (2, 3))
    assert reload_with(daemon, "tenant-rate = 127.0.0.3 unlimited", "tenant-rate = 1K")
    assert tenant(daemon, "127.0.0.2")["rate_limit"] == KIB
    request = capped.request("bits", count=MIB)  # that would take an hour
    capped.expect("start")
    first = capped.receive()[2]
    assert 0 < len(first) <= KIB
    assert_done(free.ask("bits", count=MIB), philox_bits(MIB))
    assert reload_with(daemon)
    assert first + capped.collect(request)[0].data == philox_bits(MIB)


def test_a_request_that_ends_early_leaves_no_debt(start_server, dial):
    daemon = start_server(binary="randd-fake-gpu", backend="auto", tenant_rate="1M")
    wire = dial(daemon.address)
    ring = Ring(wire, slots=1, slot_bytes=15 * MIB, device_uuid=b"\xa0" * 16)
    # The second would be refused if the first still counted.
    for _ in range(3):
        request = wire.request("bits", count=15 * MIB // 4, mapping=ring.id)
        wire.expect("start")
        wire.send(cancel={"id": request})
        assert wire.expect("end").outcome == pb.End.OUTCOME_CANCELLED


def test_flags_add_to_the_files_rules(start_daemon):
    config = {"tenant_rate": ["1K", "root 2K"], "deny": "10.0.0.1"}
    daemon = start_daemon("--tenant-rate=1G", "--deny=10.0.0.2", config=config)
    printed = run(*daemon.command, "--check-config").stdout.splitlines()
    assert {
        "deny = 10.0.0.1",
        "deny = 10.0.0.2",
        'tenant-rate = "root 2K"',
        "tenant-rate = 1G",
    } <= set(printed)
    assert "tenant-rate = 1K" not in printed


def test_what_would_wait_too_long_is_refused(start_server, dial):
    daemon = start_server(tenant_rate="1K")
    wire = dial(daemon.address)
    assert_failed(wire.ask("sphere", {"dims": 60000}, count=1).end, pb.CODE_LIMIT, "tenant-rate")
    assert limit_hits(daemon, "tenant-rate") == 1
    assert_serves(wire)


# ---- The deny list ----


@pytest.mark.parametrize("pattern", ["nobody", "65534"])
def test_a_denied_user_loses_its_connections_and_gets_no_more(start_server, dial, pattern):
    daemon = start_server()
    with as_user(daemon):
        denied = dial(daemon.address)
    allowed = dial(daemon.address)
    assert reload_with(daemon, f"deny = {pattern}")
    assert_fatal(denied, pb.CODE_DENIED, "deny")
    with as_user(daemon):
        again = dial(daemon.address, hello=False)
    assert_fatal(again, pb.CODE_DENIED, "nobody")
    assert_serves(allowed)
    assert reload_with(daemon)
    with as_user(daemon):
        again = dial(daemon.address)
    assert_serves(again)


def test_a_denied_network_is_denied_with_a_certificate_too(start_server, dial, certificates):
    daemon = start_server(listen=["tcp", "tls"], **certificates.daemon_config())
    tcp, tls = daemon.addresses
    context = certificates.context(certificates.client)
    inside = [dial(tcp, source="127.0.1.9"), dial(tls, tls=context, source="127.0.1.9")]
    outside = dial(tls, tls=context, source="127.0.2.9")
    assert reload_with(daemon, "deny = 127.0.1.0/24, 127.0.0.1")
    for wire in [*inside, dial(tls, tls=context, source="127.0.1.1", hello=False)]:
        assert_fatal(wire, pb.CODE_DENIED, "deny")
    assert_serves(outside)
    refused = randc("bits", "--count", MIB, "--server", f"{tcp},local", status=2)
    assert "denied 127.0.0.1" in refused.stderr


def test_an_unknown_user_fails_a_reload_but_not_a_start(start_server, dial):
    daemon = start_server()
    assert not reload_with(daemon, "deny = 127.0.0.1", "deny = no-such-user")
    assert "deny: 'no-such-user' names no user on this host" in daemon.log
    assert_serves(dial(daemon.addresses[1]))
    run(*daemon.command, "--check-config", status=2)
    daemon.stop()
    daemon.start()
    assert "warning: " in daemon.log and "'no-such-user' names no user" in daemon.log
    assert_fatal(dial(daemon.addresses[1], hello=False), pb.CODE_DENIED)


# ---- Certificates ----


@pytest.fixture
def authority(certificates, request):
    """An intermediate one of the test's own."""
    return certificates.ca.delegate(f"team-{abs(hash(request.node.name))}")


def start_trusting(start_server, certificates, trusted, **settings):
    return start_server(
        listen=["tls"], **{**certificates.daemon_config(), "tls_client_ca": trusted}, **settings
    )


def assert_turned_away(daemon, dial, context, cause):
    earlier = daemon.log.count(cause)
    with pytest.raises((ssl.SSLError, ConnectionError)):
        dial(daemon.address, tls=context)
    wait_for(lambda: daemon.log.count(cause) > earlier, cause)


def test_an_intermediate_authority_admits_only_its_own(start_server, dial, certificates, authority):
    daemon = start_trusting(start_server, certificates, authority.certificate)
    assert_serves(dial(daemon.address, tls=certificates.context(authority.issue("member"))))
    assert_turned_away(daemon, dial, certificates.context(certificates.client), "handshake failed")


@pytest.mark.parametrize("form", ["PEM", "DER", "two lists"])
def test_a_revocation_ends_open_connections(start_server, dial, certificates, authority, form):
    leaving, staying = authority.issue("leaving"), authority.issue("staying")
    file = authority.key.with_name("lists")
    file.write_bytes(authority.revoke().read_bytes())
    daemon = start_trusting(start_server, certificates, authority.certificate, tls_client_crl=file)
    wires = [dial(daemon.address, tls=certificates.context(each)) for each in (leaving, staying)]
    revoked = authority.revoke(leaving)
    if form == "two lists":
        file.write_bytes(certificates.ca.revoke().read_bytes() + revoked.read_bytes())
    else:
        run("openssl", "crl", "-in", revoked, "-outform", form, "-out", file)
    assert daemon.reload()
    assert_fatal(wires[0], pb.CODE_DENIED, "revoked")
    assert_serves(wires[1])
    assert_turned_away(daemon, dial, certificates.context(leaving), "failed: certificate revoked")


@pytest.mark.parametrize("trusted", ["root", "intermediate"])
def test_revoking_an_authority_revokes_its_clients(
    start_server, dial, certificates, authority, trusted
):
    member = authority.issue("member")
    member.certificate.write_text(
        member.certificate.read_text() + authority.certificate.read_text()
    )
    anchor = certificates.ca if trusted == "root" else authority
    daemon = start_trusting(start_server, certificates, anchor.certificate)
    wire = dial(daemon.address, tls=certificates.context(member))
    assert daemon.reload()
    assert_serves(wire)
    assert reload_with(daemon, f"tls-client-crl = {certificates.ca.revoke(authority)}")
    assert_fatal(wire, pb.CODE_DENIED, "revoked")


def test_a_new_authority_ends_the_old_ones_connections(start_server, dial, certificates, tmp_path):
    trusted = tmp_path / "ca.pem"
    trusted.write_bytes(certificates.ca.certificate.read_bytes())
    daemon = start_trusting(start_server, certificates, trusted)
    wire = dial(daemon.address, tls=certificates.context(certificates.client))
    trusted.write_bytes(certificates.foreign_ca.certificate.read_bytes())
    assert daemon.reload()
    assert_fatal(wire, pb.CODE_DENIED, "no longer accepted")


@pytest.mark.parametrize(
    "fault", ["missing", "empty", "a certificate", "cut short", "second cut short"]
)
def test_a_bad_list_is_refused(certificates, authority, fault):
    whole = authority.revoke().read_text()
    file = authority.key.with_name("bad")
    texts = {
        "empty": "",
        "a certificate": authority.certificate.read_text(),
        "cut short": whole[:-60],
        "second cut short": whole + whole[:-60],
    }
    if fault in texts:
        file.write_text(texts[fault])
    flags = [*certificates.daemon_flags(), f"--tls-client-crl={file}", "--check-config"]
    assert f"tls-client-crl: cannot use '{file}'" in run(program("randd"), *flags, status=2).stderr
