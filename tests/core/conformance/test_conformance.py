"""Runs test-conformance against real daemons, by every delivery."""

import pytest

from support import SANITIZERS, program, run

SKIPPED = 77
HUGE = pytest.mark.skipif(bool(SANITIZERS), reason="1 GiB is too slow under a sanitizer")


def conform(*arguments):
    done = run(program("test-conformance"), *arguments, status=None, timeout=590)
    if done.returncode == SKIPPED:
        pytest.skip(done.stdout.strip())
    assert done.returncode == 0, done.stdout[:6000] + done.stderr


def by(address, *deliveries):
    return [f"{delivery}={address}" for delivery in deliveries]


def test_cpu_daemon(start_daemon):
    daemon = start_daemon("--backend", "cpu", listen=["unix", "tcp"])
    unix, tcp = daemon.addresses
    conform("--rounds", 2, *by(unix, "socket", "shm"), *by(tcp, "socket"))


@HUGE
def test_cpu_daemon_and_local_over_one_gibibyte(start_daemon):
    daemon = start_daemon("--backend", "cpu")
    conform("--rounds", 0, "--huge", "local", *by(daemon.address, "socket", "shm"))


@pytest.mark.slow
@pytest.mark.parametrize("isa", ["portable", "avx2", "avx512"])
def test_instruction_set_at_length(isa):
    conform("--rounds", 20, "--large", "--huge", isa)


@pytest.mark.slow
def test_cpu_daemon_with_large_requests(start_daemon):
    daemon = start_daemon("--backend", "cpu")
    conform("--rounds", 0, "--large", "local", *by(daemon.address, "socket", "shm"))


@pytest.mark.gpu
@pytest.mark.parametrize("delivery", ["socket", "shm", "device"])
def test_gpu_daemon(gpu_daemon, delivery):
    conform("--large", "--huge", *by(gpu_daemon.address, delivery))


@pytest.mark.gpu
def test_one_gpu_named_twice_with_small_requests_on_the_cpu(start_daemon):
    daemon = start_daemon("--require-gpu", "--device", "0", "--device", "0")
    conform("--rounds", 1, "--large", *by(daemon.address, "socket", "shm", "device"))


@pytest.mark.gpu
def test_gpu_back_end_into_every_kind_of_memory():
    conform("--rounds", 20, "--large", "--edges", "gpu")
