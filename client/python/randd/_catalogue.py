"""What the binding needs to know of engines and distributions, as librandd describes them."""

import functools
from typing import NamedTuple

from . import _native
from ._reply import Served

SOBOL = "sobol"


class _Catalogue(NamedTuple):
    vectors: set[tuple[str, str]]  # each distribution, with each of its engines
    with_sobol_dims: set[str]  # the scalar distributions of which Sobol makes points
    parameter_types: dict[tuple[str, str], str]


@functools.cache
def _describe() -> _Catalogue:
    entries = _native.list_catalogue()
    return _Catalogue(
        {(name, engine) for name, engine, is_vector, _ in entries if is_vector},
        {name for name, engine, _, types in entries if engine == SOBOL and "dims" in dict(types)},
        {(name, parameter): kind for name, _, _, types in entries for parameter, kind in types},
    )


def parameter_type(distribution: str, name: str) -> str | None:
    """real, integer, word or array. None for what librandd will refuse."""
    return _describe().parameter_types.get((distribution, name.removesuffix("_")))


def takes_dims(engine: str, distribution: str) -> bool:
    """Whether these are Sobol points, which have an axis of coordinates only if dims is given."""
    return engine == SOBOL and distribution in _describe().with_sobol_dims


def value_shape(request: _native.Request, served: Served) -> tuple[int, ...]:
    """A vector keeps its axis even when it has one element."""
    is_vector = (request.distribution, request.engine) in _describe().vectors
    if takes_dims(request.engine, request.distribution):
        is_vector = request.has("dims")
    return (served.dims,) if is_vector or served.dims > 1 else ()
