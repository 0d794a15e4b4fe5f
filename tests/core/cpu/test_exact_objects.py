"""Looks in the compiled code for the instructions that would make bits differ."""

import re

import pytest

from support import BUILD, CUDA, ROOT, run

pytestmark = pytest.mark.repository


def test_the_cpu_code_has_no_contraction_or_estimate():
    code = run("objdump", "-d", "--no-show-raw-insn", BUILD / "lib/librandd_core.a").stdout
    assert "<run_0_64>" in code
    # gcc 12 fuses a paired a*b-c and a*b+c even with -ffp-contract=off.
    assert not set(re.findall(r"\bv(?:fmaddsub|fmsubadd|rcp|rsqrt)\w+", code))


@pytest.mark.skipif(not CUDA, reason="this build has no CUDA")
def test_the_gpu_code_has_no_contraction_estimate_or_flush():
    listings = sorted(BUILD.glob("gpu/ptx/*.ptx"))
    assert len(listings) > len(list(ROOT.glob("include/randd/sample/distributions/*.h")))
    for listing in listings:
        code = listing.read_text()
        # With no rounding modifier, the assembler is free to fuse a product and a sum.
        assert not set(re.findall(r"\S*\.(?:ftz|approx|full)\S*|\b(?:mul|add|sub)\.f\d\d", code))
