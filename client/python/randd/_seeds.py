"""Between NumPy's kinds of seed and a stream's address."""

from __future__ import annotations

import numbers
import secrets
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.random import SeedSequence
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import NDArray

_Integer: TypeAlias = int | np.integer[Any]
Seed: TypeAlias = (
    _Integer | Sequence[_Integer] | Sequence[Sequence[Any]] | NDArray[Any] | ISeedSequence | None
)
_DEFAULT_POOL_SIZE = 4


def _lone_number(sequence: ISeedSequence) -> int | None:
    if type(sequence) is not SeedSequence or sequence.spawn_key:
        return None
    entropy = np.asarray(sequence.entropy, object).ravel()
    is_lone = entropy.size == 1 and isinstance(entropy[0], numbers.Integral)
    if is_lone and entropy[0] < 2**64 and sequence.pool_size == _DEFAULT_POOL_SIZE:
        return int(entropy[0])
    return None


def resolve(seed: Seed) -> tuple[int, int, ISeedSequence | None]:
    """The seed, the stream, and the sequence unless sequence_of gives it. This rule is frozen."""
    if seed is None:
        return secrets.randbits(64), 0, None
    if type(seed) is int and 0 <= seed < 2**64:
        return seed, 0, None
    sequence = seed if isinstance(seed, ISeedSequence) else SeedSequence(seed)  # type: ignore[arg-type]
    if (number := _lone_number(sequence)) is not None:
        return number, 0, sequence
    first, second = sequence.generate_state(2, np.uint64).tolist()
    # Without its top bit, the stream leaves room for rows.
    return first, second >> 1, sequence


def sequence_of(seed: int | None, stream: int) -> SeedSequence:
    """Each stream's own, so that libraries which spawn from it get other children for each."""
    return SeedSequence(stream << 64 | (seed or 0))
