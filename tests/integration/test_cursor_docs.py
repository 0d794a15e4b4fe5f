"""Runs the samples of docs/cursors.md."""

import re

import pytest

from support import ROOT, run
from support.programs import compile_c

PAGE = (ROOT / "docs/cursors.md").read_text()
PROGRAMS = re.findall(r"```c\n(.*?)```\n\n```text\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize(("source", "shown"), PROGRAMS, ids=range(len(PROGRAMS)))
def test_program_prints_what_is_shown(tmp_path, source, shown):
    assert len(PROGRAMS) == PAGE.count("```c\n")
    assert run(compile_c(tmp_path, source)).stdout == shown


def test_checksum_is_zlibs():
    (sample,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    names = {}
    exec(sample, names)
    assert names["text"] == PROGRAMS[0][1].split()[0]
