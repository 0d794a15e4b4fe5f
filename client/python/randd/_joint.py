"""Methods whose values are vectors, with elements that depend on one another."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Shape, Size, one_of, scalar, shape_of, table, unsigned, vector
from ._arrays import first_true, label, numeric, refuse_any
from ._errors import RefusedError
from ._foreign import on_host
from ._halving import Counts, halve, lighter_share, share_out
from ._layout import check_broadcast, common_shape
from ._sampler import JointOptions, Options, Sampler, atomic

if TYPE_CHECKING:
    from typing_extensions import Unpack

# How far past 1 pvals may sum. The first is NumPy's; the second is a few roundings in float32.
EXCESS, _EXCESS_IN_F32 = 1e-12, 1e-6
# The limits of the entries for counts in version 1. The first chooses between definitions, so it
# stays as it is even if the entries grow.
_MAX_CATEGORIES, _MAX_COUNT = 2**16, 10**15


def _check_pvals(pvals: NDArray[np.float64], excess: ArrayLike) -> None:
    """excess: what all but the last of each row have beyond 1."""
    refuse_any("pvals", pvals, ~((pvals >= 0) & (pvals <= 1)), "it must be from 0 to 1")
    others, excesses = pvals[..., :-1], np.asarray(excess)
    # By value, since a list of float32 numbers and a 0 becomes float64.
    allowed = np.where((others.astype(np.float32) == others).all(-1), _EXCESS_IN_F32, EXCESS)
    if (row := first_true(excesses > allowed)) is not None:
        raise RefusedError(
            f"sum({label('pvals', row, excesses.shape)}[:-1]) is {1 + excesses[row]}, which is "
            'above 1: to have weights normalised, use draw("multinomial", n=..., weights=...)'
        )


def _with_remainder(pvals: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weights that NumPy's pvals mean: the last category gets what the others leave."""
    each = pvals.tolist()
    in_range = 0 <= min(each) <= max(each) <= 1 and 0 <= each[-1] <= 1
    excess = math.fsum([*each[:-1], -1]) if in_range else math.nan
    if not excess <= EXCESS:
        _check_pvals(pvals, excess)
    weights = pvals.copy()
    weights[-1] = max(0, -excess)
    return weights


def _with_remainders(pvals: NDArray[np.float64]) -> NDArray[np.float64]:
    """The same for many rows. Its sums are rounded at each level, where the other's is exact."""
    weights = pvals.copy()
    weights[..., -1] = 0
    with np.errstate(all="ignore"):
        excess = halve(weights)[0][..., 0] - 1
    _check_pvals(pvals, excess)
    weights[..., -1] = np.maximum(0, -excess)
    return weights


def _counts(name: str, value: Any) -> Counts:
    numbers = np.asarray(numeric(name, value), np.float64)
    fit = (numbers >= 0) & (numbers <= _MAX_COUNT) & (numbers == np.floor(numbers))
    refuse_any(name, numbers, ~fit, "it must be an integer from 0 to 1e15")
    return numbers.astype(np.int64)


def _refuse_options(options: Mapping[str, Any], needs: str = "") -> None:
    if options:
        raise TypeError(f"{min(options)} needs {needs}from 1 to {_MAX_CATEGORIES} categories")


class Joint(Sampler):
    @atomic
    def sphere(self, dims: int = 3, size: Size = None, **options: Unpack[JointOptions]) -> Any:
        """Unit vectors, uniform over directions, along the last axis."""
        dims = unsigned("dims", scalar("dims", dims), minimum=1, bits=32)
        return self._sample("sphere", {"dims": dims}, size, "f64", (dims,), **options)

    @atomic
    def dirichlet(
        self, alpha: ArrayLike, size: Size = None, **options: Unpack[JointOptions]
    ) -> Any:
        """Vectors that sum to 1, along the last axis."""
        alpha = vector("alpha", alpha)
        return self._sample("dirichlet", {"alpha": alpha}, size, "f64", alpha.shape, **options)

    @atomic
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
        mean, cov = vector("mean", mean), table("cov", cov)
        if cov.shape != mean.shape * 2:
            raise RefusedError(f"cov must have shape {mean.shape * 2}, not {cov.shape}")
        params = {"mean": mean, "cov": cov}
        return self._sample("multivariate-normal", params, size, "f64", mean.shape, **options)

    @atomic
    def multinomial(
        self, n: ArrayLike, pvals: ArrayLike, size: Size = None, **options: Unpack[JointOptions]
    ) -> Any:
        """Counts that sum to n, along the last axis. The last category gets the rest of 1.

        n broadcasts with the other axes of pvals. Only one n and one row take the options.
        """
        trials, pvals = numeric("n", on_host(n)), table("pvals", pvals)
        if not pvals.ndim or not pvals.shape[-1]:
            raise RefusedError("pvals must have a last axis with at least one element")
        if isinstance(trials, np.ndarray) or pvals.ndim > 1 or len(pvals) > _MAX_CATEGORIES:
            _refuse_options(options, "one n, and one row of pvals with ")
            return self._multinomials(_counts("n", trials), _with_remainders(pvals), size)
        params = {"n": trials, "weights": _with_remainder(pvals)}
        return self._sample("multinomial", params, size, "i64", pvals.shape, **options)

    def _multinomials(self, n: Counts, weights: NDArray[np.float64], size: Size) -> Counts:
        def to_left(counts: Counts, left: NDArray[Any], right: NDArray[Any]) -> Any:
            params = {"n": counts, "p": lighter_share(left, right)}
            lighter = self._sample("binomial", params, counts.shape, "i64")
            return np.where(left <= right, lighter, counts - lighter)

        shapes = {"n": n.shape, "the rows of pvals": weights.shape[:-1]}
        shape = common_shape(shapes) if size is None else shape_of(size)
        check_broadcast(shapes, shape)
        return share_out(n, weights, shape, to_left)

    @atomic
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
        if not 0 < len(colors) <= _MAX_CATEGORIES:
            _refuse_options(options)
            taken = _counts("nsample", nsample)
            return self._hypergeometrics(_counts("colors", colors), taken, shape_of(size))
        name = "multivariate-hypergeometric"
        return self._sample(name, params, size, "i64", colors.shape, **options)

    def _hypergeometrics(self, colors: Counts, nsample: Counts, shape: Shape) -> Counts:
        def to_left(counts: Counts, left: Counts, right: Counts) -> Any:
            params = {"ngood": left, "nbad": right, "nsample": counts}
            return self._sample("hypergeometric", params, counts.shape, "i64")

        if not nsample <= (total := colors.sum(dtype=np.float64)) <= _MAX_COUNT:
            raise RefusedError(
                f"the sum of colors is {total:.0f}: it must be from nsample, {nsample}, to 1e15"
            )
        return share_out(nsample, colors, shape, to_left)

    @atomic
    def weighted_sample(
        self, weights: ArrayLike, k: int, size: Size = None, **options: Unpack[JointOptions]
    ) -> Any:
        """k indices without replacement, in the order drawn, along the last axis."""
        k = unsigned("k", scalar("k", k), minimum=1)
        params = {"weights": vector("weights", weights), "k": k}
        return self._sample("weighted-sample", params, size, "i64", (k,), **options)

    @atomic
    def brownian_path(self, times: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Standard Brownian motion at these times, along the last axis. At time 0 it is 0."""
        times = vector("times", times)
        return self._sample("brownian-path", {"times": times}, size, "f64", times.shape, **options)
