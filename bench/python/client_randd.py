"""randd's Python client, filling an existing array. The argument is the server."""

import functools
import time

import numpy as np
from numpy.typing import NDArray

import randd


@functools.lru_cache(maxsize=1)
def prepare(
    server: str, count: int
) -> tuple[randd.Generator, randd.Generator, NDArray[np.float32], NDArray[np.float32]]:
    served, local = (randd.Generator(seed=42, server=address) for address in (server, "local"))
    return served, local, np.ones(count, np.float32), np.ones(count, np.float32)


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    served, local, out, expected = prepare(arguments[0], call_bytes // 4)
    seconds = 0.0
    for _ in range(calls):
        start = time.perf_counter()
        served.standard_normal(dtype=np.float32, out=out)
        seconds += time.perf_counter() - start
        local.standard_normal(dtype=np.float32, out=expected)
        if not np.array_equal(out.view(np.uint32), expected.view(np.uint32)):
            raise ValueError("wrong bytes: the array differs from what local gives")
    reply = served.last_reply
    return seconds, calls * call_bytes, f"{reply.backend}, {reply.transport}" if reply else ""
