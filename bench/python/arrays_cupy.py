"""CuPy with a parameter for each value, by the faster of its two generators, timed by events."""

import functools
from collections.abc import Callable

import cupy
import spreads

if not cupy.cuda.is_available():
    raise ImportError("CuPy sees no GPU")


def seconds_for(calls: int, call: Callable[[], object]) -> float:
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    # This keeps the GPU busy while the first timed launch is being made.
    call()
    start.record()
    for _ in range(calls):
        call()
    end.record()
    end.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, end)) / 1000


@functools.lru_cache(maxsize=1)
def prepare(count: int, name: str, *words: str) -> tuple[str, Callable[[], object]]:
    arrays = [cupy.asarray(array) for array in spreads.parameters(words, count)]
    calls = {
        type(generator).__name__: functools.partial(getattr(generator, name), *arrays, size=count)
        for generator in (cupy.random.default_rng(42), cupy.random.RandomState(42))
    }
    return min(calls.items(), key=lambda named: seconds_for(3, named[1]))


def run(calls: int, count: int, arguments: list[str]) -> tuple[float, int, str]:
    generator, call = prepare(count, *arguments)
    return seconds_for(calls, call), calls * count, f"{cupy.__version__}, {generator}"
