"""Random requests with arrays, ids and boxes.

What each must give is cut by NumPy out of plain requests, one for each stream and parameter.
"""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from client.client_probe import Probe

DTYPES = {"f64": "f8", "f32": "f4", "i64": "i8", "u8": "u1", "i16": "i2", "bool": "u1"}
PLAIN_DTYPES = {"u8": "i64", "i16": "i64", "bool": "i64"}
# A distribution, a dtype, and the few sets of parameters that its values choose among.
LAWS: list[tuple[str, str, dict[str, Any]]] = [
    ("poisson", "i64", {"lambda": np.array([0, 3.5, 5000])}),
    ("poisson", "u8", {"lambda": np.array([0.25, 20], "f4")}),
    ("normal", "f32", {"mean": np.array([-1, 7], "i4"), "stddev": np.array([2, 0.5])}),
    ("gamma", "f64", {"shape": np.array([0.5, 4], "f4"), "scale": 2.0}),
    ("binomial", "i16", {"n": np.array([10, 900], "u8"), "p": np.array([0.5, 0.125], "f4")}),
    ("integers", "i64", {"low": np.array([-5, 2**60 + 1]), "high": np.array([9, 2**60 + 8])}),
    ("bernoulli", "bool", {"p": 0.25}),
    ("categorical", "i64", {"weights": [1.0, 0.0, 3.0]}),
    ("sphere", "f64", {"dims": 3}),
]


@dataclass
class Case:
    request: dict[str, Any]
    expected: bytes

    @property
    def fill(self) -> dict[str, Any]:
        return {**self.request, "capacity": len(self.expected)}


def _box(chance: np.random.Generator, values: int) -> list[tuple[int, int, int]]:
    axes = int(chance.integers(1, 5))
    side = math.ceil(values ** (1 / axes))
    margins = chance.integers(0, 3, (axes, 2)).tolist()
    return [(before + side + after, before, before + side) for before, after in margins]


def _plain(probe: Probe, request: dict[str, Any], count: int) -> Any:
    wide = PLAIN_DTYPES.get(request["dtype"], request["dtype"])
    dims = request["params"].get("dims", 1)
    capacity = count * dims * np.dtype(DTYPES[wide]).itemsize
    data = probe.fill(**{**request, "dtype": wide}, count=count, capacity=capacity).data
    return np.frombuffer(data, DTYPES[wide]).reshape(count, dims)


@functools.cache
def case(number: int, values: int) -> Case:
    """It has about this many values. Consecutive numbers go through the laws and the layouts."""
    chance = np.random.default_rng([number, values])
    distribution, dtype, palette = LAWS[number % len(LAWS)]
    varied = {name: each for name, each in palette.items() if isinstance(each, np.ndarray)}
    has_ids, has_box = number % 2 == 1 or not varied, number % 4 >= 2
    engine = ["philox", "xorwow", "mrg32k3a"][number // 4 % 3]
    # A serial engine would take seconds over so many short rows.
    short_rows = has_ids and not has_box and engine == "philox"
    streams = values // int(chance.integers(1, 4)) + 1 if short_rows else int(chance.integers(1, 6))
    ids = chance.choice(np.array([0, 7, 3, 2**40], "u8"), streams)
    ids = ids if has_ids else np.arange(streams, dtype="u8")
    count = max(values // streams, 1)
    box = _box(chance, count) if has_box else [(count, 0, count)]
    shape = [length for length, _, _ in box]
    index = np.arange(math.prod(shape)).reshape(shape)[tuple(slice(*axis[1:]) for axis in box)]
    indices, rows = np.tile(index.ravel(), streams), np.repeat(ids, index.size)
    sets = len(next(iter(varied.values()), [0]))
    chosen = chance.integers(0, sets, len(rows))

    address = {"distribution": distribution, "dtype": dtype, "engine": engine, "seed": number}
    address |= {"offset": int(chance.integers(0, 4)), "origin": int(chance.integers(0, 4))}
    expected = np.empty((len(rows), palette.get("dims", 1)), DTYPES[dtype])
    with Probe() as probe:
        probe.open("local")
        for stream, which in np.ndindex(len(np.unique(ids)), sets):
            own = int(np.unique(ids)[stream])
            params = {**palette, **{name: each[which].item() for name, each in varied.items()}}
            plain = {**address, "stream": 5 + own, "params": params}
            wanted = (rows == own) & (chosen == which)
            expected[wanted] = _plain(probe, plain, math.prod(shape))[indices[wanted]]

    params = {**palette, **{name: each[chosen] for name, each in varied.items()}}
    request = {**address, "stream": 5, "params": params}
    request |= {"ids": ids} if has_ids else {"streams": streams}
    request |= {"box": box} if has_box else {"count": count}
    return Case(request, expected.tobytes())
