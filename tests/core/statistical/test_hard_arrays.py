"""Faults that libraries have had with arrays, shards and narrow dtypes, and the rule that pieces
equal the whole. tests/core/test_plan_forms.c has the bad element among ten million."""

import random
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from scipy import stats

from support.isa import ISAS, has_isa

from .calls import Call, Each, answers, flat, values
from .cases import ON_OTHER_ENGINES, ORDINARY
from .source import VECTORS


@pytest.fixture(params=["local", "cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def server(request):
    if request.param == "local":
        return "local"
    return request.getfixturevalue("daemon" if request.param == "cpu" else "gpu_daemon").address


def same(first, second):
    return first.shape == second.shape and first.tobytes() == second.tobytes()


def test_each_rate_gives_that_value_of_its_own_request(server):
    rates = [0.0, 3.0, 5000.0]
    call = Call("poisson", {"lambda": Each(rates)}, "i64", count=3)
    alone = [flat(replace(call, parameters={"lambda": rate}), server) for rate in rates]
    assert flat(call, server).tolist() == np.diagonal(alone).tolist()


@pytest.mark.parametrize("shapes", [[1.0, 2.0], [2.0, 1.0], [1.0, 0.5]], ids=str)
def test_shape_1_is_not_tied_to_its_neighbour(server, shapes):
    pairs = flat(Call("gamma", {"shape": Each(shapes)}, count=10**6), server).reshape(-1, 2)
    assert np.corrcoef(pairs.T)[0, 1] == pytest.approx(0, abs=5 * 0.0014)


def test_a_uniform_in_bf16_never_reaches_1(server):
    drawn = flat(Call("uniform", dtype="bf16", count=2**24), server)
    assert drawn.min() > 0 and drawn.max() == 1 - 2**-8


def test_normals_in_bf16_keep_their_tails(server):
    call = Call("normal", dtype="bf16", count=2**24)
    narrow, wide = flat(call, server), flat(replace(call, dtype="f32"), server)
    fraction, exponent = np.frexp(wide)
    assert same(narrow, np.ldexp(np.rint(fraction * 256) / 256, exponent))
    # What rounds to more than 4.5 starts half a step above it.
    due = 2**24 * 2 * stats.norm.sf(4.5 + 2**-6)
    assert np.count_nonzero(abs(narrow) > 4.5) == pytest.approx(due, abs=5 * due**0.5)


@pytest.mark.parametrize("axis", [0, 1])
def test_shards_on_either_axis_make_the_whole_array(server, axis):
    whole = flat(Call("normal", count=60), server).reshape(6, 10)
    shards = []
    for start, stop in pairwise([0, 1, 4, whole.shape[axis]]):
        box = [(n, start, stop) if i == axis else (n, 0, n) for i, n in enumerate(whole.shape)]
        shards.append(values(Call("normal", box=box), server)[0, ..., 0])
    assert same(np.concatenate(shards, axis), whole)


def cut(chance, length):
    """Some pieces are empty."""
    return list(pairwise(sorted([0, length, *chance.choices(range(length + 1), k=2)])))


def pieces_and_whole(chance, case):
    """The whole is one plain request. Each piece comes with its place in that."""
    shape = [chance.randint(1, 7) for _ in range(chance.randint(1, 3))]
    streams = chance.randint(1, 5)
    fields = case.address() | {"offset": chance.randrange(9)}
    whole = Call(case.name, case.parameters, streams=streams, count=int(np.prod(shape)), **fields)
    # No parameter leaves its range, or passes another, by shrinking this little.
    arrays = {
        key: x * (1 - np.random.default_rng(chance.getrandbits(32)).random((streams, *shape)) / 50)
        for key, x in case.parameters.items()
        if isinstance(x, float) and case.name not in VECTORS and chance.random() < 0.5
    }

    def with_arrays(call, place):
        sliced = {key: Each(array[place]) for key, array in arrays.items()}
        return replace(call, parameters=case.parameters | sliced)

    pieces = []
    for ranges in product(*(cut(chance, length) for length in shape)):
        ids = (
            chance.choices(range(streams), k=chance.randint(0, 6))
            if chance.random() < 0.6
            else None
        )
        place = (slice(None) if ids is None else ids, *(slice(*each) for each in ranges))
        box = [(length, *each) for length, each in zip(shape, ranges)]
        pieces.append((with_arrays(replace(whole, count=0, ids=ids, box=box), place), place))
    return pieces, with_arrays(whole, ...), (streams, *shape, -1)


@pytest.mark.parametrize("engine", ["philox", "xorwow", "mrg32k3a"])
def test_random_boxes_and_lists_are_pieces_of_the_whole(server, engine):
    chance = random.Random(engine)
    cases = [case for case in ORDINARY + ON_OTHER_ENGINES if case.engine == engine]
    trials = [pieces_and_whole(chance, case) for case in cases]
    wholes = answers([whole for _, whole, _ in trials])
    found = iter(answers([call for pieces, _, _ in trials for call, _ in pieces], server))
    for whole, (pieces, _, shape) in zip(wholes, trials):
        for call, place in pieces:
            assert next(found).tobytes() == whole.reshape(shape)[place].tobytes(), call.line()


def ties(dtype):
    """Every f32 on and beside a tie between two of the dtype's numbers, and the nearest of them."""
    if dtype == "f16":
        numbers = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    else:
        numbers = (np.arange(0x7F80, dtype=np.uint32) << 16).view(np.float32)
        numbers = numbers[numbers < 1e38]  # the end of a mean's range
    below, above = numbers[:-1], numbers[1:]
    middle = below + (above - below) / 2
    even = np.where(np.arange(len(below)) % 2, above, below)
    given = np.concatenate(
        [np.nextafter(middle, below), middle, np.nextafter(middle, above), above]
    )
    nearest = np.concatenate([below, even, above, above])
    return np.concatenate([given, -given]), np.concatenate([nearest, -nearest])


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_numpy_and_ml_dtypes_round_ties_as_the_next_tests_expect(dtype):
    given, nearest = ties(dtype)
    narrow = np.float16 if dtype == "f16" else pytest.importorskip("ml_dtypes").bfloat16
    assert same(given.astype(narrow).astype(np.float32), nearest)


def assert_rounds_ties(dtype, server, **options):
    given, nearest = ties(dtype)
    call = Call("normal", {"mean": Each(given), "stddev": 0.0}, dtype, count=len(given))
    assert same(flat(call, server, **options).astype(np.float32), nearest)


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
@pytest.mark.parametrize("isa", ISAS)
def test_every_tie_rounds_to_even(isa, dtype):
    if not has_isa(isa):
        pytest.skip(f"this CPU lacks {isa}")
    assert_rounds_ties(dtype, "local", env={"RANDD_ISA": isa})


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_every_tie_rounds_to_even_on_the_gpu(gpu_daemon, dtype):
    assert_rounds_ties(dtype, gpu_daemon.address)


@pytest.mark.parametrize(
    ("name", "parameters", "dtype", "ends"),
    [
        ("uniform", {"low": 0.1, "high": 0.1003}, "f16", (0.10003662109375, 0.1002197265625)),
        ("uniform", {"low": -1.0, "high": -0.99}, "bf16", (-1.0, -0.9921875)),
        ("uniform", {"low": 65400.0, "high": 65504.0, "closed": 1}, "f16", (65408, 65504)),
        ("uniform", {"high": 2.0**-22}, "f16", (2**-24, 3 * 2**-24)),
        ("truncated-normal", {"low": 1.001, "high": 1.03}, "bf16", (1.0078125, 1.0234375)),
        ("triangular", {"low": 0.1, "mode": 0.1, "high": 0.1}, "bf16", (0.10009765625,) * 2),
        ("von-mises", {"mu": 3.14, "kappa": 9.0}, "bf16", (-3.140625, 3.140625)),
        ("lognormal", {"mean": -30.0}, "f16", (2**-24, 2**-24)),
    ],
)
def test_the_ends_of_a_support_round_inward(server, name, parameters, dtype, ends):
    arrays = {key: Each([x]) for key, x in parameters.items()}
    for given in parameters, arrays:
        drawn = flat(Call(name, given, dtype, count=5000), server).astype(float)
        assert (drawn.min(), drawn.max()) == ends
