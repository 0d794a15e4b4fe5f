"""Runs the samples of docs/python.md."""

import re

import pytest

from support import ROOT
from support.pages import samples

SAMPLES = samples((ROOT / "docs/python.md").read_text(), "python")


def case(sample):
    return pytest.param(sample, marks=[pytest.mark.gpu] if "cuda" in sample else [])


@pytest.mark.parametrize("sample", list(map(case, SAMPLES)), ids=range(len(SAMPLES)))
def test_sample_runs_after_the_first(monkeypatch, daemon, sample):
    for module in set(re.findall(r"\b(torch|cupy|dask)\b", sample)):
        pytest.importorskip(module)
    if "bfloat16" in sample:
        pytest.importorskip("ml_dtypes")
    monkeypatch.setenv("RANDD_SERVER", daemon.address)
    exec(SAMPLES[0] + sample, {})
