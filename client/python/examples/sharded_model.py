"""Initialises a sharded bfloat16 layer and its dropout masks, alike for any number of shards.

usage: sharded_model.py [--device DEVICE] [SHARDS]...

Each shard makes only its own box of each array, straight into its own memory. With --device that
is a PyTorch tensor's, as in `--device cuda`; without, a NumPy array's, which needs ml_dtypes.
"""

import argparse
import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

import randd

SEED = 42
INPUTS, OUTPUTS, BATCH, STEPS = 1024, 4100, 64, 3
KEEP = 0.9


def empty(shape: tuple[int, ...], dtype: str, device: str | None) -> Any:
    if device is None:
        import ml_dtypes

        return np.empty(shape, ml_dtypes.bfloat16 if dtype == "bfloat16" else dtype)
    import torch

    return torch.empty(shape, dtype=getattr(torch, dtype), device=device)


@dataclass
class Shard:
    weight: Any  # its rows of the layer
    masks: list[Any]  # for each step, its columns of the layer's output


def make_shard(rank: int, shards: int, device: str | None) -> Shard:
    """What one worker runs. It needs nothing from the others."""
    start, stop = OUTPUTS * rank // shards, OUTPUTS * (rank + 1) // shards
    weight = empty((stop - start, INPUTS), "bfloat16", device)
    initial = randd.Generator(SEED, name="layer-0/weight")
    initial.normal(0, INPUTS**-0.5, (OUTPUTS, INPUTS), box=np.s_[start:stop], out=weight)

    # A generator moves past the whole array, so the shards stay in step.
    dropout = randd.Generator(SEED, name="layer-0/dropout")
    masks = [empty((BATCH, stop - start), "bool", device) for _ in range(STEPS)]
    for mask in masks:
        dropout.bernoulli(KEEP, (BATCH, OUTPUTS), box=np.s_[:, start:stop], out=mask)
    return Shard(weight, masks)


def as_bytes(array: Any) -> Any:
    if isinstance(array, np.ndarray):
        return array.view(np.uint8)
    import torch

    return array.view(torch.uint8).cpu().numpy()


def digest(shards: list[Shard]) -> str:
    """Of the whole weight, and then of each step's whole mask."""
    whole = hashlib.sha256(np.vstack([as_bytes(shard.weight) for shard in shards]).tobytes())
    for masks in zip(*(shard.masks for shard in shards)):
        whole.update(np.hstack([as_bytes(mask) for mask in masks]).tobytes())
    return whole.hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device")
    parser.add_argument("counts", nargs="*", type=int, default=[1, 2, 8], metavar="SHARDS")
    options = parser.parse_args()
    for count in options.counts:
        shards = [make_shard(rank, count, options.device) for rank in range(count)]
        print(f"{count} shards: {digest(shards)}")


if __name__ == "__main__":
    main()
