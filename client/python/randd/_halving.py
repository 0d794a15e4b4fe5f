"""A table as a tree of sums, so that one draw with a parameter for each value serves a whole level.

This is how methods go beyond the tables of the catalogue's entries. Their values depend on the
order of these additions, so it can never change.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arguments import Shape

Counts: TypeAlias = NDArray[np.int64]
# The left and right halves of each sum of one level.
Pairs: TypeAlias = tuple[NDArray[Any], NDArray[Any]]


def halve(table: NDArray[Any], length: int = 1) -> tuple[NDArray[Any], list[Pairs]]:
    """Adds neighbours along the last axis until at most length sums are left.

    Gives those and the levels below them, from the top. A level of odd length gains a 0.
    """
    levels: list[Pairs] = []
    while table.shape[-1] > length:
        if table.shape[-1] % 2:
            table = np.concatenate([table, np.zeros_like(table[..., :1])], axis=-1)
        levels.append((table[..., 0::2], table[..., 1::2]))
        table = table[..., 0::2] + table[..., 1::2]
    return table, levels[::-1]


def lighter_share(left: NDArray[Any], right: NDArray[Any]) -> NDArray[np.float64]:
    """The heavier half's share could round to 1, and so lose a rare category."""
    both = left + right
    with np.errstate(under="ignore"):
        share: NDArray[np.float64] = np.minimum(left, right) / np.where(both > 0, both, 1)
    return share


def share_out(
    total: NDArray[Any] | float,
    table: NDArray[Any],
    shape: Shape,
    to_left: Callable[[Counts, NDArray[Any], NDArray[Any]], Counts],
) -> Counts:
    """Vectors of counts that sum to total. to_left draws what the left halves get of each count."""
    counts = np.empty((*shape, 1), np.int64)
    counts[..., 0] = total
    for left, right in halve(table)[1]:
        counts = counts[..., : left.shape[-1]]
        taken = to_left(counts, left, right)
        counts = np.stack([taken, counts - taken], axis=-1).reshape(*shape, 2 * left.shape[-1])
    return np.ascontiguousarray(counts[..., : table.shape[-1]])
