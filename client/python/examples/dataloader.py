"""Noise for a PyTorch DataLoader that is the same for any number of workers.

Each sample of each epoch has a stream of its own, so it does not matter which worker loads it, or
when. Usage: dataloader.py WORKERS...
"""

import hashlib
import sys

import numpy as np
import torch
from numpy.typing import NDArray

import randd


class NoisySamples:
    def __init__(self, seed: int, epoch: int) -> None:
        self.seed, self.epoch = seed, epoch

    def __len__(self) -> int:
        return 64

    def __getitem__(self, index: int) -> NDArray[np.float32]:
        generator = randd.Generator(self.seed, name=f"noise/epoch-{self.epoch}", stream=index)
        noise: NDArray[np.float32] = generator.standard_normal((3, 32, 32), np.float32)
        return noise


def main() -> None:
    for workers in map(int, sys.argv[1:] or ["0", "8"]):
        samples = NoisySamples(seed=42, epoch=0)
        digest = hashlib.sha256()
        for batch in torch.utils.data.DataLoader(samples, batch_size=4, num_workers=workers):
            digest.update(batch.numpy().tobytes())
        print(f"{workers} workers: {digest.hexdigest()}")


if __name__ == "__main__":
    main()
