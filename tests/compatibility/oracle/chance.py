"""Seeded choices that are the same with every Python."""

import hashlib
import math
import struct
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def rank(x: float) -> int:
    """The place of x among the doubles, counted from 0."""
    (bits,) = struct.unpack("<q", struct.pack("<d", abs(x)))
    return int(-bits if x < 0 else bits)


def unrank(place: int) -> float:
    return math.copysign(struct.unpack("<d", struct.pack("<q", abs(place)))[0], place)


def around(*points: float) -> list[float]:
    """Each point, and one ulp either side."""
    return [unrank(rank(point) + step) for point in points for step in (-1, 0, 1)]


def switch(is_past: Callable[[float], bool], before: float, past: float) -> float:
    """The first double of which is_past is true."""
    low, high = rank(before), rank(past)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_past(unrank(middle)) else (middle, high)
    return unrank(high)


class Chance:
    """Knuth's 64-bit linear congruential generator, with its low bits mixed."""

    def __init__(self, name: str) -> None:
        self._state = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "little")

    def bits(self, count: int) -> int:
        self._state = (self._state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self._state ^ self._state >> 29) >> 64 - count

    def below(self, limit: int) -> int:
        return self.bits(64) * limit >> 64

    def one_in(self, count: int) -> bool:
        return self.below(count) == 0

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.below(len(choices))]

    def whole(self, max_bits: int) -> int:
        """Each length in bits is as likely as any other."""
        return self.bits(self.below(max_bits + 1))

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * (self.bits(53) / 2**53)

    def spread(self, low: float, high: float) -> float:
        """Each power of two is as likely as any other."""
        return unrank(rank(low) + self.below(rank(high) - rank(low) + 1))

    def within(self, low: float, high: float) -> float:
        """Either end of a range, an everyday number in it, or any number in it."""
        kind = self.below(12)
        if kind == 0:
            return float(self.pick([low, high]))
        if kind < 7:
            size = self.spread(max(low, 1 / 64), min(high, 256))
            return -size if low < 0 and self.one_in(2) else size
        return self.spread(low, high)
