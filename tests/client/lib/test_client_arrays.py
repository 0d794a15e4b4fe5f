"""Parameters for each value, ids, boxes and narrow dtypes, by every way to the values."""

import os
import struct
from pathlib import Path

import numpy as np
import pytest
from array_cases import case
from mock_server import BITS, block, end, failure, fatal, start, values

from support import BUILD, SANITIZERS, pb
from support.checks import KIB, MIB, gauge, held_memory, wait_until_empty

FEATURES = ["arrays", "stream-ids", "boxes", "narrow-dtypes"]
SMALL = [(number, [1, 40, 3000][number // 9 % 3]) for number in range(36)]
LONG = [(number, 300_000) for number in (0, 1, 2, 4, 12, 15)]
RATES = (0, 300_000)
FAKE_DRIVER = {"LD_LIBRARY_PATH": BUILD / "lib/mock-driver", "RANDD_TEST_FAKE_GPU": 1}
CRAMPED = {
    "frames": ["--max-frame-size=1K"],
    "one request": ["--max-requests=1", "--ring-slots=1", "--ring-slot-size=64K"],
    "memory": ["--max-host-memory=1M", "--ring-slots=2", "--ring-slot-size=64K"],
    "rings": ["--ring-slots=1", "--ring-slot-size=64K", "--max-mappings=2"],
}


def assert_gives(probe, cases):
    for key in cases:
        wanted = case(*key)
        filled = probe.fill(**wanted.fill).data == wanted.expected
        probe.start_read(**wanted.request)
        read = probe.read() == wanted.expected
        probe.transfer_close()
        assert filled and read, key


@pytest.fixture(params=["cpu", "fake-gpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def start_backend(request, start_daemon):
    binary = "randd-fake-gpu" if request.param == "fake-gpu" else "randd"
    backend = "--backend=cpu" if request.param == "cpu" else "--backend=gpu"
    return lambda *flags, **options: start_daemon(backend, *flags, binary=binary, **options)


@pytest.mark.parametrize("threads", [0, 3])
def test_local(probe, threads):
    probe.open("local", threads=threads)
    assert_gives(probe, SMALL + LONG)


@pytest.mark.parametrize("transport", ["auto", "socket", "shm"])
def test_a_unix_socket(probe, start_backend, transport):
    daemon = start_backend(metrics=True)
    probe.open(daemon.address, transport=transport)
    assert_gives(probe, SMALL + LONG)
    assert (probe.shared_mappings() > 0) == (transport != "socket")
    probe.close()
    wait_until_empty(daemon)


@pytest.mark.parametrize("kind", ["tcp", "tls"])
def test_the_network(probe, start_daemon, certificates, tls_options, kind):
    daemon = start_daemon(*certificates.daemon_flags(), listen=["tls", "tcp"])
    probe.open(daemon.addresses[kind == "tcp"], **tls_options())
    assert_gives(probe, SMALL[::5] + LONG[:3])


@pytest.mark.parametrize("transport", ["auto", "shm"])
@pytest.mark.parametrize(("threads", "stripe"), [(3, 0), (0, 1), (3, 1)])
def test_threads_and_stripes(probe, start_daemon, transport, threads, stripe):
    daemons = [start_daemon(metrics=True) for _ in range(1 + stripe)]
    options = {"transport": transport, "threads": threads, "stripe": stripe}
    probe.open(*(each.address for each in daemons), **options)
    assert_gives(probe, LONG[:4])
    for each in daemons:
        assert gauge(each, "connections") > 0


@pytest.mark.parametrize("transport", ["auto", "shm"])
@pytest.mark.parametrize("setting", CRAMPED)
def test_a_cramped_daemon(probe, start_daemon, setting, transport):
    probe.open(start_daemon(*CRAMPED[setting]).address, transport=transport)
    # By the second round, auto has asked for rings.
    rounds = 1 if setting == "frames" else 2
    assert_gives(probe, [*SMALL[18:27], *[(4, 130_000), (1, 130_000), RATES] * rounds])


@pytest.mark.parametrize("transport", ["socket", "shm"])
@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_failover_in_the_middle(probe, start_daemon, transport, ending):
    wanted = case(*RATES)
    flags = ["--max-frame-size=16K", "--drain-timeout=10ms"]
    first, second = start_daemon(*flags, "--tenant-rate=1M"), start_daemon()
    probe.open(first.address, second.address, transport=transport)
    probe.start_fill(**wanted.fill, slot=1)
    probe.start_read(**wanted.request)
    head = probe.next_block()
    assert head.server == first.address
    getattr(first, ending)()
    assert head.data + probe.read() == wanted.expected
    filled = probe.wait(slot=1)
    assert filled.data == wanted.expected and filled.server == second.address


def test_a_closed_transfer_leaves_the_connection_usable(probe, start_daemon):
    daemon = start_daemon(metrics=True)
    probe.open(daemon.address, transport="shm")
    for _ in range(6):
        probe.start_fill(**case(*RATES).fill)
        probe.wait(status=None, timeout=0)
        probe.transfer_close(protect=1)
    assert_gives(probe, [RATES])
    probe.close()
    wait_until_empty(daemon)


@pytest.mark.parametrize("transport", ["socket", "shm"])
def test_a_long_array_takes_the_daemon_little_memory(probe, start_daemon, transport):
    daemon = start_daemon("--backend=cpu", "--threads=2", metrics=True)
    probe.open(daemon.address, transport=transport)
    before, count = daemon.memory("VmHWM"), 16 * MIB
    odd = np.tile([0.0, 1.0], count // 2)
    request = {"distribution": "bernoulli", "dtype": "bool", "params": {"p": odd}, "count": count}
    probe.start_read(**request)
    data = probe.next_block().data
    assert held_memory(daemon) < 32 * MIB
    assert data + probe.read() == b"\0\1" * (count // 2)
    assert SANITIZERS or daemon.memory("VmHWM") - before < odd.nbytes / 2


@pytest.mark.parametrize("where", ["local", "daemon"])
def test_a_bad_element_is_refused_by_its_index_with_nothing_delivered(probe, daemon, where):
    probe.open("local" if where == "local" else daemon.address, threads=3)
    rates = np.ones(MIB)
    rates[[MIB // 2 + 1, MIB - 2]] = np.nan, -1
    request = {"distribution": "poisson", "params": {"lambda": rates}, "count": MIB}
    for call in probe.fill, probe.start_fill, probe.start_read, probe.shape:
        refused = call(status="invalid", **request, capacity=8 * MIB)
        assert f"lambda[{MIB // 2 + 1}]" in refused.message and refused.sends == 0
        assert not any(probe.transfer_close().data[::4096])
    rates[MIB // 2 + 1], rates[-2:] = 1, [1, -1]
    assert f"lambda[{MIB - 1}]" in probe.shape(status="invalid", **request).message
    ids = {**BITS, "engine": "mrg32k3a", "ids": np.array([1, 2**51], "u8"), "count": 1}
    assert "stream_ids[1]" in probe.fill(status="invalid", **ids, capacity=8).message
    assert "for 5 values" in probe.shape(status="invalid", **{**request, "count": 5}).message


@pytest.mark.parametrize("where", ["local", "daemon"])
def test_shapes_and_empty_requests(probe, daemon, where):
    probe.open("local" if where == "local" else daemon.address)
    for number in range(9):
        wanted = case(*SMALL[18 + number])
        assert probe.shape(**wanted.request).dtype == wanted.request["dtype"]
    for empty in [
        {"ids": np.array([], "u8"), "count": 3},
        {"ids": np.array([4, 5], "u8"), "count": 0},
        {"box": [(5, 2, 2), (3, 0, 3)]},
        {"params": {"mean": np.array([], "f4")}, "count": 0},
    ]:
        assert probe.fill(distribution="normal", **empty).data == b""
    wanted = case(*SMALL[19])
    too_small = {**wanted.fill, "capacity": len(wanted.expected) - 1}
    assert "buffer" in probe.fill(status="invalid", **too_small).message


# ---- GPU memory ----


@pytest.fixture(params=["fake", pytest.param("real", marks=pytest.mark.gpu)])
def on_gpu(request, start_probe, start_daemon):
    """A probe, and a way to start daemons that share its GPU."""
    fake = request.param == "fake"
    binary = "randd-fake-gpu" if fake else "randd"

    def start_gpu_daemon(*flags):
        return start_daemon("--backend=gpu", *flags, binary=binary)

    return start_probe(**(FAKE_DRIVER if fake else {})), start_gpu_daemon


@pytest.mark.parametrize("frame_size", ["16M", "16K"])
def test_a_gpu_array_is_made_from_pieces(on_gpu, frame_size):
    probe, start_gpu_daemon = on_gpu
    probe.open(start_gpu_daemon(f"--max-frame-size={frame_size}").address)
    for key in SMALL + LONG:
        wanted = case(*key)
        assert probe.device_fill(**wanted.request).transport == "device"
        same = probe.download().data == wanted.expected
        assert same, key
        probe.device_release()


def test_a_gpu_array_starts_again_after_a_failover(start_probe, start_mock):
    probe, mocks = start_probe(**FAKE_DRIVER), [start_mock(), start_mock()]
    welcome = {"features": FEATURES, "piece_bytes": 16}
    peer = probe.connect_to(*mocks, **welcome)
    probe.begin("device_fill", **BITS, ids=np.arange(4, dtype="u8"), count=1)
    peer.grant(1, 4096)
    request = peer.expect("request")
    assert (request.in_place, request.part.first, request.part.count) == (True, 0, 2)
    peer.send(start(request.id), peer.fill_slot(request, 0, 0, 2), end(request.id))
    peer.expect("release")
    assert peer.expect("request").part.first == 2
    mocks[0].close()
    peer = mocks[1].accept().welcome(features=FEATURES)
    peer.grant(1, 4096)
    request = peer.expect("request")
    assert (request.part.first, request.part.count) == (0, 4)
    peer.send(start(request.id), peer.fill_slot(request, 0, 0, 4), end(request.id))
    assert probe.answer().failovers == 1
    assert probe.download().data == values(0, 4)


# ---- What is sent ----


def test_each_piece_has_only_its_own_slice(probe, mock):
    peer = probe.connect_to(mock, features=FEATURES, piece_bytes=24)
    ids = [9, 8, 7, 6, 5]
    probe.begin("fill", **BITS, ids=np.array(ids, "u8"), count=2, capacity=40)
    for first, count, needed in (0, 6, ids[:3]), (6, 4, ids[3:]):
        request = peer.serve()
        assert (request.streams, request.part.first, request.part.count) == (5, first, count)
        assert request.stream_ids.data == struct.pack(f"<{len(needed)}Q", *needed)
    assert probe.answer().data == values(0, 10)


def test_a_large_table_leaves_ids_the_rest_of_the_frame(probe, start_daemon):
    daemon = start_daemon("--max-frame-size=256K")
    probe.open(daemon.address)
    table = {"distribution": "categorical", "params": {"weights": [0.0] * 29_999 + [1.0]}}
    got = probe.fill(**table, ids=np.arange(9000, dtype="u8"), count=1, capacity=72_000)
    assert got.data == np.full(9000, 29_999).tobytes()


def test_pieces_shrink_for_a_daemon_that_is_short_of_memory(probe, mock):
    peer = probe.connect_to(mock, features=FEATURES, piece_bytes=16 * KIB)
    request = {**BITS, "ids": np.zeros(2048, "u8"), "count": 1, "capacity": 8192}
    probe.begin("fill", **request)
    peer.send(failure(peer.expect("request").id, pb.CODE_LIMIT))
    assert [peer.serve().part.count for _ in range(2)] == [1024, 1024]
    assert probe.answer().data == values(0, 2048)

    probe.begin("fill", **request)
    for count in 2048, 1024, 512, 256:
        asked = peer.expect("request")
        assert asked.part.count == count
        peer.send(failure(asked.id, pb.CODE_LIMIT, "no room"))
    assert "no room" in probe.answer("limit").message


def test_pieces_shrink_when_a_frame_finds_no_room(probe, mock):
    welcome = {"features": FEATURES, "piece_bytes": 16 * KIB}
    peer = probe.connect_to(mock, **welcome)
    request = {**BITS, "ids": np.zeros(2048, "u8"), "count": 1, "capacity": 8192}
    probe.begin("fill", **request)
    peer.expect("request")
    peer.send(fatal(pb.CODE_LIMIT))
    peer = mock.accept().welcome(**welcome)
    assert [peer.serve().part.count for _ in range(2)] == [1024, 1024]
    assert probe.answer().data == values(0, 2048)

    probe.begin("fill", **request)
    for count in 2048, 1024, 512, 256:
        if count < 2048:
            peer = mock.accept().welcome(**welcome)
        assert peer.expect("request").part.count == count
        peer.send(fatal(pb.CODE_LIMIT, "no room"))
    assert "no room" in probe.answer("limit").message


def test_values_past_a_piece_break_the_protocol(probe, mock):
    peer = probe.connect_to(mock, features=FEATURES, piece_bytes=8)
    probe.begin("fill", **BITS, ids=np.zeros(2, "u8"), count=1, capacity=8)
    asked = peer.expect("request")
    peer.send(start(asked.id), block(asked.id, 0, 2))
    probe.answer("protocol")


@pytest.mark.parametrize("transport", ["socket", "shm"])
def test_a_long_array_goes_by_shared_memory_in_overlapping_pieces(probe, mock, transport):
    welcome = {"features": [*FEATURES, "shm"], "piece_bytes": 4096}
    peer = probe.connect_to(mock, options={"transport": transport}, **welcome)
    ids = np.arange(MIB, dtype="u8")
    probe.begin("start_fill", **BITS, ids=ids, count=1, capacity=4 * MIB)
    probe.answer()
    maps = []
    for _ in range(2 * (transport == "shm")):
        maps.append(peer.grant(4, 4096).id)
        probe.process()
    pieces = [peer.expect("request") for _ in range(4)]
    assert len({each.part.first for each in pieces}) == 4 and not peer.unread()
    for each in pieces:
        sent, shared = each.stream_ids.data, each.stream_ids.shared
        if maps:
            assert [shared.mapping, each.mapping] == maps
            sent = os.pread(peer.files[shared.mapping][0], shared.bytes, shared.offset)
        assert sent == ids[each.part.first :][:512].tobytes()


def test_threads_share_a_short_fill_that_is_slow_to_make(probe):
    probe.open("local", threads=3)
    probe.fill(**case(*RATES).fill)
    names = [each.read_text() for each in Path(f"/proc/{probe.popen.pid}/task").glob("*/comm")]
    assert names.count("librandd\n") == 3


NEEDS = {
    "arrays": {"params": {"p": np.full(MIB, 1.0)}, "count": MIB},
    "stream-ids": {"ids": np.zeros(MIB, "u8"), "count": 1},
    "boxes": {"box": [(MIB + 1, 1, MIB + 1)]},
    "narrow-dtypes": {"dtype": "u8", "count": MIB},
}


@pytest.mark.parametrize("threads", [0, 2])
@pytest.mark.parametrize("feature", NEEDS)
def test_an_older_daemon_is_passed_over(probe, start_mock, daemon, feature, threads):
    width = 1 if feature == "narrow-dtypes" else 4
    request = {"distribution": "bernoulli", "dtype": "i32", "params": {"p": 1.0}, **NEEDS[feature]}
    for others in [], [daemon.address], ["local"]:
        features = [each for each in FEATURES if each != feature]
        old = start_mock()
        peer = probe.connect_to(old, *others, options={"threads": threads}, features=features)
        got = probe.fill(status=None, **request, capacity=width * MIB)
        assert not peer.unread()
        if others:
            assert got.server == others[0] and got.data == np.ones(MIB, f"i{width}").tobytes()
        else:
            assert got.status == "unsupported" and f"'{feature}'" in got.message
