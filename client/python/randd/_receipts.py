"""A whole request as a string, and its values made again."""

from __future__ import annotations

import keyword
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _catalogue, _native
from ._arguments import Shape, Size, shape_of, text
from ._arrays import flat, numeric, per_value, stream_ids
from ._client import LOCAL, Server, borrow
from ._destination import Destination, Out, target_of
from ._errors import FailedError, RefusedError
from ._foreign import on_host
from ._layout import check_broadcast, common_shape

_IDS = "stream_ids"


def _supply(receipt: _native.Receipt, name: str, array: NDArray[Any]) -> None:
    """A receipt holds a short array whole, and of any other a hash."""
    if (listed := receipt.request.copy_array(name.removesuffix("_"))) is None:
        receipt.supply(name.removesuffix("_"), array)
    elif listed.tolist() != array.tolist():
        raise FailedError(f"{name} has other values than the receipt's", "mismatch")


def _shape_for(request: _native.Request, size: Size, arrays: dict[str, NDArray[Any]]) -> Shape:
    own = request.shape
    count = math.prod(own)
    if size is None:
        shape = common_shape({name: array.shape for name, array in arrays.items()})
        return shape if shape and math.prod(shape) == count else own
    if math.prod(shape := shape_of(size)) != count:
        raise RefusedError(f"size is {shape}, but the receipt has {count} values")
    return shape


def replay(
    receipt: str,
    size: Size = None,
    *,
    server: str | Server | None = None,
    out: Out = None,
    device: object = None,
    **arrays: ArrayLike,
) -> Any:
    """Makes the values of a receipt, from any randd client, again.

    size: the result's shape, with any axis of streams. A receipt does not keep it. None: that of
        the arrays if they have an element for each value, else the streams and the count or box.
    arrays: those of which the receipt holds only a hash, by the catalogue's names and as
        stream_ids. They broadcast to size, and are checked.
    """
    parsed = _native.Receipt(text("receipt", receipt) or "")
    request, server = parsed.request, server if isinstance(server, Server) else Server(server)
    if request.flags & _native.ENDLESS:
        raise RefusedError("the receipt's values have no end, so no array holds them")
    target = target_of(out)
    overwritten = target if isinstance(target, np.ndarray) else None
    if _IDS in arrays:
        ids = stream_ids(_IDS, arrays.pop(_IDS))
        _supply(parsed, _IDS, flat(ids, ids.shape, overwritten))
    distribution = request.distribution
    for name in arrays:
        if _catalogue.parameter_type(distribution, name) is None:
            raise RefusedError(
                f"{distribution} has no parameter {name!r}: replay takes arrays by the catalogue's "
                f"names, and ids as {_IDS}="
            )
    given = {name: np.asarray(numeric(name, on_host(value))) for name, value in arrays.items()}
    given |= per_value(distribution, given)
    shape = _shape_for(request, size, given)
    for name, array in given.items():
        if array.size == math.prod(shape):
            _supply(parsed, name, flat(array, array.shape, overwritten))
        else:
            check_broadcast({name: array.shape}, shape, "; give size")
            _supply(parsed, name, flat(array, shape, overwritten))
    if name := parsed.needs or "":
        argument = f"{name}_" if keyword.iskeyword(name) else name
        raise RefusedError(f"the receipt holds only a hash of {name}: pass it as {argument}=")

    request = parsed.request
    with borrow(server if request.engine.startswith("curand-") else LOCAL) as client:
        shape += _catalogue.value_shape(request, client.shape(request))
    if size is None and target is not None and math.prod(target.shape) == math.prod(shape):
        shape = target.shape
    destination = Destination(shape, request.dtype, target, device)
    parsed.check(destination.fill(server, request))
    return destination.values
