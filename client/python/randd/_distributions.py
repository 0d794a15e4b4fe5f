"""A method for each scalar distribution, with NumPy's name and arguments where it has one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Size, one_of, vector
from ._destination import Out
from ._dtypes import DType
from ._sampler import Options, Placement, Sampler, atomic

if TYPE_CHECKING:
    from typing_extensions import Unpack


# The methods' own names for parameters, for when one has the wrong type.
ARGUMENT_NAMES = {
    "normal": {"mean": "loc", "stddev": "scale"},
    "lognormal": {"stddev": "sigma"},
    "triangular": {"low": "left", "high": "right"},
    "poisson": {"lambda": "lam"},
    **{name: {"shape": "a"} for name in ("weibull", "pareto", "power")},
}


class Distributions(Sampler):
    def bits(self, size: Size = None, **options: Unpack[Options]) -> Any:
        """The engine's words, as uint32 or uint64."""
        return self._cursor[self, "bits", {}, size, "u32", options]

    def random(
        self,
        size: Size = None,
        dtype: DType = np.float64,
        out: Out = None,
        **options: Unpack[Placement],
    ) -> Any:
        """Uniform on (0, 1)."""
        return self._cursor[self, "uniform", {}, size, "f64", options, dtype, out]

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
        params = {"low": low, "high": high}
        if closed is not False and (np.ndim(closed) or closed):
            params["closed"] = closed
        return self._cursor[self, "uniform", params, size, "f64", options]

    def standard_normal(
        self,
        size: Size = None,
        dtype: DType = np.float64,
        out: Out = None,
        **options: Unpack[Placement],
    ) -> Any:
        """Normal with mean 0 and standard deviation 1."""
        return self._cursor[self, "normal", {}, size, "f64", options, dtype, out]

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
        params: dict[str, Any] = {"mean": loc, "stddev": scale}
        if method is not None:
            params["method"] = method
        return self._cursor[self, "normal", params, size, "f64", options]

    def standard_exponential(
        self,
        size: Size = None,
        dtype: DType = np.float64,
        method: Literal["zig", "inv"] = "zig",
        out: Out = None,
        **options: Unpack[Placement],
    ) -> Any:
        """Exponential with mean 1. Both of NumPy's methods give the same values, by inversion."""
        if method != "zig":
            one_of("method", method, "zig", "inv")
        return self._cursor[self, "exponential", {"scale": 1.0}, size, "f64", options, dtype, out]

    def standard_gamma(
        self,
        shape: ArrayLike,
        size: Size = None,
        dtype: DType = np.float64,
        out: Out = None,
        **options: Unpack[Placement],
    ) -> Any:
        """Gamma with scale 1."""
        params = {"shape": shape, "scale": 1.0}
        return self._cursor[self, "gamma", params, size, "f64", options, dtype, out]

    def standard_cauchy(self, size: Size = None, **options: Unpack[Options]) -> Any:
        """Cauchy with median 0 and scale 1."""
        return self._cursor[self, "cauchy", {}, size, "f64", options]

    def lognormal(
        self,
        mean: ArrayLike = 0.0,
        sigma: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """The exponential of a normal with this mean and standard deviation."""
        return self._cursor[
            self, "lognormal", {"mean": mean, "stddev": sigma}, size, "f64", options
        ]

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
        return self._cursor[
            self,
            "truncated-normal",
            {"mean": mean, "stddev": stddev, "low": low, "high": high},
            size,
            "f64",
            options,
        ]

    def exponential(
        self, scale: ArrayLike = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Exponential with mean scale."""
        return self._cursor[self, "exponential", {"scale": scale}, size, "f64", options]

    def gamma(
        self,
        shape: ArrayLike,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Gamma with mean shape * scale."""
        return self._cursor[self, "gamma", {"shape": shape, "scale": scale}, size, "f64", options]

    def log_gamma(self, shape: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """The log of a gamma variate: finite where a tiny shape would underflow."""
        return self._cursor[self, "log-gamma", {"shape": shape}, size, "f64", options]

    def chisquare(self, df: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Chi-square with any real df above 0."""
        return self._cursor[self, "chi-square", {"df": df}, size, "f64", options]

    def beta(
        self, a: ArrayLike, b: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Beta with mean a / (a + b)."""
        return self._cursor[self, "beta", {"a": a, "b": b}, size, "f64", options]

    def noncentral_chisquare(
        self, df: ArrayLike, nonc: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Noncentral chi-square with mean df + nonc, for any real df above 0."""
        return self._cursor[
            self, "noncentral-chi-square", {"df": df, "nonc": nonc}, size, "f64", options
        ]

    def noncentral_f(
        self,
        dfnum: ArrayLike,
        dfden: ArrayLike,
        nonc: ArrayLike,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Fisher's F with a noncentral chi-square as its numerator."""
        return self._cursor[
            self,
            "noncentral-f",
            {"dfnum": dfnum, "dfden": dfden, "nonc": nonc},
            size,
            "f64",
            options,
        ]

    def standard_t(self, df: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Student's t."""
        return self._cursor[self, "student-t", {"df": df}, size, "f64", options]

    def f(
        self, dfnum: ArrayLike, dfden: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Fisher's F."""
        return self._cursor[self, "f", {"dfnum": dfnum, "dfden": dfden}, size, "f64", options]

    def cauchy(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Cauchy with median loc."""
        return self._cursor[self, "cauchy", {"loc": loc, "scale": scale}, size, "f64", options]

    def laplace(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Double exponential around loc."""
        return self._cursor[self, "laplace", {"loc": loc, "scale": scale}, size, "f64", options]

    def logistic(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Logistic with mean loc."""
        return self._cursor[self, "logistic", {"loc": loc, "scale": scale}, size, "f64", options]

    def gumbel(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Gumbel, for maxima, with mode loc."""
        return self._cursor[self, "gumbel", {"loc": loc, "scale": scale}, size, "f64", options]

    def weibull(
        self, a: ArrayLike, size: Size = None, *, scale: ArrayLike = 1.0, **options: Unpack[Options]
    ) -> Any:
        """Weibull with shape a."""
        return self._cursor[self, "weibull", {"shape": a, "scale": scale}, size, "f64", options]

    def pareto(self, a: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Pareto II (Lomax) with shape a: it starts at 0."""
        return self._cursor[self, "pareto", {"shape": a}, size, "f64", options]

    def power(self, a: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """From 0 to 1, with density a * x ** (a - 1)."""
        return self._cursor[self, "power", {"shape": a}, size, "f64", options]

    def rayleigh(
        self, scale: ArrayLike = 1.0, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Rayleigh with mode scale."""
        return self._cursor[self, "rayleigh", {"scale": scale}, size, "f64", options]

    def triangular(
        self,
        left: ArrayLike,
        mode: ArrayLike,
        right: ArrayLike,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Triangular from left to right."""
        return self._cursor[
            self, "triangular", {"low": left, "mode": mode, "high": right}, size, "f64", options
        ]

    def wald(
        self, mean: ArrayLike, scale: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Inverse Gaussian."""
        return self._cursor[self, "wald", {"mean": mean, "scale": scale}, size, "f64", options]

    def vonmises(
        self, mu: ArrayLike, kappa: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Angles around mu with concentration kappa."""
        return self._cursor[self, "von-mises", {"mu": mu, "kappa": kappa}, size, "f64", options]

    def bernoulli(self, p: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """1 with probability p, else 0."""
        return self._cursor[self, "bernoulli", {"p": p}, size, "i64", options]

    def poisson(self, lam: ArrayLike = 1.0, size: Size = None, **options: Unpack[Options]) -> Any:
        """Poisson with mean lam."""
        return self._cursor[self, "poisson", {"lambda": lam}, size, "i64", options]

    def binomial(
        self, n: ArrayLike, p: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Successes in n trials."""
        return self._cursor[self, "binomial", {"n": n, "p": p}, size, "i64", options]

    def geometric(self, p: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Trials up to and including the first success."""
        return self._cursor[self, "geometric", {"p": p}, size, "i64", options]

    def negative_binomial(
        self, n: ArrayLike, p: ArrayLike, size: Size = None, **options: Unpack[Options]
    ) -> Any:
        """Failures before n successes."""
        return self._cursor[self, "negative-binomial", {"n": n, "p": p}, size, "i64", options]

    def hypergeometric(
        self,
        ngood: ArrayLike,
        nbad: ArrayLike,
        nsample: ArrayLike,
        size: Size = None,
        **options: Unpack[Options],
    ) -> Any:
        """Good items among nsample that are taken without replacement."""
        return self._cursor[
            self,
            "hypergeometric",
            {"ngood": ngood, "nbad": nbad, "nsample": nsample},
            size,
            "i64",
            options,
        ]

    def zipf(self, a: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Counts k from 1, each as likely as k ** -a."""
        return self._cursor[self, "zipf", {"a": a}, size, "i64", options]

    def logseries(self, p: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Counts k from 1, each as likely as p ** k / k."""
        return self._cursor[self, "log-series", {"p": p}, size, "i64", options]

    @atomic
    def categorical(self, weights: ArrayLike, size: Size = None, **options: Unpack[Options]) -> Any:
        """Indices, each as likely as its weight."""
        params = {"weights": vector("weights", weights)}
        return self._sample("categorical", params, size, "i64", **options)
