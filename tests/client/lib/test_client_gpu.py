"""Values in the memory of a real GPU."""

import pytest
from mock_server import BITS

from support.checks import MIB
from support.philox import philox_bits

ON_GPU = ("--backend", "gpu", "--require-gpu")


@pytest.mark.gpu
def test_every_size_and_shape_equals_local(probe, start_probe, gpu_daemon):
    local = start_probe()
    local.open("local")
    probe.open(gpu_daemon.address)
    for request, size in [
        ({**BITS, "count": 0}, 0),
        ({**BITS, "count": 1}, 4),
        ({"distribution": "normal", "offset": 1, "count": 8 * MIB + 1}, 64 * MIB + 8),
        ({"distribution": "sphere", "engine": "xorwow", "streams": 5, "count": 1001}, 5005 * 24),
    ]:
        assert probe.device_fill(**request).transport == "device"
        assert probe.download().data == local.fill(**request, capacity=size).data
        probe.device_wait()
        probe.device_release()


@pytest.mark.gpu
def test_held_arrays_are_left_alone_and_released_ones_are_reused(probe, gpu_daemon):
    probe.open(gpu_daemon.address)
    pointers = [probe.device_fill(**BITS, stream=n, count=MIB, slot=n).pointer for n in range(8)]
    assert len(set(pointers)) == 8
    for stream in range(8, 12):
        probe.device_release(slot=3)
        assert probe.device_fill(**BITS, stream=stream, count=MIB, slot=3).pointer == pointers[3]
    for slot, stream in enumerate([0, 1, 2, 11, 4, 5, 6, 7]):
        assert probe.download(slot=slot).data == philox_bits(MIB, stream=stream)


@pytest.mark.gpu
def test_an_array_outlives_its_daemon_and_its_client(probe, start_daemon):
    daemon = start_daemon(*ON_GPU)
    probe.open(daemon.address)
    probe.device_fill(**BITS, count=MIB)
    daemon.kill()
    daemon.start()
    assert probe.device_fill(**BITS, stream=1, count=MIB, slot=1).failovers == 1
    probe.close()
    assert daemon.stop() == 0
    for slot in range(2):
        assert probe.download(slot=slot).data == philox_bits(MIB, stream=slot)


@pytest.mark.gpu
def test_the_daemons_limit_is_a_refusal_that_a_release_lifts(probe, start_daemon):
    probe.open(start_daemon(*ON_GPU, "--max-gpu-memory=64M", "--tenant-memory-share=100%").address)
    probe.device_fill(**BITS, count=8 * MIB)
    assert "memory" in probe.device_fill(status="limit", **BITS, count=10 * MIB, slot=1).message
    probe.device_release()
    probe.device_fill(**BITS, count=10 * MIB, slot=1)
    assert probe.download(slot=1).data == philox_bits(10 * MIB)


@pytest.mark.gpu
def test_refusals(probe, gpu_daemon, start_daemon):
    probe.open(gpu_daemon.address)
    bad = {"distribution": "normal", "params": {"stddev": -1.0}, "count": 1}
    assert "stddev" in probe.device_fill(status="invalid", **bad).message
    assert "device 99" in probe.device_fill(status="invalid", **BITS, count=1, device=99).message
    without_gpu = start_daemon("--backend", "cpu").address
    probe.open(without_gpu)
    assert "GPU" in probe.device_fill(status="unsupported", **BITS, count=1).message
    probe.open(without_gpu, gpu_daemon.address)
    assert probe.device_fill(**BITS, count=1).server == gpu_daemon.address
