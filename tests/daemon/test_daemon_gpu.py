"""Choosing, sharing and losing GPUs: on fake_gpu.c everywhere, and on a real one where there is."""

import os
import re
import subprocess
import sys

import pytest

from support import pb, program, run, wait_for
from support.checks import (
    KIB,
    MIB,
    assert_done,
    assert_failed,
    assert_serves,
    gauge,
    limit_hits,
    wait_for_gauges,
    wait_until_empty,
)
from support.philox import philox_bits
from support.ring import Ring

FAKE = "randd-fake-gpu"
FAKE_UUIDS = [b"\xa0" * 16, b"\xa1" * 16]
EITHER = pytest.mark.parametrize(
    "binary", [FAKE, pytest.param("randd-faulty", marks=pytest.mark.gpu)]
)
COUNT = 500_001

# In a process of its own, because CUDA does not survive the tests' forks.
ASK_THE_DRIVER = """
import ctypes, sys
cuda = ctypes.CDLL("libcuda.so.1")
uuid, context = ctypes.create_string_buffer(16), ctypes.c_void_p()
free, total = ctypes.c_size_t(), ctypes.c_size_t()
assert cuda.cuInit(0) == cuda.cuDeviceGetUuid_v2(uuid, 0) == 0
assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert cuda.cuCtxSetCurrent(context) == 0
for _ in sys.stdin:
    assert cuda.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
    print(uuid.raw.hex(), free.value, flush=True)
"""


@pytest.fixture
def ask_driver():
    """Gives the first real GPU's UUID, and how many of its bytes are free."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ASK_THE_DRIVER], **pipes) as driver:

        def ask():
            print(file=driver.stdin, flush=True)
            uuid, free = driver.stdout.readline().split()
            return bytes.fromhex(uuid), int(free)

        yield ask


@pytest.fixture
def start(start_server):
    def start(binary=FAKE, fault=None, backend="auto", **settings):
        # Fixed, so that these tests know what the GPU is given.
        settings.setdefault("gpu_threshold", "256K")
        if fault and fault.startswith("hang"):
            # Short blocks, so that on a loaded machine only the one that hangs is overdue.
            settings.update(gpu_timeout="1s" if binary == FAKE else "2s", ring_slot_size="64K")
        env = {"RANDD_TEST_FAULT": fault}
        return start_server(binary=binary, env=env, backend=backend, **settings)

    return start


def made_on(daemon, backend):
    prefix = f'randd_bytes_total{{backend="{backend}"'
    return sum(value for name, value in daemon.metrics().items() if name.startswith(prefix))


@EITHER
def test_auto_gives_the_gpu_requests_from_the_threshold_up(start, dial, binary):
    daemon = start(binary, gpu_threshold="128K")
    local, remote = (dial(address) for address in daemon.addresses)
    assert {"gpu", "shm", "device-memory"} <= set(local.welcome.features)
    assert set(local.welcome.features) - set(remote.welcome.features) == {"shm", "device-memory"}
    assert set(remote.welcome.features) <= set(local.welcome.features)
    for count, backend in [(1, "cpu"), (32 * KIB - 1, "cpu"), (32 * KIB, "gpu"), (COUNT, "gpu")]:
        reply = local.ask("bits", count=count)
        assert_done(reply, philox_bits(count))
        assert reply.start.backend == backend
    wait_for(lambda: made_on(daemon, "gpu") == 4 * (32 * KIB + COUNT), "the GPU's count")


@pytest.mark.parametrize(("backend", "count"), [("gpu", 1), ("cpu", COUNT)])
def test_a_back_end_can_be_forced(start, dial, backend, count):
    daemon = start(backend=backend)
    assert_done(dial(daemon.address).ask("bits", count=count), philox_bits(count))
    wait_for(lambda: made_on(daemon, backend) == 4 * count, "the count")


@EITHER
def test_one_device_named_twice(start, dial, binary):
    daemon = start(binary, device=[0, 0], require_gpu=True)
    wire = dial(daemon.address)
    assert gauge(daemon, "gpus") == 2
    for ask in wire.ask, Ring(wire, slots=8, slot_bytes=64 * KIB).ask:
        assert_done(ask("bits", count=2 * MIB), philox_bits(2 * MIB))
    assert daemon.stop() == 0
    if binary == FAKE:
        made = [int(blocks) for blocks in re.findall(r"made (\d+) blocks", daemon.log)]
        assert len(made) == 2 and all(made)


def test_a_device_that_does_not_exist_stops_the_start(socket_path):
    flags = ["--listen", f"unix:{socket_path}", "--device", "7"]
    done = run(program(FAKE), *flags, status=None)
    assert done.returncode in (1, 2) and "'7'" in done.stderr


def test_device_memory_is_filled_by_the_device_that_has_it(start, dial):
    daemon = start(device=[0, 1])
    wire = dial(daemon.address)
    for number, uuid in enumerate(FAKE_UUIDS):
        ring = Ring(wire, id=100 + number, slots=2, slot_bytes=100 * KIB, device_uuid=uuid)
        assert ring.shape.device_uuid == uuid
        for count in 1, COUNT:
            assert_done(ring.ask("bits", count=count), philox_bits(count))
        ring.close()
    wire.send(map={"id": 9, "device_uuid": bytes(16)})
    assert_failed(wire.expect("end"), pb.CODE_UNSUPPORTED, "GPU")
    wire.close()
    wait_until_empty(daemon)


@pytest.mark.parametrize(("share", "limit"), [("100%", "gpu-memory"), ("50%", "tenant-share")])
def test_the_limits_on_gpu_memory(start, dial, share, limit):
    daemon = start(max_gpu_memory="8M" if share == "100%" else "16M", tenant_memory_share=share)
    wire = dial(daemon.address)
    shape = {"slots": 1, "slot_bytes": 6 * MIB, "device_uuid": FAKE_UUIDS[0]}
    Ring(wire, id=100, **shape).close()
    wire.send(map={"id": 101, **shape})
    assert_failed(wire.expect("end"), pb.CODE_LIMIT)
    assert (limit_hits(daemon, limit), gauge(daemon, "gpu_memory_used_bytes")) == (1, 6 * MIB)
    wire.send(unmap={"mapping": 100})
    wait_for_gauges(daemon, gpu_memory_used_bytes=0)
    Ring(wire, id=101, **shape)


@EITHER
@pytest.mark.parametrize("delivery", ["socket", "shm"])
def test_an_error_that_does_not_stick_is_no_fault(start, dial, binary, delivery):
    daemon = start(binary, "fail:2", backend="gpu")
    wire = dial(daemon.address)
    ask = Ring(wire, slots=16, slot_bytes=64 * KIB).ask if delivery == "shm" else wire.ask
    for _ in range(2):
        assert_done(ask("bits", count=COUNT), philox_bits(COUNT))
    daemon.wait_for_log("a block failed on the GPU")
    wait_for(lambda: made_on(daemon, "gpu") + made_on(daemon, "cpu") == 8 * COUNT, "the counts")
    assert (made_on(daemon, "cpu"), gauge(daemon, "degraded")) == (64 * KIB, 0)


@pytest.mark.gpu
def test_gpu_memory_counts_while_its_descriptor_is_open(start, dial, ask_driver):
    daemon = start("randd", max_gpu_memory="64M", tenant_memory_share="100%")
    wire = dial(daemon.address)
    shape = {"slots": 1, "slot_bytes": 40 * MIB, "device_uuid": ask_driver()[0]}
    wire.send(map={"id": 1, **shape})
    wire.expect("mapping")
    wire.send(unmap={"mapping": 1})
    wire.send(map={"id": 2, **shape})
    assert_failed(wire.expect("end"), pb.CODE_LIMIT, "max-gpu-memory")
    os.close(wire.descriptors.pop())
    wire.send(map={"id": 2, **shape})
    wire.expect("mapping")


@pytest.mark.gpu
def test_uploads_of_tables_do_not_starve_a_mapping(start_daemon, dial):
    daemon = start_daemon("--backend=gpu", "--gpu-timeout=5s", "--gpu-staging=0", metrics=True)
    wire = dial(daemon.address)
    # More requests than workers, so each block needs its table again.
    for _ in range(16):
        wire.request("categorical", {"weights": [1.0] * 2**20}, endless=True, window=1)
        wire.expect("start")
        wire.expect("block")
    for request in range(1, 17):
        wire.send(credit={"id": request, "bytes": 2**60})
    wire.socket.setblocking(True)
    with subprocess.Popen(["cat"], stdin=wire.socket, stdout=subprocess.DEVNULL) as reader:
        try:
            for _ in range(10):
                with dial(daemon.address) as other:
                    assert_done(Ring(other).ask("bits", count=COUNT), philox_bits(COUNT))
            assert reader.poll() is None and gauge(daemon, "degraded") == 0
        finally:
            reader.kill()


def test_memory_that_cannot_be_pinned_is_still_filled(start, dial):
    wire = dial(start(fault="pin:1").address)
    for ask in wire.ask, Ring(wire).ask:
        assert_done(ask("bits", count=COUNT), philox_bits(COUNT))


@EITHER
@pytest.mark.parametrize(
    ("fault", "delivery"),
    [("trap:1", "socket"), ("trap:7", "socket"), ("trap:7", "shm"), ("hang:7", "socket")],
)
def test_after_a_fault_requests_finish_on_the_cpu(start, dial, binary, fault, delivery):
    daemon = start(binary, fault, backend="gpu")
    wire = dial(daemon.address)
    ask = Ring(wire, slots=16, slot_bytes=64 * KIB).ask if delivery == "shm" else wire.ask
    assert daemon.http("/healthz") == (200, "ok\n")
    for seed in range(3):
        reply = ask("bits", seed=seed, count=COUNT)
        assert_done(reply, philox_bits(COUNT, seed))
        assert reply.start.backend == ("cpu" if seed else "gpu")

    daemon.wait_for_log("degraded: ")
    wait_for_gauges(daemon, degraded=1, gpus=0)
    assert gauge(daemon, "gpu_faults_total") >= 1
    assert daemon.http("/healthz") == daemon.http("/readyz") == (200, "degraded\n")
    late = dial(daemon.address)
    assert not {"gpu", "device-memory"} & set(late.welcome.features)
    assert_done(Ring(late).ask("bits", count=COUNT), philox_bits(COUNT))


@pytest.mark.parametrize("fault", ["trap:9", "hang:9"])
def test_a_fault_spares_every_request_in_flight(start, dial, fault):
    daemon = start(fault=fault, device=[0, 1])
    wires = [dial(address) for address in daemon.addresses]
    ids = [[wire.request("bits", seed=seed, count=COUNT) for seed in range(4)] for wire in wires]
    for wire, requests in zip(wires, ids):
        for seed, reply in enumerate(wire.collect(*requests)):
            assert_done(reply, philox_bits(COUNT, seed))
    wait_for_gauges(daemon, degraded=1)


def test_a_hang_in_a_ring_closes_that_connection_and_publishes_nothing_more(start, dial):
    daemon = start(fault="hang:2")
    bystander, ring = dial(daemon.address), Ring(dial(daemon.address), slots=1)
    ring.release(ring.fill()[1][0].slot)
    assert ring.wire.expect("fatal").code == pb.CODE_TIMEOUT
    assert_done(Ring(bystander).ask("bits", count=COUNT), philox_bits(COUNT))


@EITHER
def test_the_library_goes_on_after_a_hang_in_its_ring(start, binary):
    daemon = start(binary, "hang:7")
    flags = ["--seed", 0, "--count", COUNT, "--format", "raw", "--transport", "shm"]
    same = daemon.randc("bits", *flags).stdout == philox_bits(COUNT)
    assert same and daemon.wait_for_log("degraded: ")


def test_a_client_may_leave_while_its_block_hangs(start, dial):
    daemon = start(fault="hang:1")
    with dial(daemon.address) as wire:
        wire.request("bits", count=COUNT, mapping=Ring(wire).id)
        daemon.wait_for_log("fake GPU hangs")
    daemon.wait_for_log("degraded: ")
    wait_for_gauges(daemon, connections=0, requests_in_flight=0)
    assert_done(Ring(dial(daemon.address)).ask("bits", count=COUNT), philox_bits(COUNT))


@EITHER
@pytest.mark.parametrize("fault", ["trap:1", "hang:1"])
def test_after_a_fault_device_memory_fails_and_says_why(request, start, dial, binary, fault):
    uuid = FAKE_UUIDS[0] if binary == FAKE else request.getfixturevalue("ask_driver")()[0]
    wire = dial(start(binary, fault).address)
    shape = {"slots": 1, "slot_bytes": MIB, "device_uuid": uuid}
    wire.send(map={"id": 100, **shape})
    wire.expect("mapping")
    reply = wire.ask("bits", count=1000, mapping=100)
    assert not reply.blocks
    assert_failed(reply.end, pb.CODE_SERVER, "GPU")
    assert wire.ask("bits", count=1000, mapping=100).end.outcome == pb.End.OUTCOME_FAILED
    wire.send(map={"id": 101, **shape})
    assert_failed(wire.expect("end"), pb.CODE_SERVER, "GPU")
    assert_serves(wire)


@EITHER
@pytest.mark.parametrize("fault", ["trap:3", "hang:3"])
def test_with_require_gpu_a_fault_drains_and_exits(start, dial, binary, fault):
    daemon = start(binary, fault, require_gpu=True, drain_timeout="1h")
    idle = dial(daemon.address)
    assert_done(dial(daemon.address).ask("bits", count=COUNT), philox_bits(COUNT))
    idle.expect("stopping")
    assert daemon.wait() == 1


@pytest.mark.gpu
@pytest.mark.skipif(
    "PYTEST_XDIST_WORKER" in os.environ,
    reason="other tests would change the GPU's free memory: run it with -n 0",
)
def test_200_clients_that_vanish_leave_gpu_memory_flat(start, dial, ask_driver):
    daemon = start("randd", require_gpu=True)
    uuid = ask_driver()[0]

    def cycles(count):
        for _ in range(count):
            with dial(daemon.address) as wire:
                wire.send(map={"id": 100, "slots": 2, "slot_bytes": 32 * MIB, "device_uuid": uuid})
                wire.expect("mapping")
                wire.request("bits", endless=True, mapping=100)
                wire.expect("start")
                wire.expect("block")
                Ring(dial(daemon.address), slots=2).wire.close()
        wait_until_empty(daemon)

    cycles(5)
    free, descriptors = ask_driver()[1], daemon.descriptors()
    cycles(200)
    # One lost mapping would be 64 MiB.
    wait_for(lambda: ask_driver()[1] > free - 32 * MIB, "the GPU's memory to return", 20)
    assert daemon.descriptors() <= descriptors + 2
    print(f"free GPU memory: {free} before, {ask_driver()[1]} after")
