"""A method for each scalar distribution, with NumPy's name and arguments where it has one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _integers
from ._arguments import Size, one_of, vector
from ._arrays import numeric
from ._destination import Out, wanted_dtype
from ._device import cuda_ordinal
from ._dtypes import dtype_name
from ._errors import RefusedError
from ._sampler import Options, OutPlacement, Placement, Sampler

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _numerics(params: dict[str, Any]) -> dict[str, Any]:
    """A method calls numeric itself for an argument that the catalogue names differently."""
    for name, value in params.items():
        params[name] = numeric(name, value)
    return params


class Distributions(Sampler):
    def _reals(self, name: str, size: Size, options: Mapping[str, Any], **params: Any) -> Any:
        return self._sample(name, _numerics(params), size, "f64", **options)

    def _counts(self, name: str, size: Size, options: Mapping[str, Any], **params: Any) -> Any:
        return self._sample(name, _numerics(params), size, "i64", **options)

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
        low: ArrayLike = 0.0,
        high: ArrayLike = 1.0,
        size: Size = None,
        *,
        closed: ArrayLike = False,
        **options: Unpack[Options],
    ) -> Any:
        """Uniform from low to high, which it reaches only if closed."""
        low, high = numeric("low", low), numeric("high", high)
        params: dict[str, Any] = {}
        if closed is not False and (np.ndim(closed) or closed):
            params["closed"] = numeric("closed", closed)
        # The curand-* engines of release 1.0.0 take no bounds.
        if isinstance(low, np.ndarray) or isinstance(high, np.ndarray) or (low, high) != (0, 1):
            params |= {"low": low, "high": high}
        return self._sample("uniform", params, size, "f64", **options)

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
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        *,
        method: Literal["box-muller", "polar", "inverse"] | None = None,
        **options: Unpack[Options],
    ) -> Any:
        """Normal with mean loc and standard deviation scale; by Box-Muller unless told."""
        params = {"mean": numeric("loc", loc), "stddev": numeric("scale", scale), "method": method}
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
        one_of("method", method, "zig", "inv")
        return self._reals("exponential", size, {"dtype": dtype, "out": out, **options})

    def standard_gamma(
        self,
        shape: ArrayLike,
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
        self,
        mean: ArrayLike = 0.0,
        sigma: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """The exponential of a normal with this mean and standard deviation."""
        mean, stddev = numeric("mean", mean), numeric("sigma", sigma)
        return self._reals("lognormal", size, options, mean=mean, stddev=stddev)

    def truncated_normal(
        self,
        mean: ArrayLike = 0.0,
        stddev: ArrayLike = 1.0,
        low: ArrayLike = -np.inf,
        high: ArrayLike = np.inf,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """A normal kept between low and high."""
        return self._reals(
            "truncated-normal", size, options, mean=mean, stddev=stddev, low=low, high=high
        )

    def exponential(
        self, scale: ArrayLike = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Exponential with mean scale."""
        return self._reals("exponential", size, options, scale=scale)

    def gamma(
        self,
        shape: ArrayLike,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Gamma with mean shape * scale."""
        return self._reals("gamma", size, options, shape=shape, scale=scale)

    def log_gamma(self, shape: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """The log of a gamma variate: finite where a tiny shape would underflow."""
        return self._reals("log-gamma", size, options, shape=shape)

    def chisquare(self, df: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Chi-square with any real df above 0."""
        return self._reals("chi-square", size, options, df=df)

    def beta(
        self, a: ArrayLike, b: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Beta with mean a / (a + b)."""
        return self._reals("beta", size, options, a=a, b=b)

    def noncentral_chisquare(
        self, df: ArrayLike, nonc: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Noncentral chi-square with mean df + nonc, for any real df above 0."""
        return self._reals("noncentral-chi-square", size, options, df=df, nonc=nonc)

    def noncentral_f(
        self,
        dfnum: ArrayLike,
        dfden: ArrayLike,
        nonc: ArrayLike,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Fisher's F with a noncentral chi-square as its numerator."""
        return self._reals("noncentral-f", size, options, dfnum=dfnum, dfden=dfden, nonc=nonc)

    def standard_t(self, df: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Student's t."""
        return self._reals("student-t", size, options, df=df)

    def f(
        self, dfnum: ArrayLike, dfden: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Fisher's F."""
        return self._reals("f", size, options, dfnum=dfnum, dfden=dfden)

    def cauchy(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Cauchy with median loc."""
        return self._reals("cauchy", size, options, loc=loc, scale=scale)

    def laplace(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Double exponential around loc."""
        return self._reals("laplace", size, options, loc=loc, scale=scale)

    def logistic(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Logistic with mean loc."""
        return self._reals("logistic", size, options, loc=loc, scale=scale)

    def gumbel(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Gumbel, for maxima, with mode loc."""
        return self._reals("gumbel", size, options, loc=loc, scale=scale)

    def weibull(
        self, a: ArrayLike, size: Size = None, *, scale: ArrayLike = 1.0, **options: Unpack[Options]
    ) -> Any:
        """Weibull with shape a."""
        return self._reals("weibull", size, options, shape=numeric("a", a), scale=scale)

    def pareto(self, a: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Pareto II (Lomax) with shape a: it starts at 0."""
        return self._reals("pareto", size, options, shape=numeric("a", a))

    def power(self, a: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """From 0 to 1, with density a * x ** (a - 1)."""
        return self._reals("power", size, options, shape=numeric("a", a))

    def rayleigh(
        self, scale: ArrayLike = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Rayleigh with mode scale."""
        return self._reals("rayleigh", size, options, scale=scale)

    def triangular(
        self,
        left: ArrayLike,
        mode: ArrayLike,
        right: ArrayLike,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Triangular from left to right."""
        low, mode, high = numeric("left", left), numeric("mode", mode), numeric("right", right)
        return self._reals("triangular", size, options, low=low, mode=mode, high=high)

    def wald(
        self, mean: ArrayLike, scale: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Inverse Gaussian."""
        return self._reals("wald", size, options, mean=mean, scale=scale)

    def vonmises(
        self, mu: ArrayLike, kappa: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Angles around mu with concentration kappa."""
        return self._reals("von-mises", size, options, mu=mu, kappa=kappa)

    def bernoulli(self, p: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """1 with probability p, else 0."""
        return self._counts("bernoulli", size, options, p=p)

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None, **options: Unpack[Options]) -> Any:
        """Poisson with mean lam."""
        return self._sample("poisson", {"lambda_": numeric("lam", lam)}, size, "i64", **options)

    def binomial(
        self, n: ArrayLike, p: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Successes in n trials."""
        return self._counts("binomial", size, options, n=n, p=p)

    def geometric(self, p: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Trials up to and including the first success."""
        return self._counts("geometric", size, options, p=p)

    def negative_binomial(
        self, n: ArrayLike, p: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Failures before n successes."""
        return self._counts("negative-binomial", size, options, n=n, p=p)

    def hypergeometric(
        self,
        ngood: ArrayLike,
        nbad: ArrayLike,
        nsample: ArrayLike,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Good items among nsample that are taken without replacement."""
        return self._counts(
            "hypergeometric", size, options, ngood=ngood, nbad=nbad, nsample=nsample
        )

    def zipf(self, a: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Counts k from 1, each as likely as k ** -a."""
        return self._counts("zipf", size, options, a=a)

    def logseries(self, p: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Counts k from 1, each as likely as p ** k / k."""
        return self._counts("log-series", size, options, p=p)

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
        **options: Unpack[OutPlacement],
    ) -> Any:
        """Integers from low up to high, or from 0 up to low. Only endpoint includes the top."""
        first = 0 if high is None else numeric("low", low)
        end = numeric("low", low) if high is None else numeric("high", high)
        if endpoint:
            end = _integers.plus_one(end)
        if not isinstance(first, np.ndarray) and first < -(2**63):
            raise RefusedError(f"low must be at least -2**63, not {first}")
        params, shift = {"low": first, "high": end}, None
        if not isinstance(first, np.ndarray) and not isinstance(end, np.ndarray):
            if (first, end) == (0, 2**64) and dtype_name(dtype) == "u64":
                return self.bits(size, dtype=dtype, **options)
        elif _integers.needs_shift(end, name := wanted_dtype(dtype, options.get("out")) or "i64"):
            if cuda_ordinal(options.get("device")) is not None:
                raise RefusedError(f"arrays that reach the top of {name} need host memory")
            params, shift = _integers.shifted(first, end, name)
        return self._sample("integers", params, size, "i64", (), shift, dtype=dtype, **options)

    def categorical(self, weights: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Indices, each as likely as its weight."""
        params = {"weights": vector("weights", weights)}
        return self._sample("categorical", params, size, "i64", **options)
