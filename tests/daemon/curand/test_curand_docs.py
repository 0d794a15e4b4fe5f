"""docs/from-curand.md: its commands, its warning and its two examples."""

import io
import shlex

import numpy as np
from scipy import stats

from support import ROOT, program, run
from support.pages import commands


def test_commands_print_what_the_page_shows(server):
    page = (ROOT / "docs/from-curand.md").read_text()
    for command, shown in commands(page, "randc"):
        assert server.randc(*shlex.split(command)).stdout == shown


def test_namesakes_share_only_their_first_values(wire):
    for engine, shared in [("philox", 4), ("xorwow", 1)]:
        own, library = (
            np.frombuffer(wire.draw("bits", engine=name, seed=1234, count=8), "u4")
            for name in (engine, f"curand-{engine}")
        )
        assert (own == library).tolist() == [True] * shared + [False] * (8 - shared)


def columns(example, daemon):
    printed = run(program(example), env={"RANDD_SERVER": daemon.address}).stdout
    return np.loadtxt(io.StringIO(printed), skiprows=1).T


def test_four_arrays_are_curands_subsequences(daemon):
    arrays = columns("example-four-arrays", daemon)
    # As published for curand_init(1234, subsequence, offset), at offsets 0 and 2.
    np.testing.assert_allclose(arrays[:, 0], [0.145468, 0.820181, 0.550399, 0.294830], atol=6e-7)
    np.testing.assert_allclose(arrays[:, 2], [0.870710, 0.511765, 0.782640, 0.620706], atol=6e-7)
    assert np.abs(np.corrcoef(arrays) - np.eye(4)).max() < 5 / np.sqrt(arrays.shape[1])


def test_photons_diffuse_isotropically(daemon):
    ends = columns("example-isotropic-paths", daemon)
    # Each of 50 steps has a mean square length of twice the square of the mean free path.
    variance = 50 * 2 * 0.5**2 / 3
    for axis in ends:
        assert abs(axis.mean()) < 5 * stats.sem(axis)
        assert abs(np.mean(axis**2) - variance) < 5 * stats.sem(axis**2)
    assert stats.kstest(ends[2] / np.linalg.norm(ends, axis=0), "uniform", (-1, 2)).pvalue > 1e-6
