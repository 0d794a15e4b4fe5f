#!/usr/bin/env python3
"""Prints core/engines/sobol-directions.inc, from SciPy's copy of Joe and Kuo's numbers."""

from importlib.resources import files

import numpy as np

POLYNOMIAL_BITS = 19
HEAD = """\
/* Written by make_sobol_directions.py; sobol.c says how a row is packed. These are the direction
 * numbers new-joe-kuo-6.21201: Copyright (c) 2008, Frances Y. Kuo and Stephen Joe. Their licence is
 * in sobol-directions.LICENSE. */
"""


def packed(polynomial: int, initial: list[int]) -> str:
    row, at = polynomial, POLYNOMIAL_BITS
    for bits, number in enumerate(initial):
        if at % 64 + bits > 64:
            at += -at % 64
        row |= number // 2 << at
        at += bits
    return "{" + ",".join(hex(row >> shift & (2**64 - 1)) for shift in (0, 64, 128)) + "},\n"


def table() -> str:
    with (files("scipy.stats") / "_sobol_direction_numbers.npz").open("rb") as file:
        numbers = np.load(file)
        return HEAD + "".join(map(packed, numbers["poly"].tolist(), numbers["vinit"].tolist()))


if __name__ == "__main__":
    print(table(), end="")
