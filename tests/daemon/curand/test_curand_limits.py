"""What the curand-* engines refuse, and how far their generators seek."""

import numpy as np
import pytest

from support import pb, randc
from support.curand import PSEUDO, SOBOL

XORWOW = {"engine": "curand-xorwow", "seed": 1, "count": 4}
SOBOL32 = {"engine": "curand-sobol32", "count": 4}
TWISTER = {"engine": "curand-mtgp32", "dtype": "f32"}


def refusal(reply):
    assert reply.end.outcome == pb.End.OUTCOME_FAILED
    assert 100 <= reply.end.error.code < 200
    assert not reply.data
    return reply.end.error.message


@pytest.mark.parametrize(
    ("distribution", "params", "fields", "causes"),
    [
        ("bits", {}, {**XORWOW, "stream": 1}, ["stream"]),
        ("bits", {}, {**XORWOW, "streams": 2}, ["stream"]),
        ("bits", {}, {**XORWOW, "origin": 4}, ["origin"]),
        ("bits", {}, {**XORWOW, "dtype": "u64"}, ["u64"]),
        ("bits", {}, {**XORWOW, "offset": 2**62}, ["wrap", str(2**62 - 1)]),
        ("bits", {}, {**XORWOW, "engine": "curand-mrg32k3a", "seed": 0xAAAAAAAA55555555}, ["seed"]),
        ("bits", {"ordering": "best"}, XORWOW, ["ordering", "legacy"]),
        ("bits", {"dims": 2}, XORWOW, ["dims"]),
        ("uniform", {"low": 0.5}, XORWOW, ["low"]),
        ("uniform", {"high": 2.0}, XORWOW, ["high"]),
        ("uniform", {"closed": 1}, XORWOW, ["closed"]),
        ("normal", {"stddev": -1.0}, XORWOW, ["stddev"]),
        ("normal", {"mean": float("nan")}, XORWOW, ["mean"]),
        ("normal", {"mean": 1e39}, {**XORWOW, "dtype": "f32"}, ["mean"]),
        ("lognormal", {"mean": 85.0}, {**XORWOW, "dtype": "f32"}, ["stddev"]),
        ("poisson", {"lambda": 0.0}, XORWOW, ["lambda", "400000"]),
        ("poisson", {"lambda": 400001.0}, XORWOW, ["lambda", "400000"]),
        ("gamma", {"shape": 2.0}, XORWOW, ["gamma", "curand-xorwow"]),
        ("bits", {}, {**SOBOL32, "seed": 0}, ["seed"]),
        ("bits", {"dims": 20001}, SOBOL32, ["dims", "20000"]),
        ("bits", {"dims": 0}, SOBOL32, ["dims"]),
        ("bits", {"ordering": "legacy"}, SOBOL32, ["ordering"]),
        ("bits", {}, {**SOBOL32, "engine": "curand-sobol64", "dtype": "u32"}, ["u32"]),
        ("uniform", {"dims": 2}, {**SOBOL32, "offset": 2**32 - 3}, ["4294967295"]),
    ],
)
def test_refusal_names_the_cause(wire, distribution, params, fields, causes):
    message = refusal(wire.ask(distribution, params, **fields))
    assert all(cause in message for cause in causes), message


def test_endless_sobol32_fails_where_it_would_wrap(wire):
    reply = wire.ask("bits", engine="curand-sobol32", offset=2**32 - 3, endless=True)
    assert (len(reply.data), reply.end.outcome) == (12, pb.End.OUTCOME_FAILED)


@pytest.mark.parametrize(("rate", "dtype"), [(1e-300, "i32"), (400000.0, "i64")])
def test_poisson_at_the_ends_of_its_range(wire, rate, dtype):
    data = wire.draw("poisson", {"lambda": rate}, **{**XORWOW, "count": 10000, "dtype": dtype})
    mean = np.frombuffer(data, f"i{len(data) // 10000}").mean()
    assert abs(mean - rate) <= 5 * (rate / 10000) ** 0.5


def test_catalogue_warns_of_inexact_poisson(server):
    assert "from lambda 2000" in " ".join(server.randc("list", "poisson").stdout.split())


def test_twister_reads_on_past_the_seek_limit_while_cached(start_daemon, backend, curand):
    config = {"curand_seek_limit": 1000, "curand_generators": 4}
    expected = curand.generate("normal", {"mean": 0, "stddev": 1}, seed=1, count=10000, **TWISTER)
    with start_daemon("--backend", backend, config=config).connect() as wire:

        def read(offset, count, seed=1):
            return wire.ask("normal", seed=seed, offset=offset, count=count, **TWISTER)

        message = refusal(read(1001, 1))
        assert "cannot skip" in message and "1000" in message
        # A seek to the limit, two ways of reading on, and a second seek from there.
        for offset, count in [(1000, 3001), (4001, 1), (4002, 998), (6000, 1)]:
            assert read(offset, count).data == expected[offset : offset + count].tobytes()
        assert "cannot skip" in refusal(read(5000, 1))

        for seed in range(10):
            wire.draw("bits", engine="curand-philox", seed=seed, count=1)
        assert read(6001, 999).data == expected[6001:7000].tobytes()

        for seed in range(2, 6):
            read(0, 1, seed)
        assert "cannot skip" in refusal(read(7000, 1))


def test_mean_and_stddev_may_change_while_reading_on(wire, curand):
    offset = 0
    for mean, count in [(0.0, 4), (5.0, 3), (-2.0, 3), (-2.0, 1), (-2.0, 2)]:
        params = {"mean": mean, "stddev": 2.0}
        expected = curand.generate("normal", params, seed=9, count=16, **TWISTER)
        got = wire.draw("normal", params, seed=9, offset=offset, count=count, **TWISTER)
        assert got == expected[offset : offset + count].tobytes(), (mean, offset)
        offset += count


@pytest.mark.usefixtures("server")
def test_seeks_hold_nobody_up_and_can_be_cancelled(start_daemon, backend):
    config = {"curand_seek_limit": 2**60}
    daemon = start_daemon("--backend", backend, "--threads", 1, config=config)
    with daemon.connect() as wire, daemon.connect() as other:
        # Enough for every worker of the back end, and each would take years.
        seeks = [
            wire.request("uniform", seed=n, offset=2**59, count=1, **TWISTER) for n in range(8)
        ]
        for _ in seeks:
            wire.expect("start")
        assert len(wire.draw("bits", seed=1, count=4)) == 16
        assert len(other.draw("bits", **SOBOL32)) == 16
        for seek in seeks:
            wire.send(cancel={"id": seek})
        assert {reply.end.outcome for reply in wire.collect(*seeks)} == {pb.End.OUTCOME_CANCELLED}
        assert len(wire.draw("uniform", seed=99, count=4, **TWISTER)) == 16


def test_seeks_end_although_they_do_not_fit_the_cache(start_daemon, backend, curand):
    seeds, offset = range(6), 2_200_001
    with start_daemon("--backend", backend, config={"curand_generators": 1}).connect() as wire:
        ids = [wire.request("uniform", seed=n, offset=offset, count=3, **TWISTER) for n in seeds]
        for seed, reply in zip(seeds, wire.collect(*ids), strict=True):
            expected = curand.generate("uniform", {}, seed=seed, count=offset + 3, **TWISTER)
            assert reply.data == expected[offset:].tobytes()


@pytest.mark.parametrize(
    ("library", "reason"),
    [("/nonexistent/libcurand.so", "/nonexistent/libcurand.so"), ("libm.so.6", "curandGetVersion")],
)
def test_daemon_without_libcurand_refuses_with_the_reason(start_daemon, library, reason):
    daemon = start_daemon("--backend", "cpu", env={"RANDD_CURAND_LIBRARY": library})
    with daemon.connect() as wire:
        assert wire.welcome.curand_version == 0
        for engine in [*PSEUDO, *SOBOL]:
            assert reason in refusal(wire.ask("uniform", engine=engine, count=1))
        assert len(wire.draw("bits", seed=1, count=4)) == 16


def test_local_refuses_with_the_reason():
    done = randc("uniform", "--engine", "curand-xorwow", "--seed", 1, "--server", "local", status=2)
    assert "curand-xorwow" in done.stderr and "daemon" in done.stderr
