"""Faults that other random-number libraries have had. A tolerance is five standard errors."""

import numpy as np
import pytest
from scipy import stats

from support import randc

from .cases import ON_OTHER_ENGINES, ORDINARY, Case
from .fit import SIGNIFICANCE, Tally
from .source import PORTABLE_ENGINES

EVERY_KIND = pytest.mark.parametrize("case", ORDINARY + ON_OTHER_ENGINES, ids=str)
EVERY_ENGINE = pytest.mark.parametrize("engine", PORTABLE_ENGINES)
LONG = pytest.mark.repository


def draw(source, case, **fields):
    return source.values(case.name, case.parameters, **{**case.address(), **fields})


@EVERY_KIND
def test_size_offset_and_index_width_leave_values_alone(source, case):
    long = draw(source, case, count=200)
    assert draw(source, case, count=20).tobytes() == long[:20].tobytes()
    assert draw(source, case, offset=1, count=9).tobytes() == long[1:10].tobytes()
    far = [draw(source, case, offset=offset, count=200).tobytes() for offset in (2**32, 2**34)]
    assert len({long.tobytes(), *far}) == 3
    across = draw(source, case, offset=2**32 - 3, count=203)
    assert across[3:].tobytes() == far[0]


@pytest.mark.gpu
@pytest.mark.parametrize("piece", [2**22, 2**20 + 1, 65537, 4099])
def test_launch_shape_leaves_values_alone(gpu_daemon, piece):
    """A kernel's grid follows the size of its request."""
    count = 2**22
    with gpu_daemon.connect() as wire:
        pieces = [
            wire.draw("normal", dtype="f32", offset=offset, count=min(piece, count - offset))
            for offset in range(0, count, piece)
        ]
    whole = ["normal", "--dtype", "f32", "--seed", 0, "--count", count, "--format", "raw"]
    same = b"".join(pieces) == randc(*whole, "--server", "local").stdout
    assert same


@EVERY_KIND
def test_all_64_bits_of_a_seed_count(source, case):
    rows = {draw(source, case, seed=1 + high, count=200).tobytes() for high in (0, 2**40, 2**63)}
    assert len(rows) == 3


@pytest.mark.parametrize("seed", [2**64, -1])
def test_a_seed_outside_64_bits_is_refused(daemon, seed):
    result = daemon.randc("bits", "--count", 1, "--seed", seed, status=2)
    assert "seed" in result.stderr


@EVERY_ENGINE
def test_neighbouring_seeds_share_nothing(source, engine):
    first, second = (
        source.values("bits", dtype="u64", engine=engine, seed=seed, count=10**4)
        for seed in (42, 43)
    )
    assert len(np.union1d(first, second)) == 2 * 10**4


@pytest.mark.slow
def test_a_count_above_2_to_32_arrives_whole(source):
    total, last = 0, np.empty(0, np.uint32)
    for block in source.blocks("bits", count=2**32 + 5):
        total += len(block)
        last = np.concatenate([last, block[-5:]])[-5:]
    assert total == 2**32 + 5
    assert last.tolist() == source.values("bits", offset=2**32, count=5).tolist()


def test_a_part_of_a_count_above_2_to_32(source):
    end = source.values("bits", count=2**32 + 5, part={"first": 2**32 - 5, "count": 10})
    assert end.tolist() == source.values("bits", offset=2**32 - 5, count=10).tolist()


@LONG
@EVERY_ENGINE
def test_a_million_streams_of_one_value(source, engine):
    values = source.values("normal", engine=engine, streams=10**6, count=1)
    assert len(values) == 10**6
    for stream in 0, 1, 65536, 10**6 - 1:
        assert values[stream] == source.values("normal", engine=engine, stream=stream, count=1)[0]


def test_uniform_reaches_1_only_if_closed(source):
    place = {"dtype": "f32", "seed": 1234, "offset": 7860621, "count": 1}
    assert source.values("uniform", **place)[0] == 1 - 2.0**-24
    assert source.values("uniform", {"closed": 1}, **place)[0] == 1
    assert source.values("uniform", {"low": 3.0, "high": 7.0}, **place)[0] < 7


@LONG
def test_exponential_f32_keeps_its_tail(source):
    blocks = source.blocks("exponential", dtype="f32", count=2**30)
    assert 12 <= sum(np.count_nonzero(block > 17) for block in blocks) <= 77


@LONG
@pytest.mark.parametrize(
    ("name", "parameters"), [("binomial", {"n": 1, "p": 1e-10}), ("bernoulli", {"p": 1e-10})]
)
def test_rare_events_stay_rare(source, name, parameters):
    assert sum(block.sum() for block in source.blocks(name, parameters, count=10**8)) <= 2


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("bernoulli", {"p": 1e-10}),
        ("bernoulli", {"p": 1 - 1e-10}),
        ("binomial", {"n": 1, "p": 1e-10}),
        ("binomial", {"n": 1, "p": 1 - 1e-10}),
        ("poisson", {"lambda": 1e-10}),
        ("geometric", {"p": 1e-10}),
        ("negative-binomial", {"n": 1e-10, "p": 0.5}),
        ("hypergeometric", {"ngood": 1, "nbad": 10**10, "nsample": 1}),
        ("hypergeometric", {"ngood": 1, "nbad": 10**10, "nsample": 10**10}),
        ("zipf", {"a": 33.0}),
        ("log-series", {"p": 1e-10}),
        ("categorical", {"weights": [1.0, 1e-10]}),
        ("integers", {"high": 2**32 + 1}),
    ],
)
def test_mrg32k3a_refuses_events_that_it_cannot_resolve(source, name, parameters):
    assert "mrg32k3a" in source.refusal(name, parameters, engine="mrg32k3a")
    assert len(source.values(name, parameters, engine="xorwow", count=1)) == 1


def test_truncation_in_a_far_tail(source):
    values = source.values("truncated-normal", {"low": 5.5, "high": 1e6}, dtype="f32", count=10**6)
    assert values.mean(dtype=float) == pytest.approx(5.6714, abs=5 * 0.0002)


@LONG
@pytest.mark.parametrize("mean", [1000.0, 3999.0, 4001.0])
def test_poisson_does_not_turn_normal(source, mean):
    (view,) = Case("poisson", {"lambda": mean}).views()
    tally = Tally(view.law, np.int64)
    for block in source.blocks("poisson", {"lambda": mean}, count=2 * 10**7):
        tally.add(block)
    assert 1 > tally.chi_square() > SIGNIFICANCE


def test_poisson_beyond_32_bits(source):
    values = source.values("poisson", {"lambda": 1e10}, count=10**4)
    assert values.mean() == pytest.approx(1e10, abs=5 * 1000)


@pytest.mark.parametrize(
    ("name", "parameters", "culprit"),
    [
        ("poisson", {"lambda": 1e10}, "lambda"),
        ("binomial", {"n": 2**31, "p": 1.0}, "n"),
        ("geometric", {"p": 1e-8}, "p"),
        ("negative-binomial", {"n": 0.5, "p": 1e-8}, "p"),
        ("hypergeometric", {"ngood": 2**31, "nbad": 1, "nsample": 2**31}, "nsample"),
        ("log-series", {"p": 1 - 1e-8}, "p"),
        ("integers", {"high": 2**31 + 1}, "high"),
        ("integers", {"low": -(2**31) - 1, "high": 0}, "low"),
    ],
)
def test_what_could_overflow_i32_is_refused(source, name, parameters, culprit):
    assert source.refusal(name, parameters, dtype="i32").startswith(f"{name}: {culprit}=")
    assert len(source.values(name, parameters, dtype="i64", count=1)) == 1


def test_poisson_with_a_tiny_rate(source):
    assert not source.values("poisson", {"lambda": 2e-19}, count=10**6).any()


@pytest.mark.parametrize(
    ("name", "parameters", "culprit"),
    [
        ("poisson", {"lambda": 1e306}, "lambda"),
        ("poisson", {"lambda": np.nan}, "lambda"),
        ("poisson", {"lambda": 1e16}, "lambda"),
        ("binomial", {"n": 2**56, "p": 0.5}, "n"),
        ("integers", {"low": -(2**63), "high": 2**63 + 1}, "high"),
        ("hypergeometric", {"ngood": 3, "nbad": 4, "nsample": 8}, "nsample"),
        ("hypergeometric", {"ngood": 2**56, "nbad": 4, "nsample": 8}, "ngood"),
        ("zipf", {"a": np.nan}, "a"),
        ("zipf", {"a": 1.0}, "a"),
        ("log-series", {"p": 1.0}, "p"),
        ("noncentral-chi-square", {"df": 0.0, "nonc": 1.0}, "df"),
        ("noncentral-f", {"dfnum": 1e-10, "dfden": 5.0, "nonc": 1e300}, "nonc"),
        ("categorical", {"weights": [0.0, 0.0]}, "weights"),
        ("dirichlet", {"alpha": [0.0, 0.0]}, "alpha"),
        ("multivariate-normal", {"mean": [0.0, 0.0], "cov": [1.0, 2.0, 2.0, 1.0]}, "cov"),
        ("multivariate-normal", {"mean": [0.0, 0.0], "cov": [1.0, 0.5, 0.4, 1.0]}, "cov"),
    ],
)
def test_what_cannot_be_right_is_refused(source, name, parameters, culprit):
    assert source.refusal(name, parameters).startswith(f"{name}: {culprit}")


@pytest.mark.parametrize(
    ("name", "parameters", "variance"),
    [
        ("poisson", {"lambda": 1e15}, 1e15),
        ("binomial", {"n": 10**15, "p": 0.5}, 2.5e14),
        ("negative-binomial", {"n": 300.0, "p": 1e-12}, 3e26),
        ("geometric", {"p": 1e-12}, 1e24),
        ("hypergeometric", dict.fromkeys(["ngood", "nbad", "nsample"], 10**15), 1.25e14),
    ],
)
def test_the_largest_counts_keep_their_spread_and_low_bits(source, name, parameters, variance):
    count = 2 * 10**6
    values = source.values(name, parameters, count=count)
    error = 0.002 if name == "geometric" else 0.001
    assert (values - values[0]).var() / variance == pytest.approx(1, abs=5 * error)
    assert np.bincount(values % 8) == pytest.approx(
        [count / 8] * 8, abs=5 * (count * 7 / 64) ** 0.5
    )


def test_extreme_zipf_does_not_hang(source):
    """So near 1, each octave of the cut law is as likely as any other but the first few."""
    values = source.values("zipf", {"a": 1.0000000000001}, count=10**6)
    share = np.log(2) / (63 * np.log(2) + np.euler_gamma)
    assert values.min() == 1
    assert (values >= 2**62).mean() == pytest.approx(share, abs=5 * (share / 10**6) ** 0.5)
    assert set(source.values("zipf", {"a": 1e4}, count=10**6)) == {1}


@pytest.mark.parametrize(
    ("name", "parameters"), [("zipf", {"a": 1 + 2.0**-52}), ("log-series", {"p": 1 - 2.0**-53})]
)
def test_huge_counts_keep_their_low_bits(source, name, parameters):
    values = source.values(name, parameters, count=4 * 10**6)
    for low, high in (26, 36), (36, 44), (44, 53), (53, 63):
        chosen = values[(values >> low > 0) & (values >> high == 0)]
        assert len(chosen) > 20_000
        for modulus in 2, 1021, 1024:
            counts = np.bincount(chosen % modulus, minlength=modulus)
            assert stats.chisquare(counts).pvalue > SIGNIFICANCE, (low, modulus)


def test_zipf_in_i32_is_the_i64_value_wherever_that_fits(source):
    wide, narrow = (
        source.values("zipf", {"a": 1.05}, dtype=dtype, count=10**4) for dtype in ("i64", "i32")
    )
    fits = wide < 2**31
    assert 0.5 < fits.mean() < 0.9 and (narrow[fits] == wide[fits]).all() and narrow.min() == 1


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("beta", {"a": 0.001, "b": 0.001}), ("dirichlet", {"alpha": [0.001, 0.001]})],
)
def test_tiny_shapes_leave_no_pile_in_the_middle(source, name, parameters):
    values = source.values(name, parameters, dtype="f32", count=10**6).reshape(10**6, -1)[:, 0]
    assert not np.isnan(values).any()
    assert np.count_nonzero((values > 0.4) & (values < 0.6)) == pytest.approx(405, abs=5 * 20)


@pytest.mark.parametrize("high", [3 * 10**9, 12 * 10**18])
def test_no_modulo_bias(source, high):
    values = source.values("integers", {"high": high}, dtype="u64", count=10**6)
    tenths = np.bincount((values // np.uint64(high // 10)).astype(int))
    assert tenths == pytest.approx([100_000] * 10, abs=5 * 300)


@LONG
def test_a_zero_weight_is_never_drawn(source):
    blocks = source.blocks("categorical", {"weights": [0.0] * 1000 + [1.0] * 1000}, count=10**8)
    assert min(block.min() for block in blocks) == 1000


def test_late_categories_get_their_share(source):
    values = source.values("categorical", {"weights": np.repeat([2.0, 1.0], 2**19)}, count=10**5)
    assert np.count_nonzero(values >= 2**19) == pytest.approx(33_333, abs=5 * 149)


@pytest.mark.parametrize("dims", [1, 2, 3, 4, 101, 65536])
@pytest.mark.parametrize(("dtype", "tolerance"), [("f32", 1e-7), ("f64", 1e-13)])
def test_directions_have_length_1(source, dims, dtype, tolerance):
    values = source.values("sphere", {"dims": dims}, dtype=dtype, count=10**6 // dims)
    assert abs(np.linalg.norm(values.astype(float), axis=1) - 1).max() <= tolerance


def test_a_singular_covariance_keeps_its_constraints(source):
    cov = [2.0, 2.0, 0.0, 2.0, 2.0, 0.0, 0.0, 0.0, 0.0]
    values = source.values("multivariate-normal", {"mean": [0.0, 1.0, 5.0], "cov": cov}, count=999)
    assert abs(values[:, 1] - values[:, 0] - 1).max() < 1e-14
    assert (values[:, 2] == 5).all()
    assert values[:, 0].std() > 1


def test_noise_within_the_tolerance_does_not_spoil_a_singular_covariance(source):
    near, far = 1 - 1e-14, 1 - 1e-9
    cov = [1.0, near, near, near, 1.0, far, near, far, 1.0]
    values = source.values("multivariate-normal", {"mean": [0.0] * 3, "cov": cov}, count=10_000)
    assert np.ptp(values, axis=1).max() < 1e-3
    assert abs(values[:, 0].var() - 1) < 5 * np.sqrt(2 / 10_000)


@pytest.mark.parametrize(("shape", "scale"), [(1e12, 1e300), (1e14, 1e10)])
def test_a_large_scale_costs_a_narrow_weibull_no_precision(source, shape, scale):
    exponentials = source.values("exponential", {}, count=1000)
    values = source.values("weibull", {"shape": shape, "scale": scale}, count=1000)
    np.testing.assert_array_max_ulp(values, scale * exponentials ** (1 / shape), 4)


@pytest.mark.parametrize(
    ("name", "parameters", "value"),
    [
        ("normal", {"mean": 3.0, "stddev": 0.0}, 3),
        ("lognormal", {"stddev": 0.0}, 1),
        ("truncated-normal", {"mean": 3.0, "stddev": 0.0}, 3),
        ("truncated-normal", {"low": 3.0, "high": 3.0}, 3),
        ("triangular", {"low": 3.0, "mode": 3.0, "high": 3.0}, 3),
        ("gamma", {"shape": 0.0}, 0),
        ("gamma", {"shape": 2.0, "scale": 0.0}, 0),
        ("weibull", {"shape": 2.0, "scale": 0.0}, 0),
        *((name, {"scale": 0.0}, 0) for name in ("exponential", "rayleigh")),
        *(
            (name, {"loc": 3.0, "scale": 0.0}, 3)
            for name in ("cauchy", "laplace", "logistic", "gumbel")
        ),
    ],
)
@pytest.mark.parametrize("dtype", ["f64", "f32"])
def test_degenerate_parameters_give_their_constant(source, name, parameters, value, dtype):
    assert set(source.values(name, parameters, dtype=dtype, count=1000)) == {value}
