"""Narrow dtypes, against the rounding of NumPy and of ml_dtypes."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import randd


@pytest.fixture
def bfloat16():
    return pytest.importorskip("ml_dtypes").bfloat16


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        *[("u8", np.uint64), ("i8", np.int64), ("u1", np.uint8), (np.int8, np.int8)],
        *[("u16", np.uint16), ("i16", np.int16), ("int16", np.int16), (bool, bool), ("bool", bool)],
    ],
)
def test_integers_change_only_their_width(spelling, expected):
    wide = randd.Generator(1).integers(2, size=99).astype(expected)
    assert_array_equal(randd.Generator(1).integers(2, size=99, dtype=spelling), wide, strict=True)
    drawn = randd.Generator(1).draw("integers", 99, high=2, dtype=spelling)
    assert_array_equal(drawn, wide, strict=True)
    out = np.empty(99, expected)
    assert_array_equal(randd.Generator(1).draw("integers", high=2, out=out), wide, strict=True)
    assert type(randd.Generator(1).integers(2, dtype=spelling)) is type(wide.item(0))


def test_reals_are_the_f32_values_rounded(anywhere, bfloat16):
    wide = randd.Generator(1).normal(size=100_001, dtype=np.float32)
    for dtype, *spellings in (np.float16, "f16", "half"), (bfloat16, "bf16", "bfloat16"):
        for spelling in dtype, *spellings:
            values = randd.Generator(1, server=anywhere).normal(size=wide.size, dtype=spelling)
            assert values.dtype == dtype and values.tobytes() == wide.astype(dtype).tobytes()
        assert randd.Generator(1).normal(dtype=dtype) == float(wide[0].astype(dtype))
        block = next(randd.Generator(1, server=anywhere).blocks("normal", 9, dtype=dtype))
        assert block.dtype == dtype and block.tobytes() == wide[:9].astype(dtype).tobytes()


def test_a_bfloat16_uniform_never_reaches_1(bfloat16):
    assert randd.Generator(1).random(1 << 16, bfloat16).astype(np.float32).max() == 1 - 2**-8


def test_a_parameter_may_be_bfloat16(bfloat16):
    expected = randd.Generator(1).poisson([0.5, 300])
    assert_array_equal(randd.Generator(1).poisson(np.array([0.5, 300], bfloat16)), expected)
    assert randd.Generator(1).poisson(bfloat16(0.5)) == expected[0]


@pytest.mark.parametrize(
    "call",
    [lambda g: g.normal(dtype="bf16"), lambda g: next(g.blocks("normal", dtype="bfloat16"))],
)
def test_without_ml_dtypes_the_message_says_what_to_install(monkeypatch, call):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    generator = randd.Generator(1)
    with pytest.raises(ImportError, match="pip install ml_dtypes"):
        call(generator)
    assert generator.checkpoint() == randd.Generator(1).checkpoint()
