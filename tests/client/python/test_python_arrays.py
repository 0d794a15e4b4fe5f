"""A parameter for each value: broadcasting, conversions and refusals."""

import gc
import pickle
import tracemalloc
import weakref
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd

I64, U64 = np.iinfo(np.int64), np.iinfo(np.uint64)


def one_by_one(name, *arrays, size=None, **options):
    """Value i of the scalar request that has the parameters of value i."""
    arrays = [np.array(array, object) for array in arrays]
    shape = np.broadcast(*arrays).shape if size is None else size
    each = zip(*(np.broadcast_to(array, shape).ravel() for array in arrays))
    values = [
        getattr(randd.Generator(1), name)(*own, size=i + 1, **options)[i]
        for i, own in enumerate(each)
    ]
    return np.reshape(values, shape)


def test_rates_from_0_to_5000(anywhere):
    values = randd.Generator(1, server=anywhere).poisson([0, 3, 5000])
    assert_array_equal(values, one_by_one("poisson", [0, 3, 5000]), strict=True)


@pytest.mark.parametrize("size", [None, (), 3, 1, (2, 3), (4, 2, 3), (2, 1), (0, 3), (0, 2, 3)])
@pytest.mark.parametrize(
    "shapes", [((3,), ()), ((1,), (1,)), ((2, 1), (3,)), ((2,), (3,)), ((0, 1), (3,))], ids=str
)
def test_shapes_broadcast_as_in_numpy(shapes, size):
    loc, scale = (np.arange(1.0, np.prod(shape) + 1).reshape(shape) for shape in shapes)
    try:
        shape = np.random.default_rng(1).normal(loc, scale, size).shape
    except ValueError:
        with pytest.raises(ValueError, match="cannot broadcast"):
            randd.Generator(1).normal(loc, scale, size)
    else:
        expected = one_by_one("normal", loc, scale, size=shape)
        assert_array_equal(randd.Generator(1).normal(loc, scale, size), expected, strict=True)


class Series:
    """As in pandas, this converts itself, and its [] takes labels."""

    def __init__(self, values):
        self.values = np.asarray(values)

    def __array__(self, dtype=None, copy=None):
        return self.values


WHOLE = np.array([[1, 2, 3], [40, 50, 120]])
ARRAY_LIKES = {
    **{
        code: WHOLE.astype(code) for code in ["i1", "u1", "i2", "u2", "u4", "f2", "g", ">f8", ">i4"]
    },
    "bool": WHOLE > 2,
    "fortran": np.asfortranarray(WHOLE),
    "reversed": WHOLE[::-1, ::-1],
    "unaligned": np.frombuffer(b"." + WHOLE.tobytes(), WHOLE.dtype, offset=1),
    "list": WHOLE.tolist(),
    "range": range(5),
    "fractions": (Fraction(4, 2), 3),
    "series": Series(WHOLE[1]),
    "memoryview": memoryview(b"abc"),
}


@pytest.mark.parametrize("kind", ARRAY_LIKES)
def test_any_array_like_will_do(kind):
    given = ARRAY_LIKES[kind]
    plain = np.asarray(given).astype(int)
    assert_array_equal(randd.Generator(1).poisson(given), one_by_one("poisson", plain), strict=True)
    values = randd.Generator(1).draw("binomial", n=given, p=0.5)
    assert_array_equal(values, one_by_one("binomial", plain, 0.5), strict=True)


def test_a_real_parameter_rounds_as_a_scalar_does():
    locs = [-1, 2**63 + 1, 10**30]
    assert_array_equal(randd.Generator(1).normal(locs), one_by_one("normal", locs, 1))


def test_closed_may_differ_between_values():
    at_one = [randd.Generator(1234, origin=7860621) for _ in range(2)]
    firsts = [g.uniform(closed=[c, not c], dtype="f32")[0] for g, c in zip(at_one, (True, False))]
    assert firsts[0] == 1 > firsts[1]


def test_a_0_d_array_is_a_scalar_call():
    generator = randd.Generator(1)
    values = [generator.normal(np.array(2.0)), generator.normal(Series(2)), generator.normal(2)]
    assert set(map(type, values)) == {float}
    assert_array_equal(values, randd.Generator(1).normal(2, size=3))


def test_array_calls_continue_in_a_run_of_their_own():
    shapes, generator = np.array([1, 2, 1, 0.5, 1]), randd.Generator(1)
    head = generator.gamma(shapes[:3])
    generator = pickle.loads(pickle.dumps(generator))
    whole = randd.Generator(1).gamma(shapes)
    assert_array_equal(np.concatenate([head, generator.gamma(shapes[3:])]), whole)
    assert generator.gamma(2) == randd.Generator(1, origin=12).gamma(2)
    generator.seek(3, "gamma", origin=0, shape=shapes)
    assert_array_equal(generator.gamma(shapes[3:]), whole[3:])


@pytest.mark.parametrize("dtype", ["f8", "f4", "i4", "i8", "u8"])
def test_an_array_that_librandd_can_read_is_not_copied(dtype):
    rates, ids = np.ones((1 << 16, 2), dtype), np.arange(1 << 16, dtype=np.uint64)
    generator, out = randd.Generator(1), np.empty(rates.shape, np.int64)
    generator.poisson([1])
    tracemalloc.start()
    try:
        generator.poisson(rates, out=out, streams=ids)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < rates.nbytes / 4


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
@pytest.mark.parametrize("convert", [np.ndarray.tolist, np.copy])
def test_integers_at_the_limits_of_their_dtype(dtype, convert):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    low = np.array([least, most, least, most - 1, least, 5] * 50, dtype)
    high = np.array([least, most, least + 1, most, most, 100] * 50, dtype)
    generator, other = randd.Generator(1), randd.Generator(1)
    values = generator.integers(convert(low), convert(high), dtype=dtype, endpoint=True)
    assert values.dtype == dtype and ((low <= values) & (values <= high)).all()
    assert set(values[2::6].tolist()) == {least, least + 1}
    assert set(values[3::6].tolist()) == {most - 1, most}
    assert_array_equal(values[5::6], randd.Generator(1).integers(5, 101, 300, dtype)[5::6])
    assert_array_equal(values[4::6], randd.Generator(1).integers(least, most + 1, 300, dtype)[4::6])
    other.integers(np.full(300, 2), dtype=dtype)
    assert generator.checkpoint() == other.checkpoint()


@pytest.mark.parametrize(
    ("bounds", "options"),
    [
        (([3, 2**31],), {}),
        ((np.array([3, I64.max]),), {"endpoint": True}),
        (([-9, 0], [-1, 2**63]), {}),
        (([2**53 + 1, 2.0], [2**53 + 2, 3]), {}),
        (([-(2**62) - 2, I64.max], [-(2**62) - 1, 2**63]), {}),
        (([2**64 - 2, 1], [2**64 - 1, 2]), {"dtype": np.uint64}),
        ((2**24, np.array([2**24] * 2, np.float32)), {"endpoint": True}),
    ],
)
def test_integer_bounds_lose_no_bits(bounds, options):
    expected = one_by_one("integers", *bounds, **options)
    assert_array_equal(randd.Generator(1).integers(*bounds, **options), expected, strict=True)


@pytest.mark.parametrize("low", [1, 2**63, U64.max])
@pytest.mark.parametrize("size", [None, (), 100_000])
def test_integers_reach_the_top_of_u64_from_any_low(anywhere, low, size):
    values = randd.Generator(1, server=anywhere).integers(low, U64.max, size, np.uint64, True)
    offsets = randd.Generator(1).draw("integers", size, high=2**64 - low, dtype=np.uint64)
    assert type(values) is type(offsets)
    assert np.ravel(values).tolist() == [low + each for each in np.ravel(offsets).tolist()]


def test_a_real_top_gains_exactly_one():
    values = randd.Generator(1).integers(2**60, np.full(9, 2.0**60), endpoint=True)
    assert values.tolist() == [2**60] * 9


def test_out_may_overlap_the_arrays(anywhere):
    state = np.arange(100_001)
    expected = randd.Generator(1).binomial(state[:-1].copy(), 0.5)
    assert_array_equal(
        randd.Generator(1, server=anywhere).binomial(state[:-1], 0.5, out=state[1:]), expected
    )
    ids = np.arange(100_001)
    expected = randd.Generator(1).poisson(9, streams=100_000)
    generator = randd.Generator(1, server=anywhere)
    assert_array_equal(generator.poisson(9, streams=ids[:-1], out=ids[1:]), expected)


def test_blocks_keep_their_arrays_alive(anywhere):
    means = np.arange(1_200_000.0)
    expected, alive = randd.Generator(1).normal(means), weakref.ref(means)
    blocks = randd.Generator(1, server=anywhere).blocks("normal", mean=means)
    copies = [next(blocks).copy()]
    del means
    gc.collect()
    assert alive() is not None
    copies += [block.copy() for block in blocks]
    assert len(copies) > 1
    assert_array_equal(np.concatenate(copies), expected)
    gc.collect()
    assert alive() is None


def test_threads_share_a_fill_with_arrays():
    rates = np.geomspace(0.1, 1000, 1_100_000)
    threaded = randd.Generator(1, server=randd.Server("local", threads=2))
    assert_array_equal(threaded.poisson(rates), randd.Generator(1).poisson(rates))


def test_one_nan_among_1e7_rates_is_named(anywhere):
    rates, generator = np.ones(10_000_000, np.float32), randd.Generator(1, server=anywhere)
    rates[9_999_998] = np.nan
    with pytest.raises(randd.RefusedError, match=r"lambda\[9999998\]=nan .* its range is"):
        generator.poisson(rates)
    assert generator.checkpoint() == randd.Generator(1).checkpoint()


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda g: g.poisson([[1, 2, 3], [4, 5, -6]]), ValueError, r"lambda\[1, 2\]=-6"),
        (lambda g: g.poisson(np.array([[1, 2], [-3, 4]]).T), ValueError, r"lambda\[0, 1\]=-3"),
        (lambda g: g.normal(0, [[1], [-1]], (5, 2, 3)), ValueError, r"stddev\[1, 0\]=-1"),
        (lambda g: g.uniform([[0], [5]], [9, 4]), ValueError, r"high\[1\]=4.* low\[1, 0\]=5"),
        (lambda g: next(g.blocks("gamma", shape=[[1], [-1]])), ValueError, r"shape\[1, 0\]"),
        (lambda g: g.receipt("gamma", shape=[[1], [-1]]), ValueError, r"shape\[1, 0\]"),
        (lambda g: g.normal([1, 2], -1), ValueError, "stddev=-1"),
        (lambda g: g.binomial([1, 2.5], 0.5), ValueError, r"n\[1\] must be a 64-bit integer"),
        (lambda g: g.poisson([1, 900], dtype=np.uint8), ValueError, r"u8.*lambda\[1\]=900"),
        (lambda g: g.integers([1, 2**63 + 1]), ValueError, r"high\[1\]"),
        (lambda g: g.integers(-9, [-1, 2**63 + 1]), ValueError, r"high\[1\]"),
        (lambda g: g.integers([0, I64.min - 1], 5), ValueError, r"low\[1\]"),
        (lambda g: g.integers([1, 2**64 + 1], dtype="u8"), ValueError, r"high\[1\]"),
        (lambda g: g.integers([0, -1], 2**64, dtype="u8"), ValueError, r"low\[1\]=-1"),
        (lambda g: g.integers([0], 2**64, dtype="u8", device="cuda"), ValueError, "host memory"),
        (lambda g: g.integers(np.array([U64.max]), endpoint=True), ValueError, r"high\[0\]"),
        (lambda g: g.draw("integers", high=[-(2**62) - 1, 2**63]), ValueError, r"high\[1\]"),
        (lambda g: g.poisson(np.array([1, 2], object)), TypeError, "lam must hold .* not object"),
        (lambda g: g.poisson(np.array(["1"])), TypeError, "lam must hold .* not <U1"),
        (lambda g: g.poisson(np.ones(1, "m8[s]")), TypeError, "lam must hold"),
        (lambda g: g.poisson([1, None]), TypeError, r"lam\[1\] must be a number, not NoneType"),
        (lambda g: g.poisson([1, "2"]), TypeError, r"lam\[1\] must be a number, not str"),
        (lambda g: g.poisson([1, 2j]), TypeError, r"lam\[1\] must be a number, not complex"),
        (lambda g: g.poisson({1, 2}), TypeError, "lam must be a number, not set"),
        (lambda g: g.poisson([[1], [2, 3]]), ValueError, "lam is not an array"),
        (lambda g: g.poisson(np.ma.array([1, 2], mask=[0, 1])), TypeError, "masked"),
        (lambda g: g.poisson(np.ma.masked), TypeError, "masked"),
        (lambda g: g.normal([1, 2], out=np.empty(3)), ValueError, "broadcast"),
        (lambda g: g.sphere([2, 3]), TypeError, "dims must be one number"),
        (lambda g: g.draw("sphere", dims=[2, 3]), ValueError, "dims must be"),
    ],
)
def test_bad_input_names_the_cause_and_moves_nothing(call, kind, cause):
    generator = randd.Generator(1)
    with pytest.raises(kind, match=cause):
        call(generator)
    assert generator.checkpoint() == randd.Generator(1).checkpoint()
