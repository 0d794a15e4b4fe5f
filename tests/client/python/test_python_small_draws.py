"""The draws that the extension serves itself, against a daemon's values."""

import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd

CALLS = [
    ("standard_normal", ()),
    ("normal", (1, np.float64(2))),
    ("normal", (2**53 + 1, 0.0)),
    ("random", ()),
    ("uniform", (-1.5, 3)),
    ("standard_exponential", ()),
    ("gamma", (1,)),
    ("standard_gamma", (2.0,)),
    ("integers", (-3, 3 * 2**61)),
    ("integers", (5 * 2**60,)),
    ("integers", (0, 2**63)),
    ("poisson", (3,)),
    ("poisson", (4000.0,)),
    ("binomial", (np.int64(9), np.float32(0.3))),
    ("integers", (np.int32(-9), np.int64(9))),
    ("normal", (np.int32(-9), np.float32(0.1))),
    ("beta", (0.5, 2)),
    ("laplace", ()),
    ("bits", ()),
]
SIZES = [None, None, None, 1, 2, 10, 24, 25, (3, 4), np.int64(3), 0, (), 1000]


@pytest.mark.parametrize("engine", ["philox", "xorwow"])
def test_any_series_of_calls_gives_a_daemons_values_and_place(daemon, engine):
    here, there = (randd.Generator(3, engine=engine, server=at) for at in ("local", daemon.address))
    chance = random.Random(1)
    for _ in range(600):
        name, arguments = chance.choice(CALLS)
        options = {"size": chance.choice(SIZES)}
        if name != "integers" and chance.random() < 0.2:
            wide = getattr(randd.Generator(0), name)(*arguments, size=1).dtype
            options["dtype"] = {"f": np.float32, "i": "int32", "u": "u64"}[wide.kind]
        for _ in range(chance.choice([1, 1, 2, 40])):
            got, expected = (getattr(each, name)(*arguments, **options) for each in (here, there))
            assert type(got) is type(expected)
            assert_array_equal(got, expected, strict=True)
        assert here.checkpoint() == there.checkpoint()


def test_arrays_and_out_give_a_daemons_values(daemon):
    def drawn(generator):
        shapes = np.linspace(0.5, 4, 12).reshape(3, 4)
        return [
            generator.gamma(shapes),
            generator.gamma(shapes.T, shapes.T.astype(np.float32)),
            generator.binomial(np.arange(4), 0.5, out=np.empty(4, np.uint8)),
            generator.normal(shapes[0], size=(3, 4)),
            generator.normal(shapes[:1], shapes[:, :1]),
            generator.normal(shapes[None], shapes[0, ::2].sum(keepdims=True)),
            generator.gamma(shapes, out=shapes),
            generator.dirichlet([1.0]),
            generator.multivariate_normal([1, 2], [[2, 1], [1, 3]], (2, 3)),
            generator.categorical(shapes[0]),
            generator.permutation(9),
            generator.draw("permutation", 4, n=9),
            generator.permutation(9),
        ]

    there = randd.Generator(3, server=daemon.address)
    for got, expected in zip(drawn(randd.Generator(3)), drawn(there)):
        assert_array_equal(got, expected, strict=True)


def test_a_small_draw_never_touches_a_listed_daemon(mock):
    generator = randd.Generator(1, server=f"{mock.address},local")
    generator.normal(), generator.beta(1, 2, 1000), generator.dirichlet([1, 2], 9)
    generator.draw("poisson", lambda_=[1, 2]), generator.permutation(9)
    assert (generator.last_reply.server, generator.last_reply.fell_back) == ("local", False)
    mock.listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        mock.listener.accept()


def test_a_draw_that_passes_the_streams_end_moves_nothing():
    generator = randd.Generator(1, origin=2**64 - 16)
    before = generator.checkpoint()
    with pytest.raises(randd.RefusedError, match="stream's end"):
        generator.normal(size=10)
    assert generator.checkpoint() == before
