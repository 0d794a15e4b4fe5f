"""A method for each distribution, with NumPy's name and arguments where it has one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arguments import Shape, Size, dtype_name, scalar, unsigned, vector
from ._errors import RefusedError

if TYPE_CHECKING:
    from typing_extensions import Unpack

Out = NDArray[Any] | None


class Placement(TypedDict, total=False):
    streams: int | None
    device: object


class OutPlacement(Placement, total=False):
    out: Out


class Options(OutPlacement, total=False):
    dtype: DTypeLike | None


def _one_of(name: str, value: str, *choices: str) -> None:
    if value not in choices:
        raise RefusedError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def _scalars(params: dict[str, Any]) -> dict[str, int | float]:
    """A method calls scalar itself for an argument that the catalogue names differently."""
    for name, value in params.items():
        params[name] = scalar(name, value)
    return params


class Distributions(ABC):
    """Every method takes size, dtype, out, streams and device: see Generator.draw."""

    @abstractmethod
    def _sample(
        self,
        distribution: str,
        params: Mapping[str, Any],
        size: Size,
        default_dtype: str,
        value_shape: Shape = (),
        **options: Unpack[Options],
    ) -> Any: ...

    def _reals(self, name: str, size: Size, options: Mapping[str, Any], **params: Any) -> Any:
        return self._sample(name, _scalars(params), size, "f64", **options)

    def _counts(self, name: str, size: Size, options: Mapping[str, Any], **params: Any) -> Any:
        return self._sample(name, _scalars(params), size, "i64", **options)

    def bits(self, size: Size = None, **options: Unpack[Options]) -> Any:
        """The engine's words, as uint32 or uint64."""
        return self._sample("bits", {}, size, "u32", **options)

    def random(
        self,
        size: Size = None,
        dtype: DTypeLike = np.float64,
        out: Out = None,
        **options: Unpack[Placement],
    ) -> Any:
        """Uniform on (0, 1)."""
        return self._reals("uniform", size, {"dtype": dtype, "out": out, **options})

    def uniform(
        self,
        low: float = 0.0,
        high: float = 1.0,
        size: Size = None,
        *,
        closed: bool = False,
        **options: Unpack[Options],
    ) -> Any:
        """Uniform from low to high, which it reaches only if closed."""
        low, high = scalar("low", low), scalar("high", high)
        # The curand-* engines take no bounds.
        bounds = {} if (low, high) == (0, 1) else {"low": low, "high": high}
        return self._sample("uniform", {**bounds, "closed": closed or None}, size, "f64", **options)

    def standard_normal(
        self,
        size: Size = None,
        dtype: DTypeLike = np.float64,
        out: Out = None,
        **options: Unpack[Placement],
    ) -> Any:
        """Normal with mean 0 and standard deviation 1."""
        return self._reals("normal", size, {"dtype": dtype, "out": out, **options})

    def normal(
        self,
        loc: float = 0.0,
        scale: float = 1.0,
        size: Size = None,
        *,
        method: Literal["box-muller", "polar", "inverse"] | None = None,
        **options: Unpack[Options],
    ) -> Any:
        """Normal with mean loc and standard deviation scale; by Box-Muller unless told."""
        params = {"mean": scalar("loc", loc), "stddev": scalar("scale", scale), "method": method}
        return self._sample("normal", params, size, "f64", **options)

    def standard_exponential(
        self,
        size: Size = None,
        dtype: DTypeLike = np.float64,
        method: Literal["zig", "inv"] = "zig",
        out: Out = None,
        **options: Unpack[Placement],
    ) -> Any:
        """Exponential with mean 1. Both of NumPy's methods give the same values, by inversion."""
        _one_of("method", method, "zig", "inv")
        return self._reals("exponential", size, {"dtype": dtype, "out": out, **options})

    def standard_gamma(
        self,
        shape: float,
        size: Size = None,
        dtype: DTypeLike = np.float64,
        out: Out = None,
        **options: Unpack[Placement],
    ) -> Any:
        """Gamma with scale 1."""
        return self.gamma(shape, 1.0, size, dtype=dtype, out=out, **options)

    def standard_cauchy(self, size: Size = None, **options: Unpack[Options]) -> Any:
        """Cauchy with median 0 and scale 1."""
        return self._reals("cauchy", size, options)

    def lognormal(
        self, mean: float = 0.0, sigma: float = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """The exponential of a normal with this mean and standard deviation."""
        mean, stddev = scalar("mean", mean), scalar("sigma", sigma)
        return self._reals("lognormal", size, options, mean=mean, stddev=stddev)

    def truncated_normal(
        self,
        mean: float = 0.0,
        stddev: float = 1.0,
        low: float = -np.inf,
        high: float = np.inf,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """A normal kept between low and high."""
        return self._reals(
            "truncated-normal", size, options, mean=mean, stddev=stddev, low=low, high=high
        )

    def exponential(self, scale: float = 1.0, size: Size = None, **options: Unpack[Options]) -> Any:
        """Exponential with mean scale."""
        return self._reals("exponential", size, options, scale=scale)

    def gamma(
        self, shape: float, scale: float = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Gamma with mean shape * scale."""
        return self._reals("gamma", size, options, shape=shape, scale=scale)

    def log_gamma(self, shape: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """The log of a gamma variate: finite where a tiny shape would underflow."""
        return self._reals("log-gamma", size, options, shape=shape)

    def chisquare(self, df: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """Chi-square with any real df above 0."""
        return self._reals("chi-square", size, options, df=df)

    def beta(self, a: float, b: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """Beta with mean a / (a + b)."""
        return self._reals("beta", size, options, a=a, b=b)

    def standard_t(self, df: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """Student's t."""
        return self._reals("student-t", size, options, df=df)

    def f(self, dfnum: float, dfden: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """Fisher's F."""
        return self._reals("f", size, options, dfnum=dfnum, dfden=dfden)

    def cauchy(
        self, loc: float = 0.0, scale: float = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Cauchy with median loc."""
        return self._reals("cauchy", size, options, loc=loc, scale=scale)

    def laplace(
        self, loc: float = 0.0, scale: float = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Double exponential around loc."""
        return self._reals("laplace", size, options, loc=loc, scale=scale)

    def logistic(
        self, loc: float = 0.0, scale: float = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Logistic with mean loc."""
        return self._reals("logistic", size, options, loc=loc, scale=scale)

    def gumbel(
        self, loc: float = 0.0, scale: float = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Gumbel, for maxima, with mode loc."""
        return self._reals("gumbel", size, options, loc=loc, scale=scale)

    def weibull(
        self, a: float, size: Size = None, *, scale: float = 1.0, **options: Unpack[Options]
    ) -> Any:
        """Weibull with shape a."""
        return self._reals("weibull", size, options, shape=scalar("a", a), scale=scale)

    def pareto(self, a: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """Pareto II (Lomax) with shape a: it starts at 0."""
        return self._reals("pareto", size, options, shape=scalar("a", a))

    def rayleigh(self, scale: float = 1.0, size: Size = None, **options: Unpack[Options]) -> Any:
        """Rayleigh with mode scale."""
        return self._reals("rayleigh", size, options, scale=scale)

    def triangular(
        self, left: float, mode: float, right: float, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Triangular from left to right."""
        low, mode, high = scalar("left", left), scalar("mode", mode), scalar("right", right)
        return self._reals("triangular", size, options, low=low, mode=mode, high=high)

    def wald(self, mean: float, scale: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """Inverse Gaussian."""
        return self._reals("wald", size, options, mean=mean, scale=scale)

    def vonmises(
        self, mu: float, kappa: float, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Angles around mu with concentration kappa."""
        return self._reals("von-mises", size, options, mu=mu, kappa=kappa)

    def bernoulli(self, p: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """1 with probability p, else 0."""
        return self._counts("bernoulli", size, options, p=p)

    def poisson(self, lam: float = 1.0, size: Size = None, **options: Unpack[Options]) -> Any:
        """Poisson with mean lam."""
        return self._sample("poisson", {"lambda_": scalar("lam", lam)}, size, "i64", **options)

    def binomial(self, n: int, p: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """Successes in n trials."""
        return self._counts("binomial", size, options, n=n, p=p)

    def geometric(self, p: float, size: Size = None, **options: Unpack[Options]) -> Any:
        """Trials up to and including the first success."""
        return self._counts("geometric", size, options, p=p)

    def negative_binomial(
        self, n: float, p: float, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Failures before n successes."""
        return self._counts("negative-binomial", size, options, n=n, p=p)

    def sphere(self, dims: int = 3, size: Size = None, **options: Unpack[Options]) -> Any:
        """Unit vectors, uniform over directions, along the last axis."""
        dims = unsigned("dims", scalar("dims", dims), minimum=1, bits=32)
        return self._sample("sphere", {"dims": dims}, size, "f64", (dims,), **options)

    def dirichlet(self, alpha: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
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
        **options: Unpack[Options],
    ) -> Any:
        """Normal vectors along the last axis.

        check_valid, tol and method are NumPy's and change nothing: cov is always factored in one
        way, and refused unless it is symmetric and positive semi-definite.
        """
        _one_of("check_valid", check_valid, "warn", "raise", "ignore")
        _one_of("method", method, "svd", "eigh", "cholesky")
        mean, cov = vector("mean", mean), np.asarray(cov, np.float64)
        if cov.shape != mean.shape * 2:
            raise RefusedError(f"cov must have shape {mean.shape * 2}, not {cov.shape}")
        params = {"mean": mean, "cov": cov}
        return self._sample("multivariate-normal", params, size, "f64", mean.shape, **options)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
        **options: Unpack[OutPlacement],
    ) -> Any:
        """Integers from low up to high, or from 0 up to low. Only endpoint includes the top."""
        first = 0 if high is None else scalar("low", low)
        end = (scalar("low", low) if high is None else scalar("high", high)) + bool(endpoint)
        if first < -(2**63):
            raise RefusedError(f"low must be at least -2**63, not {first}")
        if (first, end) == (0, 2**64) and dtype_name(dtype) == "u64":
            return self.bits(size, dtype=dtype, **options)
        params = {"low": first, "high": end}
        return self._sample("integers", params, size, "i64", dtype=dtype, **options)

    def categorical(self, weights: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Indices, each as likely as its weight."""
        params = {"weights": vector("weights", weights)}
        return self._sample("categorical", params, size, "i64", **options)
