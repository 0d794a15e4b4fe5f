"""Every distribution against its exact law, in the bulk and in the tails."""

from dataclasses import replace

import numpy as np
import pytest

from support import ROOT, numpy_dtype
from support.catalogue import wide_dtypes

from .cases import CASES, ON_OTHER_ENGINES, ORDINARY
from .fit import Tally
from .source import PORTABLE_ENGINES

pytestmark = pytest.mark.repository

QUICKEST, QUICK, DEEP = 2**19, 2**22, 10**8
# A case of long vectors has fewer of them.
MAX_ELEMENTS_PER_VALUE = 4


def faults(source, case, count, *, asked=None, spoil=lambda values: values):
    count = min(count, count * MAX_ELEMENTS_PER_VALUE // case.dims())
    views = case.views()
    tallies = [Tally(view.law, numpy_dtype(case.dtype)) for view in views]
    for block in source.blocks(case.name, asked or case.parameters, count=count, **case.address()):
        values = spoil(block)
        for view, tally in zip(views, tallies):
            tally.add(view.take(values))
    assert all(tally.total == count for tally in tallies)
    return [
        f"{view.name}: {text}" for view, tally in zip(views, tallies) for text in tally.faults()
    ]


@pytest.mark.parametrize("case", CASES + ON_OTHER_ENGINES, ids=str)
def test_quick(source, case):
    assert faults(source, case, QUICK if case in ORDINARY else QUICKEST) == []


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES + ON_OTHER_ENGINES, ids=str)
def test_deep(source, case):
    assert faults(source, case, DEEP) == []


def test_every_entry_dtype_and_method_has_cases(catalogue):
    wanted = set()
    for entry in catalogue.distributions:
        if set(entry.engines) & set(PORTABLE_ENGINES):
            words = [each.range.split(", ") for each in entry.parameters if each.type == "word"]
            for method in words[0] if words else [None]:
                wanted |= {(entry.name, method, dtype) for dtype in wide_dtypes(entry)}
    given = {(case.name, case.parameters.get("method"), case.dtype) for case in CASES}
    assert given == wanted, "give its law and cases in tests/core/statistical/cases.py"


def test_every_entry_is_defined_in_the_manual(catalogue):
    page = (ROOT / "docs/streams.md").read_text()
    assert [each.name for each in catalogue.distributions if f"`{each.name}`" not in page] == []


@pytest.mark.parametrize("case", [case for case in ORDINARY if "32" not in case.dtype], ids=str)
def test_one_wrong_value_in_a_hundred_fails(source, case):
    def spoil(values):
        spoilt = values.copy()
        spoilt[::100] = np.sort(values[:64], axis=0)[-1]
        return spoilt

    assert faults(source, case, QUICKEST, spoil=spoil)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("normal", "stddev"),
        ("exponential", "scale"),
        ("gamma", "shape"),
        ("chi-square", "df"),
        ("beta", "a"),
        ("weibull", "shape"),
        ("von-mises", "kappa"),
        ("dirichlet", "alpha"),
        ("multivariate-normal", "cov"),
        ("bernoulli", "p"),
        ("poisson", "lambda"),
        ("binomial", "p"),
        ("geometric", "p"),
        ("negative-binomial", "n"),
        ("noncentral-chi-square", "nonc"),
        ("noncentral-f", "dfnum"),
        ("power", "shape"),
        ("zipf", "a"),
        ("log-series", "p"),
    ],
)
def test_a_parameter_wrong_by_one_percent_fails(source, name, key):
    case = next(case for case in ORDINARY if case.name == name)
    asked = {**case.parameters, key: np.multiply(case.parameters[key], 1.01).tolist()}
    assert faults(source, case, QUICK, asked=asked)


def test_a_cut_tail_fails(source):
    """It takes 20 missing values to be significant, and 42 are due beyond the next edge."""
    case = next(case for case in ORDINARY if case.name == "normal")
    standard = replace(case, parameters={})
    assert faults(source, standard, QUICK, spoil=lambda values: np.minimum(values, 4.2))
