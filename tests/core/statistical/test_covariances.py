"""Covariances as people compute them, with rounding noise, and ones that are truly wrong."""

import numpy as np
import pytest

COUNT = 20_000


def kernel(a, b):
    return np.exp(-(np.subtract.outer(a, b) ** 2) / 2)


def posterior(known, asked, jitter):
    """A Gaussian process's, at even points on [0, 5]."""
    x, t = np.linspace(0, 5, known), np.linspace(0, 5, asked)
    return kernel(t, t) - kernel(t, x) @ np.linalg.solve(
        kernel(x, x) + jitter * np.eye(known), kernel(x, t)
    )


def low_rank_in_f32(scales):
    rows = np.random.default_rng(1).normal(size=(len(scales), 5)) * np.c_[scales]
    return rows.astype("f4") @ rows.astype("f4").T


def asymmetric_in_f32(scales):
    cov = np.cov(np.random.default_rng(2).normal(size=(len(scales), 50)) * np.c_[scales])
    cov = cov.astype("f4")
    return np.where(np.triu(cov, 1) != 0, np.nextafter(cov, np.inf), cov)


def parameters(cov):
    return {"mean": [0.0] * len(cov), "cov": np.ravel(cov).astype(float)}


NOISY = {
    "posterior": posterior(12, 100, 1e-10),
    "posterior with no jitter": posterior(6, 101, 0),
    "posterior of dense data": posterior(20, 60, 1e-10),
    "negative variance": [[1, 0], [0, -1e-17]],
    "covariance with no variance": [[0, 1e-9], [1e-9, 1]],
    "kernel in f32": kernel(*[np.linspace(0, 5, 80, dtype="f4")] * 2),
    "low rank in f32": low_rank_in_f32(np.ones(40)),
    "asymmetric in f32": asymmetric_in_f32(np.ones(6)),
}


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
@pytest.mark.parametrize("name", NOISY)
def test_noise_is_judged_by_the_scale_of_the_matrix(source, name, scale):
    cov = np.array(NOISY[name], float)
    values = source.values("multivariate-normal", parameters(cov * scale), count=COUNT)
    variances = np.maximum(np.diag(cov), 1e-6 * cov.max())
    error = np.sqrt((np.outer(variances, variances) + cov**2) / COUNT)
    assert (abs(values.T @ values / COUNT / scale - cov) < 5.5 * error).all()


def test_the_largest_variance_of_a_posterior(source):
    values = source.values("multivariate-normal", parameters(NOISY["posterior"]), count=500_000)
    assert values.var(axis=0).max() == pytest.approx(2.49e-6, rel=0.01)


@pytest.mark.parametrize("make", [low_rank_in_f32, asymmetric_in_f32])
def test_noise_in_large_elements_leaves_small_ones_whole(source, make):
    cov = make(10.0 ** np.linspace(-8, 8, 12)).astype(float)
    values = source.values("multivariate-normal", parameters(cov), count=COUNT)
    deviations = np.sqrt(np.diag(cov))
    error = (values.T @ values / COUNT - cov) / np.outer(deviations, deviations)
    assert abs(error).max() < 5 * np.sqrt(2 / COUNT)


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
@pytest.mark.parametrize(
    ("cov", "element", "rule"),
    [
        ([[1, 2], [2, 1]], "[1][0]", "positive semi-definite"),
        ([[1, 1.001], [1.001, 1]], "[1][0]", "positive semi-definite"),
        ([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], "[2][1]", "positive semi-definite"),
        ([[1e8, 0, 0], [0, 1, 2], [0, 2, 1]], "[2][1]", "positive semi-definite"),
        ([[0, 1], [1, 0]], "[1][0]", "positive semi-definite"),
        ([[1, 0.5], [0.499, 1]], "[1][0]", "symmetric"),
        ([[1, 0], [0, -1e-8]], "[1][1]", "must not be negative"),
        ([[-1]], "[0][0]", "must not be negative"),
    ],
)
def test_a_wrong_one_is_refused_at_any_scale(source, cov, element, rule, scale):
    message = source.refusal("multivariate-normal", parameters(np.multiply(cov, scale)))
    assert message.startswith(f"multivariate-normal: cov{element}=") and rule in message
