"""What the methods that are named for distributions take, and the call that they all make."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._arguments import Shape, Size
from ._destination import Out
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
    dtype: DTypeLike | None


class Options(JointOptions, SobolOptions, total=False):
    pass


class Sampler(ABC):
    """Every method takes size, dtype, out, streams, box and device: see Generator.draw."""

    @abstractmethod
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
    ) -> Any: ...
