"""The field epochs, integer vectors and Sobol points on the wire."""

import numpy as np
import pytest

from support import pb
from support.checks import assert_failed

ORDER = ("permutation", {"n": 1000})


@pytest.fixture
def wire(server, dial):
    return dial(server.address)


def test_only_epochs_take_a_permutation_past_n(wire):
    assert_failed(wire.ask(*ORDER, offset=1, count=1000).end, pb.CODE_INVALID, "1000")
    one_by_one = b"".join(wire.draw(*ORDER, origin=4 * i, count=1000) for i in range(30))
    assert (np.sort(np.frombuffer(one_by_one, "<i8").reshape(30, -1)) == np.arange(1000)).all()
    assert wire.draw(*ORDER, count=30_000, epochs=True) == one_by_one
    part = wire.draw(*ORDER, offset=1, count=29_000, epochs=True, part={"first": 1998, "count": 3})
    assert part == one_by_one[8 * 1999 : 8 * 2002]


def test_other_distributions_ignore_epochs(wire):
    assert wire.draw("normal", count=9, epochs=True) == wire.draw("normal", count=9)


@pytest.mark.parametrize(
    ("name", "params", "fields", "shape"),
    [
        (*ORDER, {}, ("i64", 1, 8, 4, 1)),
        ("multinomial", {"n": 5, "weights": [1, 2, 3]}, {"dtype": "u8"}, ("u8", 3, 3, 4, 1)),
        ("normal", {"dims": 21201}, {"engine": "sobol"}, ("f64", 21201, 169_608, 1, 1)),
    ],
)
def test_start_has_a_shape_that_release_1_0_0_accepts(wire, name, params, fields, shape):
    reply = wire.ask(name, params, count=2, **fields)
    start = reply.start
    draw = start.words_per_draw, start.values_per_draw
    assert (start.dtype, start.dims, start.value_bytes, *draw) == shape
    assert not start.not_portable and len(reply.data) == 2 * start.value_bytes
