"""cuRAND's generators and workers, between tenants."""

import pytest

from support import pb, wait_for
from support.checks import MIB, gauge, held_memory
from support.tenants import tenant

TWISTER = {"engine": "curand-mtgp32", "dtype": "f32"}


@pytest.fixture
def start(start_daemon, dial, backend, server):
    """Gives a daemon, and a connection of each of two tenants."""

    def start(**config):
        daemon = start_daemon(
            "--backend", backend, listen=["unix", "tcp"], metrics=True, config=config
        )
        return daemon, *(dial(daemon.addresses[1], source=f"127.0.0.{n}") for n in (2, 3))

    return start


def test_many_seeds_evict_only_their_own_tenants_generators(start, curand):
    daemon, greedy, modest = start(curand_generators=6, curand_seek_limit=100)
    expected = curand.generate("uniform", {}, seed=1, count=2000, **TWISTER).tobytes()
    data = modest.draw("uniform", seed=1, count=1000, **TWISTER)
    for seed in range(20):
        # The first would take over the other tenant's generator, if it could.
        greedy.ask("uniform", seed=seed + 1, offset=0 if seed else 1000, count=2, **TWISTER)
    assert [tenant(daemon, f"127.0.0.{n}")["generators"] for n in (2, 3)] == [5, 1]
    assert data + modest.draw("uniform", seed=1, offset=1000, count=1000, **TWISTER) == expected


def test_generators_stay_within_the_memory_limits(start, backend):
    daemon, greedy, _ = start(max_host_memory="42M", pool_size="2M", max_gpu_memory="40M")
    for seed in range(20):
        greedy.draw("bits", engine="curand-philox", seed=seed, count=2)
    held = gauge(daemon, "gpu_memory_used_bytes") if backend == "gpu" else held_memory(daemon)
    assert 24 * MIB < held <= 30 * MIB
    assert tenant(daemon, "127.0.0.2")["generators"] == 7


def test_one_generator_is_served_whatever_the_limits(start):
    _, wire, _ = start(max_host_memory="1M", pool_size="2M", max_gpu_memory=0, curand_seek_limit=0)
    for offset in 0, 10:
        assert len(wire.draw("uniform", offset=offset, count=10, **TWISTER)) == 40


@pytest.mark.parametrize("engine", ["curand-mt19937", "curand-mtgp32"])
def test_seeks_hold_up_neither_another_tenant_nor_a_stop(start, engine):
    # With one generator, the seeks evict each other, and then keep their places.
    daemon, heavy, light = start(curand_seek_limit=2**60, curand_generators=1, drain_timeout="20ms")
    seeks = [heavy.request("bits", engine=engine, seed=n, offset=2**59, count=1) for n in range(8)]
    wait_for(lambda: (row := tenant(daemon, "127.0.0.2")) and row["generators"], "a seek to start")
    for seed in range(20):
        assert len(light.draw("uniform", seed=seed, count=4, **TWISTER)) == 16
    assert daemon.stop() == 0
    assert {reply.end.error.code for reply in heavy.collect(*seeks)} == {pb.CODE_STOPPING}


def test_neighbouring_requests_strand_no_generator(start, dial):
    daemon, *_ = start(curand_generators=4)
    wires = [dial(daemon.addresses[1], source="127.0.0.2") for _ in range(4)]
    for seed in range(10):
        chunk = {"engine": "curand-philox", "seed": seed, "count": 300_000}
        ids = [wire.request("bits", offset=n * 300_000, **chunk) for n, wire in enumerate(wires)]
        for wire, request in zip(wires, ids, strict=True):
            assert len(wire.collect(request)[0].data) == 1_200_000
    assert tenant(daemon, "127.0.0.2")["generators"] <= 4


def test_the_largest_holder_gives_way_when_memory_is_short(start):
    daemon, first, second = start(max_host_memory="42M", pool_size="2M", max_gpu_memory="40M")
    for wire, seeds in (first, 7), (second, 4):
        for seed in range(seeds):
            wire.draw("bits", engine="curand-philox", seed=seed, count=2)
    assert tenant(daemon, "127.0.0.3")["generators"] == 4
    assert tenant(daemon, "127.0.0.2")["generators"] < 7
