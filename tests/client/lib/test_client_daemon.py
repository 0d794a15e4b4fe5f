"""The library with real daemons."""

import hashlib
import signal

import pytest
from mock_server import BITS

from support import wait_for
from support.checks import MIB
from support.philox import philox_bits

TRANSPORTS = ["socket", "shm"]


def bits(count, **address):
    return {**BITS, **address, "count": count, "capacity": 4 * count}


@pytest.mark.parametrize(
    ("listen", "transport"), [("unix", "socket"), ("unix", "shm"), ("tcp", "socket")]
)
def test_fills_and_reads_of_every_size(probe, start_daemon, listen, transport):
    daemon = start_daemon(listen=[listen])
    probe.open(daemon.address, transport=transport)
    expected = philox_bits(MIB + 1, seed=3, offset=1)
    for count in (0, 1, 4095, 70_001, MIB + 1):
        got = probe.fill(**bits(count, seed=3, offset=1))
        assert got.data == expected[: 4 * count]
        assert (got.server, got.transport, got.failovers) == (daemon.address, transport, 0)
        probe.start_read(**bits(count, seed=3, offset=1))
        assert probe.read() == got.data
        probe.transfer_close()


def test_daemon_and_local_agree_on_shapes_refusals_and_the_catalogue(probe, daemon):
    def ask(address):
        probe.open(address)
        shape = probe.shape(distribution="sphere", params={"dims": 7}, count=2**40)
        endless = probe.shape(distribution="normal", endless=1)
        refusals = [
            probe.shape(status="invalid", distribution="normal", params={"stddev": -1.0}),
            probe.shape(status="invalid", distribution="categorical", params={"weights": [0.0]}),
            probe.fill(status="invalid", **bits(4, streams=2**63)),
            probe.fill(status="unknown-name", **bits(4, engine="mersenne")),
        ]
        names = probe.describe().distributions
        return shape.value_bytes, endless.dtype, [each.message for each in refusals], names

    assert ask(daemon.address) == ask("local")


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_more_fills_in_flight_than_the_daemon_allows(probe, start_daemon, transport):
    probe.open(start_daemon("--max-requests", 6).address, transport=transport)
    for slot in range(60):
        probe.start_fill(**bits(1 + 500 * slot, stream=slot), slot=slot)
    for slot in reversed(range(60)):
        assert probe.wait(slot=slot).data == philox_bits(1 + 500 * slot, stream=slot)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_paused_reads_hold_up_nothing(probe, daemon, transport):
    probe.open(daemon.address, transport=transport)
    for slot in (1, 2):
        probe.start_read(**BITS, stream=slot, endless=1, slot=slot)
        probe.next_block(slot=slot)
    probe.start_read(**bits(5 * MIB))
    assert probe.read() == philox_bits(5 * MIB)
    for slot in (1, 2):
        for got in (probe.peek(slot=slot), probe.next_block(slot=slot)):
            assert got.data == philox_bits(got.count, stream=slot, offset=got.position)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_cancelled_reads_leave_nothing_behind(probe, daemon, transport):
    probe.open(daemon.address, transport=transport)
    probe.connect()
    descriptors = probe.descriptors()
    for turn in range(20):
        probe.start_read(**BITS, stream=turn, endless=1)
        probe.next_block(status=None, timeout=turn % 3 - 1)
        probe.transfer_close()
        assert probe.fill(**bits(5, stream=turn)).data == philox_bits(5, stream=turn)
    assert probe.descriptors() == descriptors and probe.shared_mappings() <= 8


def test_auto_takes_to_a_ring_for_large_fills_alone(probe, daemon):
    probe.open(daemon.address)
    expected = philox_bits(MIB)
    fills = [probe.fill(**bits(MIB)) for _ in range(6)]
    assert all(each.data == expected for each in fills)
    assert (fills[0].transport, fills[-1].transport) == ("socket", "shm")
    assert probe.fill(**bits(16)).transport == "socket"


def test_past_the_daemons_budget_auto_uses_the_socket(probe, start_daemon):
    daemon = start_daemon(
        "--max-host-memory=32M", "--pool-size=4M", "--ring-slots=4", "--ring-slot-size=16M"
    )
    probe.open(daemon.address)
    probe.start_read(**BITS, endless=1)
    got = probe.next_block()
    assert (got.data, got.transport) == (philox_bits(got.count), "socket")
    probe.open(daemon.address, transport="shm")
    assert "memory" in probe.fill(status="limit", **bits(1)).message


def test_a_vector_longer_than_the_daemons_slots(probe, start_daemon):
    request = {"distribution": "sphere", "params": {"dims": 65536}, "count": 2, "capacity": MIB}
    probe.open("local")
    expected = probe.fill(**request).data
    probe.open(start_daemon("--ring-slot-size=64K").address, transport="shm")
    probe.fill(**bits(1))
    assert probe.fill(**request).data == expected


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_daemon_killed_mid_block_gives_whole_blocks_and_then_an_error(
    probe, start_daemon, transport
):
    daemon = start_daemon()
    probe.open(daemon.address, transport=transport, failover_ms=1)
    probe.start_read(**BITS, endless=1)
    data = probe.next_block().data
    daemon.kill()
    assert probe.peek().data == data
    while (got := probe.next_block(status=None)).status == "ok":
        data += got.data
    assert got.status == "connection" and data == philox_bits(len(data) // 4)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_an_idle_client_does_not_notice_a_restart(probe, start_daemon, transport):
    daemon = start_daemon()
    probe.open(daemon.address, transport=transport)
    for ending in (signal.SIGTERM, signal.SIGKILL):
        probe.fill(**bits(1))
        daemon.stop(ending)
        daemon.start()
        assert probe.fill(**bits(1000)).data == philox_bits(1000)


def test_local_stands_in_only_while_the_daemon_is_away(probe, start_daemon):
    daemon = start_daemon()
    probe.open(daemon.address, "local")
    expected = philox_bits(100_000)

    def fell_back():
        got = probe.fill(**bits(100_000))
        assert got.data == expected and got.server == ("local" if got.fell_back else daemon.address)
        return got.fell_back

    assert not fell_back()
    daemon.kill()
    assert fell_back()
    daemon.start()
    wait_for(lambda: not fell_back(), "the daemon to be used again")


def digest(blocks):
    hashed = hashlib.sha256()
    for block in blocks:
        hashed.update(block.data)
    return hashed.hexdigest()


@pytest.mark.parametrize("size", [48 * MIB, pytest.param(4096 * MIB, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("transport", "stripe"), [("socket", 0), ("shm", 0), ("auto", 1)])
def test_a_read_across_two_daemons_that_are_killed_and_restarted_in_turn(
    probe, start_daemon, transport, stripe, size
):
    flags = ("--ring-slots=4", "--ring-slot-size=256K")
    daemons = [start_daemon(*flags), start_daemon(*flags)]
    request = {"distribution": "normal", "dtype": "f32", "seed": 7, "offset": 1, "count": size // 4}
    rounds = 4 if size < 1 << 30 else 20

    def under_fire(blocks):
        kills = 0
        for block in blocks:
            yield block
            if 4 * block.position > size * kills / rounds:
                daemons[kills % 2].kill()
                daemons[kills % 2].start()
                kills += 1
        # A daemon may have sent all that it owed by the time that it is killed.
        assert kills == rounds and block.failovers >= rounds / 2

    probe.open(*(each.address for each in daemons), transport=transport, stripe=stripe)
    probe.start_read(**request)
    served = digest(under_fire(probe.blocks()))
    probe.open("local")
    probe.start_read(**request)
    assert served == digest(probe.blocks())


def test_a_striped_fill_uses_every_daemon_and_skips_an_absent_one(probe, start_daemon):
    daemons = [start_daemon(listen=[kind], metrics=True) for kind in ("unix", "tcp")]
    probe.open(*(each.address for each in daemons), f"unix:{daemons[0].folder}/absent", stripe=1)
    count = 2 * MIB + 1
    got = probe.fill(**BITS, streams=3, count=count, capacity=12 * count)
    assert got.data == b"".join(philox_bits(count, stream=row) for row in range(3))

    def served():
        return [
            sum(v for k, v in each.metrics().items() if "values_total" in k) for each in daemons
        ]

    # A stripe that is late is made twice.
    wait_for(lambda: sum(served()) >= 3 * count and min(served()) > 0, "the daemons' counts")
    assert sum(served()) < 2 * 3 * count


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_fork_in_the_middle_of_a_read(probe, daemon, transport):
    probe.open(daemon.address, transport=transport)
    probe.start_read(**bits(3 * MIB))
    first = probe.next_block().data
    probe.fork()
    probe.next_block(status="forked")
    assert probe.fill(**bits(MIB, stream=1), slot=1).data == philox_bits(MIB, stream=1)
    assert probe.exit().child_status == 0
    assert probe.peek().data == first
    rest = list(probe.blocks())
    assert first + b"".join(each.data for each in rest) == philox_bits(3 * MIB)
    assert rest[-1].failovers == 0


@pytest.fixture
def tls_daemon(start_daemon, certificates):
    return start_daemon(*certificates.daemon_flags(), listen=["tls"])


def test_tls_with_a_fork_and_a_restart(probe, tls_daemon, tls_options):
    probe.open(tls_daemon.address.replace("127.0.0.1", "localhost"), **tls_options())
    probe.start_read(**bits(6 * MIB))
    first = probe.next_block().data
    probe.fork()
    assert probe.fill(**bits(3), slot=1).data == philox_bits(3)
    assert probe.exit().child_status == 0
    second = probe.next_block()
    assert second.failovers == 0
    tls_daemon.kill()
    tls_daemon.start()
    assert first + second.data + probe.read() == philox_bits(6 * MIB)


@pytest.mark.parametrize(
    ("identity", "cause"),
    [("expired_client", "expired"), ("foreign_client", "unknown ca"), ("none", "required")],
)
def test_a_bad_client_certificate_gets_no_values_from_the_daemon_or_local(
    probe, tls_daemon, tls_options, certificates, identity, cause
):
    probe.open(tls_daemon.address, "local", **tls_options(getattr(certificates, identity, None)))
    assert cause in probe.fill(status="tls", **bits(100_000)).message


def test_tls_and_plain_tcp_mixed_up(probe, start_daemon, certificates, tls_options):
    secure, plain = start_daemon(*certificates.daemon_flags(), listen=["tls", "tcp"]).addresses
    probe.open(f"tls:{plain}", **tls_options())
    probe.connect(status="tls")
    probe.open(secure.removeprefix("tls:"))
    assert "tls:" in probe.connect(status=None).message


def test_an_idle_ring_makes_way_for_another_when_the_daemon_is_full(probe, start_daemon):
    limits = ("--max-host-memory=15M", "--pool-size=2M", "--tenant-memory-share=100%")
    daemon = start_daemon(*limits, "--ring-slots=16", "--ring-slot-size=256K")
    probe.open(daemon.address, transport="shm")
    probe.fill(**bits(1))
    # Its ring takes 9 MiB, which there is not beside the first one's 4.
    probe.fill(distribution="sphere", params={"dims": 65536}, count=1, capacity=MIB // 2)
    assert probe.shared_mappings() == 1
