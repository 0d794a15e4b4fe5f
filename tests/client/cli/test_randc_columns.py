"""Tables: --columns writes several streams side by side."""

import csv
import io
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from randc_files import drawn, refused, saved

from support import PATIENCE, SANITIZERS, program, randc


def header(names, *more):
    text = randc(
        *more or ["normal"], "--columns", names, "--count=0", "--seed=1", text=False
    ).stdout
    return text.decode()


@pytest.mark.parametrize(
    "asked",
    [
        "normal --count 300001 --offset 3 --stream 5",
        "gamma shape=2 --count 1500001 --dtype f32 --threads 2",
        "bernoulli p=0.5 --count 1e6 --dtype bool --engine xorwow",
        "categorical weights=1,2,3 --count 1e5 --stream-ids 900,3,900",
        "normal --shape 5,400,300 --box 1:4,3:,7:290",
        "normal --shape 3,1e6 --box 1:,5:100000",
        "normal --shape 4,5",
        "normal --count 0",
        "sphere --count 50001",
    ],
)
def test_each_column_is_a_stream(asked):
    rows = drawn(*asked.split(), "--streams", 3)
    table = drawn(*asked.split(), "--columns", "x,y,z")
    assert np.array_equal(table, np.moveaxis(rows, 0, -2 if "sphere" in asked else -1))


def test_formats(tmp_path):
    request = ("normal", "--count", 5000, "--columns", "x,y,z,t")
    table = drawn(*request)
    lines = [list(map(repr, line)) for line in table.tolist()]
    text = randc(*request, "--seed", 1).stdout
    assert list(csv.reader(io.StringIO(text))) == [list("xyzt"), *lines]
    plain = randc(*request, "--seed", 1, "--format", "text").stdout
    assert plain.splitlines() == [" ".join(line) for line in lines]
    assert randc(*request, "--seed", 1, "--format", "raw").stdout == table.tobytes()
    randc(*request, "--seed", 1, "--output", tmp_path / "table.npy")
    assert (tmp_path / "table.npy").read_bytes() == saved(table)


def test_one_column_and_vectors():
    assert np.array_equal(drawn("bits", "--count=3", "--columns=x").T, [drawn("bits", "--count=3")])
    assert header('a,"b,c"', "sphere", "dims=2") == 'a_0,a_1,"b,c_0","b,c_1"\n'
    lines = randc("sphere", "--columns", "a,b", "--count", 2, "--seed", 1).stdout.splitlines()
    vectors = drawn("sphere", "--columns", "a,b", "--count", 2)
    assert np.array_equal(np.loadtxt(lines[1:], delimiter=","), vectors.reshape(2, 6))


def test_an_array_is_for_one_column_or_for_the_table(tmp_path):
    means = np.arange(600000.0).reshape(-1, 3)
    np.save(tmp_path / "means.npy", means)
    np.save(tmp_path / "zeros.npy", np.zeros(len(means), "f4"))
    request = ("normal", "mean=@means.npy", "stddev=@zeros.npy", "--columns", "x,y,z")
    assert np.array_equal(drawn(*request, cwd=tmp_path), means)
    rows = drawn("poisson", "lambda=1,50,900", "--streams", 2)
    assert np.array_equal(drawn("poisson", "lambda=1,50,900", "--columns", "a,b"), rows.T)

    receipt = ("--receipt", tmp_path / "receipt", "--format", "npy")
    first = randc(*request, *receipt, cwd=tmp_path).stdout
    again = randc("replay", "@receipt", *request[1:], "--format", "npy", cwd=tmp_path)
    assert again.stdout == first

    means[-1, 0] = np.inf
    np.save(tmp_path / "means.npy", means)
    assert "mean[599997]=inf" in refused(*request, cwd=tmp_path)
    zeros = np.zeros(len(means))
    zeros[-1] = -1
    np.save(tmp_path / "zeros.npy", zeros)
    assert "stddev[199999]=-1" in refused("normal", *request[2:], cwd=tmp_path)


@pytest.mark.parametrize("lines", [[[1, 2]], [[1, 2], [3, 4], [5, 6]]])
def test_a_table_of_parameters_has_the_same_names(lines):
    text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in lines)
    request = ("normal", "mean=@-", "stddev=0", "--columns")
    assert drawn(*request, "x,y", input=text.encode()).tolist() == lines
    assert len(lines) == 1 or "several columns" in refused(*request, "y,x", input=text.encode())


@pytest.mark.parametrize(
    "name",
    [
        *["=1+1", "+x", "-x", "@SUM(A1)", "\tx", "\rx", " =x", "\uff1dx", '=HYPERLINK("a","b")'],
        *["007", "1e5", "1.5E-3", "50%", "$5", "5 €", "(5)", "1,000", "TRUE", "#N/A", "#REF!"],
        *["2024-01-31", "1/2", "12:30", "3 pm", "SEPT2", "Mar-24", "2024-01-31T10:00Z", "1月"],
    ],
)
def test_a_name_that_a_spreadsheet_would_change_gets_an_apostrophe(name):
    line = header('x,"' + name.replace('"', '""') + '"').removeprefix("\ufeff")
    assert list(csv.reader(io.StringIO(line, newline=""))) == [["x", f"'{name}"]]


def test_ordinary_names_stay_as_typed():
    names = "x,x1,e1,t0,z2,p_1,2theta,3d,1e,mass (kg),a-b,a=b,it's,may,margin1,#n,e,_1,am1"
    assert header(names) == f"{names}\n"
    assert header(' x , "a,b",say "hi",a;b') == 'x,"a,b","say ""hi""","a;b"\n'
    assert header("θ1,größe") == "\ufeffθ1,größe\n"


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--columns x,,y", "name 2 is empty"),
        ("--columns x,y,", "name 3 is empty"),
        ('--columns x,""', "name 2 is empty"),
        ("--columns x,y,x", "'x' twice"),
        ("--columns =x,'=x", "twice"),
        ('--columns "x,y', "must end with one"),
        ('--columns "x"y', "must end with one"),
        ("--columns x\x1b", "control character"),
        ("--columns caf\udce9", "not UTF-8"),
        ("--columns x,y --streams 3", "has 2 for 3"),
        ("--columns x,y --stream-ids 7", "has 2 for 1"),
        ("--columns x,y --stream 0xffffffffffffffff", "out of range"),
        ("--columns x,y --count 1e6 --origin 0xfffffffffff00000", "stream's end"),
        ("--columns x,y --engine curand-philox", "only stream 0"),
        ("--columns x,y --count endless --format npy", "endless"),
    ],
)
def test_refusals(more, cause):
    assert cause in refused("normal", *more.split())


def test_a_line_has_a_limit():
    names = ",".join(f"c{i}" for i in range(4097))
    assert "limit of 2^24" in refused("sphere", "dims=4096", "--columns", names)


def test_a_replay_needs_the_names_again(tmp_path):
    request = ("normal", "--count", 4, "--stream-ids", "7,3", "--receipt", tmp_path / "receipt")
    first = randc(*request, "--columns", "x,y").stdout
    replay = ("replay", f"@{tmp_path}/receipt", "--columns")
    assert randc(*replay, "x,y").stdout == first
    assert "has 3 for 2" in refused(*replay, "x,y,z")


def test_an_endless_table_takes_constant_memory_and_has_a_receipt(tmp_path):
    names = ("--columns", "x,y,z", "--format", "raw")
    command = [program("randc"), "bits", "--seed=1", "--count=endless", *names]
    command += ["--receipt", tmp_path / "receipt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        start = process.stdout.read(12 * 10**6)
        for _ in range(100):
            process.stdout.read(10**6)
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.stdout.close()
        assert process.wait(PATIENCE) == 0
    assert SANITIZERS or int(re.search(r"VmHWM:\s+(\d+)", status)[1]) < 32 << 10
    assert start == drawn("bits", "--count=1e6", "--streams=3").T.tobytes()
    again = randc("replay", f"@{tmp_path}/receipt", *names).stdout
    assert again.startswith(start) and len(again) >= 112 * 10**6
