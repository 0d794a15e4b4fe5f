"""NumPy's default_rng, by the quickest ordinary way to each of randd's distributions."""

import functools
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
rng = np.random.default_rng(42)


def sphere(count: int) -> Array:
    points = rng.standard_normal((count, 3))
    points /= np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
    return points


def truncated_normal(count: int, low: float, high: float) -> Array:
    values = rng.standard_normal(count)
    return np.compress((values > low) & (values < high), values)


def multivariate_normal(count: int, mean: Array, cov: Array) -> Array:
    return rng.multivariate_normal(mean, cov.reshape(len(mean), -1), count, method="cholesky")


def brownian_path(count: int, times: Array) -> Array:
    steps = rng.standard_normal((count, len(times)))
    steps *= np.sqrt(np.diff(times, prepend=0))
    return np.cumsum(steps, axis=1, out=steps)


def sample_by_choice(count: int, weights: Array, k: int) -> Array:
    p = weights / weights.sum()
    return np.array([rng.choice(len(p), k, replace=False, p=p) for _ in range(count)])


def exponential_keys(count: int, weights: Array) -> Array:
    keys = rng.standard_exponential((count, len(weights)))
    keys /= weights
    return keys


def sample_by_sorting(count: int, weights: Array, k: int) -> Array:
    return np.argsort(exponential_keys(count, weights))[:, :k]


def sample_by_partition(count: int, weights: Array, k: int) -> Array:
    keys = exponential_keys(count, weights)
    least = np.argpartition(keys, k - 1)[:, :k]
    return np.take_along_axis(least, np.take_along_axis(keys, least, 1).argsort(), 1)


def colors_by(method: Any, count: int, colors: Array, nsample: int) -> Array:
    return rng.multivariate_hypergeometric(colors.astype(np.int64), nsample, count, method)


def shuffled(items: Array) -> Array:
    rng.shuffle(items)
    return items


# These fill an array that already exists.
IN_PLACE: dict[str, Callable[..., Array]] = {
    "uniform": rng.random,
    "normal": rng.standard_normal,
    "exponential": rng.standard_exponential,
    "gamma": rng.standard_gamma,
}

# These take a count and then randd's parameters. Any other name is a method of the generator.
COMPOSED: dict[str, Callable[..., Any]] = {
    "bits": lambda count: np.asarray(rng.bit_generator.random_raw(count)).view(np.uint32),
    "log-gamma": lambda count, shape: np.log(rng.standard_gamma(shape, count)),
    "chi-square": lambda count, df: rng.chisquare(df, count),
    "sphere": sphere,
    "truncated-normal": truncated_normal,
    "multivariate-normal": multivariate_normal,
    "student-t": lambda count, df: rng.standard_t(df, count),
    "cauchy": rng.standard_cauchy,
    "von-mises": lambda count, kappa: rng.vonmises(0, kappa, count),
    "bernoulli": lambda count, p: (rng.random(count) < p).astype(np.int64),
    "categorical": lambda count, weights: rng.choice(len(weights), count, p=weights / sum(weights)),
    "multinomial": lambda count, n, weights: rng.multinomial(n, weights / sum(weights), count),
    "brownian-path": brownian_path,
}
# The same, where the quickest way depends on the parameters and the host.
RIVALS: dict[str, list[Callable[..., Array]]] = {
    "weighted-sample": [sample_by_choice, sample_by_sorting, sample_by_partition],
    "multivariate-hypergeometric": [
        functools.partial(colors_by, method) for method in ("marginals", "count")
    ],
}
METHODS = {name.replace("_", ""): getattr(rng, name) for name in dir(rng) if name[0] != "_"}


def missing(arguments: list[str]) -> str | None:
    name = arguments[0]
    known = name in COMPOSED or name in RIVALS or name.replace("-", "") in METHODS
    return None if known else f"NumPy has no {name}"


def parse(text: str) -> Array | float:
    if text.startswith("1.."):
        return np.arange(1.0, int(text[3:]) + 1)
    if "," in text:
        return np.array(text.split(","), dtype=float)
    return int(text) if text.isdigit() else float(text)


def least_seconds(way: Callable[..., Array], *arguments: object) -> float:
    return min(timeit.repeat(functools.partial(way, *arguments), number=1, repeat=3))


@functools.lru_cache(maxsize=1)
def prepare(call_bytes: int, name: str, *words: str) -> Callable[[], Array]:
    settings = dict(word.split("=") for word in words)
    dtype_name = settings.pop("dtype", "f64")
    dtype = np.dtype(f"{dtype_name[0]}{int(dtype_name[1:]) // 8}")
    # NumPy has one method for normals, and each of randd's is set against it.
    settings.pop("method", None)
    parameters = [parse(text) for text in settings.values()]
    if name in IN_PLACE:
        out = np.ones(call_bytes // dtype.itemsize, dtype)
        return functools.partial(IN_PLACE[name], *parameters, dtype=dtype, out=out)
    if name == "permutation":
        return functools.partial(shuffled, np.arange(int(settings["n"])))
    probe = 1000
    composed = COMPOSED.get(name)
    if name in RIVALS:
        composed = min(RIVALS[name], key=lambda way: least_seconds(way, probe, *parameters))

    def draw(count: int) -> Array:
        if composed:
            return np.asarray(composed(count, *parameters))
        values: Array = METHODS[name.replace("-", "")](*parameters, size=count)
        return values

    return functools.partial(draw, call_bytes * probe // draw(probe).nbytes)


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    call = prepare(call_bytes, *arguments)
    start = time.perf_counter()
    made_bytes = sum(call().nbytes for _ in range(calls))
    return time.perf_counter() - start, made_bytes, np.__version__
