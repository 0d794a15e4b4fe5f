"""randc with permutations, Sobol points and the joint vectors."""

import io
import re

import numpy as np
import pytest
from randc_files import drawn, read, refused, saved
from scipy.stats import qmc

from support import randc

SOBOL = ("--engine", "sobol")
COLORS = ("multivariate-hypergeometric", "nsample=1", "colors")
TIMES = ("brownian-path", "times")


def test_a_permutation_runs_from_the_offset_to_n():
    order = drawn("permutation", "n=10").tolist()
    assert sorted(order) == list(range(10))
    assert drawn("permutation", "n=1e1", "--offset", 7).tolist() == order[7:]
    assert drawn("permutation", "n=10", "--offset", 10).tolist() == []
    assert drawn("permutation", "n=10", "--count", 3).tolist() == order[:3]
    assert drawn("permutation", "n=10", "--shape", "2,5", "--box", "1:,:").tolist() == [order[5:]]
    assert drawn("permutation", "n=10", "inverse=1").tolist() == np.argsort(order).tolist()
    rows = drawn("permutation", "n=10", "--streams", 2, "--dtype", "u8")
    assert rows.shape == (2, 10) and rows[0].tolist() == order
    assert (drawn("permutation", "n=10", "--columns", "a,b") == rows.T).all()


def test_the_end_of_the_longest_permutation():
    assert len(set(drawn("permutation", f"n={2**63}", "--offset", 2**63 - 3))) == 3


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("permutation", "n is required"),
        ("permutation n=0", "n=0 is out of range"),
        ("permutation n=2.5", "n must be"),
        ("permutation n=10 --count 11", "count 11"),
        ("permutation n=10 --offset 11", "offset 11"),
        ("permutation n=10 --offset 10 --count 1", "offset 10"),
        ("permutation n=10 --shape 3,4", "count 12"),
        ("permutation n=10 --count endless", "ends after n values"),
        ("permutation n=300 --dtype u8", "u8"),
        ("permutation n=10 --engine sobol", "sobol"),
        ("gamma shape=2 --engine sobol", "sobol"),
        ("normal --engine sobol --shape 1024,8", "needs dims"),
        ("normal --engine sobol --origin 4", "origin"),
        ("normal dims=21202 --engine sobol", "dims=21202 is out of range"),
        ("normal mean=1,5,9 --engine sobol", "mean"),
        ("weighted-sample weights=1,0,0 k=2", "k=2"),
        ("multivariate-hypergeometric colors=1.5,2 nsample=1", "colors[0]=1.5"),
        ("multivariate-hypergeometric colors=1,000,2,000 nsample=1", "thousands separator"),
        ("brownian-path times=2,1", "times[1]=1"),
    ],
)
def test_refusals(command, cause):
    assert cause in refused(*command.split())


def test_unscrambled_points_are_scipys():
    points = drawn("uniform", "dims=64", "scramble=0", *SOBOL, "--count", 32)
    assert np.abs(points - qmc.Sobol(64, scramble=False).random(32)).max() <= 2.0**-53


@pytest.mark.parametrize(
    ("asked", "shape"),
    [
        ("normal --engine sobol --count 4", (4,)),
        ("normal --engine sobol --count 4 --streams 2", (2, 4)),
        ("normal dims=1 --engine sobol --count 4", (4, 1)),
        ("normal dims=5 --engine sobol --shape 2,3", (2, 3, 5)),
        ("brownian-path times=1 --engine sobol --shape 2,3", (2, 3, 1)),
        ("brownian-path times=0.5,1 --count 4", (4, 2)),
        ("multinomial n=3 weights=1 --count 4", (4, 1)),
        ("weighted-sample weights=1,2,3 k=1 --count 4", (4, 1)),
        ("permutation n=7 --offset 2", (5,)),
    ],
)
def test_a_file_and_its_replay_have_the_shape(daemon, tmp_path, asked, shape):
    file, receipt = tmp_path / "values.npy", tmp_path / "receipt"
    daemon.randc(*asked.split(), "--transport=socket", "--output", file, "--receipt", receipt)
    assert np.load(file).shape == shape
    assert randc("replay", f"@{receipt}", "--format", "npy").stdout == file.read_bytes()


def test_columns_of_sobol_points_are_not_taken_for_coordinates():
    assert "write dims=D" in randc("uniform", *SOBOL, "--columns=x,y", "--seed=1").stderr
    assert randc("uniform", "dims=2", *SOBOL, "--columns=x,y", "--seed=1").stderr == ""


@pytest.mark.parametrize("dtype", ["i64", "i32", "u8"])
@pytest.mark.parametrize(
    ("asked", "total"),
    [
        ("multinomial n=100 weights=1,2,3", 100),
        ("multivariate-hypergeometric colors=50,60,70 nsample=90", 90),
        ("weighted-sample weights=1,0,3,4 k=3", 0 + 2 + 3),
    ],
)
def test_integer_vectors_in_every_format(asked, total, dtype):
    request = [*asked.split(), "--dtype", dtype, "--count", 1001]
    rows = drawn(*request)
    assert rows.shape == (1001, 3) and (rows.sum(axis=1) == total).all()
    assert randc(*request, "--seed=1", "--format", "raw").stdout == rows.tobytes()
    for name, separator in ("text", " "), ("csv", ","):
        text = randc(*request, "--seed=1", "--format", name).stdout
        assert (np.loadtxt(io.StringIO(text), rows.dtype, delimiter=separator) == rows).all()
    table = randc(*request, "--seed=1", "--columns=a,b").stdout.splitlines()
    assert table[0] == "a_0,a_1,a_2,b_0,b_1,b_2"
    assert table[-1].split(",")[:3] == list(map(str, rows[-1]))


def test_colors_and_times_come_from_files():
    assert read("color,count\r\nred,5\r\nblue,10\r\n", COLORS) == [5, 10]
    assert read(saved(np.array([5, 10], ">u2")), COLORS) == [5, 10]
    assert read("step,time\n1,0.25\n2,0.5\n3,1\n", TIMES, column="time") == [0.25, 0.5, 1]
    assert read(saved(np.linspace(0, 1, 3, dtype="f4")), TIMES) == [0, 0.5, 1]


def test_list_shows_what_an_engine_has():
    text = randc("list", "sobol").stdout
    assert re.search(r"^  normal .* dims=1\s+scramble=1$", text, re.MULTILINE)
    assert "brownian-path" in text and "gamma" not in text and "philox" not in text
