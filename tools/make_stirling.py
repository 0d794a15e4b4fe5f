#!/usr/bin/env python3
"""Prints stirling.h. Needs mpmath."""

import mpmath as mp

from make_polynomials import Fit, fit_ratio, print_function

TERMS = 6


def scaled_error(t: mp.mpf) -> mp.mpf:
    """x times the error of Stirling's formula, where x = 1 / t."""
    x = 1 / t
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def main() -> None:
    print("/* Written by make_stirling.py. These numbers are part of the stream definitions. */")
    print("#ifndef RD_SAMPLE_MATH_STIRLING_H\n#define RD_SAMPLE_MATH_STIRLING_H\n")
    print("#include <randd/sample/math/basic.h>")
    # Reversed, a ratio in 1 / x is the same ratio in x, which saves a division.
    above, below = fit_ratio(Fit("", scaled_error, 0, 1), TERMS)
    about = "Over the next: x (log Gamma(x) - (x - 1/2) log(x) + x - log(2 pi) / 2), for x from 1."
    print_function("rd_stirling_numerator", about, "double", above[::-1])
    print_function("rd_stirling_denominator", "See above.", "double", below[::-1])
    print("\n#endif")


if __name__ == "__main__":
    main()
