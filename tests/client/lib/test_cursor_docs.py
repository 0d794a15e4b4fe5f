"""Runs the samples of docs/cursors.md."""

import numpy as np
import pytest

from support import ROOT, run
from support.pages import c_samples, samples
from support.programs import compile_c

PAGE = (ROOT / "docs/cursors.md").read_text()
PROGRAMS = c_samples(PAGE)


@pytest.mark.parametrize(("source", "shown"), PROGRAMS, ids=range(len(PROGRAMS)))
def test_program_prints_what_is_shown(tmp_path, source, shown):
    assert run(compile_c(tmp_path, source)).stdout == shown


def test_array_hash_is_that_of_a_stored_receipt():
    names = {}
    exec(samples(PAGE, "python")[0], names)
    stored = (ROOT / "tests/compatibility/receipts-2.tsv").read_text()
    for name, is_integer in [("lambda", False), ("low", True), ("stream_ids", True)]:
        assert f"{name}=sha256,300,{names['array_hash'](np.arange(300.0), is_integer)}" in stored


def test_checksum_is_zlibs():
    names = {}
    exec(samples(PAGE, "python")[1], names)
    assert names["text"] == PROGRAMS[0][1].split()[0]
