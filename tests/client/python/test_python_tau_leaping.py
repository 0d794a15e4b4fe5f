"""The tau-leaping example."""

import hashlib
import sys

import numpy as np
import pytest

import randd
from support import ROOT, run


def digests(daemon, side, steps):
    example = ROOT / "client/python/examples/tau_leaping.py"
    arguments = daemon.address, "--side", side, "--steps", steps
    return [
        line.split()[-1] for line in run(sys.executable, example, *arguments).stdout.splitlines()
    ]


def test_a_small_grid_equals_one_scalar_request_for_each_cell(daemon):
    side, steps, cells = 5, 3, 25

    def each_cell(call, name, *arrays):
        # The integers come two to a draw of 4 words, and each count has a draw of its own.
        origin = 52 + 4 * cells * call
        generators = (randd.Generator(42, name="schlogl", origin=origin) for _ in range(cells))
        values = [getattr(g, name)(*own, cells) for g, *own in zip(generators, *arrays)]
        return np.diagonal(values)

    x = randd.Generator(42, name="schlogl").integers(200, 300, cells)
    for step in range(steps):
        made = each_cell(2 * step, "poisson", 0.01 * (200 + 0.015 * x * (x - 1)))
        lost = each_cell(2 * step + 1, "binomial", x, 0.01 * (3.5 + 1e-4 / 6 * (x - 1) * (x - 2)))
        x += made - lost
    assert digests(daemon, side, steps) == [hashlib.sha256(x).hexdigest()] * 3


@pytest.mark.parametrize(
    ("server", "steps"), [("daemon", 2), pytest.param("gpu_daemon", 10, marks=pytest.mark.gpu)]
)
def test_a_million_cells_are_the_same_in_process_through_a_daemon_and_in_boxes(
    request, server, steps
):
    first, *others = digests(request.getfixturevalue(server), 1000, steps)
    assert others == [first, first]
