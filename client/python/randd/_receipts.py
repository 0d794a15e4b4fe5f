"""A whole request as a string, and its values made again."""

from __future__ import annotations

import ctypes
import keyword
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _catalogue
from . import _library as c
from ._arguments import Shape, Size, set_param, shape_of, text
from ._arrays import flat, numeric, per_value, stream_ids
from ._client import Server, borrow, free_with
from ._destination import Destination, Out, wanted_dtype
from ._errors import FailedError, RefusedError, error_for
from ._layout import check_broadcast, common_shape
from ._library import lib

_IDS = "stream_ids"
_ELEMENTS = {code: np.dtype(f"{kind}{width}") for (kind, width), code in c.PARAM_ARRAYS.items()}


class _Receipt:
    """A randd_receipt, from randd_receipt_make or randd_receipt_parse."""

    def __init__(self, make: Any, *arguments: object) -> None:
        self.handle, self._lent = ctypes.c_void_p(), list[NDArray[Any]]()
        free_with(self, lib.randd_receipt_free, self.handle)
        self.check(make(*arguments, self.handle))
        self.request: c.Request = lib.randd_receipt_request(self.handle).contents
        self.request.borrows_from = self._lent

    def check(self, status: int) -> None:
        if status != c.OK:
            raise error_for(status, lib.randd_receipt_message(self.handle))

    def _listed(self, name: str) -> NDArray[Any] | None:
        """An array that is short enough for the receipt to hold it whole."""
        request = self.request
        address, length, dtype = request.stream_ids, request.stream_id_count, np.dtype("u8")
        if name != _IDS:
            params = {param.name: param for param in request.params[: request.param_count]}
            if (param := params.get(name.encode())) is None or param.type not in _ELEMENTS:
                return None
            address, length, dtype = param.value.array, param.length, _ELEMENTS[param.type]
        if address is None:
            return None
        return np.frombuffer(ctypes.string_at(address, length * dtype.itemsize), dtype)

    def supply(self, name: str, array: NDArray[Any]) -> None:
        if (listed := self._listed(name.removesuffix("_"))) is None:
            param = c.Param()
            set_param(param, name, array)
            self.check(lib.randd_receipt_supply(self.handle, param))
            self._lent.append(array)
        elif listed.tolist() != array.tolist():
            raise FailedError(f"{name} has other values than the receipt's", "mismatch")


def make_receipt(request: c.Request, reply: c.Reply | None) -> str:
    receipt = _Receipt(lib.randd_receipt_make, request, reply)
    return str(lib.randd_receipt_text(receipt.handle).decode())


def _own_shape(request: c.Request) -> Shape:
    has_ids = request.stream_ids is not None or request.stream_id_count
    rows = (request.stream_id_count,) if has_ids else (request.streams,) * (request.streams > 1)
    box = tuple(axis.stop - axis.start for axis in request.box[: request.axes])
    return rows + (box or (request.count,))


def _shape_for(request: c.Request, size: Size, arrays: dict[str, NDArray[Any]]) -> Shape:
    own = _own_shape(request)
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
    parsed = _Receipt(lib.randd_receipt_parse, text("receipt", receipt))
    request, server = parsed.request, server if isinstance(server, Server) else Server(server)
    if request.flags & c.ENDLESS:
        raise RefusedError("the receipt's values have no end, so no array holds them")
    dtype = request.dtype.decode()
    wanted_dtype(None, out)
    if _IDS in arrays:
        ids = stream_ids(_IDS, arrays.pop(_IDS))
        parsed.supply(_IDS, flat(ids, ids.shape, out))
    distribution = request.distribution.decode()
    for name in arrays:
        if _catalogue.parameter_type(distribution, name) is None:
            raise RefusedError(
                f"{distribution} has no parameter {name!r}: replay takes arrays by the catalogue's "
                f"names, and ids as {_IDS}="
            )
    given = {name: np.asarray(numeric(name, value)) for name, value in arrays.items()}
    given |= per_value(distribution, given)
    shape = _shape_for(request, size, given)
    for name, array in given.items():
        if array.size == math.prod(shape):
            parsed.supply(name, flat(array, array.shape, out))
        else:
            check_broadcast({name: array.shape}, shape, "; give size")
            parsed.supply(name, flat(array, shape, out))
    if needed := lib.randd_receipt_needs(parsed.handle):
        name = needed.decode()
        argument = f"{name}_" if keyword.iskeyword(name) else name
        raise RefusedError(f"the receipt holds only a hash of {name}: pass it as {argument}=")

    def served(reply: c.Reply) -> None:
        parsed.check(lib.randd_receipt_check(parsed.handle, reply))

    with borrow(server) as client:
        shape += _catalogue.value_shape(request, client.shape(request))
        if size is None and out is not None and out.size == math.prod(shape):
            shape = out.shape
        return Destination(shape, dtype, out, device).fill(client, request, served)
