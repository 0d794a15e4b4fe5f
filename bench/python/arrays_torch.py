"""PyTorch with a parameter for each value in f64, or a narrow dtype."""

import functools
from collections.abc import Callable

import spreads
import torch
from peer_torch import seconds_for


@functools.lru_cache(maxsize=1)
def prepare(count: int, name: str, *words: str) -> Callable[[], object]:
    parameters = spreads.parameters(words, count)
    if name in ("normal", "bernoulli"):
        dtype = torch.bool if name == "bernoulli" else torch.bfloat16
        out = torch.empty(count, dtype=dtype, device="cuda")
        return functools.partial(getattr(out, name + "_"), *parameters)
    tensors = [torch.as_tensor(array, dtype=torch.float64, device="cuda") for array in parameters]
    return functools.partial(torch._standard_gamma if name == "gamma" else torch.binomial, *tensors)


def run(calls: int, count: int, arguments: list[str]) -> tuple[float, int, str]:
    return seconds_for(calls, prepare(count, *arguments)), calls * count, str(torch.__version__)
