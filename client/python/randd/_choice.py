"""choice, from the catalogue's entries. It rounds exactly, so any CPU gives the same items."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Shape, Size, shape_of, sized, vector
from ._errors import RefusedError
from ._halving import halve, lighter_share
from ._sampler import atomic
from ._shuffles import Shuffles, items_of

# The limits of categorical and weighted-sample in version 1. They choose between definitions, so
# they stay as they are even if the entries grow.
_MAX_WEIGHTS, _MAX_PICKS = 2**20, 2**16
# Up to here a whole permutation costs less than a box of it. The values are the same.
_SHORT_PERMUTATION = 1024
# NumPy's tolerance for the sum of p, by the size of p's elements.
_TOLERANCES = {2: 2**-5, 4: 2**-11.5, 8: 2**-26}


def _probabilities(p: ArrayLike, n: int) -> NDArray[np.float64]:
    weights = vector("p", sized("p", p))
    if len(weights) != n:
        raise RefusedError(f"a and p must have the same size, and have {n} and {len(weights)}")
    if n and not (least := weights.min()) >= 0:
        raise RefusedError(f"p must be non-negative and not NaN, and holds {least}")
    is_real = isinstance(p, np.ndarray) and p.dtype.kind == "f"
    tolerance = _TOLERANCES[min(p.itemsize, 8) if is_real else 8]  # type: ignore[union-attr]
    if not abs((total := weights.sum()) - 1) <= tolerance:
        raise RefusedError(f"the probabilities p do not sum to 1, but to {total}")
    return weights


def _population(a: ArrayLike, axis: int) -> tuple[int, NDArray[Any] | None]:
    """How many items there are, and the items unless a only counts them."""
    if (items := items_of(a)).ndim:
        return items.shape[axis], items
    try:
        return operator.index(items.item()), None
    except TypeError:
        raise RefusedError(
            f"a must be a sequence or an integer, not {type(items.item()).__name__}"
        ) from None


class Choice(Shuffles):
    @atomic
    def choice(
        self,
        a: ArrayLike,
        size: Size = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Items of a along axis, or of range(a), each as likely as its p.

        Without replacement they come in the order drawn. shuffle is NumPy's and changes nothing.
        """
        n, items = (a, None) if type(a) is int else _population(a, axis)
        shape = None if size is None else shape_of(size)
        if n < 1 and 0 not in (shape or ()):
            raise RefusedError("a must be a positive integer or have items, unless none are taken")
        indices = self._indices(n, shape, replace, None if p is None else _probabilities(p, n))
        if items is None:
            return indices
        if shape == () and items.ndim == 1:  # take would give the item, and not an array of it
            return items.take([indices]).reshape(())
        return items.take(indices, axis)

    def _indices(
        self, n: int, shape: Shape | None, replace: bool, p: NDArray[np.float64] | None
    ) -> Any:
        k = 1 if shape is None else math.prod(shape)
        if k > n and not replace:
            raise RefusedError(f"cannot take a larger sample, {k}, than the {n} items of a")
        if k == 0:
            return np.empty(shape or 0, np.int64)
        if replace and p is None:
            return self._cursor[self, "integers", {"low": 0, "high": n}, shape, "i64", {}]
        if replace and n <= _MAX_WEIGHTS:
            return self._sample("categorical", {"weights": p}, shape, "i64")
        if p is None:
            picks = self._first_of_permutation(n, k)
        else:
            picks = self._descend(p, k) if replace else self._weighted_picks(p, k)
        return picks.item() if shape is None else picks.reshape(shape)

    def _first_of_permutation(self, n: int, k: int) -> Any:
        if n <= _SHORT_PERMUTATION:
            return self._orders(n, n)[:k].copy()
        return self._orders(n, n, box=slice(k))

    def _descend(self, p: NDArray[np.float64], k: int) -> Any:
        sums, levels = halve(p, _MAX_WEIGHTS)
        picks = self._sample("categorical", {"weights": sums}, k, "i64")
        for lefts, rights in levels:
            left, right = lefts[picks], rights[picks]
            is_lighter = self._sample("bernoulli", {"p": lighter_share(left, right)}, k, "i64")
            picks = 2 * picks + (is_lighter ^ (left <= right))
        return picks

    def _weighted_picks(self, p: NDArray[np.float64], k: int) -> Any:
        if k > (possible := np.count_nonzero(p)):
            raise RefusedError(f"cannot take {k} different items: p has {possible} above 0")
        if len(p) <= _MAX_WEIGHTS and k <= _MAX_PICKS:
            return self._sample("weighted-sample", {"weights": p, "k": k}, None, "i64", (k,))
        # A race of exponential clocks. The factor keeps each time finite and normal for any p.
        runners = np.flatnonzero(p)
        times = self._sample("exponential", {"scale": 2.0**-500 / p[runners]}, None, "f64")
        winners = np.flatnonzero(times <= np.partition(times, k - 1)[k - 1])
        return runners[winners[np.argsort(times[winners], kind="stable")[:k]]]
