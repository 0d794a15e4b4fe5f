"""default_rng against the installed NumPy: the same call must have the same kind of outcome."""

import collections
import decimal
import fractions
import itertools
import re
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd
from support import ROOT
from support.pages import samples

pytestmark = pytest.mark.filterwarnings("error")
needs_numpy_2 = pytest.mark.skipif(np.__version__ < "2.4", reason="NumPy's edge cases have moved")

# Arguments that stay valid when any one of them becomes 1, unless it is a probability.
SCALARS = {
    **dict.fromkeys(["random", "standard_cauchy", "standard_exponential", "standard_normal"], ()),
    **dict.fromkeys(["chisquare", "exponential", "pareto", "poisson", "power", "rayleigh"], (2,)),
    **dict.fromkeys(["standard_gamma", "standard_t", "weibull", "zipf"], (2,)),
    **dict.fromkeys(["geometric", "logseries"], (0.5,)),
    **dict.fromkeys(["beta", "f", "gamma", "gumbel", "laplace", "logistic", "lognormal"], (2, 3)),
    **dict.fromkeys(["noncentral_chisquare", "normal", "vonmises", "wald"], (2, 3)),
    **dict.fromkeys(["binomial", "negative_binomial"], (9, 0.5)),
    **dict.fromkeys(["integers", "uniform"], (0, 3)),
    "hypergeometric": (9, 9, 2),
    "noncentral_f": (3, 4, 2),
    "triangular": (0, 1, 3),
}
SIZED = SCALARS | {
    "choice": ([4, 5, 6],),
    "dirichlet": ([1, 2],),
    "multinomial": (5, [0.5, 0.5]),
    "multivariate_hypergeometric": ([3, 4], 2),
    "multivariate_normal": ([0, 0], [[1, 0], [0, 1]]),
}
NUMBERS = [
    *(0, 1, 2, -1, 0.0, 0.5, 1.0, 2.5, -0.5, True, 1j, object(), fractions.Fraction(3, 2)),
    *(
        decimal.Decimal("1.5"),
        np.float16(0.5),
        np.longdouble(1),
        np.int8(1),
        np.uint64(1),
        np.True_,
    ),
    *([], [[]], [1], [0.5], (1, 2), [0, 1], [-1, 1], [1.5, 2.5], [True], [[1], [1]], [[1], [1, 2]]),
    *([fractions.Fraction(3, 2)], range(1, 3), collections.deque([1, 1]), np.array(1)),
    *(np.array(0.5), np.full(2, 1.5, ">f8"), np.full(2, 0.5, "f2"), np.ones(2, "u1")),
    *(np.ones(2, bool), np.ones(2, object), np.ones((2, 3), int, "F"), np.ones(4, int)[::2]),
    *(np.ones(0, int), np.ones(200_000, int), np.ma.array([1, 1])),
]
SIZES = [
    None,
    0,
    1,
    3,
    -1,
    (),
    [],
    (2,),
    [3, 2],
    (0, 2),
    (2, -1),
    2.0,
    (2.0,),
    np.int8(2),
    range(1, 3),
]
SIZES += [np.array([2, 2]), (2**40, 2**40)]
DTYPES = [
    int,
    bool,
    np.bool_,
    float,
    complex,
    object,
    "f4",
    "i1",
    "u1",
    "u2",
    "i4",
    "u4",
    "u8",
    "x",
]


def outcome(rng, name, arguments, options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = getattr(rng, name)(*arguments, **options)
        except Exception as error:
            return error
    kinds = {each.category for each in caught}
    return type(result), getattr(result, "shape", None), getattr(result, "dtype", None), kinds


def assert_alike(name, calls):
    differences = []
    for arguments, options in calls:
        rng = randd.default_rng(1)
        before = rng.checkpoint()
        ours = outcome(rng, name, arguments, options)
        theirs = outcome(np.random.default_rng(1), name, arguments, options)
        if isinstance(theirs, Exception):
            # NumPy has private subclasses of the built-in exceptions.
            kind = next(k for k in type(theirs).__mro__ if "._" not in k.__module__)
            is_alike = isinstance(ours, kind) and rng.checkpoint() == before
        else:
            is_alike = ours == theirs
        if not is_alike:
            differences.append(f"{name}{arguments} {options}: {ours!r}, and not {theirs!r}")
    assert not differences, "\n".join(differences)


def with_each(arguments, values):
    for at, value in itertools.product(range(len(arguments)), values):
        yield (*arguments[:at], value, *arguments[at + 1 :])


def test_no_method_is_left_to_numpys_algorithms():
    methods = [name for name in dir(np.random.Generator) if not name.startswith("_")]
    methods.remove("bit_generator")
    assert len(methods) > 40
    for kind, name in itertools.product([randd.Generator, randd.NumPyGenerator], methods):
        owner = next(base for base in kind.__mro__ if name in vars(base))
        assert owner.__module__.startswith("randd"), name


@pytest.mark.parametrize("name", SIZED)
@pytest.mark.parametrize("size", [None, (), (3, 2), 100_000])
def test_the_values_are_those_of_generator(name, size):
    rng, plain = randd.default_rng(42), randd.Generator(42)
    arguments = [SIZED[name]]
    if name in SCALARS and size in (None, (3, 2)):
        arguments.append([[each, each] for each in SIZED[name]])
    for each in arguments:
        assert_array_equal(*(getattr(g, name)(*each, size=size) for g in (rng, plain)))
    assert rng.checkpoint() == plain.checkpoint()


@needs_numpy_2
@pytest.mark.parametrize("name", SCALARS)
def test_parameters_are_read_as_numpy_reads_them(name):
    assert_alike(name, [(each, {}) for each in with_each(SCALARS[name], NUMBERS)])


@pytest.mark.parametrize("name", ["normal", "gamma", "exponential", "weibull", "vonmises"])
@pytest.mark.parametrize("size", [None, 5, 100_000])
def test_a_zero_has_a_sign(name, size):
    assert_alike(name, [(each, {"size": size}) for each in with_each(SCALARS[name], [0.0, -0.0])])


@pytest.mark.parametrize("name", SIZED)
def test_sizes(name):
    assert_alike(name, [(SIZED[name], {"size": size}) for size in SIZES])


@needs_numpy_2
@pytest.mark.parametrize("name", sorted(SCALARS.keys() - {"integers"}))
def test_broadcasting(name):
    shapes = [(), (1,), (2,), (3, 1), (0,)]
    arrays = itertools.product(*([np.full(s, each) for s in shapes] for each in SCALARS[name]))
    sizes = [None, (), 1, 2, (3, 2), (3, 0)]
    assert_alike(name, [(each, {"size": size}) for each in arrays for size in sizes])


@pytest.mark.parametrize("name", ["random", "standard_normal", "standard_exponential"])
def test_dtypes_and_out(name):
    outs = [np.empty(3), np.empty(()), np.empty(0), np.empty((2, 3), order="F"), np.empty(6)[::2]]
    outs += [np.empty(3, "f4"), np.empty(3, int), np.broadcast_to(np.empty(3), 3)]
    sizes = [None, 3, (2, 3), (3, 2)]
    assert_alike(name, [((size,), {"out": out}) for size in sizes for out in outs])
    assert_alike(name, [((size,), {"dtype": dtype}) for size in sizes for dtype in DTYPES])


def test_out_in_fortran_order_is_filled_as_it_lies():
    for make in np.random.default_rng, randd.default_rng:
        out = np.empty((2, 3), order="F")
        assert make(1).random(out=out) is out
        assert_array_equal(out.T, make(1).random((3, 2)))
    with pytest.raises(ValueError, match="C-contiguous"):
        randd.default_rng(1).random(out=out, streams=2)


@needs_numpy_2
@pytest.mark.parametrize("endpoint", [False, True])
def test_integers_at_the_ends_of_each_dtype(endpoint):
    ends = [-(2**63) - 1, -(2**63), -129, -128, -1, 0, 1, 2, 255, 256, 2**63, 2**64 - 1, 2**64]
    bounds = [(low, high) for low in ends for high in [None, *ends]]
    calls = itertools.product(bounds, [None, (), 0, 2], [*DTYPES, np.int64])
    assert_alike("integers", [((*b, size, dtype, endpoint), {}) for b, size, dtype in calls])


@needs_numpy_2
@pytest.mark.parametrize(
    ("name", "firsts", "others"),
    [
        (
            "choice",
            [0, 1, 3, -1, 3.0, True, np.array(3), [], [None], "ab", list("abc"), np.eye(3, 2), {1}],
            {
                "size": [None, (), 0, 2, (2, 2)],
                "replace": [True, False],
                "p": [None, 1, [], [1], [0.5, 0, 0.5], np.float32([1 / 3] * 3), [[1, 0, 0]]],
                "axis": [0, -1, 2],
            },
        ),
        (
            "permutation",
            [
                0,
                3,
                -1,
                True,
                np.int8(3),
                2.5,
                "ab",
                [],
                range(3),
                np.array(3),
                np.eye(3, 2, 0, "f4"),
            ],
            {"axis": [0, 1, -1, -3]},
        ),
        (
            "permuted",
            [[], [1, 2], [[None, 1]], np.empty((0, 2)), np.empty((2, 0)), np.eye(2, dtype="i1")],
            {"axis": [None, 0, -1, 2, 0.0], "out": [None, np.empty(2), np.empty((2, 2), "u1"), []]},
        ),
        (
            "shuffle",
            [
                3,
                [],
                [1, 2],
                (),
                (1, 2),
                "ab",
                range(3),
                {1, 2},
                {0: 1, 1: 0},
                np.array(3),
                np.eye(2),
            ],
            {"axis": [0, 1, -1, 2]},
        ),
        (
            "multinomial",
            [0, 5, -1, 2.5, [], [2.5], [1, 2], [[1], [2]], np.full(2, 0.5)],
            {
                "pvals": [1, [], [1], [0.2, 0.2], [[0.5, 0.5]] * 2, np.float32([0.1] * 10 + [0])],
                "size": [None, (), 2, (3, 2)],
            },
        ),
        ("dirichlet", [1, [], [0], [0, 0], [0, 1], [-1, 1], [[1]]], {"size": [None, 0, 2]}),
        (
            "multivariate_hypergeometric",
            [3, [], [0], [2, 3], [-1, 3], [[1]], [1] * 70_000],
            {"nsample": [0, 1, -1, 10**6], "size": [None, 0, 2], "method": ["count", "x"]},
        ),
        (
            "multivariate_normal",
            [0, [0], [0, 0], [0j, 0], [[0, 0]]],
            {
                "cov": [1, np.eye(2), np.zeros((2, 2)), np.ones((2, 2)), np.eye(2) * -1e-6 + 1],
                "check_valid": ["warn", "raise", "ignore"],
                "tol": [1e-8, 1e-3],
                "method": ["svd", "eigh", "cholesky", "x"],
            },
        ),
        ("bytes", [0, 5, np.int8(5), 2.5, -9, None], {}),
        ("spawn", [0, 2, 2.0, None], {}),
    ],
)
def test_the_other_methods(name, firsts, others):
    options = [dict(zip(others, each)) for each in itertools.product(*others.values())]
    assert_alike(name, [((first,), each) for first in firsts for each in options])


def test_reals_are_cut_toward_zero_where_integers_are_due():
    for make in np.random.default_rng, randd.default_rng:
        assert_array_equal(
            make(1).binomial([9.9, 3], 0.5, (9, 2)), make(1).binomial([9, 3], 0.5, (9, 2))
        )
        assert_array_equal(
            make(1).integers(-2.9, -0.9, 50, endpoint=True), make(1).integers(-2, 1, 50)
        )
    assert randd.default_rng(1).integers([2**53 + 1, 0.5], [2**53 + 2, 1.5])[0] == 2**53 + 1


def test_a_degenerate_element_leaves_the_others_alone():
    values = randd.default_rng(1).uniform([0, 2.5, 1], [3, 2.5, 2])
    others = randd.Generator(1).uniform([0, 0, 1], [3, 1, 2])
    assert values.tolist() == [others[0], 2.5, others[2]]
    assert randd.default_rng(1).weibull([0, 2]).tolist() == [0, randd.Generator(1).weibull(2, 2)[1]]


def test_uniform_reaches_the_largest_reals():
    most = np.finfo(float).max
    shares = randd.default_rng(1).uniform([0, -most, 0], [most, 0, 1], (1000, 3)) / [most, most, 1]
    np.testing.assert_allclose(shares + [0, 1, 0], randd.Generator(1).random((1000, 3)), atol=1e-15)
    assert type(randd.default_rng(1).uniform(0, most)) is float
    assert_alike("uniform", [(b, {}) for b in [(-most, most), (0, np.inf), (np.nan, 1), (2, 1)]])


@pytest.mark.parametrize(
    "call",
    [
        lambda g: g.normal(np.nan),
        lambda g: g.exponential([1, np.inf]),
        lambda g: g.lognormal(1000),
        lambda g: g.standard_t(0.01),
        lambda g: g.geometric(1e-20),
        lambda g: g.poisson(1e17),
        lambda g: g.multivariate_normal([0, 0], [[1, 2], [2, 1]], check_valid="ignore"),
    ],
)
def test_what_would_be_wrong_is_refused(call):
    call(np.random.default_rng(1))
    with pytest.raises(randd.RefusedError):
        call(randd.default_rng(1))


def test_a_warning_points_at_the_caller():
    with pytest.warns(RuntimeWarning, match="positive-semidefinite") as caught:
        randd.default_rng(1).multivariate_normal([0, 0], 1 - 1e-6 * np.eye(2))
    assert caught[0].filename == __file__


def test_it_keeps_randds_options(anywhere):
    rng = randd.default_rng(42, server=anywhere)
    assert rng.server == randd.Generator(server=anywhere).server
    rows = rng.integers(9.5, size=(4, 4), streams=[3, 0], box=np.s_[1:], dtype=np.uint8)
    assert_array_equal(rows[0], randd.Generator(42, stream=3).integers(9, size=(4, 4))[1:])
    assert rng.child(2).log_gamma(0.1) == randd.Generator(42).child(2).log_gamma(0.1)


def test_children_come_from_the_seed_sequence():
    rng, sequence = randd.default_rng(42, server="local"), np.random.SeedSequence(42)
    children = [*rng.spawn(2), *rng.spawn(1)]
    for child, seeds in zip(children, sequence.spawn(3), strict=True):
        seed, stream = seeds.generate_state(2, np.uint64).tolist()
        assert type(child) is randd.NumPyGenerator and child.server == rng.server
        assert child.random() == randd.Generator(seed, stream=stream >> 1).random()
    assert rng.random() == randd.Generator(42).random()


def test_what_is_not_a_seed_keeps_its_own_source():
    for rng in np.random.default_rng(1), randd.default_rng(1), randd.Generator(1):
        assert randd.default_rng(rng) is rng and np.random.default_rng(rng) is rng
    for bits, kind in (
        (np.random.PCG64, np.random.Generator),
        (randd.BitGenerator, randd.NumPyGenerator),
    ):
        source = bits(1)
        for rng in randd.default_rng(source), randd.default_rng(np.random.RandomState(source)):
            assert type(rng) is kind and rng.bit_generator is source
        with pytest.raises(TypeError, match="server needs a seed"):
            randd.default_rng(source, server="local")


def test_it_prints_as_numpys_does():
    rng = randd.default_rng()
    assert str(rng) == "NumPyGenerator(BitGenerator)"
    assert re.fullmatch(r"NumPyGenerator\(BitGenerator\) at 0x[0-9A-F]+", repr(rng))


def test_the_samples_of_the_manual_run():
    pytest.importorskip("scipy")
    first, *others = samples((ROOT / "docs/from-numpy.md").read_text(), "python")
    assert others
    for sample in others:
        exec(first + sample, {})
