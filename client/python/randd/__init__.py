"""Random streams whose values depend only on their address, from a randd daemon or in-process.

The numbers are for simulation. They are predictable from the seed: not for keys or tokens.
"""

from ._client import Reply, Server
from ._device import DeviceArray
from ._errors import Error, FailedError, RefusedError
from ._generator import Generator
from ._library import get_include
from ._library import lib as _lib
from ._receipts import replay

__version__: str = _lib.randd_version().decode()

__all__ = [
    "DeviceArray",
    "Error",
    "FailedError",
    "Generator",
    "RefusedError",
    "Reply",
    "Server",
    "get_include",
    "replay",
]
