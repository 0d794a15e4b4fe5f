"""A parameter for each value, lists of streams, boxes and narrow dtypes, and their receipts."""

import os
import resource

import ml_dtypes
import numpy as np
import pytest
from randc_files import drawn, refused, saved

from support import SANITIZERS, randc

RATES = np.array([[1, 5, 9], [0, 300, 40]])
BIG = [2**53 + 1, 2**63 + 1, 2**64 - 1]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(content, name="numbers"):
    with open(name, "wb") as opened:
        opened.write(content.encode() if isinstance(content, str) else saved(content))
    return f"@{name}"


def same(one, other):
    return (one.dtype, one.shape, one.tobytes()) == (other.dtype, other.shape, other.tobytes())


def one_by_one(rates, *more):
    """Each value from a request of its own, which has no array."""
    return np.array(
        [drawn("poisson", f"lambda={x}", "--offset", i, *more)[0] for i, x in enumerate(rates)]
    )


@pytest.fixture(scope="module")
def expected():
    return one_by_one(RATES.flat)


@pytest.mark.parametrize(
    "typed", ["1,5,9,0,300,40", "[1,5,9,0,300,40]", "[ 1, 5.0, 9, 0, 3e2, 40, ]", "1,5,9,0,300,40,"]
)
def test_a_typed_list_gives_each_value_its_parameter(typed, expected):
    assert same(drawn("poisson", f"lambda={typed}"), expected)
    assert same(drawn("poisson", f"lambda={typed}", "--count", 6), expected)


@pytest.mark.parametrize(
    "typed",
    ["1,000", "0,5", "10,20", "-1,5", "1,500,000", "1,234.5", "1.234,5", "2,5e3", "5,1,000"],
)
def test_a_list_that_could_be_one_number_needs_brackets(typed):
    assert f"a list as [{typed}]" in refused("normal", f"mean={typed}")
    numbers = drawn("normal", f"mean=[{typed}]", "stddev=0")
    assert numbers.tolist() == [float(x) for x in typed.split(",")]


@pytest.mark.parametrize("typed", ["0.5,1", "1,2.5", "1,-5", "1, 5", "5,", "0.125,5", "1,20,300"])
def test_other_lists_need_none(typed):
    numbers = drawn("normal", f"mean={typed}", "stddev=0")
    assert numbers.tolist() == [float(x) for x in typed.rstrip(",").split(",")]


def test_weights_need_no_brackets_but_take_them():
    assert same(*(drawn("categorical", f"weights={w}", "--count", 50) for w in ("1,5", "[1, 5]")))


@pytest.mark.parametrize("code", ["<f8", ">f8", "<f4", "<f2", "<i8", ">i4", "<i4", "<u8", "<u2"])
@pytest.mark.parametrize("layout", "CF")
def test_a_npy_file_gives_its_shape(code, layout, expected):
    source = file(np.array(RATES, code, order=layout))
    assert same(drawn("poisson", f"lambda={source}"), expected.reshape(2, 3))


def test_fortran_order_on_three_axes():
    means = np.asfortranarray(np.arange(24.0).reshape(2, 3, 4))
    assert same(drawn("normal", f"mean={file(means)}", "stddev=0"), np.ascontiguousarray(means))


def test_columns_pipes_and_names_with_colons(expected):
    rows = "".join(f"{i + 7},{x}\r\n" for i, x in enumerate(RATES.flat))
    assert same(drawn("poisson", "lambda=" + file("cell,rate\r\n" + rows) + ":rate"), expected)
    file("1\n", "numbers:rate")
    assert same(drawn("poisson", "lambda=@numbers:rate"), expected[:1])
    pairs = np.asfortranarray(np.stack([RATES.ravel() + 1, RATES.ravel()], 1))
    assert same(drawn("poisson", f"lambda={file(pairs)}:2"), expected)
    assert same(drawn("poisson", "lambda=@-", input=saved(RATES.ravel())), expected)


@pytest.mark.parametrize(
    "text",
    [
        "1,5,9\n0,300,40\n",
        "1 5 9\n0 300 40\n",
        ",0,1,2\n0,1,5,9\n1,0,300,40\n",
        "site;a;b;c\nnorth;1;5;9\nsouth;0;300;40\n",
        "[[  1   5   9]\n [  0 300  40]]\n",
    ],
)
def test_a_grid_in_text_needs_its_shape(text, expected):
    assert same(drawn("poisson", f"lambda={file(text)}", "--shape", "2,3"), expected.reshape(2, 3))
    assert "with --shape" in refused("poisson", "lambda=@numbers")
    assert "3 rows of 2 numbers, not 2 of 3" in refused("poisson", "lambda=@numbers", "--shape=3,2")


def test_letter_case_counts_only_where_it_tells_columns_apart():
    source = file("ID,Rate,x,X\n7,1,2,3\n8,4,5,6\n")
    for name, numbers in (("rate", [1, 4]), ("x", [2, 5]), ("X", [3, 6])):
        assert drawn("normal", f"mean={source}:{name}", "stddev=0").tolist() == numbers


def test_a_grid_may_have_pandas_header():
    source = file("0,1,2\n1,5,9\n0,300,40\n")
    done = randc("normal", f"mean={source}", "stddev=0", "--shape", "2,3", "--seed", 1)
    assert list(map(float, done.stdout.split())) == RATES.ravel().tolist()
    assert "skipped line 1 as a header" in done.stderr


def test_a_blank_line_that_may_be_an_empty_cell_is_named():
    done = randc("poisson", "lambda=" + file("1\n5\n\n9\n"), "--seed", 1)
    assert len(done.stdout.split()) == 3 and "line 3: skipped it as blank" in done.stderr


@pytest.mark.parametrize(
    ("numbers", "dtype"),
    [([2**53 + 1, 2**63 + 1, 2**64 - 2], "u64"), ([1 - 2**63, 2**62 + 1], "i64")],
)
def test_bounds_keep_all_their_bits(numbers, dtype):
    code = dtype[0] + "8"
    for spell in (
        lambda xs, _: str(xs),
        lambda xs, name: file("bound\n" + "\n".join(map(str, xs)), name),
        lambda xs, name: file(np.array(xs, f"<{code}"), name),
        lambda xs, name: file(np.array(xs, f">{code}"), name),
    ):
        low, high = spell(numbers, "low"), spell([x + 1 for x in numbers], "high")
        assert drawn("integers", f"low={low}", f"high={high}", "--dtype", dtype).tolist() == numbers


def test_a_long_npy_file_is_not_copied():
    """It is past the limit of weights, and of the memory that randc may allocate."""
    length = 2**24 + 5
    means = np.lib.format.open_memmap("means.npy", "w+", "f8", (length,))
    means[-1] = 7
    means.flush()

    def limit():
        if not SANITIZERS:
            resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))

    request = ("normal", "mean=@means.npy", "stddev=0", "--dtype", "f16")
    values = drawn(*request, preexec_fn=limit)
    assert values.shape == (length,) and values[-1] == 7 and not values[:-1].any()
    assert "smaller than 128 MiB" in refused("categorical", "weights=@means.npy")


def test_a_bad_element_is_named_and_touches_no_file():
    rates = np.ones(10**6)
    rates[-2] = np.nan
    file("old", "out.npy")
    assert "lambda[999998]=nan" in refused("poisson", f"lambda={file(rates)}", "--output=out.npy")
    assert sorted(os.listdir()) == ["numbers", "out.npy"] and os.path.getsize("out.npy") == 3


@pytest.mark.parametrize("streams", [("--streams", 2), ("--stream-ids", "0,1")])
def test_an_array_is_for_one_stream_or_for_all(streams):
    shared = np.stack([one_by_one(RATES[0], "--stream", k) for k in (0, 1)])
    assert same(drawn("poisson", "lambda=1,5,9", *streams), shared)
    own = np.stack([one_by_one(RATES[k], "--stream", k) for k in (0, 1)])
    assert same(drawn("poisson", f"lambda={file(RATES)}", *streams), own)
    assert same(drawn("poisson", "lambda=1,5,9,0,300,40", "--count", 3, *streams), own)
    mixed = drawn("normal", "mean=@numbers", "stddev=0,0,0", *streams)
    assert mixed.tolist() == RATES.tolist()
    assert drawn("poisson", "lambda=@numbers", "--shape", "2,3", *streams).shape == (2, 2, 3)


def test_empty_arrays_give_empty_output():
    assert drawn("poisson", "lambda=[]").shape == (0,)
    assert drawn("poisson", f"lambda={file(np.zeros((0, 3)))}").shape == (0, 3)
    assert drawn("poisson", "lambda=1,5,9", "--stream-ids", "[]").shape == (0, 3)
    assert drawn("normal", "--shape", "4,5", "--box", "2:2,:").shape == (0, 5)


def test_stream_ids_in_every_spelling():
    ids = [7, 3, 900, 3, *BIG]
    rows = np.stack([drawn("normal", "--stream", k, "--count", 3) for k in ids])
    for source in (
        ",".join(map(str, ids)),
        str(ids),
        file("name,id\n" + "".join(f"cell,{k}\n" for k in ids), "ids.csv"),
        file(np.array(ids, ">u8"), "big.npy"),
        file(np.array(ids, "u8"), "ids.npy"),
    ):
        assert same(drawn("normal", "--stream-ids", source, "--count", 3), rows)
    for code in ("i8", "i2", "f8"):
        source = file(np.array([4, 0, 897], code))
        assert same(drawn("normal", "--stream", 3, "--stream-ids", source, "--count=3"), rows[:3])
    assert same(drawn("normal", "--stream-ids", 7, "--count", 3), rows[:1])
    assert drawn("normal", "--stream-ids", "100,200").shape == (2, 1)


@pytest.mark.parametrize(
    ("ids", "cause"),
    [
        (np.array([1, -2]), "element 1 is -2, which is not a whole number"),
        (np.array([1.5]), "element 0 is 1.5"),
        (np.array([True, False]), "a mask, not ids"),
        (np.array([np.nan]), "element 0 is nan"),
        (np.array([1, 2.0**53]), "may have been rounded"),
        (np.array([2.0**24], "f4"), "may have been rounded"),
        (RATES, "several columns"),
        ("id\n1\n1.23457E+15\n", "line 3, index 1: '1.23457E+15' may have been rounded"),
        ("9.007199254740992000e+15\n", "may have been rounded"),
        ("1\n-2\n", "line 2, index 1: '-2' is not a whole number"),
        ("name,id\na,\nb,\n", "line 2: the cell under 'id' is empty"),
        ("id,weight\na,1\nb,2\n", "the header suggests another"),
    ],
)
def test_bad_id_files(ids, cause):
    assert cause in refused("normal", "--stream-ids", file(ids))


@pytest.mark.parametrize(
    ("box", "part"),
    [
        ("1:3,0:4,2:5", np.s_[1:3, 0:4, 2:5]),
        (":,:3,4:", np.s_[:, :3, 4:]),
        ("[2:3, :, : 2]", np.s_[2:3, :, :2]),
    ],
)
def test_a_box_is_a_part_of_the_whole(box, part):
    whole = drawn("sphere", "--count", 120, "--streams", 2).reshape(2, 4, 5, 6, 3)
    shape = ("--shape", "4,5,6", "--streams", 2)
    assert same(drawn("sphere", *shape), whole)
    assert same(drawn("sphere", *shape, "--box", box), whole[(slice(None), *part)])


def test_an_array_has_the_box_s_shape(expected):
    box = ("--shape", "(2, 3)", "--box", ":,1:")
    part = expected.reshape(2, 3)[:, 1:]
    assert same(drawn("poisson", f"lambda={file(RATES[:, 1:])}", *box), part)
    assert same(drawn("poisson", "lambda=5,9,300,40", *box), part)
    assert "the box's shape is (2, 2)" in refused("poisson", f"lambda={file(RATES)}", *box)
    assert "shape (2, 3), but the shape is (3, 2)" in refused(
        "poisson", "lambda=@numbers", "--shape", "3,2"
    )
    assert "shape (2, 3), but with mean the shape is (3, 2)" in refused(
        "normal", f"mean={file(RATES.T, 'other')}", "stddev=@numbers"
    )


def test_the_longest_npy_header():
    shape = (0, *[10**15] + [1] * 6)
    text = ",".join(map(str, shape))
    assert drawn("sphere", "--shape", text, "--streams", 2).shape == (2, *shape, 3)
    wide = randc("bits", "--shape", ",".join(["0"] + ["1e19"] * 7), "--format", "npy").stdout
    assert len(wide) == 256 and wide[8:10] == bytes([246, 0]) and wide.endswith(b" \n")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("poisson lambda=1,5,9 --count 4", "lambda has length 3, but the count is 4"),
        ("poisson lambda=[5] --count 4", "lambda has length 1, but the count is 4"),
        ("poisson lambda=1,5,9 --count 4 --streams 2", "of one stream, or of all, in shape (2, 4)"),
        ("poisson lambda=1,5,9 --count endless", "cannot be endless"),
        ("poisson lambda=1,5,9 --streams 1e15", "does not fit in half of"),
        ("poisson lambda=1,-5,9", "lambda[1]=-5 is out of range"),
        ("poisson lambda=1,x,9", "'x' is not a number that fits a double, at index 1"),
        ("poisson lambda=[1,5", "'[1' is not a number"),
        ("poisson lambda=[1;5]", "put commas between"),
        ("poisson lambda=1,5,900 --dtype u8", "lambda[2]=900"),
        ("poisson lambda=1,5,9 --engine curand-philox", "lambda must be a number"),
        ("poisson lamda=1,5,9", "did you mean lambda?"),
        ("normal mean=1,5,9 stddev=1,2,3,4", "stddev has length 4, but with mean the count is 3"),
        ("binomial n=1,2.5,3 p=0.5", "'2.5' is not a 64-bit integer, at index 1"),
        ("integers low=[-1,1e19] high=5", "fit neither i64 nor u64"),
        ("integers low=[1e19,-1] high=5", "fit neither i64 nor u64"),
        ("sphere dims=2,3,4", "not an array"),
        ("normal --stream-ids 1,000", "thousands separator"),
        ("normal --stream-ids 7,-3", "'-3' is not a whole number from 0 to 2^64 - 1, at index 1"),
        ("normal --stream-ids 7,3 --streams 3", "--streams is 3, but --stream-ids has 2"),
        ("normal --stream-ids 7,3 --count endless", "endless"),
        ("normal --stream-ids 0,1 --stream 0xffffffffffffffff", "stream_ids[1]=1 is out of range"),
        ("normal --stream-ids @absent", "--stream-ids @absent: No such file"),
        ("normal --box 1:2", "--box needs --shape"),
        ("normal --shape 4,5 --box 0:4:2,:", "has a step"),
        ("normal --shape 4,5 --box 1:2", "has 1 for 2"),
        ("normal --shape 4,5 --box :,:,:", "has 3 for 2"),
        ("normal --shape 4,5 --box 1,:", "'1' is not a range"),
        ("normal --shape 4,5 --box :,2:6", "'2:6' is out of range: axis 1 has length 5"),
        ("normal --shape 4,5 --box :,6:", "out of range"),
        ("normal --shape 4,5 --box 3:2,:", "stops before it starts"),
        ("normal --shape 4,5 --box :-1,:", "whole numbers, from 0 to 4"),
        ("normal --shape 4,5 --count 4", "the count is 4, but --shape (4, 5) has 20 values"),
        ("normal --shape 4,5 --count endless", "endless"),
        ("normal --shape 1,1,1,1,1,1,1,1,1", "at most 8 axes"),
        ("normal --shape 1e10,1e10", "fewer than 2^64"),
        ("normal --shape 4x5", "'4x5' is not one"),
        ("normal --shape 1,000", "thousands separator"),
        ("normal --shape ()", "no axes"),
        ("normal --dtype bf16 --output out.npy", "cannot hold bf16; use --format raw"),
    ],
)
def test_refusals(command, cause):
    assert cause in refused(*command.split())
    assert os.listdir() == []


def test_a_file_of_one_number_with_a_comma_is_refused():
    assert "write a list as [0,5]" in refused("normal", "stddev=" + file("0,5\n"))
    assert drawn("normal", "stddev=" + file("[0,5]\n")).shape == (2,)


@pytest.mark.parametrize(
    ("asked", "dtype", "kind"),
    [
        ("normal stddev=100", "f16", np.float16),
        ("bernoulli p=0.3", "bool", np.bool_),
        ("integers low=0 high=256", "u8", np.uint8),
        ("integers low=-128 high=128", "i8", np.int8),
        ("integers low=0 high=65536", "u16", np.uint16),
        ("integers low=-32768 high=32768", "i16", np.int16),
        ("lognormal stddev=5", "bf16", ml_dtypes.bfloat16),
    ],
)
def test_narrow_dtypes_in_every_format(asked, dtype, kind):
    request = (*asked.split(), "--count", 20001)
    wide = drawn(*request, "--dtype", "f32" if "f" in dtype else "i32").astype(kind)
    request += ("--dtype", dtype, "--seed", 1, "--format")
    assert randc(*request, "raw").stdout == wide.tobytes()
    assert dtype == "bf16" or randc(*request, "npy").stdout == saved(wide)
    for name in ("text", "csv"):
        lines = randc(*request, name).stdout.splitlines()
        assert same(np.array(lines, float if "f" in dtype else int).astype(kind), wide)


def test_every_f16_is_written_as_numpy_writes_it():
    halves = np.arange(0x7C00, dtype="u2").view("f2")
    text = randc("normal", f"mean={file(halves)}", "stddev=0", "--dtype", "f16").stdout
    assert [float(x) for x in text.split()] == [float(str(x)) for x in halves]


def test_every_bf16_reads_back_from_at_most_four_digits():
    numbers = np.arange(0x7B00, dtype="u2").view(ml_dtypes.bfloat16)
    source = file(numbers.astype("f4"))
    lines = randc("normal", f"mean={source}", "stddev=0", "--dtype", "bf16").stdout.split()
    assert same(np.array(lines, float).astype(ml_dtypes.bfloat16), numbers)
    assert max(len(x.split("e")[0].replace(".", "").strip("0")) for x in lines) == 4


@pytest.mark.parametrize(
    "asked",
    [
        "poisson lambda=1,5,9 --stream-ids 7,3,18446744073709551615",
        "integers low=[9007199254740993,-5] high=9007199254740995",
        "normal --shape 6,10 --box 1:3,4: --streams 2 --dtype f16",
        "sphere --shape 2,3",
        "poisson lambda=@numbers",
        "normal --stream-ids 7",
    ],
)
def test_a_receipt_alone_gives_the_same_file(asked):
    file(RATES)
    first = randc(*asked.split(), "--format", "npy", "--receipt", "receipt").stdout
    assert randc("replay", "@receipt", "--format", "npy").stdout == first


def test_a_replay_asks_for_long_arrays_and_checks_them():
    rates, ids = np.arange(300.0), np.arange(257) * 3
    given = (f"lambda={file(rates, 'rates')}", "--stream-ids", file(ids, "ids"))
    first = randc("poisson", *given, "--format", "npy", "--receipt", "receipt").stdout
    assert os.path.getsize("receipt") < 1000
    assert "again, as lambda=@FILE" in refused("replay", "@receipt", *given[1:])
    assert "again, as --stream-ids @FILE" in refused("replay", "@receipt", given[0])
    assert randc("replay", "@receipt", *given, "--format", "npy").stdout == first
    file("\n".join(map(str, ["rate", *range(300)])), "rates")
    assert randc("replay", "@receipt", *given, "--format", "npy").stdout == first
    file(ids[::-1], "ids")
    assert "stream_ids has other values" in refused("replay", "@receipt", *given)
    file(ids, "ids")
    file(np.nextafter(rates, 400), "rates")
    assert "lambda has other values" in refused("replay", "@receipt", *given)


def test_a_replay_checks_short_arrays_too_and_takes_nothing_else():
    low = 2**53
    request = ("integers", f"low=[{low},1]", f"high={low + 9}", "--receipt", "receipt")
    first = randc(*request).stdout
    assert randc("replay", "@receipt", request[1]).stdout == first
    assert "other values" in refused("replay", "@receipt", f"low=[{low + 1},1]")
    for more in ("high=5", "high=[5,6]", "size=[5,6]", "--stream-ids=3"):
        assert "only the receipt's own arrays" in refused("replay", "@receipt", more)
    assert "replay takes no --box" in refused("replay", "@receipt", "--box", ":")


def test_a_replay_may_give_a_whole_array_a_shape():
    first = drawn("normal", "--count", 6, "--receipt", "receipt")
    shaped = randc("replay", "@receipt", "--shape", "2,3", "--format", "npy").stdout
    assert shaped == saved(first.reshape(2, 3))
    assert "the count is 6" in refused("replay", "@receipt", "--shape", "2,4")
    drawn("normal", "--shape", "2,3", "--box", "1:,:", "--receipt", "receipt")
    assert "a box of shape (2, 3)" in refused("replay", "@receipt", "--shape", "3,2")


def test_a_daemon_gives_the_same_bytes(daemon):
    rates = np.geomspace(0.1, 1000, 120000).reshape(300, 400)
    request = ("poisson", f"lambda={file(rates)}", "--stream-ids", "7,3", "--dtype", "u16")
    request += ("--shape", "1000,500", "--box", "10:310,100:")
    for more in ((), ("--columns", "a,b")):
        assert same(drawn(*request, *more, "--server", daemon.address), drawn(*request, *more))


@pytest.mark.parametrize("asked", ["sphere --count 4e5 --format csv", "bits --count 3e6"])
def test_threads_change_no_text(asked):
    request = (*asked.split(), "--seed", 1)
    assert randc(*request, "--threads", 5).stdout == randc(*request).stdout
