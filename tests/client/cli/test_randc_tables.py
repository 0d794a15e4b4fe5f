"""Arrays from tables: labels, row names, totals, and @FILE:COLUMN."""

import csv
import io

import pytest
from randc_files import COV, read, refusal

from support import randc


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
@pytest.mark.parametrize("header", [[], [("name", "weight")]])
@pytest.mark.parametrize(
    "labels",
    [
        ("red", "dark green", "blue"),
        ("a, b", "c; d", "e\tf"),
        ('the "big" one', "it's", '5" pipe'),
        ("two\nlines", "x\r\n4\r\ny", "z"),
        ("C#", "Item #2", "No # here"),
        ("1st", "42", "v1.2"),
        ("Run 1", "Run 2", "Run 3"),
        ("2024-01-31", "2024-02-29", "2024-03-31"),
        ("NA", "ZA", "Summer"),
        ("红", "绿", "蓝"),
    ],
)
def test_labels_beside_weights(separator, quoting, header, labels):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, quoting=quoting)
    writer.writerows([*header, *zip(labels, (1, 0, 3), strict=True)])
    assert read(file.getvalue()) == [1, 0, 3]


@pytest.mark.parametrize(
    "content",
    [
        "weight,name\n1,red\n0,green\n3,blue\n",
        "name, weight\nred, 1 # most\n# no pink\ngreen, 0\nblue, 3\n",
        "Colours\nname,weight,note\nred,1,new\ngreen,0\nblue,3,\n",
        ",,\n,name,weight\n,red,1\n,green,0\n,blue,3\n",
        '"#ff0000",1\n"# 2",0\n"#N/A",3\n',
        "red 1\ngreen 0\nblue 3\n",
        # pandas: to_csv, and print
        ",weight\n0,1\n1,0\n2,3\n",
        ",0\n7,1.0\n2,0.0\n5,3.0\n",
        ",0\nred,1\ngreen,0\nblue,3\n",
        "\tname\tweight\n0\tred\t1\n1\tgreen, dark\t0\n2\tblue\t3\n",
        "Unnamed: 0,weight\n0,1\n1,0\n2,3\n",
        ",0,1,2\n0,1,0,3\n",
        "0    1\n1    0\n2    3\ndtype: int64\n",
        "red      1\ngreen    0\nblue     3\nName: weight, dtype: int64\n",
        "   0\n0  1\n1  0\n2  3\n",
        "   a  b  c\n0  1  0  3\n",
        # R: print, write.csv, write.csv2 and write.table
        "[1] 1 0 3\n",
        " [1] 1 0\n [3] 3\n",
        "  red green  blue \n    1     0     3 \n",
        "     [,1]\n[1,]    1\n[2,]    0\n[3,]    3\n",
        "     [,1] [,2] [,3]\n[1,]    1    0    3\n",
        "   name weight\n1   red      1\n2 green      0\n3  blue      3\n",
        '"","x"\n"1",1\n"2",0\n"3",3\n',
        '"","V1","V2","V3"\n"1",1,0,3\n',
        '"";"name";"weight"\n"1";"red";1\n"2";"green";0\n"3";"blue";3\n',
        '"x"\n"1" 1\n"2" 0\n"3" 3\n',
        '"1" 1\n"2" 0\n"3" 3\n',
        '"V1" "V2" "V3"\n"1" 1 0 3\n',
        '"name" "weight"\n"1" "a \\"b\\" c" 1\n"2" "green" 0\n"3" "blue" 3\n',
    ],
)
def test_only_the_weights_are_read(content):
    assert read(content) == [1, 0, 3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,a,b\nred,1,2\nblue,3,4\n", "(2 'a', 3 'b'); choose one as @FILE:COLUMN"),
        ("name,a,b\nred,1,2\n", "(2 'a', 3 'b'); choose one as @FILE:COLUMN"),
        ("0,0.25\n1,0.75\n", "line 1: '0,0.25' has several columns"),
        ("id,weight\n1,50%\n2,50%\n", "several columns"),
        ("id;weight\n1;0,5\n2;0,25\n", "several columns"),
        ("id,weight\n1,high\n2,low\n3,5\n", "several columns"),
        (",name\n0,red\n1,blue\n", "line 2: 'red' is not a number"),
        ("name,weight\nred,1\ngreen,\nblue,3\n", "line 3: the cell under 'weight' is empty"),
        ('"a\nb",1\ngreen,many\nblue,3\n', "line 3: 'many' is not a number"),
        ("red,\ngreen,0\nblue,3\n", "line 1: 'red,' has an empty field"),
        ("5kg,red\n0,green\n3,blue\n", "line 1: '5kg' is not a number"),
        ("red,\uff11\ngreen,0\nblue,3\n", "line 1: '\uff11' is not a number"),
        (",5\nred,1\nblue,3\n", "line 1: ',5' is ambiguous"),
        ("name,weight\nred,0,5\nblue,1,5\n", "line 2: 'red,0,5' has 3 cells, but line 1 has 2"),
        ("red;0,5\nblue;1,5\n", "decimal comma"),
        ("red 0,5\nblue 1,5\n", "line 1: 'red 0,5' is ambiguous"),
        ("red;1.234\nblue;5\n", "thousands separators"),
        ("name,weight\nred,1\n#00ff00,2\nblue,3\n", "line 3: its # may start a label"),
        ("#ff0000,1\n#00ff00,2\n", "line 2: its # may start a label"),
        ("id,colour,weight\n1,#ff0000,5\n2,#00ff00,7\n", "its # may start a label"),
        ("red,1\nblue,3\nTotal,4\n", "line 3: 'Total,4' has a total"),
        ("red,1\nblue,3\nTOTAL:,9\n", "line 3: 'TOTAL:,9' has a total"),
        ("Grand total;4\nred;1\nblue;3\n", "line 1: 'Grand total;4' has a total"),
        ("a,1\nb,3\nSubtotal,4\nc,9\n", "line 3: 'Subtotal,4' has a total"),
        ("red,1\nblue,3\n,4\n", "line 3: ',4' has a total"),
        ("0,1\nred,1\ngreen,0\nblue,3\n", "line 1: '0,1' may be pandas' header"),
        ("token,n\na,1\n##ing,2\nb,3\n", "line 3: its # may start a label"),
        ("token\tn\na\t1\n#\t2\nb\t3\n", "line 3: its # may start a label"),
        ("id,weight\n10,USD 5\n20,USD 6\n", "line 1: only column 1 'id' holds numbers"),
        ("id,keep\n10,True\n20,False\n", "line 1: only column 1 'id' holds numbers"),
        ("sku,name,weight\n11,a,\n12,b,\n", "line 1: only column 1 'sku' holds numbers"),
        ("red,?\ngreen,2\nblue,3\n", "line 1: '?' is not a number"),
        ("red,\u2014\ngreen,2\nblue,3\n", "line 1: '\u2014' is not a number"),
        ("name weight\nlight red 1\nblue 2\n", "has 2 cells, but line 2 has 3"),
        ('"1" 0.2 0.8\n', "line 1: the quoted '1' may be a row name"),
        ("[[1]]\n[1] 0.2\n", "line 2: '0.2' is out of step"),
        ("[1] 1 2\n[5] 3\n", "line 2: '3' is out of step"),
        ("0   0.0\n   ... \n99  9.0\nLength: 100, dtype: float64\n", "line 2"),
    ],
)
def test_doubtful_tables_are_refused_with_the_cause(content, cause):
    assert cause in refusal(content)


def test_pandas_column_names_are_not_taken_for_a_row():
    assert "may be pandas' header" in refusal("0,1,2\n2,8,4\n3,7,4\n", column=2)


def test_a_label_may_be_the_word_total():
    assert read("the,9\ntotal,2\nsum,1\nof,5\n") == [9, 2, 1, 5]
    assert read("few,5\nsome,2\nall,1\n") == [5, 2, 1]


@pytest.mark.parametrize(
    "content",
    [
        ",a,b\na,4.0,1.0\nb,1.0,3.0\n",
        ",0,1\n0,4,1\n1,1,3\n",
        "asset;a;b\na;4;1\nb;1;3\n",
        "a,4,1\nb,1,3\n",
        "   0    1\n0  4  1.0\n1  1  3.0\n",
        "  a b\na 4 1\nb 1 3\n",
        "a,b\na,4,1\nb,1,3\n",
        "id,7,9\n7,4,1\n9,1,3\n",
        "     [,1] [,2]\n[1,]    4    1\n[2,]    1    3\n",
        '"","V1","V2"\n"1",4,1\n"2",1,3\n',
        '"V1" "V2"\n"1" 4 1\n"2" 1 3\n',
    ],
)
def test_a_covariance_may_have_labels(content):
    assert read(content, COV) == [4, 1, 1, 3]


def test_a_covariance_may_have_only_pandas_column_names():
    assert read("0,1\n4,1\n1,3\n", COV, warning="skipped line 1") == [4, 1, 1, 3]


def test_a_covariance_has_its_rows_and_columns_in_one_order():
    assert "line 2: 'b' is row 1 but column 2" in refusal(",a,b\nb,2,1\na,1,2\n", COV)


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("id,weight,age\n1,1,N/A\n2,0,\n3,3,7\n", "weight"),
        ("id,weight,age\n1,1,5\n2,0,6\n3,3,7\n", "2"),
        ("5 1\n6 0\n7 3\n", "2"),
        (",,5,1\n,,6,0\n,,7,3\n", "4"),
        ("weight\n1\n0\n3\n", "weight"),
        ("my weight\n1\n0\n3\n", "my weight"),
        ("n,mass [kg]\n5,1\n6,0\n7,3\n", "mass [kg]"),
        ('n,"a, ""b"""\n5,1\n6,0\n7,3\n', 'a, "b"'),
        ("n,a:b\n5,1\n6,0\n7,3\n", "a:b"),
        ("n,95% share\n5,1\n6,0\n7,3\n", "95% share"),
        ("name,2023,2024\nred,5,1\ngreen,6,0\nblue,7,3\n", "2024"),
        ("2023,2024\n5,1\n6,0\n7,3\n", "2024"),
        (",0,1\n0,1,5\n1,0,6\n2,3,7\n", "0"),
        (",0,1\n0,5,1\n1,6,0\n2,7,3\n", "#3"),
        ('"a" "b"\n"1" 5 1\n"2" 6 0\n"3" 7 3\n', "b"),
        ('"a" "b"\n"1" 5 1\n"2" 6 0\n"3" 7 3\n', "3"),
    ],
)
def test_a_column_by_name_or_number(content, column):
    assert read(content, column=column) == [1, 0, 3]


@pytest.mark.parametrize("column", ["2", "#2"])
@pytest.mark.parametrize("top", [10, 0.5])
def test_a_position_under_a_likely_header_of_numbers_gets_a_warning(column, top):
    content = f"t,{top},20\n0.1,1.5,5\n0.2,2.5,6\n"
    assert read(content, column=column, warning="line 1: .* header") == [top, 1.5, 2.5]


@pytest.mark.parametrize(
    ("content", "column", "cause"),
    [
        ("a,b\n1,2\n", "c", "no column 'c'; its columns are 1 'a', 2 'b'"),
        ("a,b\n1,2\n", "3", "no column '3'"),
        ("a,b\n1,2\n", "", "no column ''"),
        ("red,0\nblue,3\n", "0", "no column '0'; its columns are 1, 2, and no header"),
        ("a,a\n1,2\n", "a", "several columns (1 'a', 2 'a')"),
        (",0,1\n0,5,1\n1,6,0\n", "1", "choose by position, as @FILE:#3"),
        ("a,b\n1,2\n3,4,5\n", "b", "line 3: '3,4,5' has 3 cells"),
        ("a b c\n1 2 3\n4 5\n", "b", "line 3: '4 5' has 2 cells"),
        ("name,b\nred,2\nblue,3\n", "name", "line 2: 'red' is not a number"),
        ("a,b\n1,2\n", "\x1b[2J", "no column '?[2J'"),
    ],
)
def test_a_doubtful_column_is_refused(content, column, cause):
    assert cause in refusal(content, column=column)


@pytest.mark.parametrize("words", [("dirichlet", "alpha"), (*COV[:1], "cov=1,0,0,1", "mean")])
def test_every_array_parameter_takes_a_column(words):
    assert read("name,a,b\nx,1,2\ny,3,4\n", words, column="b") == [2, 4]


def test_the_longest_name_that_a_file_has_wins(tmp_path):
    def weights(source, **options):
        words = (f"weights=@{source}", "--seed", 1, "--count", 0, "--receipt", "-")
        receipt = randc("categorical", *words, cwd=tmp_path, **options).stdout
        return receipt.split("weights=")[1].split(":")[0]

    (tmp_path / "w").write_text("a,b\n1,2\n3,4\n")
    assert weights("w:b") == "2.0,4.0"
    (tmp_path / "w:b").write_text("c\n5\n6\n")
    assert weights("w:b") == weights("w:b:c") == "5.0,6.0"
    assert weights("-:2", input="1 7\n2 8\n") == "7.0,8.0"
