"""PyTorch's gamma sampler in f64, timed by CUDA events. The argument is the shape."""

import functools
from collections.abc import Callable

import torch

if not torch.cuda.is_available():
    raise ImportError("PyTorch sees no GPU")


@functools.lru_cache(maxsize=1)
def shape_tensors(shape: float, count: int) -> list[torch.Tensor]:
    """It takes a shape for each value: one broadcast, or all stored, whichever runs faster."""
    broadcast = torch.full((1,), shape, dtype=torch.float64, device="cuda").expand(count)
    return [broadcast, broadcast.contiguous()]


def seconds_for(calls: int, call: Callable[[], object]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    # This keeps the GPU busy while the first timed launch is being made.
    call()
    start.record()
    for _ in range(calls):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    tensors = shape_tensors(float(arguments[0]), call_bytes // 8)
    seconds = min(
        seconds_for(calls, functools.partial(torch._standard_gamma, shapes)) for shapes in tensors
    )
    return seconds, calls * call_bytes, str(torch.__version__)
