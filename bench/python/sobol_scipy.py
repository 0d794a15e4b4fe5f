"""SciPy's scrambled Sobol points, with its default of 30 bits, made normal in place."""

import time

import scipy
from scipy.special import ndtri
from scipy.stats import qmc


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    dims = int(dict(word.split("=") for word in arguments[1:])["dims"])
    engine = qmc.Sobol(dims, seed=42)
    start = time.perf_counter()
    for _ in range(calls):
        points = engine.random(call_bytes // 8 // dims)
        ndtri(points, out=points)
    return time.perf_counter() - start, calls * call_bytes, scipy.__version__
