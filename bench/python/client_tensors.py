"""Normals into a CUDA tensor, by the wall clock.

The arguments are the work, `fill` or `steps`, and whose normals it uses, `randd` or `torch`.
"""

import math
import time
from collections.abc import Callable

import numpy as np
import reference
import torch

import randd

if not torch.cuda.is_available():
    raise ImportError("PyTorch sees no GPU")

STEPS = 50
Noise = Callable[[], torch.Tensor]


def missing(_arguments: list[str]) -> str | None:
    try:
        randd.default_rng(server="local").standard_normal(out=torch.empty(1, device="cuda"))
    except randd.RefusedError as error:
        if error.status != "unsupported":
            raise
        return str(error)
    return None


def time_fills(calls: int, noise: Noise) -> float:
    synchronize = torch.cuda.synchronize
    synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        noise()
        synchronize()
    return time.perf_counter() - start


def time_steps(calls: int, noise: Noise, shape: tuple[int, ...]) -> float:
    # Weights this small keep the state finite.
    weights = torch.randn(*shape, device="cuda") * (0.5 / math.sqrt(shape[0]))
    state = torch.randn(*shape, device="cuda")
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        for _ in range(STEPS):
            state = state @ weights + noise()
        torch.cuda.synchronize()
    return time.perf_counter() - start


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    work, side = arguments
    count = call_bytes // 4
    fills, made = (calls, calls * call_bytes) if work == "fill" else (calls * STEPS,) * 2
    shape = (count,) if work == "fill" else (math.isqrt(count),) * 2
    out = torch.full(shape, math.nan, device="cuda")

    def seconds_for(noise: Noise) -> float:
        return time_fills(calls, noise) if work == "fill" else time_steps(calls, noise, shape)

    if side == "torch":
        new = seconds_for(lambda: torch.randn(*shape, device="cuda"))
        reused = seconds_for(lambda: torch.randn(*shape, out=out))
        return min(new, reused), made, f"{torch.__version__}{', with out' if reused < new else ''}"
    rng = randd.default_rng(reference.SEED, server="local")
    seconds = seconds_for(lambda: rng.standard_normal(out=out))
    expected = reference.normals(count, np.float32, (fills - 1) * count)
    reference.require_same(out.cpu().numpy(), expected)
    return seconds, made, ""
