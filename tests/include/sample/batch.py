"""Series of calls, laid out as driver.c takes them."""

import struct
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .functions import all_functions, name_for, own_number

Words = NDArray[np.uint64]
# Takes the arrays of run_on_host, and changes rngs and out.
Runner = Callable[[Words, Words, Words, NDArray[np.float64], NDArray[np.uint8]], None]
OUT = 2  # the column of a step


def fresh_rngs(seeds: Any, streams: Any, origins: Any = 0) -> Words:
    """The stored form of an rng that has drawn nothing, at origins that are multiples of 4."""
    rngs = np.zeros((np.size(streams), 8), np.uint64)
    rngs[:, 0], rngs[:, 1] = seeds, streams
    rngs[:, 2] = rngs[:, 3] = origins // 4
    return rngs


class Batch:
    """Each call gives the slice of the output that will hold its values."""

    def __init__(self) -> None:
        self.rngs: list[Words] = []
        self.firsts: list[Any] = []
        self.steps: list[Words] = []
        self.arrays: list[float] = [0.0]
        self.step_count = self.size = 0

    def begin(self, rng: Words) -> None:
        """Later calls are made on this rng."""
        self.rngs.append(rng.reshape(1, 8))
        self.firsts.append([self.step_count])

    def _add(self, step: list[int], size: int, copies: int = 1) -> slice:
        steps = np.repeat(np.array([step], np.uint64), copies, axis=0)
        steps[:, OUT] = self.size + size * np.arange(copies)
        self.steps.append(steps)
        self.step_count += copies
        values = slice(self.size, self.size + size * copies)
        self.size = -(-values.stop // 8) * 8
        return values

    def call(
        self,
        entry: str,
        dtype: str,
        parameters: Mapping[str, Any],
        count: int = 1,
        *,
        index: int | None = None,
        on_each: Words | None = None,
    ) -> slice | None:
        """With index, of the _at function. With on_each, as a series for each of those rngs.

        None if the function's types cannot hold the parameters.
        """
        number, function = all_functions()[name_for(entry, parameters), dtype, index is not None]
        arguments = function.arguments(parameters, self.arrays)
        if arguments is None:
            return None
        dims = max(int(parameters.get("dims", 3)), 0) if entry == "sphere" else 1
        step, size = [number, count, 0, index or 0, *arguments], count * dims * int(dtype[1:]) // 8
        if on_each is None:
            return self._add(step, size)
        self.rngs.append(on_each)
        self.firsts.append(self.step_count + np.arange(len(on_each)))
        return self._add(step, size, len(on_each))

    def seek(self, origin: int) -> None:
        self._add([own_number("seek"), 1, 0, 0, origin, 0, 0, 0], 0)

    def failed(self) -> slice:
        """Reads the flag as 8 bytes, and clears it."""
        return self._add([own_number("failed"), 1, 0, 0, 0, 0, 0, 0], 8)

    def permute(self, n: int, inverse: bool, index: int, count: int) -> slice:
        number = own_number("permutation_inverse" if inverse else "permutation")
        return self._add([number, count, 0, index, n, 0, 0, 0], 8 * count)

    def evaluate(self, expression: str, a: float, b: float) -> slice:
        step = [
            own_number(expression),
            1,
            0,
            0,
            *struct.unpack("4Q", struct.pack("4d", a, b, 0, 0)),
        ]
        return self._add(step, 4 if "f32" in expression else 8)

    def run(self, runner: Runner, rngs: Words | None = None) -> tuple[bytes, Words]:
        """Gives the output, and where each series left its rng."""
        firsts = np.concatenate(self.firsts)
        series = np.stack([firsts, np.diff(firsts, append=self.step_count)], axis=1)
        moved = np.concatenate(self.rngs) if rngs is None else rngs.copy()
        out = np.zeros(self.size, np.uint8)
        runner(
            series.astype(np.uint64),
            moved,
            np.concatenate(self.steps),
            np.array(self.arrays, float),
            out,
        )
        return out.tobytes(), moved
