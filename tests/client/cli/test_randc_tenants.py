"""randc status and randc disconnect, against a mock."""

import json
import math
import re
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from mock_server import failure, frame

from support import ROOT, pb, randc
from support.pages import samples

GPU = {
    "index": 0,
    "name": "NVIDIA H100",
    "uuid": "GPU-5e1c0a52-7d1b-4c39-9f0e-3b8a6d2c4f71",
    "state": "ok",
    "memory_bytes": 85_000_000_000,
    "staging_bytes": 268_435_456,
    "load": 0.83,
}
ANN = {
    "name": "ann",
    "kind": "user",
    "connections": 8,
    "requests": 16,
    "mappings": 7,
    "generators": 2,
    "host_bytes": 134_217_728,
    "gpu_bytes": 2_147_483_648,
    "socket_bytes": 4096,
    "total_requests": 1234,
    "total_bytes": 2**53 + 1,
    "bytes_per_second": 21.5e9,
    "cpu_load": 1.25,
    "gpu_share": 0.9,
    "rate_limit": 30_000_000_000,
    "weight": 3,
}
LAB = {
    **ANN,
    "name": "CN=node 7,O=Lab",
    "kind": "certificate",
    "connections": 1,
    "requests": 1,
    "host_bytes": 4_194_304,
    "gpu_bytes": 0,
    "bytes_per_second": 1.2e9,
    "cpu_load": 0.4,
    "gpu_share": 0.1,
}
REPORT = {
    "backend": "gpu",
    "gpus": [GPU],
    "is_operator": True,
    "tenants": [ANN, LAB],
    "omitted_tenants": 0,
}


def play(mock, reply, command, *arguments, **options):
    """Runs randc, and sends what reply makes of its question."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(randc, command, "--server", mock.address, *arguments, **options)
        peer = mock.accept().welcome(features=["tenants"])
        peer.send(reply(peer.expect("inspect" if command == "status" else command)))
        return running.result()


def status(mock, *arguments, **changes):
    def reply(asked):
        return frame(report={"id": asked.id, **REPORT, **changes})

    return play(mock, reply, "status", *arguments).stdout


def parse(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_json_has_every_field_of_the_messages(mock):
    assert parse(status(mock, "--format", "json")) == {"server": mock.address, **REPORT}
    for fields, message in (
        ([*REPORT, "id"], pb.Report),
        (GPU, pb.GpuReport),
        (ANN, pb.TenantReport),
    ):
        assert set(fields) == set(message.DESCRIPTOR.fields_by_name)


def test_the_table_is_as_the_manual_shows(mock):
    (shown,) = samples((ROOT / "docs/randc.md").read_text(), "text")
    assert status(mock) == re.sub(r"unix:\S+", mock.address, shown)


def test_an_empty_report_has_empty_lists_and_no_gpu_table(mock):
    got = parse(status(mock, "--format=json", gpus=[], tenants=[]))
    assert got["gpus"] == got["tenants"] == []
    assert "STAGING" not in status(mock, gpus=[], tenants=[])


def test_the_table_says_what_it_leaves_out(mock):
    assert "only your own row" in status(mock, is_operator=False)
    assert "not shown: 12\n" in status(mock, omitted_tenants=12)


def test_long_and_wide_names_are_whole_and_line_up(mock):
    names = ["CN=" + "long " * 400 + "end", "研究室", "-x", 'a "b" \\ %s%n']
    tenants = [{**ANN, "name": name, "requests": 1000**n} for n, name in enumerate(names)]
    heading, *rows = status(mock, tenants=tenants).splitlines()[-5:]
    assert [row[heading.index("TENANT") :] for row in rows] == names
    got = parse(status(mock, "--format=json", tenants=tenants))
    assert [tenant["name"] for tenant in got["tenants"]] == names


@pytest.mark.parametrize("format", ["text", "json"])
def test_control_characters_and_broken_utf8_are_replaced(mock, format):
    hostile, shown = b"a\x1b[2J\r\n\t\x7f\xc2\x9b\xff\xed\xa0\x80z", "a?[2J??????????z"
    mark = "#" * len(hostile)
    gpu = {**GPU, "name": mark, "uuid": mark, "state": mark}
    tenant = {**ANN, "name": mark, "kind": mark}

    def reply(asked):
        report = {"id": asked.id, "backend": mark, "gpus": [gpu], "tenants": [tenant]}
        return frame(report=report).replace(mark.encode(), hostile)

    printed = play(mock, reply, "status", "--format", format).stdout
    assert printed.count(shown) == 6 and printed.replace("\n", "").isprintable()


@pytest.mark.parametrize("real", [math.nan, math.inf, -math.inf, -1.0, 1.7e308])
def test_impossible_numbers_leave_the_json_valid_and_the_table_narrow(mock, real):
    def spoil(fields):
        wrong = {float: real, int: 2**64 - 1}
        kept = "index", "weight"
        return {k: v if k in kept else wrong.get(type(v), v) for k, v in fields.items()}

    changes = {"gpus": [spoil(GPU)], "tenants": [spoil(ANN)]}
    got = parse(status(mock, "--format=json", **changes))
    (gpu,), (tenant,) = got["gpus"], got["tenants"]
    huge = real == 1.7e308
    assert gpu["load"] == tenant["gpu_share"] == (1 if huge else 0)
    assert tenant["bytes_per_second"] == tenant["cpu_load"] == (real if huge else 0)
    assert tenant["total_bytes"] == 2**64
    assert max(map(len, status(mock, **changes).splitlines())) < 120


def test_a_report_that_is_too_large_is_a_failure(mock):
    def reply(_):
        return struct.pack("<I", 2 << 20)

    done = play(mock, reply, "status", "--format=json", status=1)
    assert done.stdout == "" and "oversized" in done.stderr


@pytest.mark.parametrize(
    ("name", "count", "said"),
    [("-ann", 1, "ended 1 connection\n"), ("CN=é 7,O=Lab", 2, "ended 2 connections\n")],
)
def test_disconnect_sends_the_name_and_shows_the_count(mock, name, count, said):
    def reply(asked):
        assert asked.tenant == name
        return frame(disconnected={"id": asked.id, "connections": count})

    assert play(mock, reply, "disconnect", "--", name).stdout == said


@pytest.mark.parametrize(
    ("code", "exit_status"), [(pb.CODE_DENIED, 2), (pb.CODE_UNKNOWN_NAME, 2), (pb.CODE_SERVER, 1)]
)
def test_disconnect_shows_the_daemons_reason(mock, code, exit_status):
    def reply(asked):
        return failure(asked.id, code, "no\x1b[0m")

    done = play(mock, reply, "disconnect", "ann", status=exit_status)
    assert done.stdout == "" and done.stderr.endswith(": no?[0m\n")
