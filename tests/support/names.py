"""What the names in a request stand for, by the manual."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


def numpy_dtype(name: str) -> np.dtype[Any]:
    return np.dtype(bool if name == "bool" else f"<{name[0]}{int(name[1:]) // 8}")


def decode(data: Any, dtype: str) -> NDArray[Any]:
    """NumPy has no bf16, so those become f32."""
    if dtype == "bf16":
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
    return np.frombuffer(data, numpy_dtype(dtype))


def name_hash(name: str, bits: int = 63) -> int:
    """What a stream's name adds to its number."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "little") % (1 << bits)
