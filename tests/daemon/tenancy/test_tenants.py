"""A tenant is a Unix user, a certificate or a source address, and has a share of its own."""

from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from support import pb, wait_for
from support.checks import (
    MIB,
    assert_failed,
    assert_fatal,
    assert_serves,
    limit_hits,
    wait_for_gauges,
)
from support.ring import Ring
from support.tenants import as_user


def assert_two_tenants(daemon, first, second):
    """Each argument connects as one tenant, which may have two connections."""
    wires = [first(), first()]
    assert_fatal(first(hello=False), pb.CODE_LIMIT, "connections")
    wires += [second(), second()]
    wait_for_gauges(daemon, tenants=2, connections=4)
    assert limit_hits(daemon, "tenant-share") == 1
    wires.pop(0).close()
    wait_for_gauges(daemon, connections=3)
    for wire in [*wires, first()]:
        assert_serves(wire)


def test_unix_users(start_server, dial):
    daemon = start_server(tenant_connections=2)

    def other_user():
        with as_user(daemon):
            return dial(daemon.address)

    assert_two_tenants(daemon, lambda **options: dial(daemon.address, **options), other_user)


def test_source_addresses(start_server, dial):
    daemon = start_server(listen=["tcp"], tenant_connections=2)
    first, second = (partial(dial, daemon.address, source=f"127.0.0.{n}") for n in (1, 2))
    assert_two_tenants(daemon, first, second)


def test_certificates(start_server, dial, certificates):
    daemon = start_server(listen=["tls"], tenant_connections=2, **certificates.daemon_config())
    first, second = (
        partial(dial, daemon.address, tls=certificates.context(client))
        for client in (certificates.client, certificates.other_client)
    )
    assert_two_tenants(daemon, first, second)


def test_a_share_of_memory_spans_a_tenants_connections(start_server, dial):
    daemon = start_server(max_host_memory="32M", pool_size="1M", tenant_memory_share="25%")
    shape = {"slots": 5, "slot_bytes": MIB}
    Ring(dial(daemon.address), **shape)
    second = dial(daemon.address)
    second.send(map={"id": 1, **shape})
    assert_failed(second.expect("end"), pb.CODE_LIMIT, "share")
    assert limit_hits(daemon, "tenant-share") == 1
    with as_user(daemon):
        other = dial(daemon.address)
    Ring(other, **shape)


def test_a_crowd_leaves_half_of_the_loops_to_others(start_server, dial):
    daemon = start_server(listen=["tcp"], loops=4)

    def watched_by_each_loop():
        watched = Counter()
        for file in Path(f"/proc/{daemon.pid}/fdinfo").iterdir():
            with suppress(FileNotFoundError):
                watched[file.name] = file.read_text().count("tfd:")
        return watched

    assert daemon.http("/healthz")[0] == 200  # every loop has begun to poll
    idle = watched_by_each_loop()
    for source in ["127.0.0.2"] * 20 + ["127.0.0.1"]:
        assert_serves(dial(daemon.address, source=source))
    wait_for(lambda: sorted((watched_by_each_loop() - idle).values()) == [1, 10, 10], "that spread")
