"""Runs test-conformance against real daemons, by every delivery, and with each form of request."""

import pytest

from support import SANITIZERS, program, run

SKIPPED = 77
HUGE = pytest.mark.skipif(bool(SANITIZERS), reason="1 GiB is too slow under a sanitizer")
FORMS = pytest.mark.parametrize("form", ["parameters", "ids", "boxes", "dtypes"])
ISAS = ["portable", "avx2", "avx512"]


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


@pytest.mark.repository
def test_joint_values_and_points_at_the_edges():
    conform("--rounds", 0, "--joint-edges", "local")


@FORMS
@pytest.mark.parametrize("subject", [*ISAS, "local"])
def test_form_in_process(form, subject):
    conform("--form", form, "--rounds", 2, subject)


@FORMS
def test_form_through_a_cpu_daemon(start_daemon, form):
    daemon = start_daemon("--backend", "cpu", listen=["unix", "tcp"])
    unix, tcp = daemon.addresses
    conform("--form", form, "--rounds", 1, *by(unix, "socket", "shm"), *by(tcp, "socket"))


@pytest.mark.slow
@FORMS
def test_form_through_a_cpu_daemon_with_large_requests(start_daemon, form):
    daemon = start_daemon("--backend", "cpu")
    conform("--form", form, "--rounds", 0, "--large", "local", *by(daemon.address, "socket", "shm"))


@pytest.mark.slow
@FORMS
@pytest.mark.parametrize("isa", ISAS)
def test_form_at_length(form, isa):
    conform("--form", form, "--rounds", 20, "--large", "--edges", "--joint-edges", isa)


@HUGE
def test_cpu_daemon_and_local_over_one_gibibyte(start_daemon):
    daemon = start_daemon("--backend", "cpu")
    conform("--rounds", 0, "--huge", "local", *by(daemon.address, "socket", "shm"))


@pytest.mark.slow
@pytest.mark.parametrize("isa", ISAS)
def test_instruction_set_at_length(isa):
    conform("--rounds", 20, "--large", "--huge", "--joint-edges", isa)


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


@pytest.mark.gpu
def test_the_callers_own_memory():
    conform("--rounds", 4, "--large", "--huge", "--edges", "in-place")


@pytest.mark.gpu
def test_extreme_elements_in_gpu_memory():
    done = run(program("test-extreme-elements"), "--in-place", status=None, timeout=590)
    assert done.returncode == 0, done.stdout[:6000] + done.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("form", ["", "ids", "boxes", "dtypes"])
def test_joint_values_and_points_at_the_edges_on_the_gpu(form):
    conform(*["--form", form] * bool(form), "--rounds", 0, "--joint-edges", "gpu", "in-place")


@pytest.mark.gpu
@FORMS
def test_form_on_the_gpu(form):
    conform("--form", form, "--rounds", 4, "--large", "--edges", "gpu", "in-place")


@pytest.mark.gpu
@FORMS
def test_form_through_a_gpu_daemon(gpu_daemon, form):
    conform("--form", form, "--rounds", 1, *by(gpu_daemon.address, "socket", "shm", "device"))
