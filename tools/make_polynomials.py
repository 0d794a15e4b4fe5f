#!/usr/bin/env python3
"""Prints polynomials.h. Needs mpmath.

Each fit is weighted least squares at Chebyshev nodes, which is close to minimax. Coefficients are
rounded one at a time, lowest first, and the rest are fitted again to make up for it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp

mp.mp.dps = 120
NODES = 96
# From this length on, even and odd terms are summed apart, which halves the latency.
TWO_CHAINS_FROM = 10

Function = Callable[[mp.mpf], mp.mpf]


@dataclass(frozen=True)
class Fit:
    """A function on an interval, and the C type of the coefficients that stand for it."""

    about: str
    function: Function
    low: float
    high: float
    ctype: str = "double"

    def nodes(self) -> list[mp.mpf]:
        middle, half = mp.mpf(self.high + self.low) / 2, mp.mpf(self.high - self.low) / 2
        return [middle + half * mp.cospi(mp.mpf(2 * i + 1) / (2 * NODES)) for i in range(NODES)]

    def rounded(self, value: mp.mpf) -> float:
        with mp.workprec(24 if self.ctype == "float" else 53):
            return float(+value)


def least_squares(rows: list[list[mp.mpf]], targets: list[mp.mpf]) -> list[mp.mpf]:
    matrix = mp.matrix(rows)
    return list(mp.lu_solve(matrix.T * matrix, matrix.T * mp.matrix(targets)))


def horner(coefficients: list[mp.mpf], x: mp.mpf) -> mp.mpf:
    return mp.fsum(c * x**i for i, c in enumerate(coefficients))


def fit_polynomial(fit: Fit, terms: int) -> list[float]:
    points = [(x, fit.function(x)) for x in fit.nodes()]
    found: list[float] = []
    while len(found) < terms:
        rows = [[x**i / y for i in range(len(found), terms)] for x, y in points]
        targets = [1 - horner(found, x) / y for x, y in points]
        found.append(fit.rounded(least_squares(rows, targets)[0]))
    return found


def fit_ratio(fit: Fit, terms: int) -> tuple[list[float], list[float]]:
    """Linearises p - y q = 0, weighting each pass by the denominator of the one before."""
    points = [(x, fit.function(x)) for x in fit.nodes()]
    above, below = [], [mp.mpf(1)]
    for _ in range(6):
        weights = [1 / horner(below, x) for x, _ in points]
        rows = [
            [weight * x**i / y for i in range(terms)] + [-weight * x**i for i in range(1, terms)]
            for (x, y), weight in zip(points, weights, strict=True)
        ]
        solution = least_squares(rows, weights)
        above, below = solution[:terms], [mp.mpf(1), *solution[terms:]]
    return [fit.rounded(c) for c in above], [fit.rounded(c) for c in below]


def literal(value: float, ctype: str) -> str:
    return f"{value:#.9g}F" if ctype == "float" else repr(value)


def print_function(name: str, about: str, ctype: str, coefficients: list[float]) -> None:
    fma = "rd_fmaf" if ctype == "float" else "rd_fma"
    texts = [literal(c, ctype) for c in coefficients]
    print(f"\n/* {about} */\nRD_INLINE {ctype} {name}({ctype} x)\n{{")
    if len(texts) < TWO_CHAINS_FROM:
        chains, step, result = {"sum": texts}, "x", "sum"
    else:
        chains, step = {"even": texts[0::2], "odd": texts[1::2]}, "square"
        result = f"{fma}(odd, x, even)"
        print(f"    {ctype} square = rd_mul(x, x);")
    for chain, terms in chains.items():
        print(f"    {ctype} {chain} = {terms[-1]};")
        for term in reversed(terms[:-1]):
            print(f"    {chain} = {fma}({chain}, {step}, {term});")
    print(f"    return {result};\n}}")


def log_tail(x: mp.mpf) -> mp.mpf:
    return (2 * mp.atanh(mp.sqrt(x)) / mp.sqrt(x) - 2) / x


def exp_tail(x: mp.mpf) -> mp.mpf:
    return (mp.expm1(x) - x) / x**2


def sine(x: mp.mpf) -> mp.mpf:
    return mp.sinpi(mp.sqrt(x)) / mp.sqrt(x)


def cosine(x: mp.mpf) -> mp.mpf:
    return mp.cospi(mp.sqrt(x))


def atan_tail(x: mp.mpf) -> mp.mpf:
    return (mp.atan(mp.sqrt(x)) / mp.sqrt(x) - 1) / x


def normal_quantile(x: mp.mpf) -> mp.mpf:
    centred = mp.sqrt(-mp.expm1(-x))
    return mp.sqrt(2) * mp.erfinv(centred) / mp.sqrt(x)


POLYNOMIALS = {
    "log": (7, Fit("(2 atanh(s) / s - 2) / x, where x = s^2", log_tail, 0, 0.02944)),
    "logf": (9, Fit("-2 log(1 + x) / x", lambda x: -2 * mp.log1p(x) / x, -0.293, 0.4143, "float")),
    "exp": (11, Fit("(exp(x) - 1 - x) / x^2", exp_tail, -0.3466, 0.3466)),
    "expf": (7, Fit("exp(x)", mp.exp, -0.3466, 0.3466, "float")),
    "sin": (7, Fit("sin(pi t) / t, where x = t^2", sine, 0, 0.0625)),
    "cos": (8, Fit("cos(pi t), where x = t^2", cosine, 0, 0.0625)),
    "sinf": (
        5,
        Fit("sin(pi t) / t, where x = 1/4 - t^2", lambda x: sine(0.25 - x), 0, 0.25, "float"),
    ),
    "cosf": (
        4,
        Fit("cos(pi t) / x, where x = 1/4 - t^2", lambda x: cosine(0.25 - x) / x, 0, 0.25, "float"),
    ),
    "atan": (11, Fit("(atan(t) / t - 1) / x, where x = t^2", atan_tail, 0, 0.1716)),
}
QUANTILE_TERMS = 13
QUANTILE = Fit("|z| / sqrt(x), where x = -log(4 Phi(z) Phi(-z))", normal_quantile, 0, 35.4)


def main() -> None:
    print("/* Written by make_polynomials.py. These numbers are part of the stream definitions. */")
    print("#ifndef RD_SAMPLE_MATH_POLYNOMIALS_H\n#define RD_SAMPLE_MATH_POLYNOMIALS_H\n")
    print("#include <randd/sample/math/basic.h>")
    for name, (terms, fit) in POLYNOMIALS.items():
        about = f"{fit.about}, for x from {fit.low} to {fit.high}."
        print_function(f"rd_{name}_polynomial", about, fit.ctype, fit_polynomial(fit, terms))
    above, below = fit_ratio(QUANTILE, QUANTILE_TERMS)
    about = f"Over the next: {QUANTILE.about}, for x up to {QUANTILE.high}."
    print_function("rd_quantile_numerator", about, "double", above)
    print_function("rd_quantile_denominator", "See above.", "double", below)
    print("\n#endif")


if __name__ == "__main__":
    main()
