"""Runs the samples of the Python pages."""

import re

import pytest

from support import ROOT
from support.pages import samples

PAGES = {
    page: samples((ROOT / "docs" / page).read_text(), "python")
    for page in ("python.md", "python-gpu.md")
}
CASES = [
    pytest.param(page[0] + each, id=f"{name}-{n}", marks=[pytest.mark.gpu] * ("cuda" in page[0]))
    for name, page in PAGES.items()
    for n, each in enumerate(page)
]


@pytest.mark.parametrize("sample", CASES)
def test_sample_runs_after_the_first(request, monkeypatch, sample):
    for module in set(re.findall(r"\b(torch|cupy|dask)\b", sample)):
        pytest.importorskip(module)
    if '"bfloat16"' in sample:
        pytest.importorskip("ml_dtypes")
    daemon = request.getfixturevalue("gpu_daemon" if "cuda" in sample else "daemon")
    monkeypatch.setenv("RANDD_SERVER", daemon.address)
    exec(sample, {})
