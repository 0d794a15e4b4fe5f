"""What <randd/sample.h> promises beyond the daemon's bytes, and the samples of its page."""

import functools
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import randd
from core.statistical.cases import Case
from core.statistical.independence import aspects_of, dependences
from include.sample import builds, checks
from include.sample.batch import Batch, fresh_rngs
from include.sample.functions import all_functions, name_for
from support import ROOT, numpy_dtype, run
from support.pages import c_samples, samples
from support.programs import compile_c
from support.tools import tool

pytestmark = pytest.mark.repository

PAGE = (ROOT / "docs/sample-header.md").read_text()
STORED = Path(__file__).parents[1] / "compatibility/rngs-1.tsv"
PAIRS = 2**16


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return builds.on_host(tmp_path_factory.mktemp("driver"), "gcc -O1")


def values_at(runner, case, count, index=0):
    batch = Batch()
    batch.begin(fresh_rngs(1, 0))
    values = batch.call(case.name, case.dtype, case.parameters, count, index=index)
    return np.frombuffer(batch.run(runner)[0][values], numpy_dtype(case.dtype)).reshape(count, -1)


def dependent_neighbours(cases, values_of):
    """Gives each pair of cases whose values at indices 2 n and 2 n + 1 are dependent."""
    values = {case: values_of(case)[:, 0] for case in cases}
    later = {str(case): aspects_of(values[case][1::2].copy()).items() for case in cases}
    for first in cases:
        earlier = aspects_of(values[first][::2].copy()).items()
        yield from ((str(first), *each) for each in dependences(earlier, later, 1000))


def test_neighbouring_indices_are_independent_whatever_their_parameters(runner):
    functions = defaultdict(list)
    for case in checks.short_cases():
        functions[name_for(case.name, case.parameters), case.dtype].append(case)
    for cases in functions.values():
        values_of = functools.partial(values_at, runner, count=2 * PAIRS)
        assert list(dependent_neighbours(cases, values_of)) == []


@pytest.mark.parametrize(
    "cases",
    [
        [Case("gamma", {"shape": shape}, "f64") for shape in (1.0, 2.0)],
        [Case("log-gamma", {"shape": shape}, "f32") for shape in (0.5, 1.0)],
        [Case("chi-square", {"df": df}, "f64") for df in (2.0, 3.0)],
        [Case("integers", {"high": high}, "u64") for high in (3 * 2**62, 5 * 2**61)],
    ],
    ids=lambda cases: cases[0].name,
)
def test_the_exceptions_are_where_requests_would_tie_neighbours(runner, cases):
    def by_request(case):
        data = checks.bulk(randd.Generator(1), case.name, case.dtype, case.parameters, 2 * PAIRS)
        return np.frombuffer(data, numpy_dtype(case.dtype))[:, None]

    assert list(dependent_neighbours(cases, by_request))
    assert not list(dependent_neighbours(cases, lambda case: values_at(runner, case, 2 * PAIRS)))


@pytest.mark.parametrize(
    ("name", "dtype", "given"),
    [
        ("normal", "f64", {"stddev": -1.0}),
        ("gamma", "f32", {"shape": 1e30, "scale": 1e30}),
        ("uniform", "f64", {"low": 1.0, "high": 1.0}),
        ("poisson", "i64", {"lambda": np.nan}),
        ("poisson", "i32", {"lambda": 3e9}),
        ("integers", "u32", {"low": 5, "high": 5}),
        ("categorical", "i64", {"weights": []}),
        ("sphere", "f32", {"dims": 65537}),
    ],
)
def test_a_bad_parameter_at_an_index_gives_no_value(runner, name, dtype, given):
    data = values_at(runner, Case(name, given, dtype), 2).tobytes()
    assert data == checks.no_value(dtype) * 2 * given.get("dims", 1)


def test_stored_rngs_go_on_as_their_checkpoints_do(runner):
    rows = [line.split("\t") for line in STORED.read_text().splitlines() if line[0] != "#"]
    first_cases = {(name_for(x.name, x.parameters), x.dtype): x for x in checks.short_cases()[::-1]}
    assert {(name, dtype) for name, dtype, *_ in rows} >= {key[:2] for key in all_functions()} & {
        *first_cases
    }
    for name, dtype, checkpoint, stored in rows:
        rng, cursor = np.frombuffer(bytes.fromhex(stored), np.uint64), randd.Generator(0)
        cursor.set_rng(rng)
        assert cursor.checkpoint() == checkpoint
        case, batch = first_cases[name, dtype], Batch()
        batch.begin(rng)
        values = batch.call(case.name, dtype, case.parameters, 9)
        assert batch.run(runner)[0][values] == checks.bulk(
            cursor, case.name, dtype, case.parameters, 9
        )


def test_the_page_lists_every_function():
    table = PAGE.partition("## The functions")[2].partition("\n## ")[0]
    assert [name for name, _, _ in all_functions() if f"`{name}`" not in table] == []


@pytest.mark.parametrize(("source", "shown"), c_samples(PAGE), ids=range(len(c_samples(PAGE))))
def test_c_sample_prints_what_is_shown(tmp_path, source, shown):
    assert run(compile_c(tmp_path, source)).stdout == shown


CXX_CHECKS = """
#include <cassert>
#include <cstdio>
#include <type_traits>
#if __cplusplus >= 202002L
static_assert(std::uniform_random_bit_generator<randd::bit_generator>);
#endif
static_assert(std::is_trivially_copyable_v<randd_rng> && sizeof(randd_rng) == 64);
static const int checked = [] {
    randd::bit_generator zero(0), copy(zero.rng);
    /* Random123's known answer for Philox4x32-10. */
    assert(zero() == 0xE169C58D6627E8D5 && zero() == 0x9B00DBD8BC57AC4C);
    assert(copy() == 0xE169C58D6627E8D5);
    std::normal_distribution<double> normal(5, 2);
    double sum = 0;
    for (int i = 0; i < 40000; i++)
        sum += normal(zero);
    return std::printf("%.1f\\n", sum / 40000);
}();
"""


@pytest.mark.parametrize("command", ["g++ -std=c++17", "clang++ -std=c++20"])
def test_the_standard_library_takes_the_bit_generator(tmp_path, command):
    compiler, standard = command.split()
    (tmp_path / "deal.cpp").write_text(samples(PAGE, "cpp")[0] + CXX_CHECKS)
    flags = [standard, *builds.WARNINGS, "-Wold-style-cast", "-Wfloat-equal", builds.INCLUDE]
    run(tool(compiler), *flags, "deal.cpp", "-o", "deal", cwd=tmp_path)
    mean, *cards = run(tmp_path / "deal").stdout.split()
    assert mean == "5.0" and sorted(map(int, cards)) == list(range(52)) != list(map(int, cards))


@pytest.mark.gpu
def test_the_cupy_sample_runs():
    pytest.importorskip("cupy")
    (source,) = samples(PAGE, "python")
    run(sys.executable, "-c", source)
