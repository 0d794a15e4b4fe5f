"""What the tests of values and of delivery share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Those of the recorded rows.
PARAMETERS = {
    "bits": {},
    "uniform": {},
    "normal": {"mean": 3.0, "stddev": 2.0},
    "lognormal": {"mean": 0.0, "stddev": 0.5},
    "poisson": {"lambda": 20.0},
}


def assert_same(got: Any, expected: NDArray[Any], what: object) -> None:
    """got is an array, or the bytes of one."""
    got = np.frombuffer(got, expected.dtype).reshape(expected.shape)
    wrong = np.flatnonzero((got != expected).any(axis=1))
    assert wrong.size == 0, (
        f"{what}: {wrong.size} of {len(got)} values differ, from {wrong[0]} to {wrong[-1]}; "
        f"the first is {got[wrong[0]][:4]}, not {expected[wrong[0]][:4]}"
    )
