"""The address local, and all that the library judges with no server."""

import csv
import struct

import pytest
from mock_server import BITS

from support import ROOT, name_hash

ENGINES = ["philox", "xorwow", "mrg32k3a"]


@pytest.fixture
def local(probe):
    probe.open("local")
    return probe


def test_words_are_curands(local):
    with (ROOT / "tests/core/engines/curand-device-api.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["call"] == "curand"]
    assert {row["engine"] for row in rows} == set(ENGINES)
    for row in rows:
        words = [int(word) for word in row["values"].split()]
        address = {"seed": row["seed"], "stream": row["subsequence"], "origin": row["offset"]}
        got = local.fill(
            **BITS, **address, engine=row["engine"], count=len(words), capacity=4 * len(words)
        )
        assert got.data == struct.pack(f"<{len(words)}I", *words)
        assert (got.server, got.transport, got.fell_back) == ("local", "local", 0)


def test_fills_and_reads_longer_than_a_step_agree_with_short_ones(local):
    request = {"distribution": "sphere", "streams": 3, "offset": 5, "count": 20_001}
    whole = local.fill(**request, capacity=3 * 20_001 * 24).data
    local.start_read(**request)
    blocks = list(local.blocks())
    assert len(blocks) > 1 and b"".join(block.data for block in blocks) == whole
    assert [b.position for b in blocks[1:]] == [b.position + b.count for b in blocks[:-1]]
    last = local.fill(distribution="sphere", stream=2, offset=20_005, count=1, capacity=24)
    assert last.data == whole[-24:]


def test_an_endless_read_gives_the_streams_last_values_and_then_an_error(local):
    last = {**BITS, "origin": 2**64 - 8}
    local.start_read(**last, endless=1)
    assert local.next_block().data == local.fill(**last, count=8, capacity=32).data
    local.next_block(status="invalid")


@pytest.mark.parametrize(("engine", "bits"), [("philox", 63), ("xorwow", 63), ("mrg32k3a", 50)])
def test_a_name_adds_its_hash_to_the_stream(local, engine, bits):
    name = "pricing/asiatique à terme"
    hashed = name_hash(name, bits)
    request = {**BITS, "engine": engine, "count": 4, "capacity": 16}
    named = local.fill(**request, stream_name=name, stream=7)
    assert named.data == local.fill(**request, stream=hashed + 7).data


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"distribution": None}, "invalid", "no distribution"),
        ({"distribution": "norml"}, "unknown-name", "norml"),
        ({"params": {"stddev": -1.0}}, "invalid", "stddev"),
        ({"capacity": 31}, "invalid", "31 bytes"),
        ({"endless": 1, "count": 0}, "invalid", "endless"),
        ({"streams": 2**63, "count": 4}, "invalid", "stream"),
        ({"stream_name": ""}, "invalid", "name is empty"),
        ({"stream_name": "a", "stream": 2**64 - 1}, "invalid", "at most"),
        ({"version": 2}, "unsupported", "version"),
        ({"engine": "curand-philox"}, "unsupported", "needs a daemon"),
        ({"distribution": "categorical", "params": {"weights": [1.0, -1.0]}}, "invalid", "weights"),
    ],
)
def test_a_refusal_names_its_cause_and_the_client_goes_on(local, changes, status, cause):
    request = {"distribution": "normal", "count": 4, "capacity": 32}
    assert cause in local.fill(status=status, **{**request, **changes}).message
    local.fill(**request)


@pytest.mark.parametrize(
    ("servers", "cause"),
    [
        ("", "no port"),
        ("local,", "no port"),
        ("/a/path", "lacks unix:"),
        ("127.0.0.1:0", "port 0"),
        ("127.0.0.1:65536", "65535"),
        ("unix:" + "x" * 108, "the most is 107"),
        (",".join(["unix:absent"] * 65), "more than 64"),
    ],
)
def test_a_bad_list_is_reported_by_every_use(probe, servers, cause):
    probe.open(servers)
    for call in ("connect", "describe", "process"):
        assert cause in probe.call(call, "invalid").message


def test_the_default_list_is_the_environments(start_probe, mock):
    probe = start_probe(RANDD_SERVER=f" {mock.address} , local\n")
    probe.open()
    probe.begin("connect")
    mock.accept().welcome()
    probe.answer()


def test_shape_and_an_empty_fill_draw_nothing(local):
    shape = local.shape(distribution="sphere", params={"dims": 5}, dtype="f32", endless=1)
    assert (shape.dtype, shape.dims, shape.value_bytes) == ("f32", 5, 20)
    assert local.fill(distribution="normal", count=0).dtype == "f64"


def test_describe(local):
    info = local.describe()
    assert info.engines == [*ENGINES, "sobol"] and "curand-sobol32" in info.unavailable
    assert {"bits", "normal", "dirichlet"} <= set(info.distributions)


def test_other_deliveries_say_that_they_need_a_daemon(local):
    assert "Unix socket" in local.device_fill(status="unsupported", **BITS, count=1).message
    local.open("local", transport="shm")
    assert "Unix socket" in local.fill(status="unsupported", **BITS, count=1, capacity=4).message


def test_each_kind_of_transfer_refuses_the_others_call(local):
    local.start_read(**BITS, count=1)
    local.wait(status="invalid")
    local.start_fill(**BITS, count=1, capacity=4, slot=1)
    local.next_block(status="invalid", slot=1)
    assert local.read() == local.wait(slot=1).data
