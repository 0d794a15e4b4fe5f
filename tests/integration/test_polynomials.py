"""The committed coefficients are the ones that their script makes."""

import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.repository
def test_the_script_writes_the_header():
    pytest.importorskip("mpmath")
    folder = ROOT / "core/math"
    made = subprocess.check_output([sys.executable, folder / "make_polynomials.py"], text=True)
    assert made == (folder / "polynomials.h").read_text()
