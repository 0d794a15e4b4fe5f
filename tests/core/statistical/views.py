"""Reduces any value, vector or wide integer, to floats whose laws are known."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from . import laws


@dataclass(frozen=True)
class View:
    name: str
    law: laws.Law
    take: Callable[..., Any] = lambda values: values


def column(index):
    return lambda values: values[:, index]


def ends(dims):
    return sorted({0, dims - 1})


def whole_numbers(low, span):
    def offset(values):
        return values.astype(np.uint64) - np.uint64(low % 2**64)

    views = [View("value", laws.steps(span), offset)]
    if span >= 2**24:
        views.append(View("low byte", laws.steps(256), lambda values: values & 255))
    return views


def sphere(dims=3):
    if dims == 1:
        return [View("sign", laws.steps(2), lambda values: (values[:, 0] + 1) / 2)]
    half = laws.beta((dims - 1) / 2, (dims - 1) / 2)
    element = laws.Law(lambda x: half.cdf((x + 1) / 2), -1, 1)
    angle = View(
        "angle",
        laws.uniform(-np.pi, np.pi),
        lambda values: np.arctan2(values[:, 0], values[:, 1]),
    )
    return [angle, *(View(f"element {i}", element, column(i)) for i in ends(dims))]


def dirichlet(alpha):
    def share(i):
        rest = np.sum(np.delete(alpha, i))
        return laws.beta(alpha[i], rest) if alpha[i] and rest else laws.point(float(rest == 0))

    chosen = range(len(alpha)) if len(alpha) <= 3 else ends(len(alpha))
    return [View(f"element {i}", share(i), column(i)) for i in chosen]


def multivariate_normal(mean, cov):
    dims = len(mean)
    matrix = np.reshape(cov, (dims, dims))
    deviations = np.sqrt(np.diag(matrix))
    views = [
        View(f"element {i}", laws.of(stats.norm(mean[i], deviations[i])), column(i))
        for i in ends(dims)
    ]
    # Its variance depends on every covariance.
    weights = np.cos(np.arange(dims)) / deviations
    mixture = laws.of(stats.norm(weights @ mean, np.sqrt(weights @ matrix @ weights)))
    return [*views, View("mixture", mixture, lambda values: np.einsum("ij,j", values, weights))]


def views_of(name, parameters, dtype):
    """For the distributions whose values are not single floats or counts."""
    if name == "bits":
        return whole_numbers(0, 2 ** int(dtype[1:]))
    if name == "integers":
        low = parameters.get("low", 0)
        return whole_numbers(low, parameters["high"] - low)
    vectors = {"sphere": sphere, "dirichlet": dirichlet, "multivariate-normal": multivariate_normal}
    return vectors[name](**parameters)
