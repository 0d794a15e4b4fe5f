"""NumPy's default_rng with a parameter for each value."""

import functools
import time
from collections.abc import Callable

import numpy as np
import spreads

rng = np.random.default_rng(42)


@functools.lru_cache(maxsize=1)
def prepare(count: int, name: str, *words: str) -> Callable[[], object]:
    parameters = spreads.parameters(words, count)
    if name == "gamma":
        return functools.partial(rng.standard_gamma, *parameters, out=np.ones(count))
    return functools.partial(getattr(rng, name), *parameters)


def run(calls: int, count: int, arguments: list[str]) -> tuple[float, int, str]:
    call = prepare(count, *arguments)
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return time.perf_counter() - start, calls * count, np.__version__
