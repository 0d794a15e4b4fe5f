"""randc's command line, formats and listings."""

import io
import re

import numpy as np
import pytest

from support import ROOT, name_hash, numpy_dtype, program, randc, run


def raw(*arguments):
    return randc(*arguments, "--format", "raw").stdout


def words(*arguments):
    return [int(line) for line in randc("bits", *arguments).stdout.splitlines()]


def test_published_values():
    assert words("--seed", 0, "--count", 4) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert words("--seed", 20111115, "--offset", 9999) == [1955073260]
    assert words("--seed=20111115", "--origin=9999") == [1955073260]
    text = randc("uniform", "--engine=xorwow", "--seed=1234", "--streams=3", "--dtype=f32").stdout
    assert [f"{float(line):.6f}" for line in text.split()] == ["0.145468", "0.820181", "0.550399"]


@pytest.mark.parametrize(
    ("asked", "dtype", "dims"),
    [
        ("normal", "f64", ()),
        ("normal", "f32", ()),
        ("gamma shape=0.01", "f64", ()),
        ("gamma shape=0.1", "f32", ()),
        ("cauchy scale=1e15", "f64", ()),
        ("bits", "u32", ()),
        ("bits", "u64", ()),
        ("integers low=-2147483648 high=2147483647", "i32", ()),
        ("integers low=-9223372036854775808 high=9223372036854775807", "i64", ()),
        ("sphere", "f32", (3,)),
        ("dirichlet alpha=1,2", "f64", (2,)),
    ],
)
def test_every_format_holds_the_same_bits(asked, dtype, dims):
    count = 20001
    request = [*asked.split(), "--dtype", dtype, "--seed", 5, "--count", count]
    expected = raw(*request)
    loaded = np.load(io.BytesIO(randc(*request, "--format", "npy").stdout))
    assert (loaded.dtype, loaded.shape) == (numpy_dtype(dtype), (count, *dims))
    assert loaded.tobytes() == expected
    for name, separator in (("text", " "), ("csv", ",")):
        text = randc(*request, "--format", name).stdout
        read = np.loadtxt(io.StringIO(text), loaded.dtype, delimiter=separator)
        assert read.shape == loaded.shape and read.tobytes() == expected
    if dtype != "f32":
        assert re.split("[,\n]", text) == [*map(repr, loaded.ravel().tolist()), ""]


@pytest.mark.parametrize(
    ("asked", "shape"),
    [
        ("normal --count 0", (0,)),
        ("normal --count 5 --streams 2", (2, 5)),
        ("normal --count 5 --streams 1", (5,)),
        ("sphere --count 5 --streams 2", (2, 5, 3)),
        ("sphere --count 0", (0, 3)),
        ("multivariate-normal mean=1 cov=4 --count 5", (5, 1)),
    ],
)
def test_npy_shape(asked, shape):
    data = randc(*asked.split(), "--seed", 1, "--format", "npy").stdout
    saved = io.BytesIO()
    np.save(saved, np.frombuffer(raw(*asked.split(), "--seed", 1)).reshape(shape))
    assert data == saved.getvalue()


@pytest.mark.slow
@pytest.mark.timeout(0)
def test_every_f32_reads_back():
    run(program("test-decimal"), "all", timeout=None)


def test_a_long_vector_stays_on_one_line():
    lines = randc("sphere", "dims=4096", "--seed", 1, "--count", 3).stdout.splitlines()
    assert [len(line.split(" ")) for line in lines] == [4096] * 3


def test_size_and_offset_change_no_value():
    long = randc("normal", "--seed", 1, "--count", 200).stdout.splitlines()
    assert randc("normal", "--seed", 1, "--count", 20).stdout.splitlines() == long[:20]
    assert randc("normal", "--seed", 1, "--count", 9, "--offset", 1).stdout.split() == long[1:10]


def test_rows_are_consecutive_streams():
    rows = [words("--seed", 1, "--stream", stream, "--count", 3) for stream in (7, 8)]
    assert words("--seed", 1, "--stream", 7, "--streams", 2, "--count", 3) == rows[0] + rows[1]


def test_a_stream_name_adds_its_hash():
    name = "pricing/asián"
    named = words("--seed", 1, "--stream-name", name, "--stream", 2)
    assert named == words("--seed", 1, "--stream", name_hash(name) + 2)


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("0x2A", 42),
        ("0Xffffffffffffffff", 2**64 - 1),
        ("010", 10),
        ("+7", 7),
        ("1e9", 10**9),
        ("1.5E3", 1500),
        ("1e+06", 10**6),
        ("9007199254740993", 2**53 + 1),
        ("1.8446744073709551615e19", 2**64 - 1),
    ],
)
def test_whole_numbers_are_read_exactly(typed, number):
    assert f":seed={number}:" in randc("bits", "--seed", typed, "--receipt", "-").stdout


def test_seeds_and_offsets_keep_all_their_bits():
    assert words("--seed", 1) != words("--seed", 1 + 2**40)
    blocks = {raw("bits", "--seed", 1, "--count", 4, "--offset", at) for at in (0, 2**32, 2**34)}
    assert len(blocks) == 3


def test_integer_parameters_do_not_pass_through_a_double():
    low = 2**63 + 1
    done = randc("integers", f"low={low}", f"high={low + 1}", "--dtype", "u64", "--seed", 1)
    assert done.stdout == f"{low}\n"


def test_a_chosen_seed_is_shown_and_repeats_the_values():
    first, second = (randc("normal", "--count", 3) for _ in range(2))
    assert first.stdout != second.stdout
    seed = re.fullmatch(r"randc: seed: (\d+)\n", first.stderr)[1]
    again = randc("normal", "--count", 3, "--seed", seed)
    assert (again.stdout, again.stderr) == (first.stdout, "")


def test_options_and_words_mix_freely():
    expected = randc("normal", "mean=5", "--seed", 1).stdout
    assert randc("--seed", 1, "normal", "mean=5").stdout == expected
    assert randc("normal", "--seed", 2, "--seed", 1, "--", "mean=5").stdout == expected
    assert randc("normal", "--seed", 1, "mean=5", env={"POSIXLY_CORRECT": 1}).stdout == expected


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "name a distribution"),
        ("gaussian", "unknown distribution 'gaussian'"),
        ("normal sigma=1", "unknown parameter 'sigma'"),
        ("normal stddev=-1", "stddev=-1 is out of range"),
        ("normal mean=1 mean=2", "mean is given twice"),
        ("normal mean=1,5", "or a list as [1,5]"),
        ("normal mean=1e999", "mean: '1e999' is not a number"),
        ("normal mean=5x", "mean: '5x' is not a number"),
        ("normal mean=", "mean has no value"),
        ("normal mean = 5", "'mean' is not a parameter"),
        ("normal --mean 5", "unknown option '--mean'; parameters are written NAME=VALUE"),
        ("normal --cou 5", "unknown option '--cou'"),
        ("normal -n 5", "unknown option '-n'"),
        ("normal --count", "--count needs a value"),
        ("normal --threads 257", "--threads must be a whole number from 0 to 256"),
        ("normal --threads -1", "--threads must be a whole number from 0 to 256"),
        ("normal --threads all", "--threads must be a whole number from 0 to 256"),
        ("normal --stripe=1", "--stripe takes no value"),
        ("normal --count -1", "--count must be"),
        ("normal --count 1.5", "--count must be"),
        ("normal --count 1,000", "--count must be"),
        ("normal --count 1e20", "--count must be"),
        ("normal --count 1e19", "count 10000000000000000000"),
        ("normal --seed 18446744073709551616", "--seed must be a whole number from 0 to 2^64 - 1"),
        ("normal --seed 0x10000000000000000", "--seed must be"),
        ("normal --seed -1", "--seed must be"),
        ("normal --seed=", "--seed must be"),
        ("normal --streams 0", "--streams must be a whole number from 1"),
        ("normal --streams 2 --count endless", "endless"),
        ("normal --count endless --format npy", "npy"),
        ("normal --dtype f8", "f8"),
        ("normal --dtype=", "--dtype must be"),
        ("normal --engine mt", "unknown engine 'mt'"),
        ("normal --format json", "--format must be text, csv, raw or npy"),
        ("normal --transport udp", "--transport must be auto, socket or shm"),
        ("normal --transport shm", "shared memory needs a daemon"),
        ("normal --server nowhere", "nowhere"),
        ("normal --connect-timeout 0", "--connect-timeout must be a number of seconds"),
        ("gamma", "shape is required"),
        ("poisson lambda=nan", "lambda=nan is out of range"),
        ("poisson lambda=1e306", "its range is"),
        ("poisson lambda=1e10 --dtype i32", "out of range for i32"),
        ("categorical weights=1,,2", "weights: '' is not a number"),
        ("list gaussian", "unknown distribution 'gaussian'"),
        ("list normal gamma", "unexpected argument 'gamma'"),
        ("info --seed 1", "info takes no --seed"),
        ("replay", "needs a receipt"),
        ("status", "this needs a daemon"),
        ("status ann", "unexpected argument 'ann'"),
        ("status --format csv", "--format must be text or json, not 'csv'"),
        ("status --output file", "status takes no --output"),
        ("status --server unix:a,unix:b", "name one, such as unix:a"),
        ("staus", "did you mean status?"),
        ("staus --format json", "did you mean status?"),
        ("disconect ann", "did you mean disconnect?"),
        ("disconnect", "needs a tenant"),
        ("disconnect ann", "this needs a daemon"),
        ("disconnect ann bob", "unexpected argument 'bob'"),
        ("disconnect ann --format json", "disconnect takes no --format"),
    ],
)
def test_refusals(command, cause):
    done = randc(*command.split(), status=2, text=True)
    assert done.stdout == ""
    assert re.fullmatch(r"randc: .*\n", done.stderr) and cause in done.stderr


def test_version():
    version = re.search(r'RANDD_VERSION "(.+)"', (ROOT / "include/randd.h").read_text())[1]
    assert randc("--version").stdout == f"randc {version}\n"


def test_list_has_the_whole_catalogue():
    entries = (ROOT / "core/catalogue.def").read_text()
    names = re.findall(r"^RD_DISTRIBUTION\((\w+),", entries, re.MULTILINE)
    listed = re.findall(r"^  (\S+)", randc("list").stdout.split("\n\n")[0], re.MULTILINE)
    assert listed == [name.replace("_", "-") for name in names]


def test_list_of_one_gives_parameters_ranges_and_reach():
    text = randc("list", "gamma").stdout
    assert re.search(r"^  shape= +real, required: \S+ to ", text, re.MULTILINE)
    assert re.search(r"^  scale= +real, default 1: ", text, re.MULTILINE)
    assert re.search(r"^  --dtype +f64, f32, f16, bf16$", text, re.MULTILINE)
    assert re.search(r"^  arrays +a list or @FILE", text, re.MULTILINE)
    assert "arrays" not in randc("list", "sphere").stdout
    assert re.search(r"^  reach +\S", text, re.MULTILINE)
    assert max(map(len, text.splitlines())) <= 80
