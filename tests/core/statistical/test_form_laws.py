"""Every entry's law in each form of request, by the probability integral transform."""

import functools
import zlib
from dataclasses import replace

import numpy as np
import pytest

from support.catalogue import NARROW_DTYPES, portable_entries

from . import laws
from .calls import Call, Each, answers, values
from .cases import CASES, ORDINARY
from .fit import SIGNIFICANCE, Tally, classes_of, dependence
from .source import VECTORS

pytestmark = pytest.mark.repository

COUNT = 2**16
# Odd, so that each set of parameters falls on both values of a draw.
PERIOD = 4099
FIRSTS = list({case.name: case for case in reversed(ORDINARY)}.values())
LIMITS = {"f16": 65504.0, "u8": 255, "i16": 32767}


def rng_of(*names):
    return np.random.default_rng(zlib.crc32(str(names).encode()))


def call_of(case, **fields):
    return Call(case.name, case.parameters, **{**case.address(), **fields})


def taken(view, case, drawn):
    rows = drawn.reshape(-1, drawn.shape[-1])
    return view.take(rows if case.name in VECTORS else rows[:, 0])


def rounded_from(x, dtype):
    """The ends of all that rounds to each x. An f64 cannot hold those, and gets its neighbours."""
    if dtype == "bf16":
        away = [(x.view(np.int32) + step).view(np.float32) for step in (-65536, 65536)]
        beside = np.sort(away, axis=0)
    else:
        beside = [np.nextafter(x, x.dtype.type(end)) for end in (-np.inf, np.inf)]
    return beside if x.dtype == float else [(x.astype(float) + each) / 2 for each in beside]


def levels(view, x, dtype, rng):
    """Uniform from 0 to 1, if x is a rounding of values that have the view's law."""
    numbers, inverse = np.unique(x, return_inverse=True)
    law = view.law
    whole = numbers.astype(float)
    with np.errstate(all="ignore"):
        ends = (whole - 1, whole) if law.discrete else rounded_from(numbers, dtype)
        lower, upper = map(law.cdf, ends)
    if dtype in ("f16", "bf16"):  # the outermost take in what rounds inward
        lower[0], upper[-1] = 0, 1
    return rng.uniform(np.minimum(lower, upper)[inverse], upper[inverse])


def faults(found):
    tally = Tally(laws.uniform(), np.float64)
    tally.add(found)
    classes = classes_of(found)
    # Within draws, and between them.
    pairs = (classes[:-1:2], classes[1::2]), (classes[1:-1:2], classes[2::2])
    tied = min(dependence(*pair) for pair in pairs) < SIGNIFICANCE
    return tally.faults() + ["neighbours are dependent"] * int(tied)


def is_moderate(case):
    """Whether rounding leaves its law alone."""
    reals = [abs(x) for x in case.parameters.values() if isinstance(x, float)]
    is_short = all(np.size(x) < 20 for x in case.parameters.values())
    return case.law is None and is_short and all(x in (0, np.inf) or 0.1 <= x <= 1e3 for x in reals)


def served(cases):
    found = answers([call_of(case, count=1) for case in cases])
    return [case for case, answer in zip(cases, found) if answer is not None]


def varied(first, rng):
    """The entry's moderate cases, and random ones about the first, with every number given."""
    listed = portable_entries()[first.name].parameters
    kinds = {each.name: {"real": float, "integer": int}.get(each.type, str) for each in listed}
    defaults = {each.name: kinds[each.name](each.default_value or 0) for each in listed}

    def is_like_first(case):
        kind = case.name, case.dtype, case.parameters.get("method")
        return kind == (first.name, first.dtype, first.parameters.get("method"))

    def moved(value):
        return value if isinstance(value, str) else type(value)(value * 2 ** rng.uniform(-1.5, 1.5))

    given = [case.parameters for case in CASES if is_like_first(case) and is_moderate(case)]
    given += [{key: moved(x) for key, x in first.parameters.items()} for _ in range(24)]
    return served([replace(first, parameters=defaults | each) for each in given])


def elements_of(column):
    """One array holds i64 or u64, but not both."""
    if isinstance(column[0], float):
        return np.array(column)
    if min(column) < 0:
        return np.array([min(x, 2**63 - 1) for x in column], np.int64)
    return np.array(column, np.uint64)


def per_value_faults(first, spoil=lambda chosen: chosen):
    rng = rng_of(first)
    cases = varied(first, rng)
    assert len(cases) > 8
    chosen = rng.integers(len(cases), size=PERIOD)
    columns = {key: [case.parameters[key] for case in cases] for key in cases[0].parameters}
    parameters = {
        key: column[0] if isinstance(column[0], str) else Each(elements_of(column)[spoil(chosen)])
        for key, column in columns.items()
    }
    drawn = values(replace(call_of(first, count=COUNT), parameters=parameters)).ravel()
    found, owners = np.empty(COUNT), np.resize(chosen, COUNT)
    for number, case in enumerate(cases):
        view = case.views()[0]
        found[owners == number] = levels(view, view.take(drawn[owners == number]), case.dtype, rng)
    return faults(found)


def has_numbers(case):
    numbers = [x for x in case.parameters.values() if isinstance(x, (int, float))]
    return numbers and case.name not in (*VECTORS, "permutation")


@pytest.mark.parametrize("case", list(filter(has_numbers, ORDINARY)), ids=str)
def test_random_parameters_for_each_value(case):
    assert per_value_faults(case) == []


@pytest.mark.parametrize("name", ["normal", "gamma", "poisson"])
def test_a_neighbours_parameters_would_fail(name):
    first = next(case for case in FIRSTS if case.name == name)
    assert per_value_faults(first, lambda chosen: np.roll(chosen, 1))


@pytest.mark.parametrize("case", FIRSTS, ids=str)
def test_boxes_of_scattered_streams(case):
    rng = rng_of(case)
    ids = rng.integers(2**63, size=64).tolist()
    drawn = values(call_of(case, ids=ids, box=[(2**20 + 1, 70, 111), (999, 3, 12), (7, 2, 5)]))
    view = case.views()[0]
    assert faults(levels(view, taken(view, case, drawn), case.dtype, rng)) == []


@functools.cache
def narrow_case(name, dtype):
    """The first case that the dtype holds, if need be with one number changed. It may be None."""
    cases = [case for case in CASES if case.name == name and is_moderate(case) and case.dims() < 9]
    first = cases[0].parameters
    changes = [{key: 40 * x} for key, x in first.items() if isinstance(x, float)]
    changes += [{key: 1} for key, x in first.items() if isinstance(x, int)]
    cases += [replace(cases[0], parameters=first | change) for change in changes]
    return next(iter(served([replace(case, dtype=dtype) for case in cases])), None)


def narrow_dtypes(name):
    return [dtype for dtype in portable_entries()[name].dtypes if dtype in NARROW_DTYPES]


@pytest.mark.parametrize("name", [case.name for case in FIRSTS])
def test_narrow_dtypes(name):
    cases = list(filter(None, (narrow_case(name, dtype) for dtype in narrow_dtypes(name))))
    assert cases or not narrow_dtypes(name)
    for case in cases:
        view = next(view for view in case.views() if view.name.startswith(("value", "element")))
        # A short permutation's neighbours are dependent.
        size = {"count": 1, "streams": COUNT} if name == "permutation" else {"count": COUNT}
        x = taken(view, case, values(call_of(case, **size)))
        assert faults(levels(view, x, case.dtype, rng_of(case))) == [], case


def farthest(case, key, end):
    """Moves one parameter toward end until the narrow dtype refuses it; None if it never does."""
    near, kind = case, type(case.parameters[key])
    for _ in range(6):
        tried = np.geomspace(near.parameters[key], end, 17)[1:].tolist()
        cases = [replace(case, parameters=case.parameters | {key: kind(x)}) for x in tried]
        refused = [x is None for x in answers([call_of(each, count=1) for each in cases])]
        if not any(refused):
            return None
        first = refused.index(True)
        near, end = cases[first - 1] if first else near, tried[first]
    wide = replace(cases[first], dtype="f32" if "f" in case.dtype else "i32")
    return near if served([wide]) else None


def farthest_cases(case):
    for key, x in case.parameters.items():
        if not isinstance(x, str) and x > 0:
            ends = [1e9] if isinstance(x, int) else [1e9, 1e-9]
            yield from filter(None, (farthest(case, key, end) for end in ends))


def beyond(law, limit):
    with np.errstate(all="ignore"):
        return float(1 - law.cdf(np.float64(limit)) + law.cdf(np.float64(-limit - 1)))


@pytest.mark.parametrize("name", [case.name for case in FIRSTS if has_numbers(case)])
def test_a_narrow_dtype_refuses_neither_too_late_nor_far_too_soon(name):
    # The f32 samplers of these have shorter tails than their laws.
    rarest = 2**-32 if name in ("exponential", "lognormal") else 1e-15
    # Zipf's heavy tail goes on to 2^-65, and an integer must never wrap.
    slack = 32 if name == "zipf" else 8
    starts = filter(
        None, (narrow_case(name, each) for each in narrow_dtypes(name) if each in LIMITS)
    )
    for last in (each for start in starts for each in farthest_cases(start)):
        law = last.views()[0].law
        limit = LIMITS[last.dtype] - (last.parameters["low"] if name == "integers" else 0)
        assert beyond(law, limit) < rarest, last
        # A thin support is refused for having no number in it.
        assert law.high - law.low < 1e-3 or beyond(law, limit / slack) > 1e-15, last
