"""randc status and randc disconnect, against a real daemon."""

import json
import os
import pwd
import re

import pytest

from support import pb, randc, wait_for
from support.checks import MIB, assert_failed, assert_fatal, assert_serves, wait_for_gauges
from support.tenants import NOBODY, as_user, status, tenant

ME = pwd.getpwuid(os.geteuid()).pw_name


@pytest.fixture
def daemon(start_server, certificates):
    return start_server(listen=["unix", "tcp", "tls"], **certificates.daemon_config())


def inspect(wire):
    wire.send(inspect={"id": 5})
    return wire.expect("report")


def disconnect(wire, name):
    wire.send(disconnect={"id": 6, "tenant": name})
    return wire.receive()[1]


def test_each_kind_of_tenant_has_a_name_that_people_know(daemon, dial, certificates):
    _, tcp, tls = daemon.addresses
    remote = dial(tcp, source="127.0.0.7")
    remote.draw("bits", count=MIB)
    dial(tls, tls=certificates.context(certificates.client))
    dial(tls, hello=False, source="127.0.0.8")
    wait_for_gauges(daemon, connections=3)
    seen = status(daemon)
    assert seen["is_operator"] and seen["backend"].startswith("cpu") and seen["gpus"] == []
    rows = {row["name"]: row for row in seen["tenants"]}
    assert {name: row["kind"] for name, row in rows.items()} == {
        ME: "user",
        "127.0.0.7": "address",
        "CN=client": "certificate",
        "127.0.0.8": "handshake",
    }
    row = rows["127.0.0.7"]
    assert (row["connections"], row["total_requests"], row["total_bytes"]) == (1, 1, 4 * MIB)
    assert re.search(r"address +127\.0\.0\.7$", daemon.randc("status").stdout, re.MULTILINE)


def test_speed_is_recent(daemon, dial):
    wire = dial(daemon.address)

    def speed_after(count):
        wire.draw("bits", count=count)
        return inspect(wire).tenants[0].bytes_per_second

    wait_for(lambda: speed_after(MIB) > MIB, "a speed")
    wait_for(lambda: speed_after(0) == 0, "it to fade")


@pytest.mark.parametrize("binary", ["randd-fake-gpu", pytest.param("randd", marks=pytest.mark.gpu)])
def test_gpus_and_shares_of_their_time(start_server, start_daemon, dial, binary):
    daemon = start_server(binary=binary, backend="gpu")
    large, small = (dial(daemon.addresses[1], source=f"127.0.0.{n}") for n in (2, 3))
    operator = dial(daemon.address)

    def shares():
        large.draw("bits", count=4 * MIB)
        small.draw("bits", count=1)
        report = inspect(operator)
        rows = {row.name: row.gpu_share for row in report.tenants}
        assert 0 < report.gpus[0].load <= 1
        assert sum(rows.values()) == pytest.approx(1) and rows[ME] == 0
        return rows["127.0.0.2"] > 2 * rows["127.0.0.3"] > 0

    wait_for(shares, "the shares")
    (gpu,) = status(daemon)["gpus"]
    assert gpu["state"] == "ok" and gpu["memory_bytes"] > 1 << 30 and gpu["name"] in daemon.log
    assert re.fullmatch(r"GPU-\w{8}(-\w{4}){3}-\w{12}", gpu["uuid"])
    if binary == "randd":
        assert gpu["name"] in start_daemon("--device", gpu["uuid"]).log


def test_others_see_only_themselves_and_disconnect_nobody(daemon, dial, certificates):
    _, tcp, tls = daemon.addresses
    victim = dial(tcp, source="127.0.0.7")
    with as_user(daemon):
        user = dial(daemon.address)
    others = {
        pwd.getpwuid(NOBODY).pw_name: user,
        "127.0.0.1": dial(tcp),
        "CN=client": dial(tls, tls=certificates.context(certificates.client)),
    }
    for name, wire in others.items():
        report = inspect(wire)
        assert not report.is_operator and [row.name for row in report.tenants] == [name]
        for target in "127.0.0.7", name, "absent":
            assert_failed(disconnect(wire, target), pb.CODE_DENIED, "root")
    assert "Unix socket" in randc("disconnect", "127.0.0.7", "--server", tcp, status=2).stderr
    assert_serves(victim)


def test_the_daemons_own_user_is_an_operator(start_daemon, dial, socket_path):
    if os.geteuid() != 0:
        pytest.skip("only root can start a daemon as another user")
    os.chown(socket_path.parent, 4242, 4242)
    socket_path.parent.chmod(0o755)
    # It keeps the right to reach the build, wherever that is.
    wrapper = [
        "setpriv",
        "--reuid=4242",
        "--inh-caps=+dac_read_search",
        "--ambient-caps=+dac_read_search",
    ]
    daemon = start_daemon("--backend=cpu", listen=[f"unix:{socket_path}"], wrapper=wrapper)
    for user, is_operator in (0, True), (4242, True), (4243, False):
        with as_user(daemon, user):
            wire = dial(daemon.address)
        assert inspect(wire).is_operator == is_operator


def test_disconnect_ends_one_tenants_connections(daemon, dial):
    tcp = daemon.addresses[1]
    idle, reading, stalled = (dial(tcp, source="127.0.0.7") for _ in range(3))
    bystander = dial(tcp, source="127.0.0.70")
    reading.request("bits", endless=True, window=1)
    stalled.request("bits", endless=True)
    wait_for_gauges(daemon, requests_in_flight=2)
    assert daemon.randc("disconnect", "127.0.0.7").stdout == "ended 3 connections\n"
    wait_for_gauges(daemon, connections=1, requests_in_flight=0, pool_used_bytes=0)
    assert_fatal(idle, pb.CODE_DENIED, "operator")
    assert_serves(bystander)
    daemon.wait_for_log(rf"{ME} disconnected 127\.0\.0\.7: 3 connections")
    daemon.wait_for_log(r"closing a connection of 127\.0\.0\.7: .*operator")
    assert "127.0.0.7" in daemon.randc("disconnect", "127.0.0.7", status=2).stderr
    assert_serves(dial(tcp, source="127.0.0.7"))


def test_an_operator_keeps_the_connection_that_asks(daemon, dial):
    asker, other = dial(daemon.address), dial(daemon.address)
    assert disconnect(asker, str(os.geteuid())).connections == 1
    assert_fatal(other, pb.CODE_DENIED)
    for name in "", "x" * 600:
        assert_failed(disconnect(asker, name), pb.CODE_INVALID)
    assert_serves(asker)


def test_a_name_wins_over_a_pattern(daemon, dial, certificates):
    short, long = (
        dial(
            daemon.addresses[2],
            tls=certificates.context(certificates.ca.issue(name, subject=subject)),
        )
        for name, subject in [("team", "/O=Team"), ("member", "/O=Team/CN=member")]
    )
    assert daemon.randc("disconnect", "O=Team").stdout == "ended 1 connection\n"
    assert_fatal(short, pb.CODE_DENIED)
    assert_serves(long)
    assert daemon.randc("disconnect", "cn = Member").stdout == "ended 1 connection\n"


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"subject": '/O=Åcme, "Inc"/CN=a\n\x1b[2J%s'}, r"CN=a\0A\1B[2J%s,O=Åcme\, \"Inc\""),
        (
            {"subject": "/", "extension": "subjectAltName=critical,URI:spiffe://x/y"},
            "SAN=URI:spiffe://x/y",
        ),
    ],
)
def test_a_subject_stays_text_and_can_be_copied(daemon, dial, certificates, fields, name):
    context = certificates.context(certificates.ca.issue("odd", **fields))
    wire = dial(daemon.addresses[2], tls=context)
    assert tenant(daemon, name), json.dumps(status(daemon))
    assert f" {name}\n" in daemon.randc("status").stdout
    daemon.config_path.write_text(daemon.config_path.read_text() + f"deny = {name}\n")
    assert daemon.reload()
    assert_fatal(wire, pb.CODE_DENIED)
    daemon.wait_for_log(f"closing a connection of {re.escape(name)}: ")
