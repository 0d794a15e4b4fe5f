"""What every build of the header must give. The answers come from the oracle and from bulk draws,
which go through a plan and the CPU's vector loops."""

import functools
import random
import re
import tempfile
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np

import randd
from compatibility.oracle import record
from compatibility.oracle.cases import Group
from core.statistical.cases import CASES, Case
from support import numpy_dtype, program
from support.joint import permutation, philox_draws
from support.philox import philox_bits, philox_rounds

from .batch import Batch, Runner, fresh_rngs
from .functions import EXPRESSIONS, served_entries

MANY_WEIGHTS = 1000  # each value takes time in proportion to them


def bulk(
    generator: randd.Generator, name: str, dtype: str, given: Mapping[str, Any], count: int
) -> bytes:
    return bytes(generator.draw(name, count, dtype=numpy_dtype(dtype), **given).tobytes())


def no_value(dtype: str) -> bytes:
    kind = numpy_dtype(dtype)
    return bytes(np.array(np.nan if dtype[0] == "f" else -1).astype(kind).tobytes())


def parse_value(text: str) -> Any:
    if "," in text:
        return [float(each) for each in text.split(",")[:-1]]
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    return text if text[0].isalpha() and text != "inf" else float(text)


def add_oracle_case(batch: Batch, line: str, addresses: Any, answer: bytes | None) -> list[Any]:
    """The pieces of the header's answer: slices of its output, and bytes that it cannot give."""
    fields = line.split()
    name, dtype, _, *rest = fields[fields.index("philox") - 2 :]
    seed, stream, streams, origin, offset, count = map(int, rest[:6])
    given = {key: parse_value(text) for key, text in (each.split("=") for each in rest[6:])}
    if answer is None or fields[0] in ("words", "edge"):
        rngs = fresh_rngs(addresses[:, 1], addresses[:, 2], addresses[:, 3])
        return [batch.call(name, dtype, given, on_each=rngs) or answer]
    rngs = np.empty((streams, 8), np.uint64)
    for row in range(streams):
        generator = randd.Generator(seed, stream=stream + row)
        generator.seek(offset, name, origin=origin, dtype=numpy_dtype(dtype), **given)
        rngs[row] = generator.get_rng()
    if streams == 1 and len(given.get("weights", ())) > MANY_WEIGHTS:
        first = batch.call(name, dtype, given, 1, on_each=rngs)
        return [first, answer[int(dtype[1:]) // 8 :]]
    return [batch.call(name, dtype, given, count, on_each=rngs) or answer]


@functools.cache
def oracle_batch() -> tuple[Batch, list[tuple[Group, list[list[Any]]]]]:
    """The library is asked first, to learn the addresses at which its bisections look."""
    groups = [
        group
        for group in record.basic_groups()
        if group.name.split()[0] in served_entries() and " philox " in group.cases[0].lines[0]
    ]
    lines = [case.lines[0] for group in groups for case in group.cases]
    with tempfile.NamedTemporaryFile() as file:
        heard = list(record.ask([program("replay-calls"), "local", file.name], lines))
        addresses = np.fromfile(file.name, np.uint64).reshape(-1, 4)
    parts = np.split(addresses, np.flatnonzero(np.diff(addresses[:, 0])) + 1)
    batch = Batch()
    pieces = (
        add_oracle_case(batch, line, part, answer)
        for line, part, (_, answer) in zip(lines, parts, heard)
    )
    return batch, [(group, [next(pieces) for _ in group.cases]) for group in groups]


def check_oracle(runner: Runner) -> None:
    batch, groups = oracle_batch()
    out, _ = batch.run(runner)
    rows, served, made = record.recorded(), 0, 0
    for group, cases in groups:
        refusal, found = no_value(group.name.split()[1]), []
        for pieces, mark in zip(cases, record.marks_of(rows[group.name])):
            answer = b"".join(out[x] if isinstance(x, slice) else x or b"" for x in pieces)
            refused = mark == record.REFUSED and answer == refusal * (len(answer) // len(refusal))
            found.append(record.digest([None if refused else answer]))
            served += not refused
            made += not refused and isinstance(pieces[0], slice)
        assert record.difference(group, found, rows[group.name]) is None, (
            f"{group.name}: {record.difference(group, found, rows[group.name])}"
        )
    assert served > 15_000 and made > 0.995 * served


@functools.cache
def short_cases() -> list[Case]:
    """Those that the header's functions can be given."""
    return [
        case
        for case in CASES
        if case.name in served_entries()
        and case.engine == "philox"
        and case.parameters.get("dims", 3) < 10
        and len(case.parameters.get("weights", ())) < MANY_WEIGHTS
        and Batch().call(case.name, case.dtype, case.parameters)
    ]


def spoilt(case: Case, chance: random.Random) -> dict[str, Any]:
    """Its parameters, with one changed to a number that it may well not take."""
    numbers = [x for x in served_entries()[case.name].parameters if x.type in ("real", "integer")]
    numbers = [each for each in numbers if each.name != "closed"]
    if "weights" in case.parameters:
        return {"weights": chance.choice([[0.0, 0.0], [1.0, -1.0], [np.nan], [1.0, np.inf]])}
    if not numbers:
        return case.parameters
    chosen = chance.choice(numbers)
    bad = (
        [np.nan, np.inf, -np.inf, -1.0, 0.0, -0.0, 1e307, 1e37]
        if chosen.type == "real"
        else [-1, 0]
    )
    return {**case.parameters, chosen.name: chance.choice(bad)}


def add_series(batch: Batch, cursor: randd.Generator, chance: random.Random) -> Iterator[Any]:
    """Makes the same calls on both. Gives each slice of the output with what it must hold."""
    cases = short_cases()
    paired = [x for x in cases if x.name in ("gamma", "log-gamma", "chi-square", "integers")]
    case = chance.choice(cases)
    for _ in range(chance.randrange(1, 25)):
        way = chance.random()
        if way < 0.45:
            case = chance.choice([x for x in cases if (x.name, x.dtype) == (case.name, case.dtype)])
        elif way < 0.95:
            name = chance.choice(chance.choice([paired, cases, cases])).name
            name = chance.choice([name, chance.choice(list(served_entries()))])
            case = chance.choice([x for x in cases if x.name == name])
        else:
            origin = chance.getrandbits(chance.choice([3, 63]))
            cursor.seek(0, origin=origin)
            batch.seek(origin)
        given = spoilt(case, chance) if chance.random() < 0.1 else case.parameters
        count = chance.choice([1, 1, 1, 2, 3, 5])
        if (values := batch.call(case.name, case.dtype, given, count)) is None:
            continue
        try:
            expected, failed = bulk(cursor, case.name, case.dtype, given, count), 0
        except randd.RefusedError:
            none = no_value(case.dtype)
            expected, failed = none * ((values.stop - values.start) // len(none)), 1
        yield values, expected, (case.name, case.dtype, given)
        yield batch.failed(), failed.to_bytes(8, "little"), "the flag"


@functools.cache
def series_batches() -> list[tuple[Batch, list[Any], list[str]]]:
    """Two parts of each series, with their values and the checkpoints after them."""
    chance = random.Random(16)
    origins = [0, 0, 0, 1, 2, 3, 2**34 - 9, 2**63]
    cursors = [
        randd.Generator(
            chance.getrandbits(64), stream=chance.getrandbits(64), origin=chance.choice(origins)
        )
        for _ in range(600)
    ]
    parts = []
    for _ in range(2):
        batch = Batch()
        expected: list[Any] = []
        for cursor in cursors:
            batch.begin(cursor.get_rng())
            expected += add_series(batch, cursor, chance)
        parts.append((batch, expected, [cursor.checkpoint() for cursor in cursors]))
    return parts


def check_series(runner: Runner, earlier: Runner | None = None) -> None:
    """The second part goes on from the cursors, and from the rngs that earlier has left."""
    first, second = series_batches()
    _, left = first[0].run(earlier or runner)
    cursor = randd.Generator(0)
    for (batch, expected, checkpoints), start in (first, None), (second, None), (second, left):
        out, rngs = batch.run(runner, start)
        for values, wanted, call in expected:
            assert out[values] == wanted, call
        for rng, checkpoint in zip(rngs, checkpoints, strict=True):
            cursor.set_rng(rng)
            assert cursor.checkpoint() == checkpoint


def wide_integer(low: int, span: int, seed: int, stream: int, index: int) -> int:
    """With a span for each value, as docs/streams.md defines it."""
    draw = np.frombuffer(philox_bits(4, seed, stream, index // 2 * 4), "<u4").tolist()
    for attempt in range(256):
        words = philox_rounds(draw, (0x72640000 + attempt) << 32) if attempt else draw
        first, second = map(int, words[index % 2 * 2 :][:2])
        product = (first + ((first + second) % 2**32 << 32)) * span
        if product % 2**64 >= 2**64 % span:
            break
    return low + (product >> 64)


def values_at(case: Case, seed: int, stream: int, index: int, count: int) -> bytes:
    """Of the request with a parameter for each value."""
    given, kind = dict(case.parameters), numpy_dtype(case.dtype)
    low = given.get("low", 0)
    if case.name == "integers" and given["high"] - low > 2**32:
        indices = range(index, index + count)
        whole = [wide_integer(low, given["high"] - low, seed, stream, i) for i in indices]
        return bytes(np.array(whole, kind).tobytes())
    # No request has these very bits, but the next shape up is within a few ulp.
    key, unit = ("df", 2) if case.name == "chi-square" else ("shape", 1)
    if is_unit_gamma(case):
        given[key] = float(np.nextafter(unit, 3))
    generator = randd.Generator(seed, stream=stream)
    generator.seek(index, case.name, dtype=kind, **given)
    return bulk(generator, case.name, case.dtype, given, count)


def is_unit_gamma(case: Case) -> bool:
    if case.name == "chi-square":
        return bool(case.parameters["df"] == 2)
    return case.name in ("gamma", "log-gamma") and case.parameters["shape"] == 1


@functools.cache
def at_batch() -> tuple[Batch, list[Any]]:
    chance, batch, expected = random.Random(17), Batch(), []
    for case in short_cases():
        for bits in 3, 33, 61:
            seed, stream, index = (chance.getrandbits(n) for n in (64, 64, bits))
            batch.begin(fresh_rngs(seed, stream))
            values = batch.call(case.name, case.dtype, case.parameters, 9, index=index)
            expected.append((case, values, values_at(case, seed, stream, index, 9)))
    return batch, expected


def check_at(runner: Runner) -> None:
    batch, expected = at_batch()
    out, _ = batch.run(runner)
    for case, values, wanted in expected:
        if is_unit_gamma(case):
            got, near = (np.frombuffer(x, numpy_dtype(case.dtype)) for x in (out[values], wanted))
            close = 1e-12 if case.dtype == "f64" else 2e-7
            np.testing.assert_allclose(got, near, rtol=close, atol=close, err_msg=str(case))
        else:
            assert out[values] == wanted, str(case)


@functools.cache
def permutation_batch() -> tuple[Batch, list[Any]]:
    """The last values of each, as docs/streams.md defines them, and then two indices too far."""
    chance, batch, expected = random.Random(19), Batch(), []
    sizes = [*range(67), *(2**e + step for e in range(7, 64) for step in (-1, 0, 1)), 2**64 - 1]
    for n, inverse in product(sizes, (False, True)):
        seed, stream, first = chance.getrandbits(64), chance.getrandbits(64), max(n - 64, 0)
        wanted = []
        if 1 <= n <= 2**63:
            wanted = permutation(philox_draws(seed, stream), n, range(first, n), inverse)[
                0
            ].tolist()
        wanted += [2**64 - 1] * 2
        batch.begin(fresh_rngs(seed, stream))
        expected.append((n, batch.permute(n, inverse, first, len(wanted)), wanted))
        expected.append((n, batch.permute(n, inverse, 2**64 - 1, 1), wanted[-1:]))
    return batch, expected


def check_permutations(runner: Runner) -> None:
    batch, expected = permutation_batch()
    out, _ = batch.run(runner)
    for n, values, wanted in expected:
        assert np.frombuffer(out[values], np.uint64).tolist() == wanted, f"n={n}"


@functools.cache
def arithmetic_batch() -> tuple[Batch, list[Any]]:
    chance, batch, expected = random.Random(18), Batch(), []
    for expression in EXPRESSIONS:
        found = re.fullmatch(r"(\w+?)(?:_(polar|inverse))?(_f32)?\((.*)\) (.) .*", expression)
        assert found
        name, dtype = found[1].replace("_", "-"), "f32" if found[3] else "f64"
        kind, cursor = numpy_dtype(dtype), randd.Generator(18)
        batch.begin(cursor.get_rng())
        for _ in range(100):
            a, b = chance.uniform(1, 2), chance.uniform(1, 2)
            known = {"a": a, "b": b, "a * b": a * b}
            numbers = [known.get(text) or float(text) for text in found[4].split(", ")]
            given: dict[str, Any] = dict(
                zip((x.name for x in served_entries()[name].parameters), numbers)
            )
            given |= {"method": found[2]} if found[2] else {}
            value = np.frombuffer(bulk(cursor, name, dtype, given, 1), kind)
            total = value + np.array(a if found[5] == "+" else -a, kind)
            expected.append((batch.evaluate(expression, a, b), total.tobytes(), expression))
    return batch, expected


def check_callers_arithmetic(runner: Runner) -> None:
    batch, expected = arithmetic_batch()
    out, _ = batch.run(runner)
    for values, wanted, expression in expected:
        assert out[values] == wanted, expression


def check_all(runner: Runner) -> None:
    check_oracle(runner)
    check_series(runner)
    check_at(runner)
    check_permutations(runner)
    check_callers_arithmetic(runner)
