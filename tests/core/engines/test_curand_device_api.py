"""Values recorded from cuRAND's device API on a GPU, and published ones, through the socket."""

import csv

import numpy as np
import pytest

from support import ROOT, numpy_dtype, pb

# call: distribution, dtype, and the tolerance for each engine that randd agrees with.
AGREEMENT = {
    "curand": ("bits", "u32", {"philox": 0, "xorwow": 0, "mrg32k3a": 0}),
    "curand_uniform": ("uniform", "f32", {"philox": 0, "xorwow": 0, "mrg32k3a": 2e-7}),
    "curand_uniform2_double": ("uniform", "f64", {"philox": 0}),
    "curand_uniform_double": ("uniform", "f64", {"xorwow": 0}),
    "curand_normal": ("normal", "f32", {"philox": 1e-5, "xorwow": 1e-5}),
    "curand_normal_double": ("normal", "f64", {"philox": 1e-12, "xorwow": 1e-12}),
}


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def draw(request, start_daemon):
    with start_daemon("--backend", request.param).connect() as wire:

        def values(distribution, dtype, params=None, **fields):
            reply = wire.ask(distribution, params, dtype=dtype, **fields)
            assert reply.end.outcome == pb.End.OUTCOME_DONE, reply.end
            assert reply.start.backend == request.param
            return np.frombuffer(reply.data, numpy_dtype(dtype))

        yield values


def test_recorded_rows(draw):
    with (ROOT / "tests/core/engines/curand-device-api.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    covered = [row for row in rows if row["engine"] in AGREEMENT[row["call"]][2]]
    assert len(covered) == 216
    for row in covered:
        distribution, dtype, tolerances = AGREEMENT[row["call"]]
        expected = np.array(row["values"].split(), dtype=float).astype(numpy_dtype(dtype))
        got = draw(
            distribution,
            dtype,
            engine=row["engine"],
            seed=int(row["seed"]),
            stream=int(row["subsequence"]),
            origin=int(row["offset"]),
            count=len(expected),
        )
        assert np.abs(got.astype(float) - expected).max() <= tolerances[row["engine"]], row


@pytest.mark.parametrize(
    ("offset", "printed"),
    [
        (0, "145468 820181 550399 294830 914733 868979 321921 782857 011302 285450"),
        (2, "870710 511765 782640 620706 554513 214082 118647 993959 104572 231619"),
    ],
)
def test_published_xorwow_streams(draw, offset, printed):
    got = draw("uniform", "f32", engine="xorwow", seed=1234, streams=10, offset=offset, count=1)
    assert [f"{value:.6f}" for value in got] == [f"0.{digits}" for digits in printed.split()]


def test_published_philox_words(draw):
    assert list(draw("bits", "u32", count=4)) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    # The value that C++26 requires of std::philox4x32.
    assert list(draw("bits", "u32", seed=20111115, offset=9999, count=1)) == [1955073260]


def test_uniform_is_one_only_when_closed(draw):
    address = {"seed": 1234, "offset": 7860621, "count": 1}
    assert draw("uniform", "f32", {"closed": 1}, **address)[0] == 1
    assert draw("uniform", "f32", **address)[0] == np.nextafter(np.float32(1), np.float32(0))
