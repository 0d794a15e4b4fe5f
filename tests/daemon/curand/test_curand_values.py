"""The curand-* engines give the values of one long cuRAND call, however they are asked for."""

import csv
import random
import re
from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from curand_checks import PARAMETERS, assert_same

from support import ROOT, numpy_dtype
from support.curand import CALLS, PSEUDO, SOBOL

GPU = pytest.mark.gpu
# A host generator takes 8 s to set up for MT19937, and 1.5 s for MRG32k3a's default ordering.
ONCE, SLOW = pytest.mark.repository, pytest.mark.slow
# How the calls begin whose rows such engines meet without --slow. MTGP32 is slow to seek.
COSTLY_ROWS = {
    "curand-mt19937": "curandGenerateUniformDouble",
    "curand-mrg32k3a": ("curandGenerateUniformDouble", "curandGenerateNormal("),
    "curand-mtgp32": ("curandGenerateUniform", "curandGenerateNormalDouble", "curandGeneratePois"),
}


def draw(wire, distribution, params, dtype, **fields):
    data = wire.draw(distribution, params, dtype=dtype, **fields)
    return np.frombuffer(data, numpy_dtype(dtype)).reshape(fields["count"], -1)


def recorded_cases():
    """The rows, grouped by the generator that gives them."""
    groups = defaultdict(list)
    with (ROOT / "tests/daemon/curand/curand-host-api.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            groups[f"curand-{row['generator']}", int(row["seed"]), row["call"]].append(row)
    for (engine, seed, call), rows in list(groups.items()):
        if engine == "curand-xorwow":
            groups["curand-default", seed, call] = rows
    for (engine, seed, call), rows in groups.items():
        if engine in COSTLY_ROWS:
            marks = [ONCE if seed == 1234 and call.startswith(COSTLY_ROWS[engine]) else SLOW]
        elif engine == "curand-default" and call != "curandGenerate":
            marks = [SLOW]
        else:
            marks = [ONCE] if seed == 0 and engine in PSEUDO else []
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


def cut_marks(engine, call):
    """On host generators each type runs a call or more in CI, and the rest with --slow."""
    if engine in SOBOL:
        return []
    usual = [("normal", "f32", "legacy")]
    if engine != "curand-mt19937":
        usual += [("uniform", "f64", "legacy")]
    if engine in ("curand-xorwow", "curand-philox"):
        usual += [("poisson", "i64", "default"), ("lognormal", "f64", "default")]
    return [ONCE if call in usual else SLOW]


def cut_cases():
    for engine, (distribution, dtype) in product([*PSEUDO, *SOBOL], CALLS):
        if distribution == "bits" and (dtype == "u64") != engine.endswith("sobol64"):
            continue
        # The two orderings differ only for MRG32k3a, so the rest try the second on a few calls.
        has_both = engine == "curand-mrg32k3a" or distribution in ("uniform", "normal")
        for ordering in ["default", "legacy"] if engine in PSEUDO and has_both else ["default"]:
            call = (distribution, dtype, ordering)
            yield pytest.param("cpu", engine, *call, marks=cut_marks(engine, call))
            yield pytest.param("gpu", engine, *call, marks=GPU)


def random_cuts(chance, length):
    """Runs of consecutive requests, with gaps between the runs, as (offset, count)."""
    offset = chance.randrange(10)
    while offset < length:
        count = min(chance.choice([1, 2, 3, chance.randrange(1, length // 16)]), length - offset)
        yield offset, count
        offset += count + chance.choice([0, 0, 0, 1, chance.randrange(length // 4)])


@pytest.mark.parametrize(
    ("backend", "engine", "distribution", "dtype", "ordering"),
    list(cut_cases()),
    indirect=["backend"],
)
def test_random_cuts_equal_one_direct_call(wire, curand, engine, distribution, dtype, ordering):
    chance = random.Random(f"{engine} {distribution} {dtype} {ordering}")
    params = dict(PARAMETERS[distribution])
    address = {"engine": engine, "dtype": dtype}
    if dtype == "i32":
        params["lambda"] = 5000.0  # cuRAND has another method above 2000
    if engine in SOBOL:
        params["dims"] = chance.choice([1, 2, 5, 33])
        length = 200_000 // params["dims"]
    else:
        address["seed"] = chance.getrandbits(64)
        params["ordering"] = ordering
        # Past the first point to which the daemon skips, or on a GPU past MT19937's refill.
        length = 6_000_000 if curand.on_gpu and engine == "curand-mt19937" else 1_500_000
    expected = curand.generate(distribution, params, count=length, **address)

    cuts = list(random_cuts(chance, length))
    if engine != "curand-mt19937" or curand.on_gpu:
        # A new generator must seek to this one, and is then past all the others.
        cuts = [(length - length // 15 - 1, length // 15 + 1), *cuts]
    for offset, count in cuts:
        got = draw(wire, distribution, params, offset=offset, count=count, **address)
        what = f"{params} {address} at {offset}, after {cuts[: cuts.index((offset, count))]}"
        assert_same(got, expected[offset : offset + count], what)


@ONCE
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


@pytest.mark.parametrize("count", [1, 1_000_000])
def test_reply_says_what_the_values_depend_on(wire, curand, backend, count):
    start = wire.ask("normal", engine="curand-philox", seed=1, count=count).start
    assert (start.not_portable, start.backend) == (True, backend)
    assert start.curand_version == curand.version()
