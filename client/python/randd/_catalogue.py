"""What the binding needs to know of engines and distributions, as librandd describes them."""

import ctypes
import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import _library as c
from ._client import Client, Server
from ._library import lib

SOBOL = "sobol"


def _until_null(array: Any) -> Iterator[Any]:
    return itertools.takewhile(bool, (array[index] for index in itertools.count()))


class _Catalogue(NamedTuple):
    unseeded: set[bytes]
    vectors: set[tuple[bytes, bytes]]  # each distribution, with each of its engines
    with_sobol_dims: set[str]  # the scalar distributions of which Sobol makes points
    parameter_types: dict[tuple[str, str], str]


@functools.cache
def _describe() -> _Catalogue:
    client = Client(Server("local"))
    info = ctypes.POINTER(c.ServerInfo)()
    client.check(lib.randd_describe(client.handle, info))
    engines = [entry.contents for entry in _until_null(info.contents.engines)]
    distributions = [entry.contents for entry in _until_null(info.contents.distributions)]
    with_sobol_dims = {
        d.name.decode()
        for d in distributions
        if SOBOL.encode() in _until_null(d.engines)
        and any(parameter.contents.name == b"dims" for parameter in _until_null(d.parameters))
    }
    return _Catalogue(
        {engine.name for engine in engines if not engine.seeded},
        {
            (d.name, engine)
            for d in distributions
            if d.is_vector
            for engine in _until_null(d.engines)
        },
        with_sobol_dims,
        {
            (d.name.decode(), parameter.contents.name.decode()): parameter.contents.type.decode()
            for d in distributions
            for parameter in _until_null(d.parameters)
        },
    )


def is_seeded(engine: bytes | None) -> bool:
    return engine not in _describe().unseeded


def parameter_type(distribution: str, name: str) -> str | None:
    """real, integer, word or array. None for what librandd will refuse."""
    return _describe().parameter_types.get((distribution, name.removesuffix("_")))


def takes_dims(engine: str, distribution: str) -> bool:
    """Whether these are Sobol points, which have an axis of coordinates only if dims is given."""
    return engine == SOBOL and distribution in _describe().with_sobol_dims


def value_shape(request: c.Request, reply: c.Reply) -> tuple[int, ...]:
    """A vector keeps its axis even when it has one element."""
    is_vector = (request.distribution, request.engine) in _describe().vectors
    if takes_dims(request.engine.decode(), request.distribution.decode()):
        is_vector = any(param.name == b"dims" for param in request.params[: request.param_count])
    return (reply.dims,) if is_vector or reply.dims > 1 else ()
