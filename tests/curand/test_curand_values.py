"""The curand-* engines give the values of one long cuRAND call, however they are asked for."""

import csv
import random
import re
from collections import defaultdict

import numpy as np
import pytest

from support import ROOT
from support.curand import CALLS, PSEUDO, SOBOL, numpy_dtype

PARAMETERS = {
    "bits": {},
    "uniform": {},
    "normal": {"mean": 3.0, "stddev": 2.0},
    "lognormal": {"mean": 0.0, "stddev": 0.5},
    "poisson": {"lambda": 20.0},
}
GPU = pytest.mark.gpu
# A host generator takes 8 s to set up for MT19937, and 1.5 s for MRG32k3a's default ordering.
ONCE, SLOW = pytest.mark.repository, pytest.mark.slow


def draw(wire, distribution, params, dtype, **fields):
    data = wire.draw(distribution, params, dtype=dtype, **fields)
    return np.frombuffer(data, numpy_dtype(dtype)).reshape(fields["count"], -1)


def assert_same(got, expected, what):
    wrong = np.flatnonzero((got != expected).any(axis=1))
    assert wrong.size == 0, (
        f"{what}: {wrong.size} of {len(got)} values differ, from {wrong[0]} to {wrong[-1]}; "
        f"the first is {got[wrong[0]][:4]}, not {expected[wrong[0]][:4]}"
    )


def recorded_cases():
    """The rows, grouped by the generator that gives them."""
    groups = defaultdict(list)
    with (ROOT / "tests/vectors/curand-host-api.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            groups[f"curand-{row['generator']}", int(row["seed"]), row["call"]].append(row)
    for (engine, seed, call), rows in list(groups.items()):
        if engine == "curand-xorwow":
            groups["curand-default", seed, call] = rows
    for (engine, seed, call), rows in groups.items():
        marks = []
        if engine == "curand-mt19937":
            marks = [ONCE if (seed, call) == (1234, "curandGenerateUniform") else SLOW]
        elif engine == "curand-mrg32k3a":
            marks = [ONCE if seed == 1234 else SLOW]
        for backend, marked in (("cpu", marks), ("gpu", [GPU])):
            name = f"{backend}-{engine}-{seed}-{call}"
            yield pytest.param(backend, engine, seed, call, rows, marks=marked, id=name)


def host_tolerance(engine, distribution, dtype):
    """How far a host generator's standard normal can be from the GPU's. The rest is exact."""
    if "normal" not in distribution:
        return 0
    if dtype == "f32":
        return 7e-6
    return 4e-7 if engine == "curand-mtgp32" else 2e-14


@pytest.mark.parametrize(
    ("backend", "engine", "seed", "call", "rows"), list(recorded_cases()), indirect=["backend"]
)
def test_rows_recorded_on_a_gpu(wire, backend, engine, seed, call, rows):
    function, *arguments = re.findall(r"[\w.]+", call)
    distribution, dtype = next(key for key, (name, _) in CALLS.items() if name == function)
    params = dict(zip(PARAMETERS[distribution], map(float, arguments), strict=True))
    tolerance = host_tolerance(engine, distribution, dtype) if backend == "cpu" else 0
    seeding = {"seed": seed} if engine in PSEUDO else {}
    for row in rows:
        if engine in SOBOL:
            params["dims"] = int(row["dimensions"])
        place = {"engine": engine, "offset": int(row["index"]), "count": 4, **seeding}
        got = draw(wire, distribution, params, dtype, **place)[:, int(row["dimension"])]
        expected = np.array(row["values"].split(), numpy_dtype(dtype))
        atol = tolerance * params.get("stddev", 1)
        np.testing.assert_allclose(got, expected, rtol=0, atol=atol, err_msg=str(row))


def test_published_philox_sample(wire):
    got = draw(wire, "uniform", {}, "f32", engine="curand-philox", seed=1234, count=4)
    np.testing.assert_allclose(got[:, 0], [0.127208, 0.853469, 0.265649, 0.796055], atol=6e-7)


def cut_cases():
    """On host generators each type runs a few calls in CI, and the rest with --slow."""
    usual = {("uniform", "f32"), ("normal", "f64")}
    for engine in [*PSEUDO, *SOBOL]:
        for distribution, dtype in CALLS:
            if distribution == "bits" and (dtype == "u64") != engine.endswith("sobol64"):
                continue
            call = (distribution, dtype)
            if engine == "curand-mt19937":
                marks = [ONCE if call == ("normal", "f32") else SLOW]
            elif engine in PSEUDO:
                marks = [ONCE if call in usual or engine == "curand-xorwow" else SLOW]
            else:
                marks = []
            for backend, marked in (("cpu", marks), ("gpu", [GPU])):
                yield pytest.param(backend, engine, distribution, dtype, marks=marked)


def random_cuts(chance, length):
    """Runs of consecutive requests, with gaps between the runs, as (offset, count)."""
    offset = chance.randrange(10)
    while offset < length:
        count = min(chance.choice([1, 2, 3, chance.randrange(1, length // 16)]), length - offset)
        yield offset, count
        offset += count + chance.choice([0, 0, 0, 1, chance.randrange(length // 4)])


@pytest.mark.parametrize(
    ("backend", "engine", "distribution", "dtype"), list(cut_cases()), indirect=["backend"]
)
def test_random_cuts_equal_one_direct_call(wire, curand, engine, distribution, dtype):
    chance = random.Random(f"{engine} {distribution} {dtype}")
    params = dict(PARAMETERS[distribution])
    address = {"engine": engine, "dtype": dtype}
    if dtype == "i32":
        params["lambda"] = chance.choice([0.5, 1500.0, 5000.0])
    if engine in SOBOL:
        params["dims"] = chance.choice([1, 2, 5, 33])
        length = 200_000 // params["dims"]
    else:
        address["seed"] = chance.getrandbits(64)
        params["ordering"] = chance.choice(["default", "legacy"])
        # Past the first point to which the daemon skips, and on a GPU past MT19937's refill.
        length = 6_000_000 if curand.on_gpu else 1_500_000
    expected = curand.generate(distribution, params, count=length, **address)

    cuts = list(random_cuts(chance, length))
    if engine != "curand-mt19937" or curand.on_gpu:
        # Each of these is behind every cached generator, so a new one must seek.
        cuts = [(length - 100_001 % length, 100_001 % length), *cuts]
    for offset, count in cuts:
        got = draw(wire, distribution, params, offset=offset, count=count, **address)
        what = f"{params} {address} at {offset}, after {cuts[: cuts.index((offset, count))]}"
        assert_same(got, expected[offset : offset + count], what)


@pytest.mark.parametrize("engine", ["curand-xorwow", "curand-mrg32k3a", "curand-philox"])
@pytest.mark.parametrize("offset", [2**32 + 1, 2**61 + 12345])
def test_far_offsets_equal_curands_own(wire, curand, engine, offset):
    address = {"engine": engine, "dtype": "u32", "seed": 5, "offset": offset, "count": 1000}
    params = {"ordering": "legacy"}
    got = draw(wire, "bits", params, **address)
    assert_same(got, curand.generate("bits", params, **address), address)


@pytest.mark.parametrize(
    ("engine", "dims", "offset", "count"),
    [
        ("curand-sobol32", 20000, 7, 130),
        ("curand-scrambled-sobol32", 3, 2**32 - 100, 100),
        ("curand-scrambled-sobol64", 20000, 2**40 + 1, 3),
        ("curand-sobol64", 2, 2**32 - 50, 100),
    ],
)
def test_sobol_at_its_limits(wire, curand, engine, dims, offset, count):
    address = {"engine": engine, "dtype": "f64", "offset": offset, "count": count}
    got = draw(wire, "uniform", {"dims": dims}, **address)
    assert_same(got, curand.generate("uniform", {"dims": dims}, **address), address)


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_sobol_has_one_point_in_each_slice(wire, dtype):
    points = draw(wire, "uniform", {"dims": 2}, dtype, engine="curand-sobol32", count=1024)
    for coordinate in points.T:
        assert sorted(np.floor(coordinate * 1024)) == list(range(1024))


def test_interleaved_readers_of_every_type(wire, curand):
    engines = [e for e in PSEUDO if e != "curand-mt19937" or curand.on_gpu]
    params = {"ordering": "legacy"}
    addresses = [
        {"engine": engine, "dtype": "u32", "seed": seed, "count": 1_200_000}
        for engine in engines
        for seed in (1, 1, 2)
    ]
    replies = wire.collect(*(wire.request("bits", params, **address) for address in addresses))
    for address, reply in zip(addresses, replies):
        assert not reply.end.error.message, address
        got = np.frombuffer(reply.data, "u4").reshape(-1, 1)
        assert_same(got, curand.generate("bits", params, **address), address)


@pytest.mark.parametrize(
    ("distribution", "params", "dtype", "engine"),
    [
        ("normal", PARAMETERS["normal"], "f32", "curand-philox"),
        ("poisson", PARAMETERS["poisson"], "i64", "curand-mtgp32"),
        ("uniform", {"dims": 3}, "f64", "curand-sobol64"),
    ],
)
def test_shared_memory_gives_the_same(server, curand, distribution, params, dtype, engine):
    words = [f"{name}={value}" for name, value in params.items()]
    words += ["--engine", engine, "--dtype", dtype, *(["--seed", 0] if engine in PSEUDO else [])]
    words += ["--offset", 1, "--count", 1_200_001, "--transport", "shm", "--format", "raw"]
    expected = curand.generate(distribution, params, engine=engine, dtype=dtype, count=1_200_002)
    got = np.frombuffer(server.randc(distribution, *words).stdout, expected.dtype)
    assert_same(got.reshape(1_200_001, -1), expected[1:], words)


@pytest.mark.parametrize("count", [1, 1_000_000])
def test_reply_says_what_the_values_depend_on(wire, curand, backend, count):
    start = wire.ask("normal", engine="curand-philox", seed=1, count=count).start
    assert (start.not_portable, start.backend) == (True, backend)
    assert start.curand_version == curand.version()
