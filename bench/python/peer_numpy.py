"""NumPy's default_rng, by the quickest ordinary way to each of randd's distributions."""

import functools
import time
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
}
METHODS = {name.replace("_", ""): getattr(rng, name) for name in dir(rng) if name[0] != "_"}


def missing(arguments: list[str]) -> str | None:
    name = arguments[0]
    return None if name in COMPOSED or name.replace("-", "") in METHODS else f"NumPy has no {name}"


def parse(text: str) -> Array | float:
    if "," in text:
        return np.array(text.split(","), dtype=float)
    return int(text) if text.isdigit() else float(text)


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

    def draw(count: int) -> Array:
        if name in COMPOSED:
            return np.asarray(COMPOSED[name](count, *parameters))
        values: Array = METHODS[name.replace("-", "")](*parameters, size=count)
        return values

    probe = 1000
    return functools.partial(draw, call_bytes * probe // draw(probe).nbytes)


def run(calls: int, call_bytes: int, arguments: list[str]) -> tuple[float, int, str]:
    call = prepare(call_bytes, *arguments)
    start = time.perf_counter()
    made_bytes = sum(call().nbytes for _ in range(calls))
    return time.perf_counter() - start, made_bytes, np.__version__
