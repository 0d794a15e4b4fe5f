"""Fails each of the library's allocations in turn. The probe checks at its end that none leaked."""

import itertools
from functools import partial

import pytest
from array_cases import case
from mock_server import BITS

from support.philox import philox_bits

TABLE = {"distribution": "categorical", "params": {"weights": [0.0] * 299 + [1.0]}, "dtype": "i64"}
LAST_INDEX = (299).to_bytes(8, "little")
COUNT = 20_000
WORDS = philox_bits(COUNT)


def fill(probe, count=COUNT):
    return probe.fill(status=None, **BITS, count=count, capacity=4 * count)


def read(probe):
    data = b""
    got = probe.start_read(status=None, **BITS, count=COUNT)
    while got.status == "ok" and (got := probe.next_block(status=None)).status == "ok":
        data += got.data
    probe.transfer_close()
    got.data = data
    return got


# Each with the bytes that it must give unless it says that it ran out of memory.
STEPS = [
    (lambda probe: probe.describe(status=None), b""),
    (lambda probe: probe.fill(status=None, **TABLE, count=2, capacity=16), LAST_INDEX * 2),
    (fill, WORDS),
    (read, WORDS),
]


def fail_each(probe, steps, *servers, **options):
    for number in itertools.count(1):
        probe.open(*servers, **options, failing_allocation=number)
        for step, expected in steps:
            got = step(probe)
            if got.status == "no-memory":
                assert "memory" in got.message
                if probe.process(status=None).status == "no-memory":
                    break  # There is no client.
                got = step(probe)
            assert got.status in ("ok", "end"), f"allocation {number}: {got.message}"
            assert got.data == expected, f"allocation {number}"
        if got.allocations < number:
            assert number > 5
            return


def test_local(probe):
    """A long draw that rejects has its tile on the heap."""
    gamma = {"distribution": "gamma", "params": {"shape": 0.5}, "count": 1000, "capacity": 8000}
    probe.open("local")
    step = (lambda probe: probe.fill(status=None, **gamma), probe.fill(**gamma).data)
    fail_each(probe, [*STEPS, step], "local")


@pytest.mark.parametrize("transport", ["socket", "shm"])
def test_daemon(probe, start_daemon, transport):
    daemon = start_daemon("--ring-slots=2", "--ring-slot-size=64K")
    fail_each(probe, STEPS, f"unix:{daemon.folder}/absent", daemon.address, transport=transport)


def test_stripes(probe, daemon):
    count = 2 << 20
    fail_each(
        probe,
        [(partial(fill, count=count), philox_bits(count))],
        daemon.address,
        daemon.address,
        stripe=1,
    )


@pytest.mark.parametrize("transport", ["socket", "shm"])
def test_pieces(probe, daemon, transport):
    wanted = case(2, 150_000)
    step = (lambda probe: probe.fill(status=None, **wanted.fill), wanted.expected)
    fail_each(probe, [step], daemon.address, transport=transport)


def test_no_memory_for_a_ring_fails_only_its_own_read(probe, mock):
    def start_two(failing):
        peer = probe.connect_to(mock, options={"transport": "shm", "failing_allocation": failing})
        first = probe.start_read(**BITS, count=1)
        second = probe.start_read(status=None, **BITS, count=1, slot=1)
        return peer, range(first.allocations + 1, second.allocations + 1)

    _, numbers = start_two(0)
    assert len(numbers) >= 3, "the transfer, its mapping and its call"
    for number in numbers[1:]:
        peer, _ = start_two(number)
        probe.next_block(status="no-memory", timeout=0, slot=1)
        peer.grant(2, 4096)
        probe.next_block(status="again", timeout=0)
        assert peer.expect("request").mapping
