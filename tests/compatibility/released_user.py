"""A user's program for the Python package of 1.0.0. It prints a hash of all that it draws.

usage: released_user.py SERVER PICKLE
The generator in PICKLE goes on drawing. If there is none, one is stored there first.
"""

import hashlib
import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

import randd
import randd.dask

CALLS: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(["bits", "random", "standard_normal", "standard_cauchy"], ()),
    **dict.fromkeys(["exponential", "chisquare", "standard_t", "pareto", "poisson"], (3,)),
    **dict.fromkeys(["log_gamma", "weibull", "rayleigh", "bernoulli", "geometric"], (0.4,)),
    **dict.fromkeys(["uniform", "normal", "lognormal", "gamma", "beta", "f", "wald"], (1, 2)),
    **dict.fromkeys(["cauchy", "laplace", "logistic", "gumbel", "vonmises", "integers"], (1, 9)),
    **dict.fromkeys(["binomial", "negative_binomial"], (90, 0.3)),
    **dict.fromkeys(["dirichlet", "categorical"], ([1, 2, 3],)),
    "sphere": (4,),
    "triangular": (1, 2, 5),
    "truncated_normal": (1, 2, 0, 3),
    "multivariate_normal": ([1, 2], [[2, 1], [1, 3]]),
}


def show(what: str, values: Any) -> None:
    print(what, np.shape(values), hashlib.sha256(np.asarray(values).tobytes()).hexdigest())


def main(server: str, stored: Path) -> None:
    rng = randd.Generator(7, name="user", server=server)
    for method, arguments in CALLS.items():
        for size in None, None, 5, (300, 201):
            show(method, getattr(rng, method)(*arguments, size=size))
    show("rows", rng.normal(size=7, streams=3, dtype=np.float32))
    show("out", rng.draw("poisson", lambda_=4, out=np.empty(99, np.int32)))
    show("blocks", np.concatenate([each.copy() for each in rng.blocks("uniform", 3_000_001)]))
    show("spawn", [child.random(3) for child in rng.spawn(2)])
    show("dask", randd.dask.draw(rng, "normal", (40, 30), chunks=(16, 7)).compute())
    print(rng.checkpoint())
    try:
        rng.normal(0, -1)
    except randd.RefusedError as error:
        print("refused", error.status)

    if not stored.exists():
        saved = randd.Generator(8, server="local")
        saved.gamma(1.0, size=3)
        stored.write_bytes(pickle.dumps(saved))
    show("pickle", pickle.loads(stored.read_bytes()).gamma(2.0, size=4))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
