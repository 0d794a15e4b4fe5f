"""PyTorch's permutations in i64, into a tensor that exists."""

import functools

import torch
from peer_torch import seconds_for


def run(calls: int, call_bytes: int, _arguments: list[str]) -> tuple[float, int, str]:
    out = torch.empty(call_bytes // 8, dtype=torch.int64, device="cuda")
    call = functools.partial(torch.randperm, len(out), out=out, device="cuda")
    return seconds_for(calls, call), calls * call_bytes, str(torch.__version__)
