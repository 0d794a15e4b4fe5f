"""Philox4x32-10 in NumPy: what `bits` must be, from code that shares nothing with the daemon."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_LOW = np.uint64(0xFFFFFFFF)
_HALF = np.uint64(32)
_MULTIPLIERS = np.uint64(0xD2511F53), np.uint64(0xCD9E8D57)
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85


def philox_rounds(counter: Sequence[Any], key: int) -> list[Any]:
    """counter is four words, or four arrays of them."""
    a, b, c, d = (np.asarray(word, np.uint64) for word in counter)
    for turn in range(10):
        low_key = np.uint64((key + turn * _KEY_STEPS[0]) % 2**32)
        high_key = np.uint64(((key >> 32) + turn * _KEY_STEPS[1]) % 2**32)
        p, q = a * _MULTIPLIERS[0], c * _MULTIPLIERS[1]
        a, b, c, d = (q >> _HALF) ^ b ^ low_key, q & _LOW, (p >> _HALF) ^ d ^ high_key, p & _LOW
    return [a, b, c, d]


def philox_bits(count: int, seed: int = 0, stream: int = 0, offset: int = 0) -> bytes:
    """Words offset to offset + count - 1 of that stream."""
    first, skipped = divmod(offset, 4)
    counters = np.arange((skipped + count + 3) // 4, dtype=np.uint64) + np.uint64(first)
    streams = np.full_like(counters, stream)
    block = [counters & _LOW, counters >> _HALF, streams & _LOW, streams >> _HALF]
    words = np.stack(philox_rounds(block, seed), axis=1).astype("<u4").ravel()
    return words[skipped : skipped + count].tobytes()
