"""Runs the samples of the Python pages."""

import re

import pytest
from scipy import stats

from support import ROOT
from support.pages import samples

PAGES = {
    page: samples((ROOT / "docs" / page).read_text(), "python")
    for page in ("python.md", "python-gpu.md", "from-pytorch.md")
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


def pytorch_pairs():
    """The calls in the rows of from-pytorch.md that give values."""
    page = (ROOT / "docs/from-pytorch.md").read_text()
    for row in re.findall(r"^\| (`.*) \| (`rng\..*) \|$", page, re.MULTILINE):
        if "state" not in row[0]:
            yield from zip(*(re.findall(r"`(.*?)`", cell) for cell in row))


@pytest.mark.gpu
@pytest.mark.parametrize(("theirs", "ours"), list(pytorch_pairs()))
def test_a_call_has_the_law_of_the_one_that_it_replaces(theirs, ours):
    torch = pytest.importorskip("torch")
    import randd

    def values(call):
        is_count = re.search("bernoulli|integers|categorical|permutation", ours)
        x = torch.empty(50_000, dtype=torch.int64 if is_count else torch.float32, device="cuda")
        arrays = dict.fromkeys(["rates", "shapes"], torch.full_like(x, 7, dtype=torch.float32))
        weights = torch.tensor([1.0, 0, 3], device="cuda")
        names = {"torch": torch, "rng": randd.Generator(42), "x": x, "weights": weights}
        return eval(call, names | arrays).cpu().numpy()

    torch.manual_seed(42)
    assert stats.ks_2samp(values(theirs), values(ours)).pvalue > 1e-6
