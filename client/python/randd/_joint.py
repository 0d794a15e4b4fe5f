"""Methods whose results have elements that depend on one another: vectors and permutations."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Size, integer, one_of, scalar, unsigned, vector
from ._arrays import first_true
from ._errors import RefusedError
from ._sampler import JointOptions, Options, Sampler

if TYPE_CHECKING:
    from typing_extensions import Unpack

# How far past 1 pvals may sum. The first is NumPy's; the second is a few roundings in float32.
_EXCESS, _EXCESS_IN_F32 = 1e-12, 1e-6


def _with_remainder(pvals: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weights that NumPy's pvals mean: the last category gets what the others leave."""
    if not pvals.size:
        raise RefusedError("pvals must have at least one element")
    if (bad := first_true(~((pvals >= 0) & (pvals <= 1)))) is not None:
        raise RefusedError(f"pvals[{bad[0]}]={pvals[bad]} is out of range: it must be from 0 to 1")
    others = pvals[:-1]
    excess = math.fsum([*others.tolist(), -1])
    # By value, since a list of float32 numbers and a 0 becomes float64.
    if excess > (_EXCESS_IN_F32 if (others.astype(np.float32) == others).all() else _EXCESS):
        raise RefusedError(
            f"sum(pvals[:-1]) is {1 + excess}, which is above 1: "
            'to have weights normalised, use draw("multinomial", n=..., weights=...)'
        )
    return np.append(others, max(0, -excess))


class Joint(Sampler):
    def sphere(self, dims: int = 3, size: Size = None, **options: Unpack[JointOptions]) -> Any:
        """Unit vectors, uniform over directions, along the last axis."""
        dims = unsigned("dims", scalar("dims", dims), minimum=1, bits=32)
        return self._sample("sphere", {"dims": dims}, size, "f64", (dims,), **options)

    def dirichlet(
        self, alpha: ArrayLike, size: Size = None, **options: Unpack[JointOptions]
    ) -> Any:
        """Vectors that sum to 1, along the last axis."""
        alpha = vector("alpha", alpha)
        return self._sample("dirichlet", {"alpha": alpha}, size, "f64", alpha.shape, **options)

    def multivariate_normal(
        self,
        mean: ArrayLike,
        cov: ArrayLike,
        size: Size = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = 1e-8,
        *,
        method: Literal["svd", "eigh", "cholesky"] = "svd",
        **options: Unpack[JointOptions],
    ) -> Any:
        """Normal vectors along the last axis.

        check_valid, tol and method are NumPy's and change nothing: cov is always factored in one
        way, and refused unless it is symmetric and positive semi-definite.
        """
        one_of("check_valid", check_valid, "warn", "raise", "ignore")
        one_of("method", method, "svd", "eigh", "cholesky")
        mean, cov = vector("mean", mean), np.asarray(cov, np.float64, order="C")
        if cov.shape != mean.shape * 2:
            raise RefusedError(f"cov must have shape {mean.shape * 2}, not {cov.shape}")
        params = {"mean": mean, "cov": cov}
        return self._sample("multivariate-normal", params, size, "f64", mean.shape, **options)

    def multinomial(
        self, n: int, pvals: ArrayLike, size: Size = None, **options: Unpack[JointOptions]
    ) -> Any:
        """Counts that sum to n, along the last axis. The last category gets the rest of 1."""
        weights = _with_remainder(vector("pvals", pvals))
        params = {"n": scalar("n", n), "weights": weights}
        return self._sample("multinomial", params, size, "i64", weights.shape, **options)

    def multivariate_hypergeometric(
        self,
        colors: ArrayLike,
        nsample: int,
        size: Size = None,
        method: Literal["marginals", "count"] = "marginals",
        **options: Unpack[JointOptions],
    ) -> Any:
        """The items of each color among nsample taken without replacement, along the last axis.

        method is NumPy's and changes nothing.
        """
        one_of("method", method, "marginals", "count")
        colors = vector("colors", colors)
        params = {"colors": colors, "nsample": scalar("nsample", nsample)}
        name = "multivariate-hypergeometric"
        return self._sample(name, params, size, "i64", colors.shape, **options)

    def weighted_sample(
        self, weights: ArrayLike, k: int, size: Size = None, **options: Unpack[JointOptions]
    ) -> Any:
        """k indices without replacement, in the order drawn, along the last axis."""
        k = unsigned("k", scalar("k", k), minimum=1)
        params = {"weights": vector("weights", weights), "k": k}
        return self._sample("weighted-sample", params, size, "i64", (k,), **options)

    def brownian_path(self, times: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Standard Brownian motion at these times, along the last axis. At time 0 it is 0."""
        times = vector("times", times)
        return self._sample("brownian-path", {"times": times}, size, "f64", times.shape, **options)

    def permutation(self, x: ArrayLike, axis: int = 0, **options: Unpack[JointOptions]) -> Any:
        """A fresh permutation of range(x), or a copy of the array x that is shuffled along axis.

        Only a number takes the options. To read one permutation in batches, use draw.
        """
        if isinstance(x, int | np.integer):
            n = unsigned("x", x, bits=63)
            return self._sample("permutation", {"n": n or 1}, n, "i64", (), None, n, **options)
        items = np.asanyarray(x)
        if items.ndim == 0:
            raise RefusedError(f"x must be an integer or have at least one axis, and is {x!r}")
        if options:
            raise TypeError(f"{min(options)} needs x to be an integer, not an array")
        # This raises NumPy's AxisError, before the generator moves.
        length = len(np.moveaxis(items, integer("axis", axis), 0))
        return items.take(self.permutation(length), axis)
