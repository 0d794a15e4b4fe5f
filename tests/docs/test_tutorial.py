"""Follows docs/tutorial.md in an empty folder."""

import os
import re
import sys

import numpy as np
import pytest
from scipy import stats

from support import BUILD, ROOT, run
from support.pages import commands, samples
from support.programs import write_scripts
from support.python_client import PYTHON_PATH, needs_python_package
from support.slurm import SLURM

pytestmark = needs_python_package

PAGE = (ROOT / "docs/tutorial.md").read_text()
STEPS = {step.partition("\n")[0]: commands(step) for step in re.split(r"\n## \d\. ", PAGE)[1:]}


@pytest.fixture
def shell(tmp_path):
    for source in samples(PAGE, "python"):
        (tmp_path / source.partition("\n")[0].removeprefix("# ")).write_text(source)
    write_scripts(tmp_path, **SLURM, python=f'exec {sys.executable} "$@"')
    env = {"PATH": f"{tmp_path}:{BUILD}/bin:{os.environ['PATH']}", "PYTHONPATH": PYTHON_PATH}
    return lambda line: run("bash", "-o", "pipefail", "-c", line, cwd=tmp_path, env=env).stdout


@pytest.mark.parametrize("step", STEPS)
def test_step_prints_what_is_shown(shell, step):
    for command, shown in STEPS[step]:
        if "tensors.py" not in command:
            assert shell(command) == shown, command


@pytest.mark.gpu
def test_the_server_prints_what_is_shown_with_a_gpu(shell):
    pytest.importorskip("torch")
    for command, shown in STEPS["On a GPU server"]:
        assert shell(command) == shown, command


def test_every_step_ends_with_one_count_which_theory_allows():
    (count,) = {int(shown.split()[-1]) for _, shown in ends_of_steps()}
    surviving = np.zeros(2000)  # by stock
    surviving[100] = 1
    change = stats.poisson(20).pmf(np.arange(100, -1, -1))  # of -80 to 20
    for _ in range(365):
        surviving = np.convolve(surviving, change)[80:2080]
    law = stats.binom(100_000, 1 - surviving.sum())
    assert abs(count - law.mean()) < 5 * law.std()


def ends_of_steps():
    first, *others = STEPS.values()
    return [first[0], *(step[-1] for step in others)]
