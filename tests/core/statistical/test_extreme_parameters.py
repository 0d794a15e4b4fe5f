"""Seeded extreme parameters for every catalogue entry: valid values, or a refusal that explains."""

import random
import re

import numpy as np
import pytest

from support import pb
from support.catalogue import NARROW_DTYPES
from support.names import decode

from .cases import DEFINITIONS
from .source import PORTABLE_ENGINES
from .views import check_joint

SIZES = [0.0, 5e-324, 1e-308, 1e-300, 1e-100, 1e-45, 1e-38, 1e-12, 1e-3, 0.5, 1 - 2**-53, 1.0, 3.0]
SIZES += [100.0, 2.0**31, 1e12, 1e15, 2.0**63, 1e22, 1e36, 3.5e38, 1e100, 1e300, 1e308, np.inf]
REALS = [*SIZES, *SIZES, *(-size for size in SIZES), np.nan, np.finfo(float).max]
INTEGERS = [0, 1, 2, 3, 7, 1000, -1, 2**31 - 1, 2**31, 2**32, 2**32 + 1, 10**15, 2**63 - 1, 2**63]
INTEGERS += [2**64 - 1, -(2**31), -(2**31) - 1, -(2**63), 0.5, 1e308, np.nan]
TRIALS = 400
COUNT = 32


def extreme(chance, parameter):
    if parameter.type == "word":
        return chance.choice([*parameter.range.split(", "), "", 1.0])
    if parameter.type != "array":
        return chance.choice(INTEGERS if parameter.type == "integer" else REALS)
    length = chance.choice([0, 1, 1, 2, 2, 3, 4])
    if length == 4:
        first, cross, last = chance.choices(REALS, k=3)
        return [first, cross, cross, last]
    return chance.choices(REALS, k=length)


def check_values(name, parameters, values):
    assert np.isfinite(values).all()
    check_joint(name, parameters, values.reshape(COUNT, -1))
    kind = values.dtype.type if values.dtype.kind == "f" else lambda bound: bound
    defined = DEFINITIONS.get(name)
    low = parameters.get("low", defined.low if defined else -np.inf)
    high = parameters.get(
        "n" if name == "binomial" else "high", defined.high if defined else np.inf
    )
    with np.errstate(over="ignore"):
        assert kind(low) <= values.min().item() and values.max().item() <= kind(high)
    rows = values.reshape(COUNT, -1).astype(float)
    if name == "integers":
        assert values.max().item() < high
    elif name == "categorical":
        assert np.take(parameters["weights"], values).all()
    elif name == "dirichlet":
        assert rows.min() >= 0 and abs(rows.sum(axis=1) - 1).max() < 1e-6
    elif name == "sphere":
        assert abs(np.linalg.norm(rows, axis=1) - 1).max() < 1e-6


def made_from(dtype):
    return ("f32" if "f" in dtype else "i32") if dtype in NARROW_DTYPES else dtype


def check_narrow(values, wide):
    """Integers are the same, and reals less than two steps of bf16 or of a subnormal f16 away."""
    tolerance = 2**-6 * abs(wide) + 2**-23 if wide.dtype.kind == "f" else 0
    assert (abs(values.astype(float) - wide) <= tolerance).all()


def check_refusal(entry, dtype, engine, error):
    assert error.code == pb.CODE_INVALID
    if error.message.startswith(f"{entry.name}: out of range for {dtype}: with "):
        assert dtype in NARROW_DTYPES and error.message.endswith("; use a wider dtype")
        return
    assert any(error.message.startswith(f"{entry.name}: {each.name}") for each in entry.parameters)
    assert re.search("; (.* )?its range is: .| is out of range: .", error.message), error.message
    # No rule of another dtype or engine.
    assert set(re.findall(r"\b[fiu](?:32|64)\b|mrg32k3a", error.message)) <= {
        made_from(dtype),
        engine,
    }


def try_once(source, chance, entry, engines):
    """Returns whether the request was served."""
    parameters = {
        each.name: extreme(chance, each)
        for each in entry.parameters
        if chance.random() < (0.7 if each.default_value else 0.98)
    }
    fields = {"engine": chance.choice(engines), "count": COUNT, "epochs": True}
    dtype = chance.choice(entry.dtypes)
    reply = source.ask(entry.name, parameters, dtype=dtype, **fields)
    try:
        if reply.end.outcome != pb.End.OUTCOME_DONE:
            check_refusal(entry, dtype, fields["engine"], reply.end.error)
            return False
        values = decode(reply.data, dtype)
        assert len(values) == COUNT * reply.start.dims
        if dtype in NARROW_DTYPES:
            wide = source.values(entry.name, parameters, dtype=made_from(dtype), **fields)
            check_narrow(values, wide.ravel())
        else:
            check_values(entry.name, parameters, values)
        if dtype == "i32":  # a wrapped integer would differ from its wide twin
            wide = source.values(entry.name, parameters, dtype="i64", **fields)
            assert values.tolist() == wide.ravel().tolist()
    except AssertionError as failure:
        raise AssertionError(f"{entry.name} {parameters} {dtype} {fields}") from failure
    return True


def try_all(source, entries, engines_of):
    assert entries
    for entry in entries:
        chance = random.Random(entry.name)
        trials = 1 + TRIALS * len(entry.parameters)
        served = sum(try_once(source, chance, entry, engines_of(entry)) for _ in range(trials))
        assert served, f"{entry.name} served nothing"


def test_portable_entries(source, catalogue):
    entries = [entry for entry in catalogue.distributions if "philox" in entry.engines]
    try_all(source, entries, lambda entry: PORTABLE_ENGINES)


def test_sobol_entries(source, catalogue):
    entries = [entry for entry in catalogue.distributions if "sobol" in entry.engines]
    try_all(source, entries, lambda entry: ["sobol"])


def test_curand_entries(source, catalogue):
    reasons = {engine.unavailable for engine in catalogue.engines} - {""}
    if reasons:
        pytest.skip(reasons.pop())
    entries = [entry for entry in catalogue.distributions if entry.engines[0].startswith("curand")]
    # An entry's engines share its checks, and the others take up to seconds to start.
    quick = ("curand-mtgp32", "curand-sobol32", "curand-sobol64")
    try_all(source, entries, lambda entry: [each for each in entry.engines if each in quick])
