"""What the methods that are named for distributions take, and the call that they all make."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Shape, Size
from ._destination import Out
from ._dtypes import SPELLINGS, DType
from ._foreign import describe_out, note_fill
from ._layout import Box, Streams

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Common(TypedDict, total=False):
    streams: Streams
    box: Box
    device: object


class SobolOptions(TypedDict, total=False):
    dims: int | None
    scramble: bool | int | None


class Placement(_Common, SobolOptions, total=False):
    pass


class OutPlacement(Placement, total=False):
    out: Out


class JointOptions(_Common, total=False):
    out: Out
    dtype: DType | None


class Options(JointOptions, SobolOptions, total=False):
    pass


_Method = TypeVar("_Method", bound=Callable[..., Any])
_native.configure(SPELLINGS, describe_out, note_fill)


def atomic(method: _Method) -> _Method:
    """Makes a method one turn at the generator, which goes back to its place if that raises."""

    @functools.wraps(method)
    def call(self: Sampler, /, *arguments: Any, **keywords: Any) -> Any:
        return self._cursor[method, (self, *arguments), keywords]

    return cast(_Method, call)


class Sampler:
    """Every method takes size, dtype, out, streams, box and device: see Generator.draw.

    A scalar method gives `self._cursor[self, distribution, params, size, default_dtype, options]`,
    with dtype and out at the end if it names them. The extension serves that itself if it is plain,
    and otherwise passes it to _sample_scalars, as atomic would. It is a subscript because Python
    looks for Ctrl-C after each call, and would raise it here when the generator has just moved.
    """

    _cursor: _native.Cursor

    def _sample(
        self,
        distribution: str,
        params: Mapping[str, Any],
        size: Size,
        default_dtype: str,
        value_shape: Shape = (),
        shift: NDArray[np.uint64] | None = None,
        epoch: int = 0,
        /,
        **options: Unpack[Options],
    ) -> Any:
        raise NotImplementedError
