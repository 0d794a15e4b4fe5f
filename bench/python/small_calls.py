"""Calls for a few normals. The arguments are the method, and randd's server or `numpy`."""

import timeit

import numpy as np
import reference

import randd

PARAMETERS = {"standard_normal": [], "normal": [5.0, 2.0]}


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    method, server = arguments
    count = call_bytes // 8
    words = [*PARAMETERS[method], *([count] if count > 1 else [])]
    # timeit compiles this into its loop, so no wrapper's cost brings the two sides closer.
    statement = f"last[0] = rng.{method}({', '.join(map(str, words))})"
    last = [0.0]

    def seconds_for(rng: np.random.Generator) -> float:
        return timeit.timeit(statement, number=calls, globals={"rng": rng, "last": last})

    if server == "numpy":
        return seconds_for(np.random.default_rng(reference.SEED)), calls, np.__version__
    rng, twin = (randd.default_rng(reference.SEED, server=server) for _ in range(2))
    seconds = seconds_for(rng)

    # To keep every result would slow the calls, so a twin repeats them.
    whole = randd.Generator(reference.SEED, server="local")
    expected = getattr(whole, method)(*PARAMETERS[method], size=calls * count)
    call = getattr(twin, method)
    reference.require_same(np.array([call(*words) for _ in range(calls)]), expected)
    reference.require_same(np.array(last), expected[-count:])
    return seconds, calls, rng.last_reply.transport if rng.last_reply else ""
