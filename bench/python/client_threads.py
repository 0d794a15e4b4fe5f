"""randd's Python client, filling an existing array in-process. The argument is its threads."""

import functools
import time

import numpy as np
import reference
from numpy.typing import NDArray

import randd


@functools.lru_cache(maxsize=1)
def prepare(count: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    return np.empty(count, np.float32), reference.normals(count, np.float32)


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    server = randd.Server("local", threads=int(arguments[0]))
    out, expected = prepare(call_bytes // 4)
    seconds = 0.0
    for _ in range(calls):
        rng = randd.default_rng(reference.SEED, server=server)
        out.fill(np.nan)
        start = time.perf_counter()
        rng.standard_normal(dtype=np.float32, out=out)
        seconds += time.perf_counter() - start
        reference.require_same(out, expected)
    return seconds, calls * call_bytes, f"{server.threads} threads" if server.threads > 1 else ""
