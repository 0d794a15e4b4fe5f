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


def groups_of(dims):
    """Single elements, and one group that cuts across the bridge's halves."""
    chosen = range(dims) if dims <= 5 else ends(dims)
    groups = {f"element {i}": np.arange(dims) == i for i in chosen}
    return groups | {"every third": np.arange(dims) % 3 == 1} if dims > 4 else groups


def sum_of(group):
    return lambda values: values[:, group].sum(axis=1, dtype=np.int64)


def multinomial(n, weights):
    shares = np.divide(weights, np.max(weights))

    def view(name, group):
        """Of the group or the rest: a share near 1 would lose its digits."""
        lighter = min(group, ~group, key=lambda each: shares[each].sum())
        return View(name, laws.binomial(n, shares[lighter].sum() / shares.sum()), sum_of(lighter))

    return [view(*each) for each in groups_of(len(shares)).items()]


def multivariate_hypergeometric(colors, nsample):
    counts = np.array(colors, np.int64)

    def law(group):
        return laws.hypergeometric(int(counts[group].sum()), int(counts[~group].sum()), nsample)

    return [View(name, law(group), sum_of(group)) for name, group in groups_of(len(counts)).items()]


def weighted_sample(weights, k):
    shares = np.divide(weights, np.max(weights))
    views = [View("element 0", laws.categorical(shares), column(0))]
    if k > 1 and shares.sum() > 1.001:
        odds = shares / (shares.sum() - shares)
        views.append(View("element 1", laws.categorical(shares * (odds.sum() - odds)), column(1)))
    return views


def brownian_path(times):
    def law(duration):
        return laws.of(stats.norm(0, duration**0.5)) if duration else laws.point(0.0)

    views = [View(f"element {i}", law(times[i]), column(i)) for i in reversed(ends(len(times)))]
    if len(times) > 2:
        step = View("increment", law(times[-1] - times[1]), lambda x: x[:, -1] - x[:, 1])
        views.append(step)
    return views


def views_of(name, parameters, dtype):
    """For the distributions whose values are not single floats or counts."""
    if name == "bits":
        return whole_numbers(0, 2 ** int(dtype[1:]))
    if name == "integers":
        low = parameters.get("low", 0)
        return whole_numbers(low, parameters["high"] - low)
    if name == "permutation":
        return whole_numbers(0, parameters["n"])
    vectors = {
        "sphere": sphere,
        "dirichlet": dirichlet,
        "multivariate-normal": multivariate_normal,
        "multinomial": multinomial,
        "multivariate-hypergeometric": multivariate_hypergeometric,
        "weighted-sample": weighted_sample,
        "brownian-path": brownian_path,
    }
    return vectors[name](**parameters)


def check_joint(name, given, rows):
    """What every value of a joint entry obeys. A permutation's rows start with its first."""
    if name == "permutation":
        assert rows.min() >= 0 and rows.max().item() < given["n"]
        assert len(np.unique(rows[: int(given["n"])])) == min(given["n"], len(rows))
    elif name == "multinomial":
        assert rows.min() >= 0 and (rows.sum(axis=1) == given["n"]).all()
        assert not rows[:, np.equal(given["weights"], 0)].any()
    elif name == "multivariate-hypergeometric":
        assert rows.min() >= 0 and (rows.sum(axis=1) == given["nsample"]).all()
        assert (rows <= given["colors"]).all()
    elif name == "weighted-sample":
        assert rows.min() >= 0 and np.take(given["weights"], rows).all()
        assert np.diff(np.sort(rows)).all()
    elif name == "brownian-path":
        assert (abs(rows) <= 12 * np.sqrt(given["times"]) + 2**-149).all()
        assert not np.diff(rows, prepend=0)[:, np.diff(given["times"], prepend=0) == 0].any()
