"""Random streams whose values depend only on their address, from a randd daemon or in-process.

The numbers are for simulation. They are predictable from the seed: not for keys or tokens.
"""

import atexit
from pathlib import Path
from typing import TYPE_CHECKING

from . import _native
from ._bit_generator import BitGenerator
from ._client import Server
from ._destination import cuda_check
from ._device import DeviceArray
from ._errors import Error, FailedError, RefusedError
from ._reply import Reply

if TYPE_CHECKING:
    from ._typed import Generator, NumPyGenerator, default_rng, replay
else:
    from ._numpy_generator import NumPyGenerator, default_rng
    from ._receipts import replay
    from ._rng import Generator

from . import random as random  # last, since it takes those names from here

__version__: str = _native.VERSION

__all__ = [
    "BitGenerator",
    "DeviceArray",
    "Error",
    "FailedError",
    "Generator",
    "NumPyGenerator",
    "RefusedError",
    "Reply",
    "Server",
    "cuda_check",
    "default_rng",
    "get_include",
    "replay",
]

# Otherwise a bad element in a program's last draw would go unreported.
atexit.register(cuda_check)


def get_include() -> str:
    """The folder for a compiler's -I, in which it finds <randd/sample.h>."""
    return str(Path(__file__).absolute().with_name("include"))
