#!/usr/bin/env python3
"""Appends to tests/compatibility/golden-hashes.tsv the cases that it lacks, with the values of the
daemon in $RANDD_BUILD. It never changes a line."""

from contextlib import redirect_stdout
from typing import Any

import numpy as np

from compatibility import golden
from statistical.cases import CASES, Case
from support import Daemon, Wire, pb

LONGEST_ARRAY = 40
SUBNORMAL = {"f64": 3e-310, "f32": 3e-40}


def unusual_cases(dtype: str) -> list[Case]:
    """Those that have no law to test: constants, and values that flush-to-zero would change."""
    tiny = SUBNORMAL[dtype]
    scaled = ("exponential", "rayleigh", "cauchy", "laplace", "logistic", "gumbel")
    rows: list[tuple[str, dict[str, Any]]] = [
        *((name, {"scale": scale}) for name in scaled for scale in (tiny, 0.0)),
        *(
            ("normal", {"stddev": tiny, "method": way})
            for way in ("box-muller", "polar", "inverse")
        ),
        ("normal", {"stddev": 0.0}),
        ("uniform", {"low": -tiny, "high": tiny}),
        ("uniform", {"closed": 1}),
        ("gamma", {"shape": 2.5, "scale": tiny}),
        ("gamma", {"shape": 0.0}),
        ("truncated-normal", {"low": 3.0, "high": 3.0}),
        ("triangular", {"low": 0.0, "mode": tiny, "high": 2 * tiny}),
        ("multivariate-normal", {"mean": [tiny, 1.0], "cov": [tiny * tiny, 0.0, 0.0, tiny]}),
        ("sphere", {"dims": 67}),
    ]
    return [Case(name, parameters, dtype) for name, parameters in rows]


def default_cases(wire: Wire) -> list[Case]:
    """Defaults are part of the streams too."""
    cases = []
    for entry in wire.catalogue().distributions:
        if golden.ENGINES[0] in entry.engines:
            given = next(case for case in CASES if case.name == entry.name).parameters
            needed = [each.name for each in entry.parameters if not each.default_value]
            cases += [
                Case(entry.name, {name: given[name] for name in needed}, dtype)
                for dtype in entry.dtypes
            ]
    return cases


def is_small(case: Case) -> bool:
    sizes = [case.dims(), *map(np.size, case.parameters.values())]
    return bool(max(sizes) <= LONGEST_ARRAY)


def settings_of(case: Case) -> str:
    def text(value: Any) -> str:
        return ",".join(map(str, map(float, value))) if np.ndim(value) else str(value)

    return " ".join(f"{name}={text(value)}" for name, value in case.parameters.items())


def hash_if_served(wire: Wire, entry: golden.Entry) -> str:
    reply = wire.ask(entry.distribution, entry.parameters(), dtype=entry.dtype, engine=entry.engine)
    if entry.engine == "mrg32k3a" and reply.end.outcome != pb.End.OUTCOME_DONE:
        return golden.NO_HASH
    return golden.drawn_hash(wire.draw, entry)


def new_lines(wire: Wire) -> list[str]:
    cases = [*default_cases(wire), *filter(is_small, CASES)]
    cases += [case for dtype in SUBNORMAL for case in unusual_cases(dtype)]
    cases.append(Case("categorical", {"weights": np.arange(300) ** 2 % 11}, "i64"))
    known = golden.recorded()
    lines = []
    for key in sorted({(case.name, case.dtype, settings_of(case)) for case in cases}):
        entries = [golden.Entry(*key, engine) for engine in golden.ENGINES]
        if entries[0] not in known:
            lines.append("\t".join([*(hash_if_served(wire, each) for each in entries), *key]))
    return lines


if __name__ == "__main__":
    with (
        redirect_stdout(None),
        Daemon("--backend", "cpu") as daemon,
        daemon.connect() as connection,
    ):
        added = new_lines(connection)
    with golden.FILE.open("a") as file:
        file.writelines(f"{line.rstrip()}\n" for line in added)
    print(f"{len(added)} lines added to {golden.FILE}")
