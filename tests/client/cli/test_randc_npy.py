"""Arrays from .npy files, as NumPy writes them."""

import io

import numpy as np
import pytest
from randc_files import COV, read, refusal, saved

from support import randc

MEAN = ("multivariate-normal", "cov=1,0,0,0,1,0,0,0,1", "mean")
TABLE = np.array([[5, 1], [6, 0], [7, 3]])


def zipped():
    file = io.BytesIO()
    np.savez(file, TABLE)
    return file.getvalue()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    "code", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "g", "?"]
)
def test_every_dtype_in_either_byte_order(order, code):
    dtype = np.dtype(order + code)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        numbers = [limits.min, limits.max >> 11 << 11 if limits.bits == 64 else limits.max, 1]
    else:
        numbers = [-0.1, 6e-8, 65504] if dtype.kind == "f" else [True, False, True]
    array = np.array(numbers, dtype)
    assert read(saved(array), MEAN) == array.astype(float).tolist()


def test_every_finite_half():
    halves = np.arange(0x7C00, dtype="u2").view("f2")
    assert read(saved(halves)) == halves.tolist()


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(3,), (3, 1), (1, 3), (1, 3, 1)])
def test_versions_and_shapes_of_a_list(version, shape):
    assert read(saved(np.reshape([1, 0, 3], shape), version)) == [1, 0, 3]


@pytest.mark.parametrize("layout", "CF")
def test_either_layout(layout):
    assert read(saved(np.array(TABLE, order=layout)), column=2) == [1, 0, 3]
    assert read(saved(np.array([[4, 1], [1, 3]], order=layout)), COV) == [4, 1, 1, 3]


def test_standard_input_and_randc_s_own_files():
    made = randc("uniform", "--seed", 1, "--count", 5, "--format", "npy").stdout
    typed = ",".join(map(str, np.load(io.BytesIO(made))))
    request = ("--seed", 1, "--count", 100, "--format", "raw")
    piped = randc("categorical", "weights=@-", *request, input=made).stdout
    assert piped == randc("categorical", f"weights={typed}", *request).stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved([1j]), "complex numbers ('<c16')"),
        (saved([None]), "Python objects"),
        (saved(["1"]), "strings"),
        (saved(np.zeros(2, "M8[s]")), "dates"),
        (saved(np.zeros(2, [("shape", "f8")])), "structured"),
        (saved([1, 2**53 + 1]), "element 1 is 9007199254740993, which a double cannot hold"),
        (saved(np.array([2**64 - 1], "u8")), "18446744073709551615"),
        (saved(np.array(["1e400"], "g")), "a double cannot hold"),
        (saved(np.array([np.inf], "f2")), "weights[0]=inf"),
        (saved(TABLE), "(3, 2), so it has several columns; choose one of 1 to 2 as @FILE:COLUMN"),
        (saved(np.ones((2, 2, 2))), "its shape is (2, 2, 2)"),
        (saved([]), "no numbers"),
        (saved([1.0, 2.0])[:-1], "truncated: it has 1 of its 2 elements"),
        (saved([1.0])[:40], "truncated"),
        (saved([1.0])[:7], "truncated"),
        (saved([1.0]) * 2, "save one array in a file"),
        (saved([1.0]).replace(b"NUMPY\1", b"NUMPY\4"), "version is 4"),
        (saved([1.0]).replace(b"(1,)", b"(-1)"), "damaged"),
        (zipped(), ".npz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, cause):
    assert cause in refusal(content)


def test_a_covariance_must_be_square():
    assert "(2, 8); a square matrix is needed" in refusal(saved(np.ones((2, 8))), COV)


@pytest.mark.parametrize("column", ["0", "3", "weight"])
def test_columns_are_numbered_from_one(column):
    assert "numbered 1 to 2" in refusal(saved(TABLE), column=column)
