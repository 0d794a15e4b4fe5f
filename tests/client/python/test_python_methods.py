"""Each method of Generator, against the catalogue, NumPy's signatures and the daemon's bytes."""

import inspect

import numpy as np
import pytest

import randd
from core.statistical.cases import ORDINARY
from make_python_methods import method_source, missing_methods, python_names
from randd import _distributions
from randd._distributions import Distributions
from randd._integers import Integers
from randd._joint import Joint
from support import numpy_dtype
from support.catalogue import portable_entries

# Each hand-written method with its positional arguments, and the request that it must make.
CALLS = {
    "bits": ((), "bits", {}),
    "random": ((), "uniform", {}),
    "uniform": ((-1, 3), "uniform", {"low": -1.0, "high": 3.0}),
    "standard_normal": ((), "normal", {}),
    "normal": ((5, 2), "normal", {"mean": 5.0, "stddev": 2.0}),
    "lognormal": ((1, 0.5), "lognormal", {"mean": 1.0, "stddev": 0.5}),
    "standard_exponential": ((), "exponential", {}),
    "exponential": ((3,), "exponential", {"scale": 3.0}),
    "standard_gamma": ((2.5,), "gamma", {"shape": 2.5}),
    "gamma": ((0.5, 3), "gamma", {"shape": 0.5, "scale": 3.0}),
    "log_gamma": ((0.01,), "log-gamma", {"shape": 0.01}),
    "chisquare": ((3,), "chi-square", {"df": 3.0}),
    "sphere": ((4,), "sphere", {"dims": 4}),
    "beta": ((2, 5), "beta", {"a": 2.0, "b": 5.0}),
    "dirichlet": (([1, 2, 3],), "dirichlet", {"alpha": [1, 2, 3]}),
    "truncated_normal": (
        (1, 2, 0, 3),
        "truncated-normal",
        {"mean": 1.0, "stddev": 2.0, "low": 0.0, "high": 3.0},
    ),
    "multivariate_normal": (
        ([1, 2], [[2, 1], [1, 3]]),
        "multivariate-normal",
        {"mean": [1, 2], "cov": [2, 1, 1, 3]},
    ),
    "standard_t": ((4,), "student-t", {"df": 4.0}),
    "f": ((3, 7), "f", {"dfnum": 3.0, "dfden": 7.0}),
    "standard_cauchy": ((), "cauchy", {}),
    **{
        name: ((1, 2), name, {"loc": 1.0, "scale": 2.0})
        for name in ("cauchy", "laplace", "logistic", "gumbel")
    },
    "weibull": ((1.5,), "weibull", {"shape": 1.5}),
    "pareto": ((3,), "pareto", {"shape": 3.0}),
    "rayleigh": ((2,), "rayleigh", {"scale": 2.0}),
    "triangular": ((1, 2, 5), "triangular", {"low": 1.0, "mode": 2.0, "high": 5.0}),
    "wald": ((2, 3), "wald", {"mean": 2.0, "scale": 3.0}),
    "vonmises": ((1, 4), "von-mises", {"mu": 1.0, "kappa": 4.0}),
    "integers": ((-5, 2**62 + 1), "integers", {"low": -5, "high": 2**62 + 1}),
    "bernoulli": ((0.3,), "bernoulli", {"p": 0.3}),
    "poisson": ((30,), "poisson", {"lambda": 30.0}),
    "binomial": ((100, 0.3), "binomial", {"n": 100, "p": 0.3}),
    "geometric": ((0.1,), "geometric", {"p": 0.1}),
    "negative_binomial": ((2.5, 0.3), "negative-binomial", {"n": 2.5, "p": 0.3}),
    "categorical": (([1, 0, 3],), "categorical", {"weights": [1, 0, 3]}),
    "noncentral_chisquare": ((0.5, 3), "noncentral-chi-square", {"df": 0.5, "nonc": 3.0}),
    "noncentral_f": ((3, 7, 2), "noncentral-f", {"dfnum": 3.0, "dfden": 7.0, "nonc": 2.0}),
    "power": ((2.5,), "power", {"shape": 2.5}),
    "hypergeometric": ((30, 70, 20), "hypergeometric", {"ngood": 30, "nbad": 70, "nsample": 20}),
    "zipf": ((3,), "zipf", {"a": 3.0}),
    "logseries": ((0.5,), "log-series", {"p": 0.5}),
    "multinomial": ((9, [0.5, 0.125, 0]), "multinomial", {"n": 9, "weights": [4, 1, 3]}),
    "multivariate_hypergeometric": (
        ([5, 0, 9], 6),
        "multivariate-hypergeometric",
        {"colors": [5, 0, 9], "nsample": 6},
    ),
    "weighted_sample": (([1, 0, 3, 2], 2), "weighted-sample", {"weights": [1, 0, 3, 2], "k": 2}),
    "brownian_path": (([0.5, 1, 3],), "brownian-path", {"times": [0.5, 1, 3]}),
}
IN_NUMPY = sorted(set(CALLS) & set(dir(np.random.Generator)))


def public_methods(kind):
    return {name for name in dir(kind) if name[0] != "_" and callable(getattr(kind, name))}


@pytest.fixture(scope="module")
def catalogue():
    return portable_entries()


def generated_entries(catalogue):
    by_hand = {distribution for _, distribution, _ in CALLS.values()} | {"permutation"}
    return [entry for name, entry in catalogue.items() if name not in by_hand]


def test_every_entry_has_a_method_and_every_method_a_test(catalogue):
    generated = {python_names(entry)[0] for entry in generated_entries(catalogue)}
    methods = public_methods(Distributions) | public_methods(Integers) | public_methods(Joint)
    assert methods == {*CALLS, *generated, "bytes"}, "run tools/update_from_catalogue.py"
    for name, (_, distribution, _) in CALLS.items():
        assert name in IN_NUMPY or name == distribution.replace("-", "_")


@pytest.mark.parametrize("name", CALLS)
def test_method_gives_the_daemons_bytes(daemon, catalogue, name):
    arguments, distribution, params = CALLS[name]
    entry = catalogue[distribution]
    wide = [dtype for dtype in entry.dtypes if dtype.endswith(("32", "64"))]
    for dtype in wide[: 1 if name == "integers" else None]:
        with daemon.connect() as wire:
            reply = wire.ask(distribution, params, dtype=dtype, seed=42, stream=7, count=15)
        options = {} if dtype == entry.dtypes[0] else {"dtype": numpy_dtype(dtype)}
        for server in ("local", daemon.address):
            method = getattr(randd.Generator(42, stream=7, server=server), name)
            values = method(*arguments, size=(3, 5), **options)
            assert values.tobytes() == reply.data
            assert values.dtype == numpy_dtype(dtype)
            assert values.shape == ((3, 5, reply.start.dims) if entry.is_vector else (3, 5))
            assert type(values) is np.ndarray and values.flags.owndata
        generic = randd.Generator(42, stream=7).draw(distribution, (3, 5), **options, **params)
        np.testing.assert_array_equal(generic, values, strict=True)


def assert_generated_methods_draw(kind, entries):
    """With the parameters of each entry's ordinary case, in the catalogue's order."""
    for entry in entries:
        given = next(case.parameters for case in ORDINARY if case.name == entry.name)
        numbers = [each for each in entry.parameters if each.type != "word"]
        arguments = [given.get(x.name, x.default_value and float(x.default_value)) for x in numbers]
        words = {name: value for name, value in given.items() if isinstance(value, str)}
        values = getattr(kind(42), python_names(entry)[0])(*arguments, 9, **words)
        expected = randd.Generator(42).draw(entry.name, 9, **given)
        np.testing.assert_array_equal(values, expected, entry.name, strict=True)


def test_generated_methods_give_their_entries_values(catalogue):
    assert_generated_methods_draw(randd.Generator, generated_entries(catalogue))


def test_a_method_can_be_generated_for_any_scalar_entry(catalogue):
    others = "permutation", "categorical"
    scalars = [e for name, e in catalogue.items() if not e.is_vector and name not in others]
    namespace = dict(vars(_distributions))
    methods = "".join(map(method_source, scalars))
    exec(f"from __future__ import annotations\nclass Generated:{methods}", namespace)

    class Trial(namespace["Generated"], randd.Generator):
        pass

    assert_generated_methods_draw(Trial, scalars)
    assert list(inspect.signature(Trial.vonmises).parameters)[1:4] == ["mu", "kappa", "size"]
    assert list(inspect.signature(Trial.weibull).parameters)[1:4] == ["a", "scale", "size"]


@pytest.mark.parametrize("name", sorted(public_methods(np.random.Generator)))
@pytest.mark.parametrize("kind", [randd.Generator, randd.NumPyGenerator])
def test_signature_is_numpys(kind, name):
    try:
        expected = list(inspect.signature(getattr(np.random.Generator, name)).parameters.values())
    except (ValueError, AttributeError):
        pytest.skip(f"NumPy {np.__version__} does not publish its signatures")
    ours = list(inspect.signature(getattr(kind, name)).parameters.values())
    for mine, theirs in zip(ours[: len(expected)], expected, strict=True):
        assert (mine.name, mine.kind, mine.default) == (theirs.name, theirs.kind, theirs.default)
    assert all(p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD) for p in ours[len(expected) :])


@pytest.mark.parametrize("name", IN_NUMPY)
def test_one_value_has_numpys_type(name):
    ours = getattr(randd.Generator(1), name)(*CALLS[name][0])
    theirs = getattr(np.random.default_rng(1), name)(*CALLS[name][0])
    assert np.shape(ours) == np.shape(theirs)
    assert np.asarray(ours).dtype == np.asarray(theirs).dtype
    assert isinstance(ours, np.ndarray) == isinstance(theirs, np.ndarray)


@pytest.mark.parametrize("name", CALLS)
def test_single_values_equal_an_array(name):
    arguments = (-5, 9) if name == "integers" else CALLS[name][0]
    single, whole = randd.Generator(1), randd.Generator(1)
    values = [getattr(single, name)(*arguments) for _ in range(5)]
    np.testing.assert_array_equal(values, getattr(whole, name)(*arguments, size=5))
    assert len(set(map(type, values))) == 1 and single.checkpoint() == whole.checkpoint()


@pytest.mark.parametrize("name", sorted(set(CALLS) - set(IN_NUMPY)))
def test_other_methods_have_the_catalogues_arguments(catalogue, name):
    ours = inspect.signature(getattr(randd.Generator, name)).parameters
    parameters = catalogue[CALLS[name][1]].parameters
    assert list(ours)[1:-2] == [parameter.name for parameter in parameters]
    for parameter in parameters:
        text = parameter.default_value
        assert ours[parameter.name].default == (float(text) if text else inspect.Parameter.empty)


def test_options_beyond_numpys():
    def same(name, arguments, options, distribution, **params):
        got = getattr(randd.Generator(3), name)(*arguments, size=9, **options)
        return np.array_equal(got, randd.Generator(3).draw(distribution, 9, **params))

    assert same("normal", (), {"method": "polar"}, "normal", method="polar")
    assert same("weibull", (2,), {"scale": 3}, "weibull", shape=2, scale=3)
    assert same("poisson", (), {}, "poisson", lambda_=1)
    assert same("integers", (7,), {}, "integers", high=7)
    assert same("integers", (1, 6), {"endpoint": True}, "integers", low=1, high=7)
    assert same("integers", (2**64,), {"dtype": np.uint64}, "bits", dtype="u64")
    for closed in (False, True):
        one = randd.Generator(1234, origin=7860621).uniform(dtype=np.float32, closed=closed)
        assert (one == 1) == closed


TAKE_ARRAYS = [
    name
    for name, (arguments, *_) in CALLS.items()
    if arguments and name != "sphere" and not any(isinstance(x, list) for x in arguments)
]


@pytest.mark.parametrize("name", TAKE_ARRAYS)
def test_each_value_is_that_of_its_own_parameters(name):
    arguments = (-5, 9) if name == "integers" else CALLS[name][0]
    names = list(inspect.signature(getattr(randd.Generator, name)).parameters)[1:]

    def draw(index, value, **options):
        changed = [*arguments[:index], value, *arguments[index + 1 :]]
        return getattr(randd.Generator(1), name)(*changed, **options)

    for index, argument in enumerate(arguments):
        step = 1 if name in ("integers", "hypergeometric") or argument == 100 else 1 / 16
        elements = argument + step * np.arange(1, 7)
        expected = [draw(index, each, size=6)[i] for i, each in enumerate(elements)]
        got = draw(index, elements.reshape(2, 3))
        np.testing.assert_array_equal(got, np.reshape(expected, (2, 3)), strict=True)
        with pytest.raises(TypeError, match=f"^{names[index]} must hold integers or reals"):
            draw(index, elements.astype(complex))


def test_no_method_is_left_to_generate():
    assert missing_methods() == ""
