"""Long requests made ahead in GPU memory, and auto's choice: on fake_gpu.c and on a real GPU."""

import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cache

import pytest

from support import program, run, wait_for
from support.checks import (
    KIB,
    MIB,
    assert_done,
    assert_serves,
    gauge,
    wait_for_gauges,
    wait_until_empty,
)
from support.philox import philox_bits
from support.ring import Ring

FAKE = "randd-fake-gpu"
EITHER = pytest.mark.parametrize(
    "binary", [FAKE, pytest.param("randd-faulty", marks=pytest.mark.gpu)]
)
ALONE = pytest.mark.skipif(
    "PYTEST_XDIST_WORKER" in os.environ,
    reason="other tests would use the GPU too: run it with -n 0",
)
CHUNK = 512 * KIB
COUNT = 2_000_003

TRAINING_JOB = """
import select, sys, torch
a = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
(a @ a).sum().item()
print(flush=True)
while not select.select([sys.stdin], [], [], 0)[0]:
    for _ in range(50):
        a @ a
    torch.cuda.synchronize()
"""


@pytest.fixture
def start(start_server, tmp_path):
    def start(binary=FAKE, fault=None, **settings):
        settings = {"backend": "gpu", "gpu_staging": 32 * CHUNK, **settings}
        if fault and "hang" in fault:
            settings["gpu_timeout"] = "2s"
        env = {
            "RANDD_TEST_FAULT": fault,
            "RANDD_TEST_BUSY": str(tmp_path / "busy"),
            "RANDD_TEST_MEMORY": str(tmp_path / "memory"),
        }
        return start_server(binary=binary, env=env, **{"ring_slot_size": "64K", **settings})

    return start


@pytest.fixture
def leave_memory(tmp_path):
    """Sets how much of the fake GPU's memory its other users have left."""

    def leave(size):
        with open(tmp_path / "memory", "ab") as file:
            file.truncate(size)

    return leave


@cache
def expected(seed=0):
    return philox_bits(COUNT, seed)


def staged(daemon):
    return gauge(daemon, "staged_bytes_total")


def asker(wire, delivery):
    return Ring(wire).ask if delivery == "shm" else wire.ask


def until(condition, step):
    """Staging memory comes a moment after it is first wanted, which may be after a request."""

    def step_and_look():
        step()
        return condition()

    wait_for(step_and_look, "staging")


class Reader:
    """Reads endless bits through a ring, and checks them when it has done."""

    def __init__(self, wire):
        self.ring = Ring(wire)
        self.id = wire.request("bits", endless=True, mapping=self.ring.id)
        wire.expect("start")
        self.words, self.blocks = 0, []

    def read(self, size=2 * CHUNK):
        end = self.words + size // 4
        while self.words < end:
            block = self.ring.wire.expect("block")
            data = self.ring.read(block)
            self.ring.release(block.slot)
            self.blocks.append((self.words, len(data) // 4, hash(data)))
            self.words += len(data) // 4

    def check(self):
        for offset, count, digest in self.blocks:
            assert hash(philox_bits(count, offset=offset)) == digest, f"at word {offset}"


@EITHER
@pytest.mark.parametrize("delivery", ["socket", "shm"])
def test_a_long_request_is_staged_and_its_memory_given_back(start, dial, binary, delivery):
    daemon = start(binary)
    ask = asker(dial(daemon.address), delivery)
    until(lambda: staged(daemon), lambda: assert_done(ask("bits", count=COUNT), expected()))
    wait_for_gauges(daemon, staging_used_bytes=0, gpu_memory_used_bytes=0)


@EITHER
@pytest.mark.parametrize(
    "words",
    [
        "normal --dtype f32 --count 1500001 --offset 3 --engine xorwow",
        "gamma shape=0.7 --count 700001 --offset 1 --engine mrg32k3a",
        "normal --dtype f32 --count 3 --streams 500001",
        "uniform --count 100003 --streams 7 --offset 5",
        "dirichlet alpha=1,2,3 --count 250001",
        "categorical weights=1,2,3,4,5 --count 1000001",
    ],
)
def test_staging_changes_no_byte(start, binary, words):
    daemon = start(binary)
    flags = [*words.split(), "--seed", 5, "--format", "raw"]
    local = run(program("randc"), *flags, "--server", "local", text=False).stdout

    def compare():
        same = daemon.randc(*flags).stdout == local
        assert same

    until(lambda: staged(daemon), compare)


@EITHER
def test_requests_that_share_the_memory_get_their_own_values(start, dial, binary):
    daemon = start(binary, gpu_staging="2M")
    wire = dial(daemon.address)

    def ask_at_once():
        ids = [wire.request("bits", seed=seed, count=COUNT) for seed in range(3)]
        for seed, reply in enumerate(wire.collect(*ids)):
            assert_done(reply, expected(seed))

    until(lambda: staged(daemon) > 4 * COUNT, ask_at_once)


@EITHER
@pytest.mark.parametrize(
    ("fault", "delivery"),
    [
        ("chunk-trap:1", "socket"),
        ("chunk-trap:2", "shm"),
        ("chunk-trap:7", "socket"),
        ("chunk-trap:7", "shm"),
        ("chunk-hang:5", "socket"),
        ("chunk-hang:5", "shm"),
        ("copy-trap:11", "socket"),
        ("copy-trap:11", "shm"),
        ("copy-hang:11", "socket"),
    ],
)
def test_a_fault_in_staging_ends_on_the_cpu(start, dial, binary, fault, delivery):
    daemon = start(binary, fault)
    wire = dial(daemon.address)
    ask = asker(wire, delivery)
    until(
        lambda: gauge(daemon, "gpu_faults_total"),
        lambda: assert_done(ask("bits", count=COUNT), expected()),
    )
    assert gauge(daemon, f'bytes_total{{backend="cpu",delivery="{delivery}"}}') > 0
    assert_done(ask("bits", count=COUNT), expected())
    wire.close()
    wait_for_gauges(daemon, degraded=1, staging_used_bytes=0, requests_in_flight=0)
    if binary == FAKE:  # a real GPU that is stuck cannot unpin
        wait_for_gauges(daemon, mappings=0)


@EITHER
def test_a_stalled_reader_gives_the_memory_back_and_reads_on(start, dial, binary):
    daemon = start(binary)
    reader = Reader(dial(daemon.address))
    until(lambda: staged(daemon), reader.read)
    wait_for_gauges(daemon, staging_used_bytes=0, gpu_memory_used_bytes=0, requests_in_flight=1)
    before = staged(daemon)
    until(lambda: staged(daemon) > before, reader.read)
    reader.check()


@EITHER
@pytest.mark.parametrize("leaves", [False, True])
def test_a_cancelled_request_wastes_little(start, dial, binary, leaves):
    daemon = start(binary, gpu_staging="128M")
    wire = dial(daemon.address)
    reader = Reader(wire)
    until(lambda: staged(daemon), reader.read)
    wire.close() if leaves else wire.send(cancel={"id": reader.id})
    wait_for_gauges(daemon, requests_in_flight=0, staging_used_bytes=0, gpu_memory_used_bytes=0)
    assert staged(daemon) <= 8 * MIB + 4 * 4 * reader.words


def test_a_short_request_does_not_wait_behind_a_launch(start_server, dial):
    env = {"RANDD_TEST_FAULT": "chunk-hang:1"}
    daemon = start_server(binary=FAKE, env=env, backend="gpu", gpu_staging="4M", gpu_timeout="1h")
    flags = [
        "bits",
        "--count",
        "1e12",
        "--format",
        "raw",
        "--seed",
        "1",
        "--server",
        daemon.address,
    ]
    with subprocess.Popen([program("randc"), *flags], stdout=subprocess.DEVNULL) as long:
        try:
            daemon.wait_for_log("fake GPU hangs")
            reply = dial(daemon.address).ask("bits", count=1000)
        finally:
            long.kill()
            daemon.kill()
    assert_done(reply, philox_bits(1000))
    assert reply.start.backend == "gpu"


def test_a_request_that_is_slow_to_make_is_staged(start, dial, tmp_path):
    """Its reader is quick. Only the busy GPU is slow, and that is what staging is for."""
    daemon = start(gpu_staging="64M")
    with training_job(FAKE, tmp_path):
        reader = Reader(dial(daemon.address))
        until(lambda: staged(daemon), reader.read)
    reader.check()


def test_a_request_whose_spans_outlast_idle_memory_is_staged(start, dial, tmp_path):
    """With one slot, eight blocks take eight time slices."""
    daemon = start()
    with training_job(FAKE, tmp_path):
        ask = Ring(dial(daemon.address), slots=1).ask
        until(lambda: staged(daemon), lambda: assert_done(ask("bits", count=COUNT), expected()))


def most_held(daemon, reader, rounds=12):
    held = []
    for _ in range(rounds):
        reader.read()
        held.append(gauge(daemon, "gpu_memory_used_bytes"))
    return max(held)


@pytest.mark.parametrize(
    ("settings", "most"),
    [
        ({"gpu_staging": "1M"}, MIB),
        ({"max_gpu_memory": "1M"}, MIB),
        ({"gpu_staging": "2M", "tenant_memory_share": "25%"}, MIB // 2),
    ],
)
def test_staging_keeps_within_its_limits(start, dial, settings, most):
    daemon = start(**settings)
    reader = Reader(dial(daemon.address))
    until(lambda: staged(daemon), reader.read)
    assert 0 < most_held(daemon, reader) <= most
    reader.check()


@pytest.mark.parametrize("key", ["gpu_staging", "max_gpu_memory"])
def test_staging_can_be_turned_off(start, dial, key):
    daemon = start(**{key: 0})
    assert most_held(daemon, Reader(dial(daemon.address))) == staged(daemon) == 0


def test_staging_gives_way_to_a_mapping(start, dial):
    daemon = start(max_gpu_memory="16M", tenant_memory_share="100%")
    reader = Reader(dial(daemon.address))
    until(lambda: gauge(daemon, "staging_used_bytes"), reader.read)
    Ring(dial(daemon.address), slots=1, slot_bytes=16 * MIB, device_uuid=b"\xa0" * 16)
    until(lambda: gauge(daemon, "gpu_memory_used_bytes") == 16 * MIB, reader.read)
    assert most_held(daemon, reader) == 16 * MIB
    reader.check()


def test_staging_shrinks_as_the_gpu_fills_and_returns_as_it_empties(start, dial, leave_memory):
    daemon = start()
    reader = Reader(dial(daemon.address))
    until(lambda: gauge(daemon, "gpu_memory_used_bytes") >= 2 * CHUNK, reader.read)
    for left, most in (4 * CHUNK, CHUNK), (3 * CHUNK, 0):
        leave_memory(left)
        until(lambda most=most: most_held(daemon, reader, 4) == most, reader.read)
    leave_memory(1000 * MIB)
    until(lambda: gauge(daemon, "gpu_memory_used_bytes") >= 2 * CHUNK, reader.read)
    reader.check()


def test_each_gpu_stages_in_its_own_memory(start, dial):
    daemon = start(device=[0, 1])
    readers = [Reader(dial(daemon.address)) for _ in range(2)]
    until(lambda: staged(daemon) > 32 * MIB, lambda: [reader.read() for reader in readers])
    for reader in readers:
        reader.check()
        reader.ring.close()
        reader.ring.wire.close()
    wait_until_empty(daemon)
    assert daemon.stop() == 0
    assert "made 0 copies" not in daemon.log


# ---- auto ----


@contextmanager
def training_job(binary, folder):
    if binary == FAKE:
        (folder / "busy").touch()
        yield
        (folder / "busy").unlink()
        return
    pytest.importorskip("torch")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", TRAINING_JOB], **pipes) as job:
        assert job.stdout.readline()
        yield


def chose(daemon, backend):
    return gauge(daemon, f'auto_choices_total{{backend="{backend}"}}')


@pytest.mark.parametrize("binary", [FAKE, pytest.param("randd", marks=[pytest.mark.gpu, ALONE])])
def test_auto_notices_a_job_start_and_end(start, dial, binary, tmp_path):
    daemon = start(binary, backend="auto")
    wire = dial(daemon.address)
    values = philox_bits(100_000)

    def backend():
        reply = wire.ask("bits", count=100_000)
        assert_done(reply, values)
        return reply.start.backend

    wait_for(lambda: backend() == "gpu", "the GPU to be chosen")
    with training_job(binary, tmp_path):
        until(lambda: gauge(daemon, "gpus_busy") == 1, backend)
        before = chose(daemon, "cpu")
        choices = [backend() for _ in range(40)]
        assert chose(daemon, "cpu") - before == choices.count("cpu") >= 34
        reader = Reader(dial(daemon.address))
        by_gpu = 'bytes_total{backend="gpu",delivery="shm"}'
        # The CPU makes the first time slice's worth, and a pause would end the staging.
        until(
            lambda: min(staged(daemon), gauge(daemon, by_gpu)) > 4 * MIB,
            lambda: reader.read(128 * MIB),
        )
        reader.check()
    until(lambda: gauge(daemon, "gpus_busy") == 0, backend)
    wait_for(lambda: backend() == "gpu", "the GPU to be chosen again")


def test_with_a_busy_and_full_gpu_auto_uses_the_cpu(start, dial, leave_memory, tmp_path):
    leave_memory(0)
    daemon = start(backend="auto")
    ask = Ring(dial(daemon.address)).ask
    with training_job(FAKE, tmp_path):
        until(lambda: gauge(daemon, "gpus_busy") == 1, lambda: ask("bits", count=1000))
        assert_done(ask("bits", count=COUNT), expected())
    assert gauge(daemon, 'bytes_total{backend="cpu",delivery="shm"}') > 0.75 * 4 * COUNT
    assert staged(daemon) == 0


@pytest.mark.parametrize("count", [200_000, 524_288, 1_000_003, COUNT])
def test_several_cores_make_one_large_slot(start, dial, count):
    daemon = start(backend="auto", gpu_threshold="1G", ring_slot_size="2M")
    assert_done(Ring(dial(daemon.address)).ask("bits", count=count), expected()[: 4 * count])
    assert gauge(daemon, 'bytes_total{backend="cpu",delivery="shm"}') == 4 * count


@pytest.mark.parametrize("threshold", ["0", "64K"])
def test_a_threshold_that_is_set_holds_on_a_busy_gpu(start, dial, threshold, tmp_path):
    daemon = start(backend="auto", gpu_threshold=threshold)
    wire = dial(daemon.address)
    with training_job(FAKE, tmp_path):
        assert {wire.ask("bits", count=16 * KIB).start.backend for _ in range(12)} == {"gpu"}
        assert_serves(wire)
    assert chose(daemon, "cpu") == chose(daemon, "gpu") == 0
