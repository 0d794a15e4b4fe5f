"""The library's side of GPU memory, with a mock driver and a mock server."""

import pytest
from mock_server import BITS, end, failure, start, values

from support import BUILD, pb
from support.gpu import missing_gpu

DRIVER = {"LD_LIBRARY_PATH": BUILD / "lib/mock-driver"}


@pytest.fixture
def probe(start_probe):
    return start_probe(**DRIVER)


def serve(peer, count):
    request = peer.expect("request")
    peer.send(start(request.id), peer.fill_slot(request, 0, 0, count), end(request.id))
    return request


def test_memory_is_reused_only_once_it_is_released(probe, mock):
    peer = probe.connect_to(mock)
    pointers = []
    for slot in range(2):
        probe.begin("device_fill", **BITS, count=10, slot=slot)
        asked = peer.grant(1, 4096)
        assert (asked.slots, asked.slot_bytes, asked.device_uuid) == (1, 40, b"G" * 16)
        serve(peer, 10)
        pointers.append(probe.answer().pointer)
    assert pointers[0] != pointers[1] and not peer.unread()

    probe.device_wait(slot=1)
    probe.device_release(slot=1)
    probe.begin("device_fill", **BITS, count=5, slot=1)
    assert peer.expect("release").mapping == asked.id
    assert serve(peer, 5).mapping == asked.id
    got = probe.answer()
    assert (got.pointer, got.transport) == (pointers[1], "device")
    assert [probe.download(slot=n).data for n in range(2)] == [values(0, 10), values(0, 5)]


def test_an_array_outlives_its_client_and_a_childs_release(probe, mock):
    peer = probe.connect_to(mock)
    probe.begin("device_fill", **BITS, count=10)
    peer.grant(1, 4096)
    serve(peer, 10)
    probe.answer()
    probe.fork()
    probe.device_wait(status="forked")
    assert probe.exit().child_status == 0
    probe.close()
    mock.close()
    assert probe.download().data == values(0, 10)
    probe.device_release()
    assert probe.shared_mappings() == 0


def test_idle_memory_makes_way_when_the_daemon_has_no_more(probe, mock):
    peer = probe.connect_to(mock)
    probe.begin("device_fill", **BITS, count=10)
    small = peer.grant(1, 4096)
    serve(peer, 10)
    probe.answer()
    probe.device_release()
    probe.begin("device_fill", **BITS, count=2000)
    peer.send(failure(peer.expect("map").id, pb.CODE_LIMIT))
    assert peer.expect("unmap").mapping == small.id
    peer.grant(1, 8192)
    serve(peer, 2000)
    probe.answer()
    assert probe.download().data == values(0, 2000)


def test_the_size_of_a_later_daemons_distribution_is_asked_for(probe, mock):
    peer = probe.connect_to(mock)
    probe.begin("device_fill", distribution="from-a-later-release", count=10)
    assert peer.serve().part == pb.Part(count=0)
    assert peer.grant(1, 4096).slot_bytes == 40
    serve(peer, 10)
    probe.answer()
    assert probe.download().data == values(0, 10)


def test_part_of_an_array_is_never_given(probe, mock):
    peer = probe.connect_to(mock)
    probe.begin("device_fill", **BITS, count=10)
    peer.grant(1, 4096)
    serve(peer, 9)
    assert "part of" in probe.answer("protocol").message


def test_memory_on_another_gpu_is_not_mapped(probe, mock):
    peer = probe.connect_to(mock)
    probe.begin("device_fill", **BITS, count=10)
    asked = peer.grant(1, 4096, device_uuid=b"H" * 16)
    assert "other GPU memory" in probe.answer("protocol").message
    assert peer.expect("unmap").mapping == asked.id


@pytest.mark.parametrize(
    "call",
    [
        "cuDevicePrimaryCtxRetain",
        "cuCtxPushCurrent_v2",
        "cuMemImportFromShareableHandle",
        "cuMemAddressReserve",
        "cuMemMap",
        "cuMemRelease",
        "cuMemSetAccess",
    ],
)
def test_a_failed_driver_call_is_named_and_leaves_nothing(start_probe, mock, call):
    probe = start_probe(**DRIVER, MOCK_DRIVER_FAILS=call)
    peer = probe.connect_to(mock)
    descriptors = probe.descriptors()
    probe.begin("device_fill", **BITS, count=10)
    peer.grant(1, 4096)
    assert f"{call.removesuffix('_v2')}: mock failure" in probe.answer("device").message
    assert (probe.descriptors(), probe.shared_mappings()) == (descriptors, 0)


def test_requests_that_cannot_work_say_why(probe, start_probe, mock):
    probe.open(mock.address)
    assert "device 1" in probe.device_fill(status="invalid", **BITS, count=1, device=1).message
    assert "endless" in probe.device_fill(status="invalid", **BITS, endless=1).message
    assert "cannot fit" in probe.device_fill(status="limit", **BITS, count=2**61).message
    no_gpu = start_probe(**DRIVER, MOCK_DRIVER_FAILS="cuInit")
    no_gpu.open(mock.address)
    assert "usable GPU" in no_gpu.device_fill(status="unsupported", **BITS, count=1).message


def test_with_no_driver(start_probe, mock):
    if "no NVIDIA driver" not in missing_gpu():
        pytest.skip("this machine has a GPU")
    probe = start_probe()
    probe.open(mock.address)
    assert "GPU memory needs" in probe.device_fill(status="unsupported", **BITS, count=1).message


def test_a_daemon_with_no_gpu_says_so(probe, start_daemon):
    probe.open(start_daemon("--backend", "cpu").address)
    assert "GPU" in probe.device_fill(status="unsupported", **BITS, count=1).message
