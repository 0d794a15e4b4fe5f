"""Arrays from @FILE, saved as people save them."""

import numpy as np
import pytest

from support import randc

WEIGHTS = [0.5, 1234.25, 0.0, 3.0]


@pytest.fixture
def read(tmp_path):
    """Gives the numbers that randc took from a file, or with status=2 its complaint."""

    def through_receipt(content, words=("categorical", "weights"), status=0):
        path = tmp_path / "my numbers.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        done = randc(
            *words[:-1],
            f"{words[-1]}=@{path}",
            *("--seed", 1, "--count", 0, "--receipt", "-"),
            status=status,
        )
        if status:
            return done.stderr
        return [float(x) for x in done.stdout.split(f":{words[-1]}=")[1].split(":")[0].split(",")]

    return through_receipt


@pytest.mark.parametrize(
    "content",
    [
        "0.5\n1234.25\n0\n3\n",
        "0.5\r\n1234.25\r\n0\r\n3",
        "0.5\r1234.25\r0\r3\r",
        "\ufeff0.5\n1234.25\n0\n3\n",
        "\ufeffweight\r\n\r\n0.5\r\n1234.25\r\n\r\n0\r\n3\r\n\r\n",
        "weight\r\n0.5\r\n1234.25\r\n0\r\n3\r\n".encode("utf-16"),
        "\ufeff0.5\n1234.25\n0\n3\n".encode("utf-16-be"),
        "Gewicht für 2024 [kg]\n0.5\n1234.25\n0\n3\n".encode("cp1252"),
        "权重\n0.5\n1234.25\n0\n3\n",
        'Survey results\n\n"weight"\n"0.5"\n"1234.25"\n"0"\n"3"\n',
        "# weight\n5.000000000000000000e-01\n1.23425E+03 # most\n0\n+3\n",
        "  .5\xa0\n\t1234.25 \n 0.\n03\n",
        "weight,,\n0.5,,\n1234.25,,\n,,\n0,,\n3,,\n",
        "0.5,1234.25,0,3",
        "0.5, 1234.25,0 , 3,\n",
        "a,b,c,d\n0.5,1234.25,0,3\n",
        '"0.5","1234.25","0","3"\n',
        "sep=;\nw1;w2;w3;w4\n0.5;1234.25;0;3\n",
        "0.5\t1234.25\t0\t3\n",
        "0.5  1234.25 0 3\n",
        "0.5, 1234.25,\n0, 3\n",
        "[\n  0.5,\n  1234.25,\n  0,\n  3\n]\n",
    ],
)
def test_ordinary_forms(read, content):
    assert read(content) == WEIGHTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("0,5\n0,25\n", "line 1: '0,5' is ambiguous: it may have a decimal comma"),
        ("weight\r\n1\r\n2,5\r\n", "line 3: '2,5' is ambiguous: it may have a decimal comma"),
        ("0,5;0,25", "decimal comma"),
        ("0,5\t0,25", "decimal comma"),
        ("0,5 0,25", "decimal comma"),
        ("0,5, 0,25", "decimal comma"),
        ('"0,5","0,25"', "decimal comma"),
        ('"0,5"\n"0,25"', "decimal comma"),
        ("0,5,\n0,25,\n", "decimal comma"),
        ("0,05,0,95", "decimal comma"),
        ("1.234,5\n2.345,5\n", "decimal point"),
        ("12\n1,234.5\n", "thousands separator"),
        ("1 000\n2 000\n", "thousands separator"),
        ("5;1.234;2.000", "its points may be thousands separators"),
        ("id,weight\n0,0.5\n1,0.25\n", "line 2: '0,0.5' has several columns"),
        ("apple,0.5\npear,0.25\n", "line 1: 'apple' is not a number"),
        ("1,,3", "empty field"),
        ('weight\n""\n2\n', "line 2"),
        ("1\n2\ntotal\n", "line 3: 'total' is not a number"),
        ("weight\nmany\n2\n", "line 2: 'many' is not a number"),
        ("N/A\n2\n", "line 1: 'N/A' is not a number"),
        ("#DIV/0!\n2\n", "line 1: '#DIV/0!' is not a number"),
        ("O.5\n2\n", "line 1: 'O.5' is not a number"),
        ("$5\n2\n", "line 1: '$5' is not a number"),
        ("50%\n50%\n", "'50%' is not a number"),
        ("1\n1e999\n", "line 2: '1e999' is not a number that fits a double"),
        ("nan\n2\n", "weights[0]=nan is out of range"),
        ("1\n-2\n", "weights[1]=-2 is out of range; its range"),
        ("", "no numbers"),
        ("weight\n", "no numbers"),
        (b"\x93NUMPY\x01\x00v\x00", "not a text file"),
    ],
)
def test_doubtful_forms_are_refused_with_the_cause(read, content, cause):
    assert cause in read(content, status=2)


@pytest.mark.parametrize(("header", "told"), [("about 1", True), ("\uff11", True), ("w", False)])
def test_a_header_that_may_be_a_weight_is_not_skipped_silently(header, told):
    done = randc("categorical", "weights=@-", "--seed", 1, input=f"\n{header}\n2\n3\n")
    note = "randc: weights=@-: skipped line 2 as a header, and read 2 numbers\n"
    assert done.stderr == (note if told else "")


@pytest.mark.parametrize("content", ["4,1\n1,3\n", "x y\n4 1\n1 3\n", "[[4, 1],\n [1, 3]]"])
def test_cov_may_be_a_square_table(read, content):
    assert read(content, ("multivariate-normal", "mean=0,0", "cov")) == [4, 1, 1, 3]


def test_cov_with_decimal_commas_is_refused(read):
    words = ("multivariate-normal", "mean=0,0", "cov")
    assert "decimal comma" in read("4,0\n1,5\n1,5\n3,0\n", words, status=2)


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    for path, cause in ((tmp_path / "absent", "No such file"), (tmp_path, "Is a directory")):
        assert f"{path}: {cause}" in randc("categorical", f"weights=@{path}", status=2).stderr


def test_standard_input_is_a_file():
    request = ("--seed", 1, "--count", 100)
    piped = randc("categorical", "weights=@-", *request, input="1\n0\n3\n").stdout
    assert piped == randc("categorical", "weights=1,0,3", *request).stdout


def test_a_million_weights_draw_and_replay(tmp_path):
    (tmp_path / "weights").write_text("2\n" * 2**19 + "1\n" * 2**19)
    request = "categorical weights=@weights --seed 1 --count 1e5 --output a.npy --receipt receipt"
    assert randc(*request.split(), cwd=tmp_path).stderr == ""
    values = np.load(tmp_path / "a.npy")
    assert abs((values >= 2**19).sum() - 33333) <= 5 * 149
    replayed = randc("replay", "@receipt", "--format", "npy", cwd=tmp_path).stdout
    assert replayed == (tmp_path / "a.npy").read_bytes()
