"""Arrays from @FILE, saved as people save them."""

import numpy as np
import pytest
from randc_files import COV, read, refusal

from support import randc

WEIGHTS = [0.5, 1234.25, 0.0, 3.0]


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
        "Weights, in kg\n0.5, 1234.25,\n0, 3\n",
        "my weights\n0.5 1234.25 0 3\n",
        "Survey\nSecond wave\n\nweight\n0.5\n1234.25\n0\n3\n",
        'Survey\n""\nweight\n0.5\n1234.25\n0\n3\n',
        ",Weights,,\n0.5,1234.25,0,3\n",
        "weight,notes\n0.5,\n1234.25,\n0,\n3,\n",
        '"0.5, 1234.25, 0, 3"\n',
        "[0.5 1234.25 0 3];\n",
        "[[0.5]\n [1234.25]\n [0]\n [3]]\n",
        "'0.5\n'1234.25\n'0\n'3\n",
    ],
)
def test_ordinary_forms(content):
    assert read(content, warning="^$|as a header") == WEIGHTS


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
        ("1, 2, #N/A, 4, 5", "line 1: '#N/A' is not a number"),
        ("Err:502\n2\n", "line 1: 'Err:502' is not a number"),
        ("<NA>\n2\n", "line 1: '<NA>' is not a number"),
        ("a,b,c,d\n1,2,3,\n", "line 2: the cell under 'd' is empty"),
        ("a, b, c, d\n1, 2, 3,\n", "line 2: the cell under 'd' is empty"),
        ("a;b;c;d\n1;2;3\n", "line 2: the cell under 'd' is empty"),
        ("a\tb\tc\n\t\t3\n", "line 2: the cell under 'a' is empty"),
        ("a,b,c\n1,2,\n3,4,5\n", "several columns"),
        ("a,b\n0,5,0,25\n", "line 2: '0,5,0,25' has 4 cells, but line 1 has 2"),
        ("weight\n1,5\n2,5\n", "decimal comma"),
        ("weight\n1 234\n2 345\n", "thousands separator"),
        ("1\xa0234 5\xa0678", "thousands separator"),
        ("< 5\n< 7\n", "line 1"),
        ("1,2,#DIV/0!,4", "line 1: '#DIV/0!' is not a number"),
        ("5 kg\n7 kg\n", "line 1"),
        ("1, 2,\nmany, 4\n", "line 2: 'many' is not a number"),
        ("[0 1 2 ... 1998 1999]", "leaves numbers out"),
        ("", "no numbers"),
        ("weight\n", "no numbers"),
        (b"\x1f\x8b\x08\x00", "not a text file"),
    ],
)
def test_doubtful_forms_are_refused_with_the_cause(content, cause):
    assert cause in refusal(content)


ERRORS = "#N/A #NV #n/a #DIV/0! #¡DIV/0! #¿NOMBRE? #ДЕЛ/0! #\u041d/Д #ÉRTÉK! #名前? ### ########"


@pytest.mark.parametrize("error", [*ERRORS.split(), "#N/A N/A"])
@pytest.mark.parametrize(
    ("form", "line"),
    [
        ("1\n{}\n3\n", 2),
        ("{} \n2\n3\n", 1),
        ("weight\r\n1\r\n2\r\n{}\r\n", 4),
        ("1, 2, {}, 4, 5", 1),
        ("{}; 2; 3", 1),
        ("1 2 {} 4", 1),
        ("red,{}\ngreen,2\nblue,3\n", 1),
        ("weight\tname\n1\tred\n{}\tdark green\n", 3),
    ],
)
def test_a_spreadsheet_error_is_not_a_comment(error, form, line):
    assert f"line {line}: '{error.split()[0]}" in refusal(form.format(error))


def test_an_error_in_a_windows_code_page_is_refused():
    assert "line 2: '#?DIV/0!'" in refusal("1\n#¡DIV/0!\n3\n".encode("cp1252"))


@pytest.mark.parametrize(
    "comment",
    ["#", "# N/A", "#comment", "#0.5", "#Two words", "#Run 1", "#вес", "#kg/m3", "## 2", "#---"],
)
@pytest.mark.parametrize("form", ["{0}\n1\n{0}\n0 {0}\n3{0}\n", "weight\n1, 0, {0}\n3\n"])
def test_comments(comment, form):
    assert read(form.format(comment)) == [1, 0, 3]


def test_a_banner_is_a_comment():
    banner = "#######\n# run #\n#######\n"
    assert read(f"{banner}1\n0\n{banner}3\n") == [1, 0, 3]


@pytest.mark.parametrize(
    ("content", "numbers", "warning"),
    [
        ("0\n0.25\n0.75\n", [0, 0.25, 0.75], "line 1: .* such as pandas' 0"),
        ("2024\n1\n3\n", [2024, 1, 3], "line 1: .* header"),
        ("name,2024\nred,1\nblue,3\n", [2024, 1, 3], "line 1: .* header"),
        ("name,0\nred,1\nblue,3\n", [0, 1, 3], "line 1: .* header"),
        ("red,about 1\ngreen,0\nblue,3\n", [0, 3], "skipped line 1"),
        ("0.2\n0.3\n0.5\n\n1\n", [0.2, 0.3, 0.5, 1], "line 5: .* total"),
        ("k,0\na,5\nb,7\n", [0, 5, 7], "line 1: .* such as pandas' 0"),
        ("x,y\n1,\n2,\n", [1, 2], "line 2: .* row index"),
        ("min,max,sum\n1,2,3\n", [1, 2, 3], "line 2: .* total"),
        ("name,w\na,1\n# of cats,2\nb,3\n", [1, 3], "line 3: .* quote a label"),
        ("#" * 40 + "\n1\n2\n", [1, 2], "line 1: .* too narrow"),
        ("1\n\n#####\n\n2\n", [1, 2], "line 3: .* too narrow"),
        ("a b\n1 0.2 0.8\n", [1, 0.2, 0.8], "line 2: .* row index"),
        ("x\n1\t0.2\n2\t0.8\n", [0.2, 0.8], "line 1: .* row names"),
        ("1,0,#x,3\n", [1, 0], "line 1: .* comment"),
        ("1\n# note\n#####\n3\n", [1, 3], "line 3: .* too narrow"),
    ],
)
def test_another_likely_reading_gets_a_warning(content, numbers, warning):
    assert read(content, warning=warning) == numbers


@pytest.mark.parametrize(("header", "told"), [("about 1", True), ("\uff11", True), ("w", False)])
def test_a_header_that_may_be_a_weight_is_not_skipped_silently(header, told):
    done = randc("categorical", "weights=@-", "--seed", 1, input=f"\n{header}\n2\n3\n")
    note = "randc: weights=@-: skipped line 2 as a header, and read 2 numbers\n"
    assert done.stderr == (note if told else "")


@pytest.mark.parametrize("content", ["4,1\n1,3\n", "x y\n4 1\n1 3\n", "[[4, 1],\n [1, 3]]"])
def test_cov_may_be_a_square_table(content):
    assert read(content, COV) == [4, 1, 1, 3]


def test_cov_with_decimal_commas_is_refused():
    assert "decimal comma" in refusal("4,0\n1,5\n1,5\n3,0\n", COV)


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
