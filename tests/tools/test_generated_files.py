"""Committed files that a script writes must be what it writes now."""

import sys

import pytest

from support import ROOT, run


@pytest.mark.repository
@pytest.mark.parametrize(
    ("script", "file"),
    [
        ("tools/make_distributions_page.py", "docs/distributions.md"),
        ("tools/make_polynomials.py", "include/randd/sample/math/polynomials.h"),
        ("tools/make_python_stubs.py", "client/python/randd/_typed.pyi"),
        ("tools/make_sample_functions.py", "include/randd/sample/functions.h"),
        ("tools/make_sobol_directions.py", "core/engines/sobol-directions.inc"),
        ("tools/make_stirling.py", "include/randd/sample/math/stirling.h"),
    ],
)
def test_is_current(script, file):
    if "/math/" in file:
        pytest.importorskip("mpmath")
    written = run(sys.executable, "-B", ROOT / script).stdout
    assert (ROOT / file).read_text() == written, f"run: {script} > {file}"
