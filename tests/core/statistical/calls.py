"""Requests in any form, through the C API, with their values as arrays."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from compatibility.oracle.cases import request_line
from compatibility.oracle.record import ask
from support import numpy_dtype, program
from support.names import decode

ELEMENT_TYPES = {numpy_dtype(name): name for name in ("f64", "f32", "i32", "i64", "u64")}


@dataclass(frozen=True)
class Each:
    """A parameter for each value. Its elements repeat as often as needed."""

    elements: Any

    def __str__(self):
        array = np.ravel(self.elements)
        return f"{ELEMENT_TYPES[array.dtype]}:{','.join(map(str, array.tolist()))}"


@dataclass(frozen=True)
class Call:
    name: str
    parameters: dict[str, Any] = field(default_factory=dict)
    dtype: str = "f64"
    engine: str = "philox"
    seed: int = 1
    stream: int = 0
    streams: int = 1
    origin: int = 0
    offset: int = 0
    count: int = 0
    ids: Any = None
    box: Any = ()  # the length, start and stop of each axis
    epochs: bool = False

    def shape(self):
        taken = [stop - start for _, start, stop in self.box] or [self.count]
        return [self.streams if self.ids is None else len(self.ids), *taken]

    def line(self):
        options = [] if self.ids is None else [f"--ids={','.join(map(str, self.ids))}"]
        if self.box:
            options.append("--box=" + ",".join(":".join(map(str, axis)) for axis in self.box))
        options += ["--epochs"] * self.epochs
        address = [self.seed, self.stream, self.shape()[0], self.origin, self.offset, self.count]
        row = [list(map(float, x)) if np.ndim(x) else x for x in self.parameters.values()]
        return request_line(
            self.name, self.dtype, self.engine, address, self.parameters, row, options
        )

    def read(self, data):
        """A row for each stream, then the box's axes, and last the elements of a value."""
        values = decode(data, self.dtype)
        return values.reshape(*self.shape(), len(values) // max(math.prod(self.shape()), 1))


def answers(calls, server="local", **options):
    """None for a call that is refused."""
    heard = ask([program("replay-calls"), server], (call.line() for call in calls), **options)
    return [None if data is None else call.read(data) for call, (_, data) in zip(calls, heard)]


def values(call, server="local", **options):
    (answer,) = answers([call], server, **options)
    assert answer is not None, f"refused: {call.line()[:500]}"
    return answer


def flat(call, server="local", **options):
    return values(call, server, **options).ravel()
