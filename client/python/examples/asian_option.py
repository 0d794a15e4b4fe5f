"""Prices an arithmetic Asian call, and shows how much faster Sobol's error falls than Philox's.

A Sobol estimate has no error formula, since its points are not independent. But each stream is an
independent scramble, so the spread among streams is the error of one. Philox is measured alike.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

import randd

Reals = NDArray[np.float64]

SPOT, STRIKE, RATE, VOLATILITY = 100, 100, 0.05, 0.2
TIMES = np.arange(1, 65) / 64  # of the prices that are averaged, in years
BATCH = 256


def payoffs(paths: Reals) -> Reals:
    """Discounted, of the calls on each path's arithmetic mean and on its geometric mean."""
    logs = np.log(SPOT) + (RATE - VOLATILITY**2 / 2) * TIMES + VOLATILITY * paths
    means = np.stack([np.exp(logs).mean(-1), np.exp(logs.mean(-1))])
    return np.asarray(np.exp(-RATE * TIMES[-1]) * np.maximum(means - STRIKE, 0))


def estimates(engine: str, counts: list[int], replicates: int) -> Reals:
    """Indexed by the count of paths, the kind of mean and the replicate."""
    rng = randd.Generator(42, name="asian", engine=engine)
    # Each batch goes on from the last, so any first 2^m paths are a whole Sobol net.
    batches = [
        payoffs(rng.brownian_path(TIMES, BATCH, streams=replicates)).mean(-1)
        for _ in range(max(counts) // BATCH)
    ]
    return np.array([np.mean(batches[: count // BATCH], axis=0) for count in counts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--power", type=int, default=16, help="use up to 2^POWER paths (16)")
    parser.add_argument("--replicates", type=int, default=32)
    options = parser.parse_args()
    if options.power < 9 or options.replicates < 2:
        parser.error("a trend needs a power of at least 9, and a spread at least 2 replicates")
    counts = [2**power for power in range(8, options.power + 1)]
    runs = {name: estimates(name, counts, options.replicates) for name in ("philox", "sobol")}
    errors = {name: run[:, 0].std(axis=-1, ddof=1) for name, run in runs.items()}

    print("   paths  philox error  sobol error  ratio")
    for count, philox, sobol in zip(counts, errors["philox"], errors["sobol"]):
        print(f"{count:8}  {philox:12.5f}  {sobol:11.5f}  {philox / sobol:5.0f}")
    for name, run in runs.items():
        slope = np.polyfit(np.log(counts), np.log(errors[name]), 1)[0]
        print(f"\n{name}: the error goes as paths^{slope:.2f}")
        for kind, prices in zip(("arithmetic", "geometric"), run[-1]):
            error = prices.std(ddof=1) / np.sqrt(len(prices))
            print(f"  {kind} call {prices.mean():.5f} +- {error:.5f}")


if __name__ == "__main__":
    main()
