"""The curand-* engines give the same values into every kind of memory, and to many readers."""

import pytest
from curand_checks import PARAMETERS, assert_same

from client.client_probe import Probe
from support.curand import PSEUDO

# Values that are copied as they are, widened, and transposed.
LAYOUTS = [
    ("normal", PARAMETERS["normal"], {"engine": "curand-philox", "dtype": "f32", "seed": 7}),
    ("uniform", {}, {"engine": "curand-xorwow", "dtype": "f64", "seed": 7}),
    ("poisson", PARAMETERS["poisson"], {"engine": "curand-mtgp32", "dtype": "i64", "seed": 7}),
    ("uniform", {"dims": 3}, {"engine": "curand-sobol64", "dtype": "f64"}),
    ("poisson", {"lambda": 5.0, "dims": 2}, {"engine": "curand-sobol32", "dtype": "i64"}),
]
every_layout = pytest.mark.parametrize(
    ("distribution", "params", "address"), LAYOUTS, ids=[each[2]["engine"] for each in LAYOUTS]
)
# As (offset, count). The second starts inside a pair, and takes more than one cuRAND call.
CUTS = [(1, 2), (3, 1_100_002), (1_100_005, 1)]
LENGTH = sum(CUTS[-1])


@every_layout
def test_shared_memory(server, curand, distribution, params, address):
    expected = curand.generate(distribution, params, count=LENGTH, **address)
    words = [f"{name}={value}" for name, value in params.items()]
    words += [f"--{name}={value}" for name, value in address.items()]
    for offset, count in CUTS:
        place = ["--offset", offset, "--count", count, "--transport", "shm", "--format", "raw"]
        got = server.randc(distribution, *words, *place).stdout
        assert_same(got, expected[offset : offset + count], place)


@pytest.mark.gpu
@pytest.mark.parametrize("backend", ["gpu"], indirect=True)
@every_layout
def test_gpu_memory(server, curand, distribution, params, address):
    expected = curand.generate(distribution, params, count=LENGTH, **address)
    with Probe() as probe:
        probe.open(server.address)
        for offset, count in CUTS:
            place = {"distribution": distribution, "offset": offset, "count": count}
            assert probe.device_fill(params=params, **place, **address).transport == "device"
            assert_same(probe.download().data, expected[offset : offset + count], place)
            probe.device_release()


def test_buffers_from_outside_the_pool(start_daemon, backend, curand):
    """They are not pinned. Sobol points of 20,000 dimensions fit no buffer of this pool."""
    config = {"pool_size": "128K", "block_size": "64K"}
    huge = ("uniform", {"dims": 20000}, {"engine": "curand-sobol32", "dtype": "f32"})
    cases = [*((*layout, 100_002) for layout in LAYOUTS), (*huge, 8)]
    expected = [curand.generate(d, params, count=n, **address) for d, params, address, n in cases]
    daemon = start_daemon("--backend", backend, config=config)
    with daemon.connect() as wire:
        for part in (slice(0, 3), slice(3, -1), slice(-1, None)):
            ranges = [range(case[-1])[part] for case in cases]
            ids = [
                wire.request(distribution, params, offset=each.start, count=len(each), **address)
                for (distribution, params, address, _), each in zip(cases, ranges, strict=True)
            ]
            for case, reply, values in zip(cases, wire.collect(*ids), expected, strict=True):
                assert not reply.end.error.message, case
                assert_same(reply.data, values[part], (case, part))


@pytest.mark.parametrize("distribution", ["bits", "poisson"])
def test_interleaved_readers_of_every_type(wire, curand, distribution):
    """Two readers of each type want the same values, and a third wants others."""
    engines = [engine for engine in PSEUDO if engine != "curand-mt19937" or curand.on_gpu]
    size = {"dtype": "u32" if distribution == "bits" else "i32", "count": 300_000}
    cases = []
    for engine in engines:
        for seed in (1, 1, 2):
            rate = {} if distribution == "bits" else {"lambda": 10.0 * seed}
            cases.append(({"ordering": "legacy", **rate}, {"engine": engine, "seed": seed, **size}))
    ids = [wire.request(distribution, params, **address) for params, address in cases]
    for (params, address), reply in zip(cases, wire.collect(*ids), strict=True):
        assert not reply.end.error.message, address
        assert_same(reply.data, curand.generate(distribution, params, **address), address)
