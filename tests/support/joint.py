"""Branches, permutations and bridges in NumPy, from "Joint values" in docs/streams.md.

A draw is four arrays of words, with an element for each value or epoch.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .philox import philox_rounds

MAX_TABLE = 64  # the greatest n that is shuffled by swaps


def philox_draws(seed: int, streams: Any, blocks: Any = 0) -> list[Any]:
    stream, block = np.broadcast_arrays(
        *(np.array(x, np.uint64, ndmin=1) for x in (streams, blocks))
    )
    return philox_rounds([block % 2**32, block >> 32, stream % 2**32, stream >> 32], seed)


def branch(draw: Sequence[Any], number: Any) -> list[Any]:
    return philox_rounds([draw[0] ^ np.asarray(number, np.uint64), *draw[1:]], 0x72650000 << 32)


def keys(draw: Sequence[Any], n: int, count: int) -> list[Any]:
    own = [draw[0], draw[1], draw[2] ^ np.uint64(n % 2**32), draw[3] ^ np.uint64(n >> 32)]
    return [word for h in range(count // 4 + 1) for word in branch(own, h)]


def swapped_items(draw: Sequence[Any], n: int) -> Any:
    """For each draw, the place from which each item came."""
    items = np.tile(np.arange(n, dtype=np.uint64), (len(draw[0]), 1))
    rows = np.arange(len(items))
    for s, key in zip(range(1, n), keys(draw, n, n)):
        other = key * np.uint64(s + 1) >> 32
        items[rows, s], items[rows, other] = items[rows, other], items[rows, s]
    return items


def mix(y: Any) -> Any:
    y = y.astype(np.uint32)
    y = (y ^ y >> 16) * np.uint32(0x85EBCA6B)
    return ((y ^ y >> 13) * np.uint32(0xC2B2AE35)).astype(np.uint64)


def halves(n: int) -> tuple[int, int]:
    e = (n - 1).bit_length()
    a = 2**32 if e == 63 else 2 ** (e // 2)
    return a, -(-n // a)


def double_rounds(n: int) -> int:
    return 5 - -32 // (((n - 1).bit_length() - 1) // 2)


@dataclass(frozen=True)
class Network:
    """The Feistel network, which tests can weaken."""

    rounds: Callable[[int], int] = double_rounds
    combine: Callable[[Any, Any], Any] = operator.add

    def forward(self, key: Any, n: int, places: Any) -> Any:
        a, b = map(np.uint64, halves(n))
        q, r = np.divmod(places, a)
        for h in range(self.rounds(n)):
            r = self.combine(r, mix(q ^ key(2 * h)) * a >> 32) % a
            q = self.combine(q, mix(r ^ key(2 * h + 1)) * b >> 32) % b
        return q * a + r

    def backward(self, key: Any, n: int, places: Any) -> Any:
        a, b = map(np.uint64, halves(n))
        q, r = np.divmod(places, a)
        for h in reversed(range(self.rounds(n))):
            q = (q + b - (mix(r ^ key(2 * h + 1)) * b >> 32)) % b
            r = (r + a - (mix(q ^ key(2 * h)) * a >> 32)) % a
        return q * a + r

    def walk(self, draw: Sequence[Any], n: int, positions: Any, inverse: bool) -> Any:
        step, all_keys = (
            self.backward if inverse else self.forward,
            keys(draw, n, 2 * self.rounds(n)),
        )
        places = step(lambda i: all_keys[i][:, None], n, positions)
        while (outside := np.nonzero(places >= np.uint64(n)))[0].size:
            places[outside] = step(lambda i: all_keys[i][outside[0]], n, places[outside])
        return places


DEFINED = Network()


def permutation(
    draw: Sequence[Any], n: int, positions: Any, inverse: bool = False, network: Network = DEFINED
) -> Any:
    """A row for each draw. positions is one row for all of them, or one for each."""
    positions = np.array(positions, np.uint64, ndmin=2)
    if n > MAX_TABLE:
        return network.walk(draw, n, positions, inverse)
    items = swapped_items(draw, n)
    table = items if inverse else np.argsort(items, axis=1).astype(np.uint64)
    return np.take_along_axis(table, positions.astype(int), axis=1)


def bridge_levels(dims: int) -> Iterator[list[tuple[int, int, int, int]]]:
    """For the steps after the first: each one's number, and its l, m and r."""
    level, number = [(0, dims)], 1
    while level := [(left, right) for left, right in level if right - left >= 2]:
        steps = [(g, ends[0], sum(ends) // 2, ends[1]) for g, ends in enumerate(level, number)]
        yield steps
        number += len(steps)
        level = [half for _, left, m, right in steps for half in ((left, m), (m, right))]


def brownian_bridge(times: Any, normals: Any) -> Any:
    """normals has a row for each path, and a column for each step."""
    t, z = np.concatenate([[0], times]), np.transpose(normals)
    x = np.zeros((len(t), len(normals)))
    x[-1] = np.sqrt(t[-1]) * z[0]
    for level in bridge_levels(len(times)):
        for g, left, m, right in level:
            span = t[right] - t[left]
            a, b = ((t[right] - t[m]) / span, (t[m] - t[left]) / span) if span else (1, 0)
            x[m] = a * x[left] + b * x[right] + np.sqrt(a * (t[m] - t[left])) * z[g]
    return x[1:].T
