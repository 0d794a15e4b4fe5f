"""Tau-leaping for Schlögl's reactions in each cell of a grid, with the same bytes anywhere.

Each step draws how often each reaction fires in each cell, at that cell's own rate. The model runs
in this process, through a daemon, and as four boxes that know nothing of one another.
"""

import argparse
import hashlib
from types import EllipsisType

import numpy as np
from numpy.typing import NDArray

import randd

TAU = 0.01


def simulate(
    server: str, side: int, steps: int, box: tuple[slice, slice] | EllipsisType = ...
) -> NDArray[np.int64]:
    """The molecules of X in each cell of the box."""
    rng, size = randd.Generator(42, name="schlogl", server=server), (side, side)
    x: NDArray[np.int64] = rng.integers(200, 300, size, box=box)
    for _ in range(steps):
        # B -> X, and A + 2X -> 3X.
        made = rng.poisson(TAU * (200 + 0.015 * x * (x - 1)), size, box=box)
        # X -> B, and 3X -> A + 2X. A binomial cannot take more molecules than there are.
        lost = rng.binomial(x, TAU * (3.5 + 1e-4 / 6 * (x - 1) * (x - 2)), size, box=box)
        x += made - lost
    return x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("daemon", help="its address, such as unix:/run/randd/randd.sock")
    parser.add_argument("--side", type=int, default=1000, help="cells along each edge of the grid")
    parser.add_argument("--steps", type=int, default=100)
    options = parser.parse_args()
    side, steps = options.side, options.steps

    halves = slice(side // 2), slice(side // 2, None)
    boxes = [[simulate("local", side, steps, (r, c)) for c in halves] for r in halves]
    for name, x in {
        "in-process": simulate("local", side, steps),
        "daemon": simulate(options.daemon, side, steps),
        "four boxes": np.block(boxes),
    }.items():
        print(f"{name:10}  mean {x.mean():.3f}  sha256 {hashlib.sha256(x.tobytes()).hexdigest()}")


if __name__ == "__main__":
    main()
