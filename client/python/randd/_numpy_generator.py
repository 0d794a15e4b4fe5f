"""default_rng, and the generator that follows NumPy where randd.Generator stays as released."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _numpy_rules as rules
from ._arguments import Size, one_of, shape_of, sized, table, vector
from ._bit_generator import BitGenerator
from ._client import Server
from ._dtypes import DType
from ._errors import RefusedError
from ._rng import Generator
from ._sampler import JointOptions, Options, OutPlacement, atomic
from ._seeds import Seed

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_AnyGenerator = TypeVar("_AnyGenerator", bound=np.random.Generator)

# uniform's bounds end here, and a power of two brings any finite number within them.
_MAX_BOUND, _SHRINK = 1e307, 32.0
_ZERO = np.int64(0)


class NumPyGenerator(Generator):
    """What default_rng gives: Generator's values, with NumPy's types, edge cases and exceptions."""

    __module__ = "randd"

    def __str__(self) -> str:
        return f"{type(self).__name__}({type(self.bit_generator).__name__})"

    def __repr__(self) -> str:
        return f"{self} at 0x{id(self):X}"

    def spawn(self, n_children: SupportsIndex) -> list[Self]:  # type: ignore[override]
        """Generators that are seeded by the next children of bit_generator.seed_seq."""
        if self.engine != "philox":  # which a seed alone would give
            return super().spawn(n_children)
        children = self.bit_generator.spawn(rules.as_int64("n_children", n_children))
        return [type(self)(child) for child in children]

    def _sample_scalars(
        self, distribution: str, params: dict[str, Any], size: Size, dtype: str, options: Options
    ) -> Any:
        rules.check_dtype(options.get("dtype"), dtype)
        if distribution != "integers":  # whose method has read them
            params = rules.as_parameters(distribution, params)
        rules.check_size(size, params, options)
        if (out := rules.in_fortran_order(size, params, options)) is not None:
            self._sample_scalars(distribution, params, None, dtype, {**options, "out": out.T})
            return out
        if rules.are_in_host_memory(*params.values()):
            if distribution == "uniform" and params:
                return self._uniform(params, size, options)
            if distribution == "weibull":
                params = rules.with_weibull_of_zero(params)
        return super()._sample_scalars(distribution, params, size, dtype, options)

    def _uniform(self, params: dict[str, Any], size: Size, options: Options) -> Any:
        low, high = rules.uniform_bounds(params["low"], params["high"])
        if (is_point := low == high).any():
            params = {**params, "closed": np.where(is_point, 1, params.get("closed", 0))}
        is_wide = np.maximum(abs(low), abs(high)) > _MAX_BOUND
        if options or not is_wide.any():
            return super()._sample_scalars("uniform", params, size, "f64", options)
        factor = np.where(is_wide, _SHRINK, 1.0)
        params = {**params, "low": low / factor, "high": high / factor}
        values = super()._sample_scalars("uniform", params, size, "f64", options)
        values *= factor if factor.ndim else _SHRINK
        return values

    def integers(  # type: ignore[override]
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DType = np.int64,
        endpoint: bool = False,
        **options: Unpack[OutPlacement],
    ) -> Any:
        """Integers from low up to high, or from 0 up to low. Only endpoint includes the top."""
        first, end = (0, low) if high is None else (low, high)
        is_plain = dtype is np.int64 and not options and type(first) is int
        if is_plain and type(end) is int and -(2**63) <= first < end < 2**63:  # type: ignore[operator]
            params = {"low": first, "high": end + 1 if endpoint else end}
            values = self._cursor[self, "integers", params, size, "i64", options]
            # A sum, since Python would look for Ctrl-C after a call of np.int64.
            return _ZERO + values if size is None else values
        return self._any_integers(low, high, size, dtype, endpoint, options)

    @atomic
    def _any_integers(
        self, low: Any, high: Any, size: Size, dtype: DType, endpoint: bool, options: OutPlacement
    ) -> Any:
        if type(low) is not int:
            low = rules.as_integers("low", low, cuts_arrays=True)
        if high is not None and type(high) is not int:
            high = rules.as_integers("high", high, cuts_arrays=True)
        scalar_type = np.int64 if dtype is np.int64 else rules.integer_type(dtype)
        try:
            values = Generator.integers(self, low, high, size, dtype, endpoint, **options)
        except RefusedError:
            if 0 in shape_of(size):  # then NumPy reads no bounds
                return Generator.integers(self, 1, None, size, dtype, **options)
            rules.check_order(low, high, endpoint)
            raise
        return scalar_type(values) if isinstance(values, int) else values

    @atomic
    def bytes(self, length: SupportsIndex) -> builtins.bytes:
        """The engine's next 32-bit words, low byte first. They are not for keys or tokens."""
        return super().bytes(rules.as_int64("length", length))

    @atomic
    def dirichlet(
        self, alpha: ArrayLike, size: Size = None, **options: Unpack[JointOptions]
    ) -> Any:
        """Vectors that sum to 1, along the last axis. Where alpha is 0, so is the element."""
        shapes = vector("alpha", sized("alpha", alpha))
        if options or np.count_nonzero(shapes):
            return super().dirichlet(shapes, size, **options)
        return np.zeros(shape_of(size) + shapes.shape)

    @atomic
    def multinomial(
        self, n: ArrayLike, pvals: ArrayLike, size: Size = None, **options: Unpack[JointOptions]
    ) -> Any:
        """Counts that sum to n, along the last axis. The last category gets the rest of 1."""
        trials = n if type(n) is int else rules.as_int64("n", n)
        rules.check_narrow_pvals(pvals)
        return super().multinomial(trials, pvals, size, **options)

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

        check_valid, tol and method give NumPy's warnings and errors, and never change the values.
        Whatever they say, a cov that is far from any covariance is refused.
        """
        one_of("check_valid", check_valid, "warn", "raise", "ignore")
        one_of("method", method, "svd", "eigh", "cholesky")
        means, matrix = vector("mean", mean), table("cov", cov)
        if matrix.shape == means.shape * 2:
            rules.check_covariance(matrix, check_valid, tol, method)
        return super().multivariate_normal(means, matrix, size, **options)


@overload
def default_rng(seed: _AnyGenerator) -> _AnyGenerator: ...
@overload
def default_rng(
    seed: Seed | BitGenerator = None, *, server: str | Server | None = None
) -> NumPyGenerator: ...
@overload
def default_rng(seed: np.random.BitGenerator | np.random.RandomState) -> np.random.Generator: ...
def default_rng(seed: Any = None, *, server: str | Server | None = None) -> np.random.Generator:
    """In the place of numpy.random.default_rng: the same behaviour, with randd's values.

    seed: any of NumPy's. 42, [42] and SeedSequence(42) give the values of randd.Generator(42). A
        Generator is returned as it is, and another library's BitGenerator gives NumPy's Generator.
    server: as for randd.Generator.
    """
    if isinstance(seed, np.random.RandomState):
        seed = seed._bit_generator
    if not isinstance(seed, np.random.Generator | np.random.BitGenerator):
        return NumPyGenerator(BitGenerator(seed, server=server))
    if server is not None:
        raise TypeError(f"server needs a seed, and a {type(seed).__name__} has its own source")
    if isinstance(seed, np.random.Generator):
        return seed
    return NumPyGenerator(seed) if isinstance(seed, BitGenerator) else np.random.Generator(seed)
