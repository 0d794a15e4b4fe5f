"""What the names in a request stand for, by the manual."""

import hashlib
from typing import Any

import numpy as np


def numpy_dtype(name: str) -> np.dtype[Any]:
    return np.dtype(f"<{name[0]}{int(name[1:]) // 8}")


def name_hash(name: str, bits: int = 63) -> int:
    """What a stream's name adds to its number."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "little") % (1 << bits)
