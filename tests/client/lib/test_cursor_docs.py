"""Runs the samples of docs/cursors.md."""

import pytest

from support import ROOT, run
from support.pages import c_samples, samples
from support.programs import compile_c

PAGE = (ROOT / "docs/cursors.md").read_text()
PROGRAMS = c_samples(PAGE)


@pytest.mark.parametrize(("source", "shown"), PROGRAMS, ids=range(len(PROGRAMS)))
def test_program_prints_what_is_shown(tmp_path, source, shown):
    assert run(compile_c(tmp_path, source)).stdout == shown


def test_checksum_is_zlibs():
    (sample,) = samples(PAGE, "python")
    names = {}
    exec(sample, names)
    assert names["text"] == PROGRAMS[0][1].split()[0]
