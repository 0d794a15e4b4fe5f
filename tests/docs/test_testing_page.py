"""The samples of docs/testing.md."""

import shlex
import sys

import pytest

from support import ROOT, run
from support.build import BUILD
from support.pages import samples

pytestmark = pytest.mark.repository

PAGE = (ROOT / "docs/testing.md").read_text()


def test_the_commands_that_run_a_few_tests():
    ctest, (_, *chosen) = map(shlex.split, samples(PAGE, "sh")[0].splitlines())
    ctest[ctest.index("build")] = BUILD
    assert "100% tests passed" in run(*ctest, "--no-tests=error").stdout
    assert " passed" in run(sys.executable, "-m", "pytest", *chosen, cwd=ROOT, timeout=300).stdout


def test_the_entry_for_a_distribution_is_one_that_the_suite_runs():
    (entry,) = samples(PAGE, "python")
    assert entry in (ROOT / "tests/core/statistical/cases.py").read_text()
