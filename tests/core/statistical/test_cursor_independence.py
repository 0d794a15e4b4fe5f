"""Whatever call comes before another on a cursor, their values are independent.

The calls come from cases.py, which has every entry of the catalogue. A real cursor shows where each
pair's second value lies, and many streams then give the sample.
"""

import functools
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from compatibility.oracle.cases import request_line
from compatibility.oracle.record import ask
from support import numpy_dtype, program
from support.catalogue import wide_dtypes

from .cases import CASES, Case
from .independence import aspects_of, dependences

pytestmark = pytest.mark.repository

SEED = 1
TIERS = [pytest.param(2**15, id="quick"), pytest.param(2**19, id="deep", marks=pytest.mark.slow)]
SHORT = [case for case in CASES if case.dims() <= 8 and np.size(case.parameters.get("weights")) < 9]
NAMES = sorted({case.name for case in CASES})


def line(case, engine="philox", address=(SEED, 0, 1, 0, 0, 1)):
    row = [list(map(float, x)) if np.ndim(x) else x for x in case.parameters.values()]
    return request_line(case.name, case.dtype, engine, address, case.parameters, row)


def answers(lines):
    return [answer for _, answer in ask([program("replay-calls"), "local"], lines)]


@functools.lru_cache(maxsize=512)
def sample(case, origin, offset, streams):
    """The first stream's value, and the aspects of a value's first and last elements."""
    (data,) = answers([line(case, address=(SEED, 0, streams, origin, offset, 1))])
    values = np.frombuffer(data, numpy_dtype(case.dtype)).reshape(streams, -1)
    columns = [values[:, i].copy() for i in sorted({0, values.shape[1] - 1})]
    return values[0].tobytes(), [item for each in columns for item in aspects_of(each).items()]


def assert_independent(firsts, seconds, streams):
    def draw(case):
        return f"cursor draw {line(case, '-', (0, 0, 0, 0, 0, 1))}"

    start = f"cursor open philox {SEED} 0 0"
    scripts = ([start, draw(a), draw(b), "cursor place"] for a, b in product(firsts, seconds))
    heard = iter(answers(each for script in scripts for each in script))
    for first in firsts:
        first_value, aspects = sample(first, 0, 0, streams)
        later = {}
        for second in seconds:
            _, one, other, place = (next(heard) for _ in range(4))
            origin, end = map(int, place.split())
            second_value, later[str(second)] = sample(second, origin, end - 1, streams)
            assert (one, other) == (first_value, second_value)
        if first.name == "permutation":
            later.pop(str(first), None)  # the same call goes on in the same permutation
        assert dependences(aspects, later, len(firsts)) == [], f"after {first}"


def method_and_dtype(case):
    return case.parameters.get("method"), case.dtype


@functools.cache
def variants():
    """The first case whose values vary, for each entry, sampler, method and dtype."""
    chosen, samplers = {}, defaultdict(set)
    for case, (fields, _) in zip(SHORT, ask([program("write-values")], map(line, SHORT))):
        key = case.name, int(fields[1]), *method_and_dtype(case)
        samplers[case.name] |= set(range(int(fields[2])))
        if key not in chosen and sample(case, 0, 0, 2**15)[1]:
            chosen[key] = case
    assert {key[:2] for key in chosen} == {(name, n) for name in NAMES for n in samplers[name]}
    return list(chosen.values())


def test_the_calls_cover_the_catalogue(catalogue):
    portable = [entry for entry in catalogue.distributions if "philox" in entry.engines]
    assert {(case.name, *method_and_dtype(case)) for case in variants()} == {
        (entry.name, method, dtype)
        for entry in portable
        for dtype in wide_dtypes(entry)
        for method in next(
            (each.range.split(", ") for each in entry.parameters if each.name == "method"), [None]
        )
    }


@pytest.mark.parametrize("streams", TIERS)
@pytest.mark.parametrize("name", NAMES)
def test_every_variant_after_every_other(name, streams):
    assert_independent([case for case in variants() if case.name == name], variants(), streams)


@pytest.mark.parametrize("streams", TIERS)
@pytest.mark.parametrize("name", NAMES)
def test_every_change_of_parameters_within_a_run(name, streams):
    runs = defaultdict(list)
    for case in SHORT:
        if case.name == name:
            runs[method_and_dtype(case)].append(case)
    for cases in runs.values():
        assert_independent(cases, cases, 2 * streams)


def in_one_draw(first, second):
    return dependences(sample(first, 0, 0, 2**15)[1], {"": sample(second, 0, 1, 2**15)[1]}, 1000)


def test_the_coupled_halves_of_a_draw_fail():
    gammas = [Case("gamma", {"shape": shape}, "f64") for shape in (1.0, 2.0)]
    assert ("", "size", "size") in in_one_draw(*gammas)
    integers = [Case("integers", {"high": high}, "u64") for high in (3 * 2**62, 5 * 2**61)]
    assert in_one_draw(*integers) == [("", "digits", "digits")]


def test_a_dependence_of_the_tails_alone_fails():
    x, y = np.random.default_rng(1).random((2, 2**15))
    y[x > 0.996] = 1 - y[x > 0.996] / 50
    found = dependences(aspects_of(x).items(), {"": aspects_of(y).items()}, 1000)
    assert ("", "tail", "tail") in found


def pairs(first, second, streams):
    """What a cursor on each stream gives for two calls."""
    draws = [f"cursor draw {line(case, '-', (0, 0, streams, 0, 0, 1))}" for case in (first, second)]
    _, *data = answers([f"cursor open philox {SEED} 0 0", *draws])
    return [np.frombuffer(each, numpy_dtype(first.dtype)) for each in data]


def test_gamma_1_and_then_gamma_2():
    x, y = pairs(*(Case("gamma", {"shape": shape}, "f64") for shape in (1.0, 2.0)), 50_000)
    assert abs(np.sum((x < 0.1) & (y > 4)) - 436) < 5 * 21
    assert abs(np.corrcoef(x, y)[0, 1]) < 5 / 50_000**0.5


def test_integers_over_two_wide_spans():
    x, y = pairs(*(Case("integers", {"high": n}, "u64") for n in (3 * 2**62, 5 * 2**61)), 100_000)
    assert abs(np.bincount((x % 3 * 5 + y % 5).astype(int), minlength=15) - 6667).max() < 5 * 79


def test_two_spans_are_kept_apart_only_if_their_rejections_do_not_nest():
    """Spans of 5 bits times 2^59 reject by the last 5 bits of J, so all can be listed."""

    def rejected(small):
        return {j for j in range(32) if j * small % 32 < 32 % small}

    spans = list(product(range(1, 32), repeat=2))
    lines = []
    for pair in spans:
        draws = (Case("integers", {"high": small << 59}, "u64") for small in pair)
        lines.append(f"cursor open philox {SEED} 0 0")
        lines += [
            *(f"cursor draw {line(x, '-', (0, 0, 0, 0, 0, 1))}" for x in draws),
            "cursor place",
        ]
    assert answers(lines)[3::4] == [
        b"0 2" if rejected(a) <= rejected(b) or rejected(b) <= rejected(a) else b"0 3"
        for a, b in spans
    ]
