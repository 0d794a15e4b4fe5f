"""Committed files that a script writes must be what it writes now."""

import sys

import pytest

from support import ROOT, run


@pytest.mark.repository
@pytest.mark.parametrize(
    ("script", "file"),
    [
        ("tests/make_distributions_page.py", "docs/distributions.md"),
        ("core/math/make_polynomials.py", "core/math/polynomials.h"),
        ("core/math/make_stirling.py", "core/math/stirling.h"),
    ],
)
def test_is_current(script, file):
    if script.startswith("core/math"):
        pytest.importorskip("mpmath")
    written = run(sys.executable, "-B", ROOT / script).stdout
    assert (ROOT / file).read_text() == written, f"run: {script} > {file}"
